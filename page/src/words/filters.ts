// The conditions of a filter, in a person's words.

import type { Filter, Where } from "../items.ts";
import { capitalised, periodOf, quoted } from "./names.ts";

type Value = Where[string];

const CONDITIONS: Record<string, (value: Value) => string> = {
  added_after: () => "Newly added",
  camera: (value) => `Camera ${quoted(String(value))}`,
  caption: (value) => `Caption with ${quoted(String(value))}`,
  file: (value) => `File name with ${quoted(String(value))}`,
  folder: (value) => `Folder ${quoted(String(value))}`,
  in_album: (value) => (value ? "In an album" : "In no album"),
  kind: (value) => (value === "any" ? "Any kind" : `${capitalised(String(value))}s`),
  missing: (value) => (value ? "File is missing" : "File is there"),
  near: (value) => (Array.isArray(value) ? `Within ${value[2]} km of ${value[0]}, ${value[1]}` : `Near ${value}`),
  period: (value) => periodOf(String(value)),
  place: (value) => `In ${value}`,
  person: (value) => `With ${value}`,
  rating: (value) => (Number(value) < 0 ? "Rated or rejected" : `${"★".repeat(Math.min(Number(value), 5))} or more`),
  since: (value) => `From ${periodOf(String(value))}`,
  tag: (value) => `Tag ${quoted(String(value))}`,
  undated: (value) => (value ? "Without a date" : "With a date"),
  until: (value) => `Until ${periodOf(String(value))}`,
};

export const conditionOf = (name: string, value: Value) =>
  CONDITIONS[name]?.(value) ?? `${capitalised(name.replaceAll("_", " "))}: ${value}`;

export const HITS = "Search results";

export const conditionsOf = ({ where = {}, hits }: Filter) => [
  ...(hits ? [HITS] : []),
  ...Object.entries(where).map(([name, value]) => conditionOf(name, value)),
];

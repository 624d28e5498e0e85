// What the parts of the page share, and how they hear that it has changed.

import type { Job, Results } from "./host.ts";
import type { Item } from "./items.ts";
import type { Browsed, Previewed, Searched, StatusReport } from "./results.d.ts";

/** A tool's arguments as an address holds them: as text. */
export type RouteArguments = {
  cluster?: string;
  subtree?: string;
  limit?: string;
  page?: string;
  start?: string;
  sheet?: string;
  where?: string;
  at?: string;
  preview?: string;
  text?: string;
  order?: string;
  like?: string[];
  unlike?: string[];
  between?: string[];
  point?: string[];
};

export interface Route {
  view: "browse" | "search" | "duplicates";
  args: RouteArguments;
}

/** What the parts around the sheet read of it. Each kind of view has some of this, and a refusal has none. */
export type View = Partial<
  Pick<Browsed, "sheet" | "cluster" | "path" | "total"> & Pick<Searched, "cut" | "ranked" | "by_colour" | "coverage">
>;

export type WritingTool = "commit" | "undo" | "redo" | "mark" | "export";

export interface Settings {
  tile: number;
  zoom: number;
  details: boolean;
  reach: number;
  theme: string;
}

interface State {
  route: Route;
  /** False until the host has named the first address. */
  routed: boolean;
  /** The first page of the answer to the route. */
  view: View | null;
  status: StatusReport | null;
  /** Whether the last pulse got an answer. */
  reachable: boolean | null;
  /** The answer to the latest preview. */
  proposed: Previewed | null;
  /** By ref. */
  selection: Map<string, Item>;
  settings: Settings;
}

export const state: State = {
  route: { view: "browse", args: {} },
  routed: false,
  view: null,
  status: null,
  reachable: null,
  proposed: null,
  selection: new Map(),
  settings: { tile: 0, zoom: 1, details: false, reach: 20, theme: "" },
};

/** What each announcement gives its listeners. */
interface Announcements {
  head: [];
  route: [];
  selection: [];
  settings: [changes: Partial<Settings>];
  status: [];
  view: [];
  written: [answer: Results[WritingTool] | Job];
}

type Listener<Name extends keyof Announcements> = (...given: Announcements[Name]) => unknown;

const listeners: { [Name in keyof Announcements]: Listener<Name>[] } = {
  head: [],
  route: [],
  selection: [],
  settings: [],
  status: [],
  view: [],
  written: [],
};

export function on<Name extends keyof Announcements>(name: Name, listener: Listener<Name>) {
  listeners[name].push(listener);
}

export function emit<Name extends keyof Announcements>(name: Name, ...given: Announcements[Name]) {
  for (const listener of listeners[name]) listener(...given);
}

/** The past or previewed tree that is on show, as arguments. */
export const version = () => ({ at: state.route.args.at, preview: state.route.args.preview });

export const isPresent = () => !version().at && !version().preview;
export const canWrite = () => state.status?.read_only === false && isPresent();

export function configure(changes: Partial<Settings>) {
  Object.assign(state.settings, changes);
  emit("settings", changes);
}

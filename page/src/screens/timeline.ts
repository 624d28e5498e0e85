// All images by date, the newest first, or those of one occasion. An opened place or person is shown the same way.

import "../../styles/timeline.css";
import { newAlbum } from "../actions.ts";
import { $, button, type Child, counted, h } from "../dom.ts";
import { type Arguments, ask, type Canvas } from "../host.ts";
import { type Filter, filtered, type Item, ROOT } from "../items.ts";
import type { TimelinePage } from "../results.d.ts";
import { addressOf, filters, go, visit } from "../routes.ts";
import type { Sheet } from "../stage.ts";
import { canWrite, on, version } from "../state.ts";
import { headings } from "../timeline_headings.ts";
import { TimelineLayout } from "../timeline_layout.ts";
import { scrubber } from "../timeline_scrubber.ts";
import { notice, type Screen, type Shown } from "./screen.ts";

const LIMIT = 96;

function sheetOf(first: TimelinePage, part: Arguments, layout: TimelineLayout, room: Canvas): Sheet {
  const placed = ({ tiles, pictures }: TimelinePage, index: number) => ({
    size: layout.size,
    tiles: tiles.map((tile, step) => ({ ...tile, box: layout.boxAt(index * LIMIT + step) })),
    pictures,
  });
  return {
    first: placed(first, 0),
    total: first.total,
    page: async (index) => placed(await ask("timeline", { ...part, limit: LIMIT, page: index + 1 }, room), index),
    list: { args: { ...part, order: "newest" }, start: 1 },
    tops: Array.from({ length: Math.ceil(first.total / LIMIT) }, (_, index) => layout.boxAt(index * LIMIT)[1]),
  };
}

/** What follows the scrolling, by the element that shows it. A screen that came too late is never in the page. */
const followers = new WeakMap<Element, () => void>();

function follow() {
  for (const element of document.querySelectorAll(".timeline-headings, .scrubber")) followers.get(element)?.();
}

on("view", follow);
$("stage").addEventListener("scroll", follow, { passive: true });

function following(part: { element: HTMLElement; follow(): void }) {
  followers.set(part.element, part.follow);
  return part.element;
}

export const partOf = ({ where, hits }: Filter) => ({ where, sheet: hits, ...version() });

export const nothingFound = ({ where, hits }: Filter) =>
  where || hits
    ? notice("Nothing found", "No image passes the filter.")
    : notice("No pictures yet", "They will appear here once they are scanned.");

/** The way back up from a group, and the way to keep it. */
export const groupBar = (above: [label: string, address: string][], group: Item): Child =>
  h(
    "div.group-bar",
    {},
    above.map(([label, address]) => [button(label, () => visit(address), "link"), h("span.quiet", {}, "›")]),
    h("bdi", {}, group.name),
    h("span.spacer"),
    canWrite() && button("Make an album…", () => newAlbum([group], group.name ?? ""), "plain"),
  );

/** The timeline of a group, or of the library as it is filtered. */
export async function timelineOf(subject: Item, room: Canvas): Promise<Shown> {
  const [filter, moment] = [subject.filter ?? {}, version()];
  const part = { cluster: subject.ref, ...partOf(filter) };
  const first = await ask("timeline", { ...part, limit: LIMIT }, room);
  const view = {
    sheet: first.sheet,
    path: [ROOT],
    title: subject.name ?? "Timeline",
    size: counted(first.total, "image"),
    subject: { ...subject, count: first.total },
  };
  if (!first.total) return { view, panel: nothingFound(filter) };
  const layout = new TimelineLayout(first.sections, room);
  // Within a place or a person, an occasion would open into more than its chip counts.
  const open = ({ image }: { image: string }) => go("timeline", { ...filter, ...moment, occasion: image });
  return {
    view,
    sheet: sheetOf(first, part, layout, room),
    bar: layout.sections.length > 1 && following(scrubber(layout)),
    panel: following(headings(layout, part, subject.ref === ROOT.ref ? open : undefined)),
  };
}

export const timelineScreen: Screen = {
  name: "timeline",
  entries: () => [{ label: "Timeline", icon: "calendar", args: version() }],
  async load({ occasion }, room) {
    const filter = filters();
    if (!occasion) return timelineOf(filtered(ROOT, filter), room);
    const up = addressOf("timeline", { ...filter, ...version() });
    const { group: found } = await ask("occasion", { image: occasion, ...partOf(filter) });
    if (!found) return { view: { title: "Timeline", path: [ROOT], up }, panel: nothingFound(filter) };
    const group = filtered(found, {});
    const shown = await timelineOf(group, room);
    return { ...shown, view: { ...shown.view, up }, bar: [groupBar([["Timeline", up]], group), shown.bar] };
  },
};

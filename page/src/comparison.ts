// The pictures and lines that show a change.

import { type Child, counted, figure, h } from "./dom.ts";
import { type Item, isCluster } from "./items.ts";
import type { Cluster, Previewed } from "./results.d.ts";
import { nameElement, tileElement } from "./tile.ts";

const TITLES: Record<string, string> = {
  "above the cut": "The last that are taken",
  after: "After",
  before: "Before",
  "below the cut": "The first that are left out",
  "in order": "In order",
};

export const lineList = (lines: string[]) =>
  lines.length &&
  h(
    "ul.lines",
    {},
    lines.map((line) => h("li", {}, line)),
  );

export const tileSection = (title: string, tiles: Item[], ...rest: Child[]) =>
  h(
    `section.${tiles.some(isCluster) ? "clusters" : "images"}`,
    { "aria-label": title },
    h("h3", {}, title),
    h(
      "div.tiles",
      {},
      tiles.map((tile) => tileElement(tile)),
    ),
    rest,
  );

/** A cluster that goes is no loss, since its images stay. */
function reworded(tile: Item): Item {
  if (tile.section !== "before" || tile.mark !== "out") return tile;
  return { ...tile, mark: undefined, note: `${figure(tile.count ?? 0)}, regrouped` };
}

const moreClusters = (others: Cluster[]) =>
  others.length && [
    h("h3", {}, `And ${figure(others.length)} more`),
    h(
      "div.chips",
      {},
      others.map((other) => h("span.chip", {}, nameElement(other), h("span.count", {}, figure(other.count)))),
    ),
  ];

/** The sections of a change's sheet, from its tiles alone. */
export const comparedTiles = (tiles: Item[]) =>
  h(
    "div.comparison",
    {},
    [...Map.groupBy(tiles, (tile) => tile.section ?? "")].map(([name, members]) =>
      tileSection(TITLES[name] ?? "The images", members.map(reworded)),
    ),
  );

/** `heir` is where the images end up, for a change that has no cluster of its own to show then. */
export function comparison(facts: Previewed, heir: Item[]) {
  const tiles = facts.sections.length ? facts.sections.flatMap((section) => section.tiles) : facts.tiles;
  const others = facts.sections.flatMap((section) => section.others);
  const concerned = facts.moved || facts.tagged + facts.untagged;
  const section = ([name, members]: [string, Item[]]) => {
    const some = name === "moved" && concerned > members.length;
    const title = TITLES[name] ?? (some ? `The ${counted(members.length, "least typical image")}` : "The images");
    return [
      tileSection(title, members.map(reworded), name === "after" && moreClusters(others)),
      name === "before" && heir.length && tileSection("After", heir),
    ];
  };
  return h("div.comparison", {}, [...Map.groupBy(tiles, (tile) => tile.section ?? "")].map(section));
}

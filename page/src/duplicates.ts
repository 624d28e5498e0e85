// Groups of duplicates, side by side. Nothing is deleted: the extras can be selected, tagged or moved.

import { tagImages } from "./actions.ts";
import { button, counted, h } from "./dom.ts";
import { type Item, refsOf } from "./items.ts";
import type { DuplicateGroup, DuplicatesFound } from "./results.d.ts";
import { go } from "./routes.ts";
import { select } from "./selection.ts";
import { canWrite, state } from "./state.ts";
import { control, tileElement } from "./tile.ts";

const KINDS = { exact: "Exact copies", resized: "Resized or recompressed", burst: "Burst" };

const membersOf = ({ images, paths }: DuplicateGroup): Item[] =>
  images.map((ref, place) => ({
    ref,
    image: ref,
    count: 1,
    path: paths[place],
    file: paths[place]?.split(/[\\/]/).at(-1),
    ...(place ? {} : { mark: "best", note: "Best" }),
  }));

/** Exact copies are one image with several files, so they have no extras. */
const extrasOf = (group: DuplicateGroup) => membersOf(group).filter((tile) => tile.ref !== group.best);

function groupCard(group: DuplicateGroup) {
  const member = (tile: Item) => {
    const element = tileElement(tile, control("select", "check", "Select"), control("menu", "dots", "Actions"));
    Object.assign(element, { role: "option", tabIndex: 0, ariaSelected: state.selection.has(tile.ref) });
    return h("figure", {}, element, h("figcaption", { title: tile.path }, tile.file));
  };
  const extras = extrasOf(group);
  return h(
    "section.group",
    {},
    h(
      "header",
      {},
      h("h3", {}, KINDS[group.kind]),
      extras.length && button("Select extras", () => select(extras), "link"),
    ),
    h("p.quiet", {}, `Best: ${group.reason}`),
    h("div", { role: "listbox", "aria-label": KINDS[group.kind] }, membersOf(group).map(member)),
  );
}

export function duplicatesPanel({ groups, total, page, pages }: DuplicatesFound) {
  const extras = groups.flatMap(extrasOf);
  const flip = (label: string, to: number) =>
    h(
      "button.plain",
      { disabled: to < 1 || to > pages, onclick: () => go("duplicates", { ...state.route.args, page: to }) },
      label,
    );
  return [
    h(
      "div.lead",
      {},
      h(
        "p.quiet",
        {},
        `${counted(total, "group")}. PIBE never deletes a file: tag the extras, or move them to an album.`,
      ),
      canWrite() &&
        extras.length &&
        button("Tag these extras", () => tagImages(refsOf(extras), "tag", "duplicate"), "plain"),
      pages > 1 && [flip("Previous", page - 1), `${page} of ${pages}`, flip("Next", page + 1)],
    ),
    h("div.groups", {}, groups.map(groupCard)),
  ];
}

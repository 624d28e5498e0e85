// Groups of duplicates, side by side. Nothing is deleted: a group is settled or dismissed, and its extras are listed.

import { tagImages } from "./actions.ts";
import { propose, write } from "./changes.ts";
import { button, counted, figure, h } from "./dom.ts";
import { type Item, refsOf } from "./items.ts";
import type { DuplicateGroup, DuplicatesFound } from "./results.d.ts";
import { go } from "./routes.ts";
import { select } from "./selection.ts";
import { canWrite, state } from "./state.ts";
import { control, tileElement } from "./tile.ts";

const KINDS = { exact: "Exact copies", resized: "Resized or recompressed", version: "Edited", burst: "Burst" };
const ROLES = {
  best: "Best",
  extra: "Extra",
  kept: "Kept",
  version: "Version",
  burst: "",
  "first folder": "First folder",
  "second folder": "Second folder",
};

const membersOf = ({ images, paths, roles }: DuplicateGroup): Item[] =>
  images.map((ref, place) => ({
    ref,
    image: ref,
    count: 1,
    path: paths[place],
    file: paths[place]?.split(/[\\/]/).at(-1),
    note: ROLES[roles[place] ?? "burst"],
    ...(roles[place] === "best" ? { mark: "best" } : {}),
  }));

/** An exact copy is one image with its original, so a tag or a move can't reach it alone. */
const extrasOf = (group: DuplicateGroup) =>
  group.kind === "exact" ? [] : membersOf(group).filter((_, place) => group.roles[place] === "extra");

function groupCard(group: DuplicateGroup, sheet: string, mayRule: boolean) {
  const images = [`${sheet}.${group.group}`];
  const member = (tile: Item, place: number) => {
    const controls =
      group.kind === "exact" ? [] : [control("select", "check", "Select"), control("menu", "dots", "Actions")];
    const element = tileElement(tile, ...controls);
    Object.assign(element, { role: "option", tabIndex: 0, ariaSelected: state.selection.has(tile.ref) });
    const keeper = group.kind === "exact" ? { text: tile.path } : { image: tile.ref };
    const why = group.kept_because[place];
    return h(
      "figure",
      {},
      element,
      h("figcaption", { title: tile.path }, tile.file),
      why && h("p.quiet", {}, `Kept: ${why}`),
      mayRule && place > 0 && button("Keep this one", () => propose({ do: "settle", images, ...keeper }), "link"),
    );
  };
  const extras = extrasOf(group);
  return h(
    "section.group",
    {},
    h(
      "header",
      {},
      h("h3", {}, KINDS[group.kind], group.decision && `, ${group.decision}`),
      extras.length && button("Select extras", () => select(extras), "link"),
    ),
    group.reason && h("p.quiet", {}, `Best: ${group.reason}`),
    h("div", { role: "listbox", "aria-label": KINDS[group.kind] }, membersOf(group).map(member)),
    mayRule &&
      h(
        "p",
        {},
        group.decision !== "settled" && button("Settle", () => propose({ do: "settle", images }), "plain"),
        " ",
        group.decision !== "dismissed" && button("Dismiss", () => propose({ do: "dismiss", images }), "plain"),
      ),
  );
}

function summaryOf({ total, extras, settled, dismissed, unchecked, unread, leaks }: DuplicatesFound) {
  const sentences = [
    leaks
      ? `In both folders: ${leaks.map(({ files, folder }) => `${counted(files, "file")} of ${folder}`).join(" and ")}.`
      : `${counted(total, "group")}, ${counted(extras, "extra")}. Settle a group to agree, or dismiss it to keep every file.`,
    (settled || dismissed) && `${figure(settled)} settled, ${figure(dismissed)} dismissed.`,
    unchecked && `${counted(unchecked, "image")} not compared yet.`,
    unread && `${counted(unread, "image")} could not be read.`,
    "PIBE never deletes a file.",
  ];
  return sentences.filter(Boolean).join(" ");
}

export function duplicatesPanel(found: DuplicatesFound) {
  const { groups, sheet, page, pages } = found;
  const [extras, mayRule] = [groups.flatMap(extrasOf), Boolean(canWrite() && !found.leaks)];
  const again = (args: object) => go("duplicates", { ...state.route.args, ...args });
  const flip = (label: string, to: number) =>
    h("button.plain", { disabled: to < 1 || to > pages, onclick: () => again({ page: to }) }, label);
  const showsAll = "all" in state.route.args;
  return [
    h(
      "div.lead",
      {},
      h("p.quiet", {}, summaryOf(found)),
      found.unchecked && button("Compare more", () => again({}), "plain"),
      mayRule &&
        groups.some((group) => !group.decision) && [
          button("Settle these", () => propose({ do: "settle", images: [sheet] }), "plain"),
          button("Dismiss these", () => propose({ do: "dismiss", images: [sheet] }), "plain"),
        ],
      mayRule &&
        extras.length &&
        button("Tag these extras", () => tagImages(refsOf(extras), "tag", "duplicate"), "plain"),
      mayRule &&
        found.settled &&
        button("List removable files", () => write("export", { format: "removable_csv" }), "plain"),
      (found.settled || found.dismissed) &&
        button(showsAll ? "Show open ones" : "Show all", () => again({ all: !showsAll, page: null }), "link"),
      pages > 1 && [flip("Previous", page - 1), `${page} of ${pages}`, flip("Next", page + 1)],
    ),
    h(
      "div.groups",
      {},
      groups.map((group) => groupCard(group, sheet, mayRule)),
    ),
  ];
}

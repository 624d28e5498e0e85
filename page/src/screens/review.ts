// The unsure and the misfiled: images that each come with an album, to be accepted or rejected.

import { Board, keyHints } from "../decisions.ts";
import { button, figure, h } from "../dom.ts";
import { isRefusal } from "../host.ts";
import { questionOf, type Reviewing } from "../intents/reviewing.ts";
import { type Item, imageItem, ROOT } from "../items.ts";
import { keepPictures } from "../pictures.ts";
import type { Suggested, SuggestedGroup } from "../results.d.ts";
import { amend } from "../routes.ts";
import { offerSort } from "../sort_dialog.ts";
import { canWrite, type RouteArguments, state } from "../state.ts";
import { nameElement, selectableTile } from "../tile.ts";
import { pathTo } from "../tree.ts";
import { mention } from "../words/names.ts";
import { askSuggestions, reviewTabs } from "./review_tabs.ts";
import { notice, type Screen } from "./screen.ts";

type Order = Suggested["order"];

const PER_PAGE = 100;
const LEADS: Record<Order, string> = {
  unsure: "Accept to file an image in its likely album. Reject to leave it in no album.",
  misfiled: "Accept to move an image to the album that it looks like. Reject to confirm it where it is.",
};
const EMPTY: Record<Order, [title: string, text: string]> = {
  unsure: ["Nothing waits for review", "Images wait here when a sort, or an album that collects, is unsure of them."],
  misfiled: ["Nothing looks misfiled", "Images are listed here when they look more like another album than their own."],
};

const intentOf = ({ order, sheet, groups }: Suggested, accepted: string[], rejected: string[]): Reviewing => ({
  kind: "reviewing",
  shown: { order, sheet, groups },
  accepted,
  rejected,
  refusals: { not_found: "These images or their suggestions have changed since, so no decision is left to apply." },
});

function card(tile: Item, suggested: SuggestedGroup, board: Board) {
  const { ref: group, to } = suggested;
  const element = h("div", {}, h("div", { role: "listbox", "aria-label": `For ${mention(to)}` }, selectableTile(tile)));
  if (!canWrite()) return element;
  const key = questionOf(tile.ref, suggested);
  const buttons = board.add({ key, ref: tile.ref, element, group }, { accept: "Accept", reject: "Reject" });
  // The keyboard has its letters, and would otherwise need three Tabs for each image.
  for (const each of buttons) each.tabIndex = -1;
  element.append(h("footer", {}, buttons));
  return element;
}

function section(group: SuggestedGroup, tiles: Map<string, Item>, board: Board) {
  const { home, to, images, in_all: inAll } = group;
  const count = inAll > images.length ? `${figure(images.length)} of ${figure(inAll)}` : figure(inAll);
  return h(
    "section.suggested",
    { "aria-label": `From ${home ? mention(home) : "no album"} to ${mention(to)}` },
    h(
      "header",
      {},
      h("h2", {}, home && nameElement(home), h("span.quiet", {}, home ? "→" : "Likely"), nameElement(to)),
      h("span.quiet", {}, count),
      canWrite() &&
        images.length > 1 && [
          button("Accept the rest", () => board.markRest(group.ref, "accept"), "link"),
          button("Reject the rest", () => board.markRest(group.ref, "reject"), "link"),
        ],
    ),
    h(
      "div.cases",
      {},
      images.map((ref) => card(tiles.get(ref) ?? imageItem(ref), group, board)),
    ),
  );
}

/** Null if there are too few albums to compare. Deciding on the last page takes that page away. */
async function find(order: Order, args: RouteArguments, page: number): Promise<[Suggested | null, page: number]> {
  const { within, where } = args;
  try {
    return [await askSuggestions({ order, within, where, limit: PER_PAGE, start: (page - 1) * PER_PAGE + 1 }), page];
  } catch (error) {
    if (page > 1 && isRefusal(error, "bad_argument")) return find(order, args, 1);
    if (order === "misfiled" && isRefusal(error, "not_found")) return [null, 1];
    throw error;
  }
}

function emptyNotice(order: Order, compared: boolean, { within, where }: RouteArguments) {
  const sort = canWrite() && button("Sort into albums…", () => offerSort([ROOT]), "plain");
  if (!compared) return notice("No albums to compare", "This needs two albums with three images each.", sort);
  const widen = () => amend({ within: null, where: null });
  return notice(...EMPTY[order], within || where ? button("Look in the whole library", widen, "plain") : sort);
}

export const reviewScreen: Screen = {
  name: "review",
  entries: () => [{ label: "Review", icon: "check", count: state.status?.collecting?.waiting || undefined }],
  async load(args) {
    const order = args.order === "misfiled" ? "misfiled" : "unsure";
    const [[found, page], path] = await Promise.all([find(order, args, Number(args.page ?? 1)), pathTo(args.within)]);
    const left = found?.ranked ?? 0;
    const view = { sheet: found?.sheet, path, title: "Review", size: `${figure(left)} left` };
    const tabs = reviewTabs(order, left, args);
    if (!found?.tiles.length) return { view, bar: tabs, panel: emptyNotice(order, Boolean(found), args) };

    keepPictures(found.pictures ?? {});
    const board = new Board((accepted, rejected) => intentOf(found, accepted, rejected));
    const tiles = new Map(found.tiles.map((tile) => [tile.ref, { ...tile, note: undefined, box: undefined }]));
    const lead = h(
      "div.lead",
      {},
      canWrite() && [h("p.quiet", {}, LEADS[order]), keyHints()],
      board.pager(page, Math.ceil(left / PER_PAGE), (to) => amend({ page: to > 1 && to })),
    );
    const sections = found.groups.map((group) => section(group, tiles, board));
    return { view, bar: [tabs, board.controls()], panel: [lead, h("div.suggestions", {}, sections)] };
  },
};

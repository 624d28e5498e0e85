// A ranking, with a bar that shows its examples and its suggested cut.

import { albumOfBest } from "../actions.ts";
import { button, counted, figure, h, icon } from "../dom.ts";
import { ask, type Canvas, Refused } from "../host.ts";
import { picture } from "../pictures.ts";
import type { Searched } from "../results.d.ts";
import { amend, go, toolArguments } from "../routes.ts";
import { currentSearch, type Mark, search } from "../scope.ts";
import type { Sheet } from "../stage.ts";
import { canWrite, type RouteArguments } from "../state.ts";
import { pathTo } from "../tree.ts";
import { quoted } from "../words/names.ts";
import { groupAt } from "./groups.ts";
import { notice, type Screen } from "./screen.ts";

const ORDERS: Record<string, string> = {
  misfiled: "Misfiled",
  outliers: "Misfits",
  spread: "Spread",
  unsure: "Unsure",
};
const SHOWN_MARKS = 12;

function sheetOf(first: Searched, args: RouteArguments, room: Canvas): Sheet {
  const { sheet, ranks = first.ranked, cut } = first;
  const [start, limit] = [Number(args.start ?? 1), first.tiles.length];
  const laidOut = { ...room, tile: first.tiles[0]?.box[2] ?? 0 };
  return {
    first,
    total: ranks - start + 1,
    page: (index) => ask("search", { sheet, limit, start: start + index * limit }, laidOut),
    list: { args: { ranking: sheet }, start },
    cut,
  };
}

function marks(args: RouteArguments, mark: Mark, label: string) {
  const refs = args[mark] ?? [];
  const drop = (ref: string) => {
    // Another mark may have been dropped since these were drawn.
    const now = currentSearch();
    search({ ...now, [mark]: now[mark]?.filter((other) => other !== ref) });
  };
  const chip = (ref: string) =>
    h(
      `button.chip.${mark}`,
      {
        "aria-label": `Drop this mark: ${label.toLowerCase()}`,
        onclick: () => drop(ref),
      },
      ref.startsWith("i") ? picture(ref) : "A group of images",
      icon("close"),
    );
  const earlier = refs.length > SHOWN_MARKS ? ` ${figure(refs.length - SHOWN_MARKS)} others, and` : "";
  return refs.length && [h("span.quiet", {}, label, earlier), refs.slice(-SHOWN_MARKS).map(chip)];
}

function barOf({ sheet, cut, by_colour: byColour, coverage, provisional }: Searched, args: RouteArguments) {
  const remark = (text: string) => h("span.quiet", {}, text);
  return [
    marks(args, "like", "More like"),
    marks(args, "unlike", "Less like"),
    !args.like && !args.unlike && cut !== 0 && remark("Mark results with + and − to refine the search."),
    cut === 0 && args.nearest && remark("Nothing fits well. These are only the nearest."),
    cut === null && args.text && remark("There is no clear match. The nearest come first."),
    byColour && remark("Ranked by colour alone."),
    coverage &&
      remark(`Only ${figure(coverage.embedded)} of ${figure(coverage.images)} images can be searched so far.`),
    provisional && !coverage && remark(`Provisional: ${counted(provisional, "image")} had only a first look so far.`),
    h("span.spacer"),
    cut && button("Show in the tree", () => go("browse", { hits: sheet }), "link"),
    cut && canWrite() && button(`Album of the best ${figure(cut)}…`, () => albumOfBest(sheet, cut, args.text), "plain"),
  ];
}

function sizeOf({ cut, ranked }: Searched, { order }: RouteArguments) {
  if (order) return counted(ranked, "image");
  if (cut === null) return `${counted(ranked, "image")}, the nearest first`;
  return cut ? `about ${figure(cut)} of ${counted(ranked, "image")} fit` : "";
}

/** One ref for all that the search stays within, but for its conditions. */
async function searched({ within, groups = "", inside, occasion, hits, where }: RouteArguments, room: Canvas) {
  let cluster = within;
  if (inside) cluster = (await groupAt(groups, inside, { where, hits }, room)).ref;
  if (occasion) cluster = (await ask("occasion", { image: occasion })).group?.ref;
  if (occasion && !cluster) throw new Refused({ code: "not_found" });
  return hits ? (await ask("gather", { parts: [{ cluster, sheet: hits }] })).sheet : cluster;
}

export const searchScreen: Screen = {
  name: "search",
  async load(args, room) {
    const given = { ...toolArguments(args), within: await searched(args, room) };
    const [first, path] = await Promise.all([ask("search", given, room), pathTo(args.within)]);
    const shown = {
      view: { sheet: first.sheet, path, title: ORDERS[args.order ?? ""] ?? "Search", size: sizeOf(first, args) },
      bar: !args.order && barOf(first, args),
    };
    if (!first.tiles.length) return { ...shown, panel: notice("Nothing found", "There is no image to show here.") };
    if (first.cut !== 0 || !args.text || args.nearest) return { ...shown, sheet: sheetOf(first, args, room) };
    const nearest = button("Show the nearest anyway", () => amend({ nearest: true }), "plain");
    return { ...shown, panel: notice("Nothing fits", `No picture seems to show ${quoted(args.text)}.`, nearest) };
  },
};

// A cluster's children or its images, or a horizontal step.

import { counted, figure, h } from "../dom.ts";
import { ask, type Canvas } from "../host.ts";
import { type Filter, filtered, isCluster, isGroup, ROOT } from "../items.ts";
import type { Browsed } from "../results.d.ts";
import { filters, isSideways, toolArguments } from "../routes.ts";
import type { Sheet } from "../stage.ts";
import { type RouteArguments, state, version } from "../state.ts";
import { browseBar, orderedTag } from "./browse_bar.ts";
import { notice, type Screen } from "./screen.ts";

function emptyNotice({ path, scan_command: command = "" }: Browsed, { where, hits }: Filter) {
  if (path[0]?.count === 0) {
    if (state.status?.scanning) return notice("Reading your pictures", "They will appear here in a moment.");
    return notice("No pictures yet", ["Add a folder with this command: ", h("code", {}, command)]);
  }
  if (where || hits) return notice("Nothing found", "No image here passes the filter.");
  return notice("Nothing here yet", "Drag images or clusters onto this album's name in the outline.");
}

function sheetOf(first: Browsed, args: RouteArguments, filter: Filter, room: Canvas): Sheet {
  const shown = (page: Browsed) => ({ ...page, tiles: page.tiles.map((tile) => filtered(tile, filter)) });
  const laidOut = { ...room, tile: first.tiles[0]?.box[2] ?? 0 };
  const { at, preview, where } = args;
  const list = { cluster: first.cluster, where, sheet: filter.hits, order: first.order, at, preview };
  return {
    first: shown(first),
    // A limit in the address is the paper's m: that many images and no more.
    total: args.limit || args.page ? first.tiles.length : first.total,
    page: (index) => ask("browse", { ...args, limit: first.limit, page: index + 1 }, laidOut).then(shown),
    list: (args.subtree || first.order) && !first.tiles.some(isCluster) ? { args: list, start: 1 } : undefined,
  };
}

/** How many images the view stands for. */
async function countOf(first: Browsed, args: RouteArguments, { where, hits }: Filter) {
  if (args.limit || args.page || !first.cluster) return first.tiles.reduce((sum, tile) => sum + tile.count, 0);
  if (args.subtree || first.order) return first.total;
  if (!where && !hits && !isGroup({ ref: first.cluster })) return first.path.at(-1)?.count ?? 0;
  const { at, preview } = args;
  return (await ask("stretch", { cluster: first.cluster, where, sheet: hits, at, preview, last: 1 })).total;
}

export const browseScreen: Screen = {
  name: "browse",
  entries: () => [
    { label: "Library", icon: "tree", args: version() },
    { label: "All images", icon: "grid", args: { subtree: true, ...version() }, count: state.status?.images },
  ],
  async load(route, room) {
    const [filter, isStep] = [filters(), isSideways()];
    const args = { ...toolArguments(route), sheet: route.sheet ?? filter.hits };
    const first = await ask("browse", args, room);
    const [count, here] = [await countOf(first, args, filter), first.path.at(-1) ?? { ...ROOT, count: 0 }];
    // A group is shown under the root, and must not pass for it.
    const group =
      first.cluster && isGroup({ ref: first.cluster })
        ? { ref: first.cluster, name: route.called ?? "A group" }
        : undefined;
    const isSome = Boolean(args.limit || args.page || isStep);
    return {
      view: {
        sheet: first.sheet,
        cluster: first.cluster,
        path: first.path,
        orderedTag: orderedTag(first, filter.where),
        title: isStep ? "In between" : (args.limit && args.subtree && `${args.limit} most typical`) || group?.name,
        size: count < here.count ? `${figure(count)} of ${counted(here.count, "image")}` : counted(count, "image"),
        subject: filtered({ ...(group ?? here), count }, isSome ? { hits: first.sheet } : filter),
      },
      sheet: first.tiles.length ? sheetOf(first, args, filter, room) : undefined,
      bar: browseBar(first, filter.where),
      panel: !first.tiles.length && emptyNotice(first, filter),
    };
  },
};

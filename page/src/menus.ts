// The menu of a tile, a row of the outline or a breadcrumb.
// The next view may arrive under an open menu, so each choice keeps what it needs of the view that it was offered on.

import { albumOfBest, emptyAlbum, HOW_MANY, mark, newAlbum, rename, tagImages, takeOut } from "./actions.ts";
import { offerCollect } from "./collecting.ts";
import { editText, textKind } from "./describing.ts";
import { figure } from "./dom.ts";
import { offerExport } from "./exports.ts";
import { type Item, isCluster, isGroup, isTreeCluster, ROOT } from "./items.ts";
import { askPlace, tagToRearrange } from "./ordering.ts";
import { type Choice, type Choices, menu, type Place } from "./overlays.ts";
import { openPhoto } from "./photo_address.ts";
import type { Action } from "./plans.ts";
import { propose } from "./previews.ts";
import { question } from "./question.ts";
import { browse, go, isRanking } from "./routes.ts";
import { withSelection } from "./selection.ts";
import { offerSort } from "./sort_dialog.ts";
import { canWrite, isPresent, state } from "./state.ts";
import { pickTarget } from "./targets.ts";
import { capitalised, imagesOf, labelOf, mention } from "./words/names.ts";

/** Of these, only those are offered that can keep to the cluster's filter. */
function waysToSee(cluster: Item): Choices {
  const { ref, filter } = cluster;
  const isInTree = !filter?.hits && !isGroup(cluster);
  const some = (limit?: string) =>
    browse(ref, { ...filter, subtree: true, limit, called: isGroup(cluster) && cluster.name });
  const field = { ...HOW_MANY, value: "20" };
  const { at, preview } = state.shownRoute?.args ?? {};
  return [
    ["Show all images", () => some()],
    ["Show the most typical…", () => question({ title: "How many images?", verb: "Show", field, work: some })],
    isPresent() &&
      isInTree && ["Show misfits", () => go("search", { within: ref, order: "outliers", where: filter?.where })],
    isPresent() && cluster.name && isInTree && ["Review", () => go("review", { within: ref, where: filter?.where })],
    isPresent() && !filter && ["Find duplicates", () => go("duplicates", { within: ref })],
    state.status?.read_only === false && !preview && ["Export…", () => offerExport(cluster, at)],
  ];
}

/** These act on all of a cluster, so a filtered one has none. */
function waysToShape(place: Place, cluster: Item): Choices {
  const { ref } = cluster;
  const split = (by: NonNullable<Action["by"]>): Choice => [
    `By ${by}`,
    () =>
      propose({
        title: `Split ${mention(cluster)} by ${by}`,
        actions: [{ do: "split", cluster: ref, by }],
        refusals: {
          limit: `This can't be split by ${by}. Try another way.`,
          no_change: `These don't differ by ${by}. Try another way.`,
        },
      }),
  ];
  const dissolve = () =>
    propose({ title: `Dissolve ${mention(cluster)}`, actions: [{ do: "dissolve", cluster: ref }] });
  return (
    !cluster.filter && [
      ref !== ROOT.ref && [cluster.name ? "Rename…" : "Name as an album…", () => rename(cluster)],
      ["New album inside…", () => emptyAlbum(ref)],
      ["Split…", () => menu(place, "Split", [split("look"), split("date"), split("folder")])],
      ref !== ROOT.ref && ["Dissolve", dissolve, "Its images stay in the library"],
    ]
  );
}

function waysToOrganise(place: Place, tile: Item, tiles: Item[]): Choices {
  const [one, tag] = [tiles.length === 1, tagToRearrange(tiles)];
  const hasText = one && !isGroup(tile) && (!isCluster(tile) || tile.name || tile.ref === ROOT.ref);
  return [
    tag && ["Change the place in the order…", () => askPlace(tag, tiles)],
    (!one || isCluster(tile)) && ["Sort into albums…", () => offerSort(tiles)],
    one && isTreeCluster(tile) && tile.name && ["Collect new photos…", () => offerCollect(place, tile)],
    hasText && [`${capitalised(textKind(tile))}…`, () => editText(tile)],
  ];
}

function asCover(image: Item): Choice | undefined {
  const path = state.view?.path ?? [];
  const here = path.findLast((cluster) => cluster.name) ?? path.slice(1).at(-1);
  if (!here) return;
  const actions: Action[] = [{ do: "set_cover", cluster: here.ref, image: image.ref }];
  return ["Use as cover", () => propose({ title: `Change the cover of ${mention(here)}`, actions })];
}

function downToHere({ rank }: Item): Choice | undefined {
  const [sheet, text] = [state.view?.sheet, state.shownRoute?.args.text];
  if (!isRanking() || !rank || !sheet) return;
  return ["Album of the results down to here…", () => albumOfBest(sheet, rank, text)];
}

export function tileMenu(place: Place, tile: Item) {
  const tiles = withSelection(tile);
  const one = tiles.length === 1;
  const [cluster, image] = [one && isCluster(tile), one && !isCluster(tile)];
  // The whole library can't be moved, and one file of an image can't be told from the others.
  const fixed = (tile.ref === ROOT.ref && !tile.filter) || tile.isCopy;
  const whole = cluster && !tile.filter;
  const name = tile.filter && !isGroup(tile) ? `${imagesOf(tiles)} of ${mention(tile)}` : labelOf(tile);
  menu(
    place,
    one ? name : `${figure(tiles.length)} selected`,
    cluster && waysToSee(tile),
    [
      image && ["View large", () => openPhoto(tile.ref)],
      !fixed && isPresent() && ["More like this", () => mark("like", tiles)],
      !fixed && isRanking() && ["Less like this", () => mark("unlike", tiles)],
    ],
    canWrite() &&
      !fixed && [
        ["Move to…", () => pickTarget(tiles)],
        !whole && state.status?.album_count && ["Take out of the album", () => takeOut(tiles)],
        !whole && ["New album…", () => newAlbum(tiles, (one && isGroup(tile) && tile.name) || "")],
        one && downToHere(tile),
        ["Add a tag…", () => tagImages(tiles)],
        state.status?.tag_count && ["Remove a tag…", () => tagImages(tiles, "untag")],
        image && asCover(tile),
      ],
    canWrite() && !tile.isCopy && waysToOrganise(place, tile, tiles),
    canWrite() && cluster && waysToShape(place, tile),
  );
}

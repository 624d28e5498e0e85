// The menu of a tile, a row of the outline or a breadcrumb.

import { albumOfBest, HOW_MANY, newAlbum, pickTarget, rename, tagImages } from "./actions.ts";
import { type Action, propose, write } from "./changes.ts";
import { figure } from "./dom.ts";
import { type Item, isCluster, labelOf, refsOf } from "./items.ts";
import { type Choice, type Choices, menu, type Place, question } from "./overlays.ts";
import { descend, go, isRanking, teach } from "./routes.ts";
import { withSelection } from "./selection.ts";
import { canWrite, isPresent, state } from "./state.ts";
import { openViewer } from "./viewer.ts";

/** The choices that show a cluster, and those that reshape it. */
function clusterChoices(place: Place, cluster: Item): [Choices, Choices] {
  const { ref } = cluster;
  const split = (label: string, by: Action["by"]): Choice => [label, () => propose({ do: "split", cluster: ref, by })];
  const exported = (label: string, format: string): Choice => [label, () => write("export", { format, cluster: ref })];
  const some = (limit: string | null) => descend(ref, { subtree: true, limit });
  return [
    [
      ["Show all images", () => some(null)],
      ["Show the most typical…", () => question("How many images?", "Show", { ...HOW_MANY, value: "20" }, some)],
      isPresent() && ["Show misfits", () => go("search", { within: ref, order: "outliers" })],
      isPresent() && ["Find duplicates", () => go("duplicates", { within: ref })],
    ],
    canWrite() && [
      ref !== "c0" && [cluster.name ? "Rename…" : "Name as an album…", () => rename(cluster)],
      ["New album inside…", () => newAlbum({ under: ref })],
      [
        "Split…",
        () => menu(place, "Split", [split("By look", "look"), split("By date", "date"), split("By folder", "folder")]),
      ],
      ref !== "c0" && ["Dissolve", () => propose({ do: "dissolve", cluster: ref })],
      [
        "Export…",
        () =>
          menu(place, "Export", [exported("Copies", "copies"), exported("Gallery", "gallery"), exported("CSV", "csv")]),
      ],
    ],
  ];
}

export function tileMenu(place: Place, tile: Item) {
  const tiles = withSelection(tile);
  const [images, one, root] = [refsOf(tiles), tiles.length === 1, tile.ref === "c0"];
  const { rank } = tile;
  const here = state.view?.path?.findLast((cluster) => cluster.name) ?? state.view?.path?.at(-1);
  const [seeing, shaping] = one && isCluster(tile) ? clusterChoices(place, tile) : [];
  menu(
    place,
    one ? labelOf(tile) : `${figure(tiles.length)} selected`,
    seeing,
    !root && [
      one && !isCluster(tile) && ["View large", () => openViewer(tile)],
      isPresent() && ["More like this", () => teach("like", images)],
      isRanking() && ["Less like this", () => teach("unlike", images)],
    ],
    canWrite() &&
      !root && [
        ["Move to…", () => pickTarget(tiles)],
        !seeing && ["New album…", () => newAlbum({ images })],
        one && isRanking() && rank && ["Album of the results down to here…", () => albumOfBest(rank)],
        ["Add a tag…", () => tagImages(images)],
        Object.keys(state.status?.tags ?? {}).length && ["Remove a tag…", () => tagImages(images, "untag")],
        one &&
          !seeing &&
          here && ["Use as cover", () => propose({ do: "set_cover", cluster: here.ref, image: tile.ref })],
      ],
    shaping,
  );
}

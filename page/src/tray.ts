// The bar that floats over the sheet while tiles are selected.

import { mark, newAlbum, tagImages } from "./actions.ts";
import { $, figure, h, type IconName, icon, iconButton, refill } from "./dom.ts";
import { isCluster, isTreeCluster, refsOf } from "./items.ts";
import { isRanking, sideways } from "./routes.ts";
import { clearSelection, selectedTiles, wholeSelection } from "./selection.ts";
import { loadedTiles } from "./stage.ts";
import { canWrite, isPresent, on, state } from "./state.ts";
import { pickTarget } from "./targets.ts";
import { imagesOf } from "./words/names.ts";

function drawTray() {
  const tiles = selectedTiles();
  $("selection").hidden = !tiles.length || !state.view;
  if ($("selection").hidden) return;
  const tool = (name: IconName, label: string, onclick: () => unknown) =>
    h("button", { onclick, title: label, "aria-label": label, "data-key": label }, icon(name), h("span", {}, label));
  const onSheet = new Set(refsOf(loadedTiles().filter(isTreeCluster)));
  const between = tiles.length > 1 && tiles.every(({ ref }) => onSheet.has(ref));
  /** These turn the selection into something else: a step, or marks. */
  const using = (work: () => unknown) => () => {
    clearSelection();
    return work();
  };
  refill(
    $("selection"),
    iconButton("close", "Clear the selection", clearSelection),
    h("strong", {}, `${figure(tiles.length)} selected`, tiles.some(isCluster) && h("small", {}, imagesOf(tiles))),
    between &&
      tool(
        "between",
        "In between",
        using(() => sideways(state.view?.sheet, { between: refsOf(tiles) })),
      ),
    isPresent() &&
      tool(
        "search",
        "More like these",
        using(() => mark("like", tiles)),
      ),
    isRanking() &&
      tool(
        "minus",
        "Less like these",
        using(() => mark("unlike", tiles)),
      ),
    canWrite() && [
      tool("album", "New album", () => newAlbum(wholeSelection())),
      tool("move", "Move to", () => pickTarget(wholeSelection())),
      tool("tag", "Tag", () => tagImages(wholeSelection())),
    ],
  );
}

export function startTray() {
  on("selection", drawTray);
  on("view", drawTray);
}

// The bar that floats over the sheet while tiles are selected.

import { newAlbum, pickTarget, tagImages } from "./actions.ts";
import { $, figure, fill, h, type IconName, icon, iconButton } from "./dom.ts";
import { isCluster, refsOf } from "./items.ts";
import { isRanking, sideways, teach } from "./routes.ts";
import { clearSelection, selectedTiles } from "./selection.ts";
import { loadedTiles } from "./stage.ts";
import { canWrite, isPresent, on, state } from "./state.ts";

function drawTray() {
  const tiles = selectedTiles();
  $("selection").hidden = !tiles.length;
  if (!tiles.length) return;
  const images = refsOf(tiles);
  const tool = (name: IconName, label: string, onclick: () => unknown) =>
    h("button", { onclick, title: label, "aria-label": label }, icon(name), h("span", {}, label));
  const onSheet = refsOf(loadedTiles().filter(isCluster));
  const between = tiles.length > 1 && images.every((ref) => onSheet.includes(ref));
  const using = (work: () => unknown) => () => {
    clearSelection();
    work();
  };
  fill(
    $("selection"),
    iconButton("close", "Clear the selection", clearSelection),
    h("strong", {}, `${figure(tiles.length)} selected`),
    between &&
      tool(
        "between",
        "In between",
        using(() => sideways(state.view?.sheet, { between: images })),
      ),
    isPresent() &&
      tool(
        "search",
        "More like these",
        using(() => teach("like", images)),
      ),
    isRanking() &&
      tool(
        "minus",
        "Less like these",
        using(() => teach("unlike", images)),
      ),
    canWrite() && [
      tool("album", "New album", () => newAlbum({ images })),
      tool("move", "Move to", () => pickTarget(tiles)),
      tool("tag", "Tag", () => tagImages(images)),
    ],
  );
}

export function startTray() {
  on("selection", drawTray);
  on("view", drawTray);
}

// Clicks on tiles and on the empty space between them.

import { HOW_MANY } from "./actions.ts";
import { $, closest } from "./dom.ts";
import { type Item, isCluster, itemOf } from "./items.ts";
import { tileMenu } from "./menus.ts";
import { question } from "./overlays.ts";
import { descend, sideways, teach } from "./routes.ts";
import { clearSelection, toggle } from "./selection.ts";
import { pointOnSheet } from "./stage.ts";
import { configure, state } from "./state.ts";
import { openViewer } from "./viewer.ts";

export const openTile = (tile: Item) => (isCluster(tile) ? descend(tile.ref) : openViewer(tile));

function clicked(event: MouseEvent) {
  const tile = itemOf(closest(event.target, ".tile"));
  const act = closest(event.target, "[data-act]")?.dataset.act;
  // The second half of a double click would land on the view that the first half opened.
  if (event.detail > 1 && !act && !state.selection.size) return;
  if (!tile) {
    const point = pointOnSheet(event);
    if (point && state.selection.size) clearSelection();
    else if (point) sideways(state.view?.sheet, { point });
  } else if (act === "menu") tileMenu(event, tile);
  else if (act === "like" || act === "unlike") teach(act, [tile.ref]);
  else if (act || event.shiftKey || event.ctrlKey || event.metaKey) toggle(tile, event.shiftKey);
  else if (state.selection.size && !isCluster(tile)) toggle(tile);
  else openTile(tile);
}

function rightClicked(event: MouseEvent) {
  const [item, point] = [itemOf(closest(event.target, "#stage .tile, [data-target]")), pointOnSheet(event)];
  if (!item && !(point && closest(event.target, "#stage"))) return;
  event.preventDefault();
  // A long touch lifts a tile instead.
  if (document.querySelector(".lifted")) return;
  if (item) return tileMenu(event, item);
  const sheet = state.view?.sheet;
  question(
    "How many tiles from around here?",
    "Explore",
    { ...HOW_MANY, value: String(state.settings.reach) },
    (reach) => {
      configure({ reach: Number(reach) });
      sideways(sheet, { point });
    },
  );
}

export function startPointer() {
  $("stage").addEventListener("click", clicked);
  document.addEventListener("contextmenu", rightClicked);
}

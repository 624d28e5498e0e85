// Clicks on tiles and on the empty space between them.

import { HOW_MANY } from "./actions.ts";
import { $, closest } from "./dom.ts";
import { type Item, isCluster, itemOf } from "./items.ts";
import { tileMenu } from "./menus.ts";
import { openPhoto } from "./photo_address.ts";
import { question } from "./question.ts";
import { descend, sideways, visit } from "./routes.ts";
import { teach } from "./scope.ts";
import { toggle } from "./selection.ts";
import { pointOnSheet } from "./stage.ts";
import { configure, state } from "./state.ts";

export function openTile(tile: Item) {
  if (tile.address) visit(tile.address);
  else if (isCluster(tile)) descend(tile.ref, { ...tile.filter });
  else openPhoto(tile.ref);
}

function clicked(event: MouseEvent) {
  const tile = itemOf(closest(event.target, ".tile"));
  const act = closest(event.target, "[data-act]")?.dataset.act;
  // The second half of a double click would land on the view that the first half opened, or on another result.
  const selects = act === "select" || (!act && state.selection.size > 0 && tile && !isCluster(tile));
  if (event.detail > 1 && !selects) return;
  if (!tile) {
    const point = pointOnSheet(event);
    // While selecting, a click that misses a tile is a slip.
    if (point && !state.selection.size) sideways(state.view?.sheet, { point });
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
  const work = (reach: string) => {
    configure({ reach: Number(reach) });
    sideways(sheet, { point });
  };
  const field = { ...HOW_MANY, value: String(state.settings.reach) };
  question({ title: "How many tiles from around here?", verb: "Explore", field, work });
}

export function startPointer() {
  $("stage").addEventListener("click", clicked);
  document.addEventListener("contextmenu", rightClicked);
}

// Which tiles are selected. A selection lasts from view to view, so that it can be gathered from several clusters.

import type { Item } from "./items.ts";
import { loadedTiles } from "./stage.ts";
import { emit, state } from "./state.ts";

let anchor: string | null = null;

export function select(tiles: Item[], selected = true) {
  for (const tile of tiles) {
    if (selected) state.selection.set(tile.ref, tile);
    else state.selection.delete(tile.ref);
  }
  for (const element of document.querySelectorAll<HTMLElement>("#stage .tile")) {
    element.ariaSelected = String(state.selection.has(element.dataset.ref ?? ""));
  }
  document.body.classList.toggle("selecting", state.selection.size > 0);
  emit("selection");
}

export const selectedTiles = () => [...state.selection.values()];
export const clearSelection = () => select(selectedTiles(), false);

/** With `range`, selects everything from the tile that was last toggled. */
export function toggle(tile: Item, range = false) {
  const tiles = loadedTiles();
  const ends = [anchor, tile.ref].map((ref) => tiles.findIndex((other) => other.ref === ref));
  const [from, to] = [Math.min(...ends), Math.max(...ends)];
  if (range && from >= 0) select(tiles.slice(from, to + 1));
  else select([tile], !state.selection.has(tile.ref));
  anchor = tile.ref;
}

/** What an action on a tile applies to: the whole selection, if the tile is part of it. */
export const withSelection = (tile: Item) => (state.selection.has(tile.ref) ? selectedTiles() : [tile]);

// Moving the focus from tile to tile, on a sheet or in a panel.

import { $, closest } from "./dom.ts";
import { itemOf } from "./items.ts";
import { currentTile, loadedTiles, makeCurrent, type PlacedTile, sheet } from "./stage.ts";

export type Direction = [x: number, y: number];

export const focusedElement = () => closest(document.activeElement, "#stage .tile");
export const focusedTile = () => itemOf(focusedElement());
export const panelTiles = () => [...$("panel").querySelectorAll<HTMLElement>(".tile")];

export const focusTile = (tile: PlacedTile | undefined) => tile && makeCurrent(tile).focus();

/** Goes to the tile with this ref, or else to the one that had the focus last. */
export function focusStage(ref?: string) {
  const tile = loadedTiles().find((other) => other.ref === ref) ?? currentTile();
  if (tile) focusTile(tile);
  else (panelTiles().find((other) => other.dataset.ref === ref) ?? panelTiles()[0] ?? $("stage")).focus();
}

/** The nearest in a direction, with a preference for staying in line. */
function nearest<Some>(all: Some[], from: Some, [dx, dy]: Direction, corner: (some: Some) => Direction) {
  const [left, top] = corner(from);
  const cost = (other: Some) => {
    const [x, y] = [corner(other)[0] - left, corner(other)[1] - top];
    const along = x * dx + y * dy;
    return along > 0 ? along + 3 * Math.abs(x * dy + y * dx) : Infinity;
  };
  return all.reduce((best, other) => (cost(other) < cost(best) ? other : best), from);
}

function cornerOf(element: Element): Direction {
  const { left, top } = element.getBoundingClientRect();
  return [left, top];
}

export function moveToNeighbour(direction: Direction) {
  const [element, tile] = [focusedElement(), currentTile()];
  if (!element) focusStage();
  else if (sheet && tile) focusTile(nearest(loadedTiles(), tile, direction, ({ box, top }) => [box[0], top]));
  else nearest(panelTiles(), element, direction, cornerOf).focus();
}

// The person's place in a view: how far it is scrolled, and which tile has the focus.

import { $, holdsFocus } from "./dom.ts";
import {
  currentTile,
  loadedTiles,
  makeCurrent,
  mountVisible,
  type PlacedTile,
  sheet,
  sheetZoom,
  tileAt,
} from "./stage.ts";

export interface Place {
  /**
   * The middle of the viewport, in widths and heights of a sheet's first page, so that it is found again after zooming,
   * and whichever pages are loaded. In a panel, and at the very top, `top` says it in pixels.
   */
  middle?: [x: number, y: number];
  top?: number;
  /** The zoom at which the whole sheet was in sight. Zooming from there keeps the middle, and all else keeps the top. */
  wholeAt?: number;
  tile?: Pick<PlacedTile, "ref" | "place">;
}

export function currentPlace(): Place {
  const { scrollLeft, scrollTop, clientWidth, clientHeight } = $("stage");
  if (!sheet) return { top: scrollTop };
  const [[width, height], tile] = [sheet.first.size, currentTile()];
  return {
    middle: [(scrollLeft + clientWidth / 2) / width, (scrollTop + clientHeight / 2) / height],
    top: scrollTop ? undefined : 0,
    wholeAt: $("stage").matches(".spatial.fits") ? sheetZoom : undefined,
    tile: tile && { ref: tile.ref, place: tile.place },
  };
}

function scrollBack({ middle: [x, y] = [0.5, 0], top, wholeAt = sheetZoom }: Place) {
  const [[width, height], { clientWidth, clientHeight }] = [sheet?.first.size ?? [0, 0], $("stage")];
  const keepsTop = top !== undefined && wholeAt === sheetZoom;
  $("stage").scrollTo(x * width - clientWidth / 2, keepsTop ? top : y * height - clientHeight / 2);
}

/** Zoomed out of each other's sight, tiles can leave the whole viewport empty. */
function showSomeTile() {
  const { scrollLeft, scrollTop, clientWidth, clientHeight } = $("stage");
  const offsets = loadedTiles().map(({ box: [left, , width, height], top }) => ({
    left: left + width / 2 - scrollLeft - clientWidth / 2,
    top: top + height / 2 - scrollTop - clientHeight / 2,
  }));
  if (offsets.some(({ left, top }) => Math.abs(left) < clientWidth / 2 && Math.abs(top) < clientHeight / 2)) return;
  $("stage").scrollBy(offsets.sort((a, b) => Math.hypot(a.left, a.top) - Math.hypot(b.left, b.top))[0]);
}

/** The tile that was just left comes first, then the remembered one, and then whichever stands where that stood. */
async function tileToFocus({ tile }: Place, left: string[]) {
  const cameFrom = loadedTiles().find(({ ref }) => left.includes(ref));
  if (cameFrom || !tile) return cameFrom ?? loadedTiles()[0];
  const standIn = await tileAt(Math.min(tile.place, (sheet?.total ?? 1) - 1));
  return loadedTiles().find(({ ref }) => ref === tile.ref) ?? standIn;
}

/** `left` has the clusters of the way to the view before. */
export async function returnTo(place: Place, left: string[], takeFocus: boolean) {
  const shown = sheet;
  scrollBack(place);
  if (sheet && sheet.total <= sheet.first.tiles.length) showSomeTile();
  mountVisible();
  if (takeFocus) $("stage").focus({ preventScroll: true });
  const tile = await tileToFocus(place, left);
  if (!tile || shown !== sheet || currentTile()) return;
  const element = makeCurrent(tile);
  if (takeFocus && holdsFocus($("stage"))) element.focus({ preventScroll: true });
}

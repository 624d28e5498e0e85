// The scrolling sheet. Only tiles near the viewport are in the page, and further pages come as they are neared.

import { $, fill, type Point } from "./dom.ts";
import type { Arguments, Canvas } from "./host.ts";
import { type Item, isTreeCluster, itemOf } from "./items.ts";
import { keepPictures } from "./pictures.ts";
import type { ShownTile } from "./results.d.ts";
import { isRanking } from "./routes.ts";
import { emit, state } from "./state.ts";
import { control, selectableTile } from "./tile.ts";

const AHEAD = 300;
const MOST_REQUESTS = 3;

interface Page {
  size: [number, number];
  tiles: (ShownTile & Pick<Item, "filter" | "address">)[];
  pictures?: Record<string, string>;
}

/** Tiles in pages, of which all but the last are as long as the first. */
export interface Sheet {
  first: Page;
  total: number;
  page(index: number): Promise<Page>;
  /** For a list of images: what `stretch` takes to name them unloaded, and the place there of the first. */
  list?: { args: Arguments; start: number };
  /** Ranks up to this one are hits. */
  cut?: number | null;
  /** If the pages differ in height: where each begins. Their sizes and boxes are then those of the whole sheet. */
  tops?: number[];
}

/** `top` is the tile's offset on the whole sheet, and `place` its number in reading order, from 0. */
export type PlacedTile = Page["tiles"][number] & { top: number; place: number };

export let sheet: Sheet | undefined;
/** The zoom that the sheet was laid out at. The setting runs ahead of it. */
export let sheetZoom: Canvas["zoom"];
/** By index, with holes for those that have not been loaded. */
let pages: PlacedTile[][] = [];
let requests = new Map<number, Promise<PlacedTile[]>>();
let mounted = new Map<PlacedTile, HTMLElement>();
/** The one that Tab leads to. */
let current: PlacedTile | undefined;

export function canvas(): Canvas {
  const { tile, zoom } = state.settings;
  const within = (length: number, least: number) => Math.min(Math.max(length, least), 8000);
  return { width: within($("stage").clientWidth, 200), height: within($("stage").offsetHeight, 100), tile, zoom };
}

/** Every loaded tile, in reading order. */
export const loadedTiles = () => pages.flat();
export const currentTile = () => current;
export const pageOf = ({ first }: Sheet, place: number) => Math.floor(place / first.tiles.length);
const lastPage = (of: Sheet) => pageOf(of, of.total - 1);

const topOf = (of: Sheet, index: number) => of.tops?.[index] ?? index * of.first.size[1];

/** The first page that reaches below this height. With `tops`, two pages may share a row. */
function pageAt({ tops, first }: Sheet, y: number) {
  const row = first.tiles[0]?.box[3] ?? 0;
  return Math.max(0, tops ? tops.findLastIndex((top) => top + row <= y) : Math.floor(y / first.size[1]));
}

function addPage(to: Sheet, index: number, page: Page) {
  const [top, start] = [to.tops ? 0 : index * to.first.size[1], index * to.first.tiles.length];
  const tiles = page.tiles.map((tile, step) => ({ ...tile, top: top + tile.box[1], place: start + step }));
  pages[index] = tiles;
  keepPictures(page.pictures ?? {});
  if (index === lastPage(to)) $("sheet").style.height = `${top + page.size[1]}px`;
  return tiles;
}

/** Without a sheet, it clears the stage. The caller scrolls, and then calls `mountVisible`. */
export function showSheet(shown: Sheet | undefined, room: Canvas) {
  [sheet, pages, requests, mounted, current] = [shown, [], new Map(), new Map(), undefined];
  sheetZoom = room.zoom;
  fill($("sheet")).hidden = !shown;
  $("stage").classList.toggle("spatial", Boolean(shown?.first.tiles.some(isTreeCluster)));
  if (!shown) return;
  const [width, height] = shown.first.size;
  Object.assign($("sheet").style, {
    width: `${width}px`,
    height: `${(shown.tops ? 1 : lastPage(shown) + 1) * height}px`,
  });
  $("stage").classList.toggle("fits", height <= room.height - 32);
  addPage(shown, 0, shown.first);
}

/** It gives no tiles if another sheet is on show by then. */
export async function loadPage(index: number): Promise<PlacedTile[]> {
  const [from, mine] = [sheet, requests];
  if (!from || index < 0 || index > lastPage(from)) return [];
  const known = pages[index] ?? mine.get(index);
  if (known) return known;
  const arrived = (page: Page) => {
    if (from !== sheet) return [];
    const tiles = addPage(from, index, page);
    mountVisible();
    emit("tiles");
    return tiles;
  };
  const request = from
    .page(index)
    .finally(() => mine.delete(index))
    .then(arrived);
  mine.set(index, request);
  return request;
}

export const tileAt = async (place: number) =>
  sheet && (await loadPage(pageOf(sheet, place))).find((tile) => tile.place === place);

function mount(tile: PlacedTile) {
  const element = selectableTile(
    tile,
    isRanking() && [control("like", "plus", "More like this"), control("unlike", "minus", "Less like this")],
  );
  const [left, , width, height] = tile.box;
  Object.assign(element.style, { left: `${left}px`, top: `${tile.top}px`, width: `${width}px`, height: `${height}px` });
  element.classList.toggle("hit", Boolean(sheet?.cut && tile.rank && tile.rank <= sheet.cut));
  element.tabIndex = tile === current ? 0 : -1;
  mounted.set(tile, $("sheet").appendChild(element));
  return element;
}

export function mountVisible() {
  if (!sheet) return;
  const [from, to] = [$("stage").scrollTop - AHEAD, $("stage").scrollTop + $("stage").clientHeight + AHEAD];
  const near = (tile: PlacedTile) => tile.top + tile.box[3] > from && tile.top < to;
  for (const [tile, element] of mounted) {
    // A touch goes on only while the element that it began on is in the page.
    if (near(tile) || tile === current || element.matches(".lifted")) continue;
    element.remove();
    mounted.delete(tile);
  }
  for (let index = pageAt(sheet, from); index <= lastPage(sheet); index++) {
    if (topOf(sheet, index) > to + 2 * AHEAD) break;
    const page = pages[index];
    if (page) page.filter((tile) => near(tile) && !mounted.has(tile)).forEach(mount);
    else if (!requests.has(index) && requests.size < MOST_REQUESTS) loadPage(index);
  }
}

/** Makes it the tile that Tab leads to, and gives its element. */
export function makeCurrent(tile: PlacedTile) {
  if (current) mounted.get(current)?.setAttribute("tabindex", "-1");
  current = tile;
  const element = mounted.get(tile) ?? mount(tile);
  element.tabIndex = 0;
  return element;
}

/** A pointer's place in the pixels of the first page's sheet, if that is where horizontal steps can start. */
export function pointOnSheet({ x, y }: Point) {
  if (!sheet || !$("stage").matches(".spatial")) return null;
  const { left, top } = $("sheet").getBoundingClientRect();
  const [width, height] = sheet.first.size;
  const within = (length: number, most: number) => Math.round(Math.min(Math.max(length, 0), most));
  return [within(x - left, width), within(y - top, height)];
}

export function startStage() {
  $("stage").addEventListener("scroll", mountVisible, { passive: true });
  $("sheet").addEventListener("focusin", ({ target }) => {
    const tile = [...mounted.keys()].find((other) => other === itemOf(target as Element));
    if (tile) makeCurrent(tile);
  });
}

// The scrolling sheet. Only tiles near the viewport are in the page, and further pages come as they are neared.

import { $, fill, holdsFocus, type Point } from "./dom.ts";
import { ask, type Canvas } from "./host.ts";
import { isCluster } from "./items.ts";
import type { Browsed, Searched, ShownTile } from "./results.d.ts";
import { isRanking } from "./routes.ts";
import { state } from "./state.ts";
import { control, tileElement } from "./tile.ts";

const AHEAD = 300;

/** `top` is the tile's place on the whole sheet. */
type PlacedTile = ShownTile & { top: number };
export type Direction = [x: number, y: number];
export type Scroll = [x: number, y: number];

/** The view on show: its first answer, how many pages it has, and how to ask for another. */
interface Pager {
  first: Browsed | Searched;
  count: number;
  ask(index: number): Promise<Browsed | Searched>;
}

let pager: Pager | null = null;
/** By index, with holes for those that have not been loaded. */
let pages: { height: number; tiles: PlacedTile[] }[] = [];
let requested = new Set<number>();
let mounted = new Map<PlacedTile, HTMLElement>();
let focused: PlacedTile | undefined;

export function canvas(): Canvas {
  const { tile, zoom } = state.settings;
  const within = (length: number, least: number) => Math.min(Math.max(length, least), 8000);
  return { width: within($("stage").clientWidth, 200), height: within($("stage").offsetHeight, 100), tile, zoom };
}

/** Every loaded tile, in reading order. */
export const loadedTiles = () => pages.flatMap((page) => page.tiles);

function addPage({ first, count }: Pager, index: number, page: Browsed | Searched) {
  const pageHeight = first.size[1];
  const tiles = page.tiles.map((tile) => ({ ...tile, top: index * pageHeight + tile.box[1] }));
  pages[index] = { height: page.size[1], tiles };
  $("sheet").style.height = `${(count - 1) * pageHeight + (pages[count - 1]?.height ?? pageHeight)}px`;
}

function pagerFor(first: Browsed | Searched, room: Canvas): Pager {
  const { args } = state.route;
  const laidOut = { ...room, tile: first.tiles[0]?.box[2] ?? 0 };
  if (first.kind === "search") {
    const { sheet, ranks } = first;
    const limit = first.limit ?? first.tiles.length;
    const start = (index: number) => Number(args.start ?? 1) + index * limit;
    const count = Math.max(1, Math.ceil((ranks - start(0) + 1) / limit));
    return { first, count, ask: (index) => ask("search", { sheet, limit, start: start(index) }, laidOut) };
  }
  // A limit in the address is the paper's m: that many images and no more.
  const count = args.limit || args.page ? 1 : first.pages;
  return { first, count, ask: (index) => ask("browse", { ...args, limit: first.limit, page: index + 1 }, laidOut) };
}

/** The middle of the viewport, as shares of the content, so that it is found again after zooming or resizing. */
export function scrolled(): Scroll {
  const { scrollLeft, scrollTop, scrollWidth, scrollHeight, clientWidth, clientHeight } = $("stage");
  const atStartOfList = !scrollTop && !$("stage").matches(".spatial.fits");
  return [
    (scrollLeft + clientWidth / 2) / scrollWidth,
    atStartOfList ? 0 : (scrollTop + clientHeight / 2) / scrollHeight,
  ];
}

function scrollBack([x, y]: Scroll) {
  const { scrollWidth, scrollHeight, clientWidth, clientHeight } = $("stage");
  $("stage").scrollTo(x * scrollWidth - clientWidth / 2, y * scrollHeight - clientHeight / 2);
}

/** `first` is the first page of a view, laid out for `room`, or null to clear the sheet. */
export function showSheet(first: Browsed | Searched | null, room: Canvas, scroll: Scroll = [0.5, 0]) {
  const hadFocus = holdsFocus($("sheet"));
  [pager, pages, requested, mounted] = [null, [], new Set([0]), new Map()];
  fill($("sheet")).hidden = !first;
  $("stage").classList.toggle("spatial", Boolean(first?.tiles.some(isCluster)));
  if (!first) return scrollBack(scroll);
  pager = pagerFor(first, room);
  addPage(pager, 0, first);
  $("sheet").style.width = `${first.size[0]}px`;
  $("stage").classList.toggle("fits", first.size[1] <= room.height - 32);
  scrollBack(scroll);
  focused = loadedTiles().find((tile) => tile.ref === focused?.ref) ?? loadedTiles()[0];
  mountVisible();
  if (hadFocus) (focusedElement() ?? $("stage")).focus({ preventScroll: true });
}

const focusedElement = () => focused && mounted.get(focused);

async function loadPage(from: Pager, index: number) {
  const mine = requested.add(index);
  const page = await from.ask(index).finally(() => mine.delete(index));
  if (mine !== requested) return;
  addPage(from, index, page);
  mountVisible();
}

function mount(tile: PlacedTile) {
  const element = tileElement(
    tile,
    control("select", "check", "Select"),
    control("menu", "dots", "Actions"),
    isRanking() && [control("like", "plus", "More like this"), control("unlike", "minus", "Less like this")],
  );
  const [left, , width, height] = tile.box;
  Object.assign(element.style, { left: `${left}px`, top: `${tile.top}px`, width: `${width}px`, height: `${height}px` });
  const cut = pager?.first.kind === "search" && pager.first.cut;
  element.classList.toggle("hit", Boolean(cut && tile.rank && tile.rank <= cut));
  Object.assign(element, { role: "option", tabIndex: tile === focused ? 0 : -1 });
  element.ariaSelected = String(state.selection.has(tile.ref));
  mounted.set(tile, $("sheet").appendChild(element));
  return element;
}

function mountVisible() {
  if (!pager) return;
  const [from, to] = [$("stage").scrollTop - AHEAD, $("stage").scrollTop + $("stage").clientHeight + AHEAD];
  const near = (tile: PlacedTile) => tile.top + tile.box[3] > from && tile.top < to;
  for (const [tile, element] of mounted) {
    // A touch goes on only while the element that it began on is in the page.
    if (near(tile) || tile === focused || element.matches(".lifted")) continue;
    element.remove();
    mounted.delete(tile);
  }
  const pageHeight = pager.first.size[1];
  for (let index = Math.max(0, Math.floor(from / pageHeight)); index < pager.count; index++) {
    if (index * pageHeight > to + 2 * AHEAD) break;
    const page = pages[index];
    if (page) page.tiles.filter((tile) => near(tile) && !mounted.has(tile)).forEach(mount);
    else if (!requested.has(index) && requested.size < 3) loadPage(pager, index);
  }
}

export function focusTile(tile: PlacedTile | undefined) {
  if (!tile) return;
  focusedElement()?.setAttribute("tabindex", "-1");
  focused = tile;
  const element = mounted.get(tile) ?? mount(tile);
  element.tabIndex = 0;
  element.focus();
}

/** The nearest tile in a direction, with a preference for staying in line. */
export function neighbour(from: PlacedTile, [dx, dy]: Direction) {
  const cost = (tile: PlacedTile) => {
    const [x, y] = [tile.box[0] - from.box[0], tile.top - from.top];
    const along = x * dx + y * dy;
    return along > 0 ? along + 3 * Math.abs(x * dy + y * dx) : Infinity;
  };
  return loadedTiles().reduce((best, tile) => (cost(tile) < cost(best) ? tile : best), from);
}

/** A pointer's place in the pixels of the first page's sheet, if that is where horizontal steps can start. */
export function pointOnSheet({ x, y }: Point) {
  if (!pager || !$("stage").matches(".spatial")) return null;
  const { left, top } = $("sheet").getBoundingClientRect();
  const [width, height] = pager.first.size;
  const within = (length: number, most: number) => Math.round(Math.min(Math.max(length, 0), most));
  return [within(x - left, width), within(y - top, height)];
}

export const startStage = () => $("stage").addEventListener("scroll", mountVisible, { passive: true });

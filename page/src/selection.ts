// Which tiles are selected. A selection lasts from view to view and through changes, until the person clears it.

import { present } from "./dom.ts";
import { panelTiles } from "./focus.ts";
import { type Arguments, ask, isRefusal, Refused } from "./host.ts";
import { type Item, imagesIn, isCluster, isGroup, isTreeCluster, itemOf, type Run, refsOf, runsOf } from "./items.ts";
import { Memory, saver } from "./memory.ts";
import { viewAddress } from "./routes.ts";
import { loadedTiles, loadPage, pageOf, type Sheet, sheet } from "./stage.ts";
import { emit, isSelected, on, state } from "./state.ts";

const memory = new Memory<{ images: Run[]; clusters: Item[] }>("selection", 1);
/** Where a range starts. */
let anchor: string | undefined;
/** Ranges whose tiles have been asked for, and are selected when they come. */
const awaited = new Set<Promise<void>>();

export function select(tiles: Item[], selected = true) {
  for (const tile of tiles) {
    if (!selected) state.selection.delete(tile.ref);
    else if (!tile.isCopy) state.selection.set(tile.ref, tile);
  }
  for (const element of document.querySelectorAll<HTMLElement>("#stage .tile")) {
    element.ariaSelected = String(isSelected(itemOf(element)));
  }
  document.body.classList.toggle("selecting", state.selection.size > 0);
  emit("selection");
}

export const selectedTiles = () => [...state.selection.values()];
export const isSelecting = () => state.selection.size > 0 || awaited.size > 0;

/** With the ranges that are still on their way. */
export async function wholeSelection() {
  await Promise.all(awaited);
  return selectedTiles();
}

export function clearSelection() {
  awaited.clear();
  select(selectedTiles(), false);
}

/** A list's images between two places, without loading their tiles. */
async function listed(args: Arguments, from: number, last: number) {
  let runs: Run[] = [];
  for (let first = from; first <= last; ) {
    const stretch = await ask("stretch", { ...args, first, last });
    runs = runs.concat(stretch.runs);
    if (stretch.last >= stretch.total) break;
    first = stretch.last + 1;
  }
  return imagesIn(runs);
}

/** It takes whole pages. Each page's layout orders its images anew, so no less will do. */
const unloaded = ({ args, start }: NonNullable<Sheet["list"]>, from: number, to: number) =>
  listed(args, start + from, start + to);

/** From one place of the sheet to another, loaded or not. */
async function tilesBetween(of: Sheet, from: number, to: number) {
  const [first, last, perPage] = [pageOf(of, from), pageOf(of, to), of.first.tiles.length];
  const pages = of.list ? [first, last] : Array.from({ length: last - first + 1 }, (_, step) => first + step);
  const [between, ...loaded] = await Promise.all([
    of.list ? unloaded(of.list, (first + 1) * perPage, last * perPage - 1) : ([] as Item[]),
    ...pages.map(loadPage),
  ]);
  // The list may have changed meanwhile, and half a range must not pass for the whole.
  if (of !== sheet) throw new Refused({ code: "stopped" });
  return between.concat(loaded.flat().filter(({ place }) => from <= place && place <= to));
}

/** If the view is loaded anew meanwhile, it is all of that. */
async function allTiles(of: Sheet): Promise<Item[]> {
  const shown = () => state.shownRoute && viewAddress(state.shownRoute);
  const address = shown();
  try {
    return await tilesBetween(of, 0, of.total - 1);
  } catch (error) {
    if (!sheet || sheet === of || shown() !== address) throw error;
    return allTiles(sheet);
  }
}

async function selectRange(range: Promise<Item[]>) {
  // It is no longer awaited once the selection has been cleared.
  const selected: Promise<void> = range.then(
    (tiles) => {
      if (awaited.delete(selected)) select(tiles);
    },
    (error) => {
      if (awaited.delete(selected)) throw error;
    },
  );
  awaited.add(selected);
  await selected;
}

export function selectAll() {
  if (sheet) return selectRange(allTiles(sheet));
  select(present(panelTiles().map(itemOf)));
}

/** With `range`, selects everything from the tile that was last toggled. */
export function toggle(tile: Item, range = false) {
  const [from, to] = [anchor, tile.ref].map((ref) => loadedTiles().find((other) => other.ref === ref)?.place);
  anchor = tile.ref;
  if (range && sheet && from !== undefined && to !== undefined)
    selectRange(tilesBetween(sheet, Math.min(from, to), Math.max(from, to)));
  else if (!tile.isCopy) select([tile], !isSelected(tile));
}

/** What an action on a tile applies to: the whole selection, if the tile is part of it. */
export const withSelection = (tile: Item) => (isSelected(tile) ? selectedTiles() : [tile]);

/** A change may remove, rename or refill a selected cluster. */
async function refreshClusters() {
  const clusters = selectedTiles().filter(isTreeCluster);
  if (!clusters.length) return;
  const found = await ask("clusters", { clusters: refsOf(clusters) });
  for (const cluster of clusters) {
    const now = found.clusters.find(({ ref }) => ref === cluster.ref);
    let count = now?.count;
    if (now && cluster.filter) {
      const { where, hits } = cluster.filter;
      count = (await ask("stretch", { cluster: now.ref, where, sheet: hits, last: 1 })).total;
    }
    if (!now) state.selection.delete(cluster.ref);
    else if (isSelected(cluster)) state.selection.set(cluster.ref, { ...cluster, ...now, count });
  }
  select([]);
}

/** The refs of those images that an exclusion or a scan has taken away. Every action on them would be refused. */
export async function goneOf(images: Item[]) {
  if (!images.length) return new Set<string>();
  const left = new Set(refsOf(await listed({ among: runsOf(images) }, 1, images.length)));
  return new Set(refsOf(images).filter((ref) => !left.has(ref)));
}

async function dropGoneImages() {
  const images = selectedTiles().filter((tile) => !isCluster(tile));
  if (!images.length) return;
  const gone = await goneOf(images);
  select(
    images.filter(({ ref }) => gone.has(ref)),
    false,
  );
}

/** So may a group's images go, or the sheet that it is known by. */
async function recountGroups() {
  for (const group of selectedTiles().filter(isGroup)) {
    const { where, hits } = group.filter ?? {};
    const { total: count } = await ask("stretch", { cluster: group.ref, where, sheet: hits, last: 1 }).catch(
      (error) => {
        if (!isRefusal(error, "not_found")) throw error;
        return { total: 0 };
      },
    );
    if (isSelected(group)) select([{ ...group, count }], count > 0);
  }
}

/** A group gets a new ref each time that it is shown. */
function refreshGroups() {
  const selected = new Map(
    selectedTiles()
      .filter(isCluster)
      .map((tile) => [tile.address, tile]),
  );
  for (const tile of loadedTiles()) {
    const earlier = tile.address && selected.get(tile.address);
    if (!earlier || earlier.ref === tile.ref) continue;
    state.selection.delete(earlier.ref);
    select([tile]);
  }
}

function keepSelection() {
  const tiles = selectedTiles();
  memory.set("", { images: runsOf(tiles.filter((tile) => !isCluster(tile))), clusters: tiles.filter(isCluster) });
}

export function startSelection() {
  const kept = memory.get("");
  if (kept) select(imagesIn(kept.images).concat(kept.clusters));
  // Unlike a new head, the status is also announced after a reload.
  for (const refresh of [dropGoneImages, refreshClusters, recountGroups]) on("status", refresh);
  on("view", refreshGroups);
  on("tiles", refreshGroups);
  on("selection", saver(keepSelection));
}

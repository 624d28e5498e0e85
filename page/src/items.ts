// Images and clusters, and which element stands for which.

import type { Cluster, ShownTile } from "./results.d.ts";

/** The conditions of `where`, by name. */
export type Where = Record<string, string | number | boolean | number[]>;

/** What narrows a view: conditions, and a sheet whose hits alone are shown. */
export interface Filter {
  where?: Where;
  hits?: string;
}

/** A tile, a row of the outline, a breadcrumb or an album. Only the ref is known of them all. */
export interface Item extends Partial<Omit<ShownTile, "guess">> {
  ref: string;
  guess?: Cluster["guess"];
  /** A cluster that was shown through a filter stands for only the images that pass it. */
  filter?: Filter;
  /** One of several files of an image. Nothing can be done to it alone. */
  isCopy?: boolean;
  /** Where a group opens. Unlike its ref, this stays the same from one sheet to the next. */
  address?: string;
}

/** Items that may still be on their way, as those of a long range are. */
export type Awaitable = Item[] | Promise<Item[]>;

export const ROOT: Item = { ref: "c0" };

/** A place, a person or a period. It is a cluster to a person, but is in no tree, and always counts as filtered. */
export const isGroup = (item: Item) => item.ref[0] === "s";
export const isTreeCluster = (item: Item) => item.ref[0] === "c";
export const isCluster = (item: Item) => isTreeCluster(item) || isGroup(item);
export const isWholeCluster = (item: Item) => isCluster(item) && !item.filter;
export const refsOf = (items: Item[]) => items.map((item) => item.ref);
export const numberOf = (ref: string) => Number(ref.slice(1));
export const imageItem = (ref: string): Item => ({ ref, image: ref, count: 1 });
export const imageCount = (items: Item[]) => items.reduce((sum, item) => sum + (item.count ?? 0), 0);

export const filtered = <Some extends Item>(item: Some, filter: Filter): Some =>
  isGroup(item) || (isCluster(item) && (filter.where || filter.hits)) ? { ...item, filter } : item;

/** The first and last id of a run of images. Many images are stored and sent as runs. */
export type Run = [first: number, last: number];

export function runsOf(images: Item[]) {
  const runs: Run[] = [];
  for (const id of Float64Array.from(images, ({ ref }) => numberOf(ref)).sort()) {
    const latest = runs.at(-1);
    if (latest?.[1] === id - 1) latest[1] = id;
    else runs.push([id, id]);
  }
  return runs;
}

export const imagesIn = (runs: Run[]) =>
  runs.flatMap(([first, last]) => Array.from({ length: last - first + 1 }, (_, step) => imageItem(`i${first + step}`)));

const items = new WeakMap<Element, Item>();

export function standFor(item: Item, element: HTMLElement) {
  items.set(element, item);
  return element;
}

export const itemOf = (element: Element | null) => (element ? items.get(element) : undefined);

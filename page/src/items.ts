// Images and clusters, and which element stands for which.

import type { Cluster, ListedAlbum, ShownTile } from "./results.d.ts";

/** A tile, a row of the outline, a breadcrumb or an album. Only the ref is known of them all. */
export interface Item extends Partial<Omit<ShownTile, "guess">> {
  ref: string;
  guess?: Cluster["guess"];
  path?: ListedAlbum["path"];
}

export const ROOT: Item = { ref: "c0" };

export const isCluster = (item: Item) => item.ref[0] === "c";
export const refsOf = (items: Item[]) => items.map((item) => item.ref);

export function labelOf(item: Item) {
  if (!isCluster(item)) return item.file ?? item.ref;
  return item.name ?? item.guess ?? (item.ref === "c0" ? "Library" : `Cluster ${item.ref.slice(1)}`);
}

const items = new WeakMap<Element, Item>();

export function standFor(item: Item, element: HTMLElement) {
  items.set(element, item);
  return element;
}

export const itemOf = (element: Element | null) => (element ? items.get(element) : undefined);

// Looking up clusters in the tree on show.

import { ask } from "./host.ts";
import { type Item, ROOT } from "./items.ts";
import type { ListedAlbum } from "./results.d.ts";
import { state, version } from "./state.ts";

export async function pathTo(cluster?: string): Promise<Item[]> {
  if (!cluster) return [ROOT];
  // An assistant may have named an album, which only the tool can look up.
  return (await ask("browse", { cluster, limit: 1, ...version() })).path;
}

/** Today's. `status` holds only their first page. */
export async function allAlbums() {
  const albums: ListedAlbum[] = [...(state.status?.albums ?? [])];
  for (let page = 2; albums.length < (state.status?.album_count ?? 0); page++) {
    albums.push(...(await ask("status", { show: "albums", page })).albums);
  }
  return albums;
}

// From what a person sees and picks to the refs that name exactly those images. Every action goes through here.

import { ask } from "./host.ts";
import { type Item, imageCount, isCluster, isWholeCluster, refsOf, runsOf } from "./items.ts";

/** More than this would make an address or an assistant's context long. */
const MOST_REFS = 200;

/** Filtered clusters, and very many images, are gathered into a sheet that stands for them. */
export async function chosen(items: Item[]): Promise<{ images: string[]; gathered: boolean; count: number }> {
  const [whole, rest] = [items.filter(isWholeCluster), items.filter((item) => !isWholeCluster(item))];
  const parts = rest
    .filter(isCluster)
    .map(({ ref, filter }) => ({ cluster: ref, where: filter?.where, sheet: filter?.hits }));
  if (!parts.length && rest.length <= MOST_REFS)
    return { images: refsOf(items), gathered: false, count: imageCount(items) };
  const { sheet, count } = await ask("gather", { parts, runs: runsOf(rest.filter((item) => !isCluster(item))) });
  return { images: [...refsOf(whole), sheet], gathered: true, count: imageCount(whole) + count };
}

export const refsFor = async (items: Item[]) => (await chosen(items)).images;

/** For a move. What was gathered was picked as surely as what is named, so it too leaves the album that it is in. */
export async function toMove(items: Item[]) {
  const { images, gathered, count } = await chosen(items);
  return { fields: { images, take: gathered }, count };
}

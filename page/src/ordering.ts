// A tag's order: giving it one, and moving images within it.

import { figure } from "./dom.ts";
import { ask } from "./host.ts";
import { type Item, isCluster, refsOf } from "./items.ts";
import { toast } from "./overlays.ts";
import { type Plan, prepare, propose } from "./previews.ts";
import { question } from "./question.ts";
import { state } from "./state.ts";
import { imagesOf, quoted } from "./words/names.ts";
import { refusalOf } from "./words/refusals.ts";

const REFUSALS = { no_change: "That is its place already.", limit: "This tag has too many images for an order." };

/** The whole of it, whatever part a filter shows. */
const orderOf = async (tag: string) => (await ask("tag_order", { tag })).images;

/** The ordered tag on show, if these tiles can be given places in it. */
export const tagToRearrange = (tiles: Item[]) => (tiles.some(isCluster) ? undefined : state.view?.orderedTag);

export const giveOrder = (tag: string) =>
  orderOf(tag).then(
    (images) =>
      propose({
        title: `Give ${quoted(tag)} an order`,
        actions: [{ do: "order", tag, images }],
        remarks: ["It starts by date. You can then drag its images into place."],
      }),
    (error) => toast(refusalOf(error, REFUSALS), { failed: true }),
  );

/** The tiles stay in their order. `placeOf` says how many of the other images come before them. */
async function moving(tag: string, tiles: Item[], placeOf: (others: string[], now: number) => number): Promise<Plan> {
  const [order, picked] = [await orderOf(tag), new Set(refsOf(tiles))];
  const others = order.filter((ref) => !picked.has(ref));
  const moved = new Set([...order.filter((ref) => picked.has(ref)), ...picked]);
  const first = order.findIndex((ref) => picked.has(ref));
  const place = Math.min(Math.max(placeOf(others, first < 0 ? order.length : first), 0), others.length);
  return {
    title: `Move ${imagesOf(tiles)} to place ${figure(place + 1)} of ${quoted(tag)}`,
    actions: [{ do: "order", tag, images: [...others.slice(0, place), ...moved, ...others.slice(place)] }],
    refusals: REFUSALS,
  };
}

/** Dragged forward, tiles land after the target. Dragged back, they land before it. */
export async function dropInOrder(tag: string, tiles: Item[], target: Item) {
  const beside = (others: string[], now: number) => {
    const place = others.indexOf(target.ref);
    // An image that has only a keyword of the tag's name is shown last, and has no place.
    if (place < 0) return others.length;
    return place >= now ? place + 1 : place;
  };
  propose(await moving(tag, tiles, beside));
}

export const shiftInOrder = async (tag: string, tiles: Item[], by: number) =>
  propose(await moving(tag, tiles, (_, now) => now + by));

export const askPlace = (tag: string, tiles: Item[]) =>
  question({
    title: `Move to which place in ${quoted(tag)}?`,
    verb: "Preview",
    field: { type: "number", min: "1", placeholder: "1 is the first" },
    work: async (place) => prepare(await moving(tag, tiles, () => Number(place) - 1)),
    refusals: REFUSALS,
  });

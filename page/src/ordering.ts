// A tag's order: giving it one, and moving images within it.

import type { Destination, Ordering } from "./intents/ordering.ts";
import { type Item, isCluster, refsOf } from "./items.ts";
import { prepare, propose } from "./previews.ts";
import { question } from "./question.ts";
import { state } from "./state.ts";
import { quoted } from "./words/names.ts";

const REFUSALS = { no_change: "That is its place already.", limit: "This tag has too many images for an order." };

/** The ordered tag on show, if these tiles can be given places in it. */
export const tagToRearrange = (tiles: Item[]) => (tiles.some(isCluster) ? undefined : state.view?.orderedTag);

export const giveOrder = (tag: string) =>
  propose({ kind: "ordering", tag, refusals: { ...REFUSALS, no_change: "This tag has an order already." } });

const moving = (tag: string, tiles: Item[], to: Destination): Ordering => ({
  kind: "ordering",
  tag,
  move: { images: refsOf(tiles), to },
  refusals: REFUSALS,
});

export const dropInOrder = (tag: string, tiles: Item[], target: Item) =>
  propose(moving(tag, tiles, { beside: target.ref }));

export const shiftInOrder = (tag: string, tiles: Item[], by: number) => propose(moving(tag, tiles, { by }));

export const askPlace = (tag: string, tiles: Item[]) =>
  question({
    title: `Move to which place in ${quoted(tag)}?`,
    verb: "Preview",
    field: { type: "number", min: "1", placeholder: "1 is the first" },
    work: (place) => prepare(moving(tag, tiles, { place: Number(place) - 1 })),
    refusals: REFUSALS,
  });

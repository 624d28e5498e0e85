// From a move within a tag to the tag's whole order.

import { counted, figure } from "../dom.ts";
import { ask, Refused } from "../host.ts";
import type { Plan } from "../plans.ts";
import { quoted } from "../words/names.ts";
import type { Wording } from "../words/refusals.ts";

/** A place from 0, some places on or back, or beside another image. */
export type Destination = { place: number } | { by: number } | { beside: string };

export interface Ordering {
  kind: "ordering";
  tag: string;
  /** Without one, the tag is only given an order. */
  move?: {
    images: string[];
    to: Destination;
    /** Those that had only a keyword of the tag's name. Any other that has no place has lost the tag since. */
    unplaced?: string[];
  };
  refusals: Wording;
}

/** How many of the other images are to come first. Dragged forward, images land after the target, and else before it. */
function placeOf(to: Destination, others: string[], now: number) {
  if ("place" in to) return to.place;
  if ("by" in to) return now + to.by;
  const place = others.indexOf(to.beside);
  // An image that has only a keyword of the tag's name is shown last, and has no place.
  if (place < 0) return others.length;
  return place >= now ? place + 1 : place;
}

/** It takes the whole order, whatever part a filter shows. The moved images stay in their order. */
export async function orderingPlan(intent: Ordering): Promise<Plan> {
  const { tag, move } = intent;
  const order = (await ask("tag_order", { tag })).images;
  if (!move) {
    return {
      title: `Give ${quoted(tag)} an order`,
      actions: [{ do: "order", tag, images: order }],
      remarks: ["It starts by date. You can then drag its images into place."],
    };
  }
  const [picked, placed] = [new Set(move.images), new Set(order)];
  const unplaced = move.unplaced ?? move.images.filter((ref) => !placed.has(ref));
  const moved = new Set([...order.filter((ref) => picked.has(ref)), ...unplaced]);
  if (!moved.size) throw new Refused({ code: "not_found" });
  const others = order.filter((ref) => !picked.has(ref));
  const first = order.findIndex((ref) => picked.has(ref));
  const place = Math.min(Math.max(placeOf(move.to, others, first < 0 ? order.length : first), 0), others.length);
  return {
    title: `Move ${counted(moved.size, "image")} to place ${figure(place + 1)} of ${quoted(tag)}`,
    actions: [{ do: "order", tag, images: [...others.slice(0, place), ...moved, ...others.slice(place)] }],
    intent: { ...intent, move: { ...move, unplaced } },
  };
}

// What a person asks for, as the actions of a preview.

import type { Intent } from "./intents/index.ts";
import { imageItem, type Where } from "./items.ts";
import { goneOf } from "./selection.ts";
import type { Wording } from "./words/refusals.ts";

/** An album to sort into, and what its pictures show. */
export interface Target {
  name: string;
  about: string;
}

/** One of a preview's actions. */
export interface Action {
  do:
    | "collect"
    | "confirm"
    | "create"
    | "describe"
    | "dismiss"
    | "dissolve"
    | "move_cluster"
    | "move_image"
    | "nest"
    | "order"
    | "rename"
    | "revert"
    | "set_cover"
    | "settle"
    | "sort"
    | "split"
    | "tag"
    | "untag";
  images?: string[];
  except?: string[];
  where?: Where;
  top?: number;
  take?: boolean;
  cluster?: string;
  to?: string;
  under?: string;
  name?: string;
  by?: "look" | "date" | "folder";
  image?: string;
  tag?: string;
  text?: string;
  into?: Target[];
  all?: boolean;
  off?: boolean;
  event?: string;
  session?: string;
}

/** What a person asked for. It is kept, so that its preview can be worked out again. */
export interface Plan {
  /** Without one, the preview is headed by what it changes. */
  title?: string;
  actions: Action[];
  /** Clusters to put inside the album that the actions make. */
  nested?: string[];
  remarks?: string[];
  refusals?: Wording;
  /** What it was made from, if its actions hold some of the collection's state. */
  intent?: Intent;
}

export const takingAll = (plan: Plan): Plan => ({
  ...plan,
  actions: plan.actions.map((action) =>
    ["create", "move_image", "sort"].includes(action.do) ? { ...action, take: true } : action,
  ),
});

/** Less the images that have gone since, and less its title, whose counts and names may be out of date. */
export async function forToday(plan: Plan): Promise<Plan> {
  const named = plan.actions.flatMap(({ images = [] }) => images.filter((ref) => ref.startsWith("i")));
  const gone = await goneOf(named.map(imageItem));
  const actions = plan.actions.map((action) => {
    const images = action.images?.filter((ref) => !gone.has(ref));
    // With no images, an action would mean something else. It is refused as it stands.
    return images?.length ? { ...action, images } : action;
  });
  return { ...plan, title: undefined, actions };
}

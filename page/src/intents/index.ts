// Some plans hold a part of the collection's state, such as a tag's whole order. Sent again, one would undo what others
// have done since. So the intent is kept, as plain data that outlasts a reload, and the plan is made anew each time.

import type { Plan } from "../plans.ts";
import { type Ordering, orderingPlan } from "./ordering.ts";
import { type Reviewing, reviewingPlan } from "./reviewing.ts";
import { type Ruling, rulingPlan } from "./ruling.ts";
import { type Writing, writingPlan } from "./writing.ts";

export type Intent = Ordering | Reviewing | Ruling | Writing;

function today(intent: Intent) {
  if (intent.kind === "ordering") return orderingPlan(intent);
  if (intent.kind === "ruling") return rulingPlan(intent);
  return intent.kind === "reviewing" ? reviewingPlan(intent) : writingPlan(intent);
}

export const planFor = async (intent: Intent): Promise<Plan> => ({
  intent,
  refusals: intent.refusals,
  ...(await today(intent)),
});

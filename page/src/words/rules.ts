// What an album collects, in a person's words.

import type { Item, Where } from "../items.ts";
import { isPresent, state } from "../state.ts";
import { conditionsOf } from "./filters.ts";

export const filterWords = (where: Where) => conditionsOf({ where }).join(", ");

/** Undefined if the album does not collect. Only today's rules are known. */
export function ruleWords({ ref }: Item) {
  const rule = state.status?.collecting?.rules.find(({ album }) => album.ref === ref);
  if (!rule || !isPresent()) return undefined;
  const [start, conditions] = [`Collects new photos${rule.learns ? " by look" : ""}`, filterWords(rule.where as Where)];
  return conditions ? `${start}: ${conditions}` : start;
}

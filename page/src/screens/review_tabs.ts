// The three lists to review, each with how much is left in it.

import { figure, fill, h } from "../dom.ts";
import { type Arguments, ask, isRefusal } from "../host.ts";
import type { Suggested } from "../results.d.ts";
import { go } from "../routes.ts";
import { type RouteArguments, state } from "../state.ts";

export type List = "unsure" | "misfiled" | "duplicates";

const LABELS: Record<List, string> = { unsure: "Unsure", misfiled: "Misfiled", duplicates: "Duplicates" };
/** Finding the misfiled and the duplicates is work, so the counts are kept until the collection or the scope changes. */
let counts: { key: string; of: Partial<Record<List, Promise<string>>> } = { key: "", of: {} };

/** With these orders, `search` always answers with suggestions. */
export const askSuggestions = (given: Arguments & { order: Suggested["order"] }) =>
  ask("search", given) as Promise<unknown> as Promise<Suggested>;

async function countOf(list: List, { within, where }: RouteArguments) {
  try {
    if (list !== "duplicates") return figure((await askSuggestions({ order: list, within, where, limit: 1 })).ranked);
    const { total, unchecked } = await ask("duplicates", { within });
    return unchecked ? `${figure(total)}+` : figure(total);
  } catch (error) {
    // The list itself says why, once it is opened.
    return isRefusal(error, "not_found") ? "0" : "";
  }
}

/** The other lists' counts are filled in when they come. */
export function reviewTabs(shown: List, left: number, args: RouteArguments) {
  const { within, where } = args;
  const key = JSON.stringify([state.status?.head, within, where]);
  if (counts.key !== key) counts = { key, of: {} };
  counts.of[shown] = Promise.resolve(figure(left));
  const tab = (list: List) => {
    const count = h("span.count");
    counts.of[list] ??= countOf(list, args);
    counts.of[list].then((text) => fill(count, text));
    const onclick = () =>
      list === "duplicates" ? go(list, { within }) : go("review", { order: list !== "unsure" && list, within, where });
    return h("button", { onclick, "aria-pressed": list === shown, "data-key": list }, LABELS[list], " ", count);
  };
  const lists = Object.keys(LABELS) as List[];
  return h("div.segments", { role: "group", "aria-label": "Lists to review" }, lists.map(tab));
}

// The filter of the view on show, as chips that each remove one condition.

import { $, h, icon, refill } from "./dom.ts";
import type { Arguments } from "./host.ts";
import { amend, descend, filters, isSideways } from "./routes.ts";
import { on, state } from "./state.ts";
import { conditionOf, HITS } from "./words/filters.ts";

/** A horizontal step keeps the filter of the sheet that it came from, so it is left. */
const change = (changes: Arguments) =>
  isSideways() ? descend(state.view?.path?.at(-1)?.ref, changes) : amend({ ...changes, typed: null, sheet: null });

const chip = (words: string, remove: () => unknown) =>
  h(
    "button.chip",
    { onclick: remove, "aria-label": `Remove the filter: ${words}` },
    h("bdi", {}, words),
    icon("close"),
  );

function drawFilter() {
  const { where = {}, hits } = filters();
  const conditions = Object.entries(where).map(([name, value]) =>
    chip(conditionOf(name, value), () => change({ hits, where: { ...where, [name]: undefined } })),
  );
  refill($("filter"), hits && chip(HITS, () => change({ hits: null })), conditions);
}

export const startFilterBar = () => on("view", drawFilter);

// The filter of the view on show, as chips. Each opens its condition in the form, or removes it.

import "../styles/filters.css";
import { $, type Child, h, iconButton, refill } from "./dom.ts";
import { editFilter } from "./filter_form.ts";
import type { Arguments } from "./host.ts";
import type { Where } from "./items.ts";
import { amend, descend, filters, isSideways } from "./routes.ts";
import { on, state } from "./state.ts";
import { conditionOf, HITS } from "./words/filters.ts";

const FILTERED_SCREENS = ["browse", "search", "timeline", "places", "people", "review"];

/** A horizontal step keeps the filter of the sheet that it came from, so it is left. A new filter has other groups. */
const change = (changes: Arguments) =>
  isSideways()
    ? descend(state.view?.path?.at(-1)?.ref, changes)
    : amend({ ...changes, typed: null, sheet: null, inside: null });

function edit(first?: string) {
  const { where = {}, hits } = filters();
  editFilter(where, (edited) => change({ hits, where: edited }), first);
}

function chip(words: string, remove: () => unknown, name?: string): Child {
  const label = h("bdi", {}, words);
  const editing = { onclick: () => edit(name), "aria-label": `Edit the filter: ${words}`, "data-key": name ?? "" };
  return h(
    "span.chip",
    {},
    name ? h("button", editing, label) : label,
    iconButton("close", `Remove the filter: ${words}`, remove),
  );
}

/** One year, month or day is one chip, though it takes two conditions. */
function conditionChips(where: Where, hits?: string) {
  const isOnePeriod = where.since !== undefined && where.since === where.until;
  const drop = (...names: string[]) =>
    change({ hits, where: Object.fromEntries(Object.entries(where).filter(([name]) => !names.includes(name))) });
  return Object.entries(where).map(([name, value]) => {
    if (!isOnePeriod || (name !== "since" && name !== "until"))
      return chip(conditionOf(name, value), () => drop(name), name);
    return name === "since" && chip(conditionOf("period", value), () => drop("since", "until"), name);
  });
}

function drawFilter() {
  const { where = {}, hits } = filters();
  $("add-filter").hidden = !FILTERED_SCREENS.includes(state.route.view);
  refill($("filter"), hits && chip(HITS, () => change({ hits: null })), conditionChips(where, hits));
}

export function startFilterBar() {
  on("view", drawFilter);
  $("add-filter").onclick = () => edit();
}

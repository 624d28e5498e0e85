// The filter of the view on show, as chips. Each opens its condition in the form, or removes it.

import "../styles/filters.css";
import { $, button, type Child, h, iconButton, refill } from "./dom.ts";
import { editFilter } from "./filter_form.ts";
import type { Arguments } from "./host.ts";
import type { Where } from "./items.ts";
import { filters, go, isRanking, isSideways, without } from "./routes.ts";
import { isNarrow, scope, search, widen } from "./scope.ts";
import { on, type Route, state, version } from "./state.ts";
import { conditionOf, HITS } from "./words/filters.ts";
import { mention, quoted } from "./words/names.ts";

const FILTERED_SCREENS = ["browse", "search", "timeline", "places", "people", "review"];

const takesFilter = () => FILTERED_SCREENS.includes(state.route.view);

/** What a changed filter goes on. A horizontal step keeps the filter of the sheet that it came from, so it is left. */
function toFilter(): Route {
  const { view, args } = state.route;
  if (!isSideways()) return { view, args: without(args, "typed", "typedAs", "sheet") };
  const cluster = state.view?.path?.slice(1).at(-1)?.ref;
  return { view, args: { cluster, ...filters(), ...version() } };
}

const change = (changes: Arguments, { view, args } = toFilter()) => go(view, { ...args, ...changes });

function edit(first?: string) {
  const { where = {}, hits } = filters();
  const openedOn = toFilter();
  // Under the open form, Back may lead to a screen that takes no filter.
  const apply = (edited: Where) => change({ hits, where: edited }, takesFilter() ? toFilter() : openedOn);
  editFilter(where, apply, first);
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

/** It goes by the address, since another condition may have been dropped after the chips were drawn. */
function drop(...names: string[]) {
  const { where = {}, hits } = filters();
  change({ hits, where: Object.fromEntries(Object.entries(where).filter(([name]) => !names.includes(name))) });
}

/** One year, month or day is one chip, though it takes two conditions. */
function conditionChips(where: Where) {
  const isOnePeriod = where.since !== undefined && where.since === where.until;
  return Object.entries(where).map(([name, value]) => {
    if (!isOnePeriod || (name !== "since" && name !== "until"))
      return chip(conditionOf(name, value), () => drop(name), name);
    return name === "since" && chip(conditionOf("period", value), () => drop("since", "until"), name);
  });
}

/** A search or a filter stays in what is on show. This says so, and leads out. */
function reach(): Child {
  const [here, { view }] = [scope(), state.route];
  if (!isNarrow(here) || view === "review" || !(isRanking() || filters().where)) return false;
  const [name, cluster] = [here.inside?.at(-1) ?? here.called, state.view?.path?.slice(1).at(-1)];
  const place = (name && quoted(name)) || (here.occasion && "this occasion") || (cluster && mention(cluster));
  return [
    place && h("span.quiet", {}, h("bdi", {}, `Only in ${place}`)),
    button("Search the whole library", widen, "link"),
  ];
}

function asWords(): Child {
  const { typed } = state.route.args;
  if (!typed || state.status?.descriptor !== "semantic") return false;
  return button(
    `Search what the pictures show for ${quoted(typed)}`,
    () => search({ ...scope(), text: typed }),
    "link",
  );
}

function drawFilter() {
  const { where = {}, hits } = filters();
  $("add-filter").hidden = !takesFilter();
  refill($("filter"), hits && chip(HITS, () => change({ hits: null })), conditionChips(where), reach(), asWords());
}

export function startFilterBar() {
  on("view", drawFilter);
  $("add-filter").onclick = () => edit();
}

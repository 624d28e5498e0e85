// Each view is a tool with its arguments, and has an address such as #browse?cluster=c12.

import { type Arguments, host } from "./host.ts";
import { type Route, type RouteArguments, state, version } from "./state.ts";

export type Mark = "like" | "unlike";

export const MARKS: Mark[] = ["like", "unlike"];
const VIEWS: Route["view"][] = ["browse", "search", "duplicates"];
const LISTS = ["like", "unlike", "exclude", "between", "point"];

export function addressOf(view: Route["view"], args: Arguments) {
  const query = new URLSearchParams();
  for (const [name, value] of Object.entries(args)) {
    for (const part of [value].flat()) {
      if (part || part === 0) query.append(name, typeof part === "object" ? JSON.stringify(part) : String(part));
    }
  }
  return `#${view}${query.size ? "?" : ""}${query}`;
}

export function routeOf(address: string): Route {
  const [, named, rest] = address.match(/^#?([^?]*)\??(.*)$/) ?? [];
  const view = VIEWS.find((known) => known === named);
  const query = new URLSearchParams(rest);
  const args = [...query.keys()].map((name) => [name, LISTS.includes(name) ? query.getAll(name) : query.get(name)]);
  return view ? { view, args: Object.fromEntries(args) } : { view: "browse", args: {} };
}

export function go(view: Route["view"], args: Arguments = {}, replace = false) {
  const address = addressOf(view, args);
  const same = state.routed && address === addressOf(state.route.view, state.route.args);
  host.visit(address, replace || same);
}

/** Stays in the tree that is on show, be it past or previewed. */
export const browse = (cluster?: string, args: Arguments = {}, replace = false) =>
  go("browse", { cluster: cluster === "c0" ? null : cluster, ...args, ...version() }, replace);

/** The filter of the view on show, which holds while going up and down. */
export function filters() {
  const { where, sheet } = state.route.view === "browse" ? state.route.args : {};
  return { where, sheet: isSideways() ? null : sheet };
}

export const descend = (cluster?: string, args: Arguments = {}) => browse(cluster, { ...filters(), ...args });

/** The paper's horizontal step, from a `point` on a sheet or from `between` some of its tiles. */
export const sideways = (sheet: string | undefined, from: Arguments, limit = state.settings.reach) =>
  browse(undefined, { sheet, ...from, limit });

export const isSideways = () => Boolean(state.route.args.point || state.route.args.between);

/** The same place in another version of the tree. A horizontal step belongs to one version, so its cluster stands in. */
export function travel(to: { at?: string | null; preview?: string }, replace = false) {
  const stays = state.route.view === "browse" && !isSideways();
  const place = stays ? state.route.args : { cluster: state.view?.path?.at(-1)?.ref };
  go("browse", { ...place, at: null, preview: null, ...to }, replace);
}

export function goUp() {
  const above = state.view?.path?.at(isSideways() || state.route.args.limit ? -1 : -2);
  if (above) descend(above.ref);
}

/** Whether the view is a search that can learn from marks. */
export const isRanking = () => state.route.view === "search" && !state.route.args.order;

/** Adds examples to the search on show, or starts one. */
export function teach(mark: Mark, refs: string[]) {
  const args: RouteArguments = isRanking() ? { ...state.route.args, sheet: undefined, start: undefined } : {};
  for (const side of MARKS) {
    const others = (args[side] ?? []).filter((ref) => !refs.includes(ref));
    args[side] = side === mark ? [...others, ...refs] : others;
  }
  go("search", args);
}

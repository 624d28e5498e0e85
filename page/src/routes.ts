// Each view is a screen with its arguments, and has an address such as #browse?cluster=c12&photo=i7.

import { type Arguments, host } from "./host.ts";
import { type Filter, ROOT, type Where } from "./items.ts";
import { type Route, type RouteArguments, state, version } from "./state.ts";

/** Besides `browse`, these can show the past. */
const SHOWING_THE_PAST = ["timeline", "places", "people"];
const LISTS = ["like", "unlike", "exclude", "between", "point", "inside", "typedAs"];

export function addressOf(view: string, args: Arguments) {
  const query = new URLSearchParams();
  for (const [name, value] of Object.entries(args)) {
    for (const part of [value].flat()) {
      const text = typeof part === "object" ? JSON.stringify(part) : String(part);
      if ((part || part === 0) && text !== "{}") query.append(name, text);
    }
  }
  query.sort();
  return `#${view}${query.size ? "?" : ""}${query}`;
}

/** A filter that can't be read is passed on as it is. The server refuses it, and nothing is shown unfiltered. */
function whereOf(text: string): Where {
  try {
    const where: unknown = JSON.parse(text);
    return where?.constructor === Object ? (where as Where) : { unreadable: text };
  } catch {
    return { unreadable: text };
  }
}

export function routeOf(address: string): Route {
  const [, view, rest] = address.match(/^#?([^?]*)\??(.*)$/) ?? [];
  const query = new URLSearchParams(rest);
  const read = (name: string, text: string) => {
    if (name === "where") return whereOf(text);
    return LISTS.includes(name) ? query.getAll(name) : text;
  };
  const args = [...query].map(([name, text]) => [name, read(name, text)]);
  return { view: view || "browse", args: Object.fromEntries(args) };
}

export const without = (args: RouteArguments, ...names: string[]): RouteArguments =>
  Object.fromEntries(Object.entries(args).filter(([name]) => !names.includes(name)));

/** The address of the view under an open photo, less some other arguments. */
export const viewAddress = ({ view, args }: Route, ...ignored: string[]) =>
  addressOf(view, without(args, "photo", ...ignored));

/** What a tool takes of a route: the rest is the page's own. */
export const toolArguments = (args: RouteArguments) =>
  without(args, "photo", "hits", "typed", "typedAs", "nearest", "called", "groups", "inside", "occasion");

export function visit(address: string, replace = false) {
  const same = state.routed && address === addressOf(state.route.view, state.route.args);
  host.visit(address, replace || same);
}

export const go = (view: string, args: Arguments = {}, replace = false) => visit(addressOf(view, args), replace);

/** The images that meet some conditions, by date. A tag may have an order of its own, which `browse` keeps. */
export const showOnly = (where: Where) =>
  go(where.tag ? "browse" : "timeline", { where, subtree: Boolean(where.tag), ...version() });

/** The view on show, with some arguments changed. */
export const amend = (changes: Arguments, replace = false) =>
  go(state.route.view, { ...state.route.args, ...changes }, replace);

/** Stays in the tree that is on show, be it past or previewed. */
export const browse = (cluster?: string, args: Arguments = {}, replace = false) =>
  go("browse", { cluster: cluster === ROOT.ref ? null : cluster, ...args, ...version() }, replace);

export const isSideways = () =>
  state.route.view === "browse" && Boolean(state.route.args.point || state.route.args.between);

/** The filter of the view on show, which holds while going up and down, and in every action. */
export function filters(): Filter {
  const { view, args } = state.route;
  // To the tool, a `sheet` without a horizontal step means its hits.
  return { where: args.where, hits: args.hits ?? (view === "browse" && !isSideways() ? args.sheet : undefined) };
}

export function descend(cluster?: string, args: Arguments = {}) {
  const here = state.route.args;
  browse(cluster, { ...filters(), called: cluster === here.cluster && here.called, ...args });
}

/** The paper's horizontal step, from a `point` on a sheet or from `between` some of its tiles. */
export const sideways = (sheet: string | undefined, from: Arguments, limit = state.settings.reach) =>
  descend(undefined, { sheet, ...from, limit });

/** The same place in another version of the tree. A horizontal step belongs to one version, so its cluster stands in. */
export function travel(to: { at?: string | null; preview?: string }, replace = false) {
  // A preview is about the tree, so it is shown there.
  if (!to.preview && SHOWING_THE_PAST.includes(state.route.view))
    return amend({ photo: null, at: null, preview: null, ...to }, replace);
  const stays = state.route.view === "browse" && !isSideways();
  const place = stays ? state.route.args : { cluster: state.view?.path?.at(-1)?.ref, ...filters() };
  go("browse", { ...place, photo: null, at: null, preview: null, ...to }, replace);
}

/** The cluster that going up leads to. */
export function above() {
  const isWithin = state.route.view !== "browse" || isSideways() || state.route.args.limit;
  return state.view?.path?.at(isWithin ? -1 : -2);
}

export function goUp() {
  const cluster = above();
  if (state.view?.up) visit(state.view.up);
  else if (cluster) descend(cluster.ref);
}

/** Whether the view is a search that can learn from marks. */
export const isRanking = () => state.route.view === "search" && !state.route.args.order;

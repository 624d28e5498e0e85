// What a search or a typed filter stays within: the album, person, place or occasion on show, and its filter.

import { ROOT } from "./items.ts";
import { filters, go, isRanking, isSideways, without } from "./routes.ts";
import { type RouteArguments, state, version } from "./state.ts";

export type Mark = "like" | "unlike";

const MARKS: Mark[] = ["like", "unlike"];
const NARROWING = ["within", "called", "groups", "inside", "occasion", "hits"];

/** As the arguments of a search. The conditions that typed words made are left out, since new words replace them. */
export function scope(): RouteArguments {
  const { view, args } = state.route;
  const { where = {}, hits } = filters();
  const { called, inside, occasion, typedAs = [] } = args;
  const cluster = isSideways() ? state.view?.path?.at(-1)?.ref : (args.cluster ?? args.within);
  const kept = Object.entries(where).filter(([name]) => !typedAs.includes(name));
  return {
    within: cluster === ROOT.ref ? undefined : cluster,
    called,
    groups: inside && (args.groups ?? view),
    inside,
    occasion,
    hits,
    where: kept.length ? Object.fromEntries(kept) : undefined,
  };
}

export const isNarrow = ({ within, inside, occasion, hits }: RouteArguments) =>
  Boolean(within || inside || occasion || hits);

/** The images of a scope, on the screen that it came from. */
export function showScope({ within, called, groups, inside, occasion, hits, where, typed, typedAs }: RouteArguments) {
  const shared = { hits, where, typed, typedAs, ...version() };
  if (groups) go(groups, { inside, ...shared });
  else if (occasion) go("timeline", { occasion, ...shared });
  else go("browse", { cluster: within, called, subtree: Boolean(where), ...shared });
}

/** A search with nothing left to go by gives way to the images that it searched. */
export function search(args: RouteArguments) {
  if (args.text || args.like?.length) go("search", args);
  else showScope(args);
}

/** The search on show, to be refined, or else a new one in what is on show. */
export const currentSearch = () => (isRanking() ? without(state.route.args, "sheet", "start", "photo") : scope());

/** The same search or filter in the whole library. */
export function widen() {
  const { typed, typedAs } = state.route.args;
  search({ ...without(currentSearch(), ...NARROWING), where: filters().where, typed, typedAs });
}

/** A first example looks beyond the album that it is in, since more of its kind are mostly wanted from elsewhere. */
export function teach(mark: Mark, refs: string[]) {
  const args: RouteArguments = isRanking() ? currentSearch() : { where: filters().where };
  for (const side of MARKS) {
    const others = (args[side] ?? []).filter((ref) => !refs.includes(ref));
    args[side] = side === mark ? [...others, ...refs] : others;
  }
  search(args);
}

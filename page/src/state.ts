// What the parts of the page share, and how they hear that it has changed.

import type { Item, Where } from "./items.ts";
import type { ScanProgress, StatusReport } from "./results.d.ts";

/** A screen's arguments as an address holds them: as text, but for `where`. Most are those of the tool behind it. */
export type RouteArguments = {
  all?: string;
  at?: string;
  between?: string[];
  cluster?: string;
  like?: string[];
  limit?: string;
  order?: string;
  page?: string;
  point?: string[];
  preview?: string;
  session?: string;
  sheet?: string;
  start?: string;
  step?: string;
  subtree?: string;
  text?: string;
  unlike?: string[];
  where?: Where;
  within?: string;
  /** The rest is the page's own. A search's sheet, whose hits alone are shown. */
  hits?: string;
  /** The names of the groups on the way to an opened one. */
  inside?: string[];
  /** An image of the occasion that the timeline is narrowed to. */
  occasion?: string;
  /** Show a search's nearest images though nothing fits. */
  nearest?: string;
  /** The image that is open, large, over the view. */
  photo?: string;
  /** The words in the search box that the filter was made from. */
  typed?: string;
  /** The conditions that those words made. */
  typedAs?: string[];
  /** The name of the group that `cluster` or `within` stands for. */
  called?: string;
  /** In a search, the screen whose groups `inside` names. */
  groups?: string;
};

export interface Route {
  /** The name of a screen. */
  view: string;
  args: RouteArguments;
}

/** What the parts around the stage know of the screen on show. */
export interface View {
  sheet?: string;
  /** The cluster whose children or images are shown. */
  cluster?: string;
  /** The breadcrumbs, the words after them, and how much there is. */
  path?: Item[];
  title?: string;
  size?: string;
  /** All that is shown, as one item for the bar's menu. */
  subject?: Item;
  /** The tag in whose order the images are shown. */
  orderedTag?: string;
  /** The address that going up leads to, if that is no cluster. */
  up?: string;
}

export interface Settings {
  tile: number;
  zoom: number;
  details: boolean;
  reach: number;
  theme: string;
}

interface State {
  route: Route;
  /** False until the host has named the first address. */
  routed: boolean;
  view: View | null;
  /** The address of `view`. While the next view loads, `route` is ahead of it. */
  shownRoute: Route | null;
  status: StatusReport | null;
  /** Whether the last pulse got an answer. */
  reachable: boolean | null;
  /** By ref. */
  selection: Map<string, Item>;
  settings: Settings;
}

export const state: State = {
  route: { view: "browse", args: {} },
  routed: false,
  view: null,
  shownRoute: null,
  status: null,
  reachable: null,
  selection: new Map(),
  settings: { tile: 0, zoom: 1, details: false, reach: 20, theme: "" },
};

/** What each announcement gives its listeners. */
interface Announcements {
  head: [];
  route: [];
  scan: [progress: ScanProgress | null];
  selection: [];
  settings: [changes: Partial<Settings>];
  status: [];
  /** A further page of the sheet has come. */
  tiles: [];
  view: [];
  written: [event: string];
}

type Listener<Name extends keyof Announcements> = (...given: Announcements[Name]) => unknown;

const listeners: { [Name in keyof Announcements]: Listener<Name>[] } = {
  head: [],
  route: [],
  scan: [],
  selection: [],
  settings: [],
  status: [],
  tiles: [],
  view: [],
  written: [],
};

export function on<Name extends keyof Announcements>(name: Name, listener: Listener<Name>) {
  listeners[name].push(listener);
}

export function emit<Name extends keyof Announcements>(name: Name, ...given: Announcements[Name]) {
  for (const listener of listeners[name]) listener(...given);
}

/** The past or previewed tree that is on show, as arguments. */
export const version = () => ({ at: state.route.args.at, preview: state.route.args.preview });

export const isPresent = () => !version().at && !version().preview;
export const canWrite = () => state.status?.read_only === false && isPresent();

/** A cluster that was selected through a filter is not the same thing as the whole of it. */
export function isSelected(item: Item | undefined) {
  const selected = item && !item.isCopy && state.selection.get(item.ref);
  return Boolean(selected && JSON.stringify(selected.filter) === JSON.stringify(item.filter));
}

export function configure(changes: Partial<Settings>) {
  Object.assign(state.settings, changes);
  emit("settings", changes);
}

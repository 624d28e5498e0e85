// What a screen is. To add one, write its module here, import its stylesheet from it, and list it in index.ts.

import { type Child, h, type IconName } from "../dom.ts";
import type { Arguments, Canvas } from "../host.ts";
import type { Sheet } from "../stage.ts";
import type { RouteArguments, View } from "../state.ts";

/** What a screen gives the page to show. */
export interface Shown {
  view: View;
  /** Tiles for the stage, which pages, selects and steps through them. */
  sheet?: Sheet;
  /** A bar that stays above the stage. */
  bar?: Child;
  /** Anything else. Tiles in it can be opened, selected and reached by the arrow keys too. */
  panel?: Child;
}

/** A row at the top of the sidebar. */
export interface Entry {
  label: string;
  icon: IconName;
  args?: Arguments;
  count?: number;
}

export interface Screen {
  /** Its name in an address. */
  name: string;
  entries?(): Entry[];
  /** Called again whenever the collection changes. It touches nothing on the page, since its answer may come too late. */
  load(args: RouteArguments, room: Canvas): Promise<Shown>;
}

export const notice = (title: string, text: Child, ...rest: Child[]) =>
  h("div.notice", {}, h("h2", {}, title), h("div.quiet", {}, text), rest);

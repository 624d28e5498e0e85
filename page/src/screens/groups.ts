// Places and people. A group's ref lasts only as long as its sheet, so an address names groups, and they are found anew.

import { counted, h } from "../dom.ts";
import { type Arguments, ask, type Canvas, Refused } from "../host.ts";
import { filtered, type Item, ROOT } from "../items.ts";
import type { Browsed } from "../results.d.ts";
import { addressOf, filters } from "../routes.ts";
import { version } from "../state.ts";
import type { Entry, Screen, Shown } from "./screen.ts";
import { groupBar, nothingFound, partOf, timelineOf } from "./timeline.ts";

interface Grouping extends Pick<Entry, "label" | "icon"> {
  by: "place" | "person";
  /** What is said if all the images are left over. */
  hint: string;
}

/** These open into further groups, and the others into their images. */
const WIDE = ["country", "region"];

async function groupCalled(name: string, args: Arguments, room: Canvas) {
  for (let page = 1; ; page++) {
    // With the least height, few pictures come along.
    const { tiles, pages } = await ask("browse", { ...args, page }, { ...room, height: 100 });
    const found = tiles.find((tile) => tile.name === name);
    if (found) return filtered(found, {});
    if (page >= pages) throw new Refused({ code: "not_found" });
  }
}

async function groupsOf(subject: Item, args: Arguments, addressFor: (name: string) => string, room: Canvas) {
  const shown = (page: Browsed) => ({
    ...page,
    tiles: page.tiles.map((tile) => ({ ...filtered(tile, {}), address: addressFor(tile.name ?? "") })),
  });
  const [first, { total: count }] = await Promise.all([
    ask("browse", args, room),
    ask("stretch", { cluster: subject.ref, ...partOf(subject.filter ?? {}), last: 1 }),
  ]);
  const laidOut = { ...room, tile: first.tiles[0]?.box[2] ?? 0 };
  const page = (index: number) => ask("browse", { ...args, page: index + 1 }, laidOut).then(shown);
  return {
    view: { sheet: first.sheet, path: [ROOT], size: counted(count, "image"), subject: { ...subject, count } },
    sheet: { first: shown(first), total: first.total, page },
  };
}

function groupScreen(name: string, { label, icon, by, hint }: Grouping): Screen {
  return {
    name,
    entries: () => [{ label, icon, args: version() }],
    async load({ inside = [] }, room): Promise<Shown> {
      const [filter, moment] = [filters(), version()];
      const address = (names: string[]) => addressOf(name, { ...filter, ...moment, inside: names });
      let [args, group]: [Arguments, Item | undefined] = [{ by, ...partOf(filter) }, undefined];
      for (const each of inside) {
        group = await groupCalled(each, args, room);
        args = { by, cluster: group.ref, ...moment };
      }
      const below = (other: string) => address([...inside, other]);
      if (!group) {
        const { view, sheet } = await groupsOf(filtered(ROOT, filter), args, below, room);
        const [{ tiles }, titled] = [sheet.first, { ...view, title: label }];
        if (!tiles.length) return { view: titled, panel: nothingFound(filter) };
        const hasNone = tiles.every(({ section }) => section === "other");
        return { view: titled, sheet, bar: hasNone && h("span.quiet", {}, hint) };
      }
      const shown: Shown = WIDE.includes(group.section ?? "")
        ? await groupsOf(group, args, below, room)
        : await timelineOf(group, room);
      const above = [label, ...inside.slice(0, -1)].map((each, depth): [string, string] => [
        each,
        address(inside.slice(0, depth)),
      ]);
      const view = { ...shown.view, title: inside.at(-1), up: address(inside.slice(0, -1)) };
      return { ...shown, view, bar: [groupBar(above, group), shown.bar] };
    },
  };
}

export const placesScreen = groupScreen("places", {
  label: "Places",
  icon: "place",
  by: "place",
  hint: "No image here was taken near a town, as far as its file says.",
});

export const peopleScreen = groupScreen("people", {
  label: "People",
  icon: "person",
  by: "person",
  hint: "No file here names a person. PIBE reads the names that other programs wrote, and recognises no faces.",
});

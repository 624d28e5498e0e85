// Places and people. A group's ref lasts only as long as its sheet, so an address names groups, and they are found anew.

import { counted, h } from "../dom.ts";
import { type Arguments, ask, type Canvas, Refused } from "../host.ts";
import { type Filter, filtered, type Item, ROOT } from "../items.ts";
import type { Browsed } from "../results.d.ts";
import { addressOf, filters } from "../routes.ts";
import { version } from "../state.ts";
import type { Entry, Screen, Shown } from "./screen.ts";
import { groupBar, nothingFound, partOf, timelineOf } from "./timeline.ts";

interface Grouping extends Pick<Entry, "label" | "icon"> {
  /** What is said if all the images are left over. */
  hint: string;
}

/** These open into further groups, and the others into their images. */
const WIDE = ["country", "region"];

const GROUPED_BY: Record<string, string> = { places: "place", people: "person" };

/** A filter can make the list skip a level, such as the country. With `deep`, such a name is found below, if only once. */
async function groupsCalled(name: string, args: Arguments, room: Canvas, deep: boolean): Promise<Item[]> {
  const wide: Item[] = [];
  for (let page = 1, last = 1; page <= last; page++) {
    // With the least height, few pictures come along.
    const { tiles, pages } = await ask("browse", { ...args, page }, { ...room, height: 100 });
    const found = tiles.find((tile) => tile.name === name);
    if (found) return [found];
    if (deep) wide.push(...tiles.filter(({ section }) => WIDE.includes(section ?? "")));
    last = pages;
  }
  const below: Item[] = [];
  for (const { ref } of wide) below.push(...(await groupsCalled(name, { ...args, cluster: ref }, room, deep)));
  return below;
}

async function follow(by: string | undefined, names: string[], filter: Filter, room: Canvas) {
  let [args, group]: [Arguments, Item | undefined] = [{ by, ...partOf(filter) }, undefined];
  for (const name of names) {
    const found = await groupsCalled(name, args, room, !filter.where && !filter.hits);
    group = found[0];
    if (!group || found.length > 1) return undefined;
    args = { by, cluster: group.ref, ...version() };
  }
  return group;
}

/** The group that some names lead to on a screen. One that the filter takes off the list stays open, and is filtered. */
export async function groupAt(screen: string, names: string[], filter: Filter, room: Canvas) {
  const listed = await follow(GROUPED_BY[screen], names, filter, room);
  if (listed) return filtered(listed, {});
  const whole = (filter.where || filter.hits) && (await follow(GROUPED_BY[screen], names, {}, room));
  if (!whole) throw new Refused({ code: "not_found" });
  return filtered(whole, filter);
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

function groupScreen(name: string, { label, icon, hint }: Grouping): Screen {
  return {
    name,
    entries: () => [{ label, icon, args: version() }],
    async load({ inside = [] }, room): Promise<Shown> {
      const [filter, moment] = [filters(), version()];
      const address = (names: string[]) => addressOf(name, { ...filter, ...moment, inside: names });
      const group = inside.length ? await groupAt(name, inside, filter, room) : undefined;
      const args = { by: GROUPED_BY[name], cluster: group?.ref, ...partOf(group?.filter ?? filter) };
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
      if (!shown.sheet?.total) return { view, bar: groupBar(above, group), panel: nothingFound(filter) };
      return { ...shown, view, bar: [groupBar(above, group), shown.bar] };
    },
  };
}

export const placesScreen = groupScreen("places", {
  label: "Places",
  icon: "place",
  hint: "No image here was taken near a town, as far as its file says.",
});

export const peopleScreen = groupScreen("people", {
  label: "People",
  icon: "person",
  hint: "No file here names a person. PIBE reads the names that other programs wrote, and recognises no faces.",
});

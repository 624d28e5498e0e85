// What can be done with tiles. Each choice ends in a preview, and the server says what is allowed.

import { refsFor, toMove } from "./choosing.ts";
import { counted, present } from "./dom.ts";
import { type Awaitable, type Item, isCluster, isWholeCluster, ROOT, refsOf } from "./items.ts";
import { menu, type Place } from "./overlays.ts";
import type { Action, Plan } from "./plans.ts";
import { prepare, propose } from "./previews.ts";
import { question } from "./question.ts";
import { type Mark, teach } from "./scope.ts";
import { state } from "./state.ts";
import { pathTo } from "./tree.ts";
import { imagesOf, mention, quoted } from "./words/names.ts";
import { NAMING, type Wording } from "./words/refusals.ts";

export const HOW_MANY = { type: "number", min: "1", max: "400" };
const OFFERED_TAGS = 20;

/** Asks for a name, and previews the plan that is made of it. */
function withName(
  title: string,
  value: string,
  plan: (name: string) => Plan | Promise<Plan>,
  more: { suggestions?: string[]; refusals?: Wording } = {},
) {
  const field = { maxLength: 120, placeholder: "Name", value };
  const work = async (name: string) => prepare(await plan(name));
  question({ title, verb: "Preview", field, work, ...more, refusals: { ...NAMING, ...more.refusals } });
}

const creation = (name: string, fields: Omit<Action, "do">): Plan => ({
  title: `Make the album ${quoted(name)}`,
  actions: [{ do: "create", name, ...fields }],
});

export const emptyAlbum = (under?: string) => withName("New album", "", (name) => creation(name, { under }));

/** Albums go inside the new one whole, and stay what they are. */
export function newAlbum(coming: Awaitable, value = "") {
  const isAlbum = (tile: Item) => isWholeCluster(tile) && Boolean(tile.name);
  withName("New album", value, async (name) => {
    const tiles = await coming;
    const [albums, rest] = [tiles.filter(isAlbum), tiles.filter((tile) => !isAlbum(tile))];
    return {
      ...creation(name, rest.length ? (await toMove(rest)).fields : {}),
      nested: albums.length ? refsOf(albums) : undefined,
    };
  });
}

export const albumOfBest = (sheet: string, top: number, value = "") =>
  withName("New album", value, (name) => creation(name, { images: [sheet], top }));

export async function tagging(kind: "tag" | "untag", tag: string, tiles: Item[]): Promise<Plan> {
  return {
    title: `${kind === "tag" ? "Add" : "Remove"} the tag ${quoted(tag)}`,
    actions: [{ do: kind, tag, images: await refsFor(tiles) }],
  };
}

export function tagImages(tiles: Awaitable, kind: "tag" | "untag" = "tag") {
  const suggestions = Object.keys(state.status?.tags ?? {}).slice(0, OFFERED_TAGS);
  const [title, unchanged] =
    kind === "tag"
      ? ["Add a tag", "All of these have that tag already."]
      : ["Remove a tag", "None of these has that tag."];
  withName(title, "", async (tag) => tagging(kind, tag, await tiles), {
    suggestions,
    refusals: { no_change: unchanged },
  });
}

export const rename = (cluster: Item) =>
  withName(cluster.name ? "Rename" : "Name this cluster", cluster.name ?? cluster.guess ?? "", (name) => ({
    title: cluster.name ? `Rename ${mention(cluster)}` : `Make the album ${quoted(name)}`,
    actions: [{ do: "rename", cluster: cluster.ref, name }],
  }));

export const mark = async (side: Mark, tiles: Item[]) => teach(side, await refsFor(tiles));

export const takeOut = async (tiles: Item[]) =>
  propose({
    title: "Take out of the album",
    actions: [{ do: "move_image", images: await refsFor(tiles), where: { in_album: true }, take: true, to: ROOT.ref }],
    refusals: { not_found: "None of these is in an album." },
  });

const MOVING: Wording = {
  no_change: "That is there already.",
  not_allowed: "A cluster can't go inside itself. Pick a target outside it.",
};

/** The paper's two moves, and nesting. An image as the target stands for its cluster. */
export async function offerMove(place: Place, tiles: Item[], dropped: Item) {
  const target = isCluster(dropped) ? dropped : dropped.parent && (await pathTo(dropped.parent)).at(-1);
  if (!target) return;
  const [to, there] = [target.ref, mention(target)];
  const [clusters, images] = [tiles.filter(isWholeCluster), tiles.filter((tile) => !isWholeCluster(tile))];
  const moveImages = async (some: Item[]) => {
    const { fields, count } = await toMove(some);
    const title = `Move ${counted(count, "image")} to ${there}`;
    await propose({ title, actions: [{ do: "move_image", ...fields, to }], refusals: MOVING });
  };
  const [first] = clusters;
  if (!first) return moveImages(images);
  const one = tiles.length === 1;
  const what = one ? mention(first) : counted(tiles.length, "tile");
  const whole = (title: string, action: Action) => async () => {
    const actions: Action[] = clusters.map(({ ref }) => ({ ...action, cluster: ref }));
    if (images.length) actions.push({ do: "move_image", ...(await toMove(images)).fields, to });
    await propose({ title, actions, refusals: MOVING });
  };
  const pictured = present(tiles.map(({ image }) => image && { ref: image, count: 1 }));
  menu(place, `Move to ${there}`, [
    pictured.length && [
      one ? "This image" : "These images",
      () => moveImages(pictured),
      `Only the ${one ? "one" : pictured.length} shown`,
    ],
    [
      one ? "Whole cluster" : "Whole clusters",
      whole(`Merge ${what} into ${there}`, { do: "move_cluster", to }),
      `Merge ${imagesOf(tiles)} and re-cluster`,
    ],
    ["Nest inside", whole(`Put ${what} inside ${there}`, { do: "nest", under: to }), "Keep together, as a sub-cluster"],
  ]);
}

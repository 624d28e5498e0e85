// "Move to": dragging, for a keyboard or a target that is out of sight.

import { newAlbum, offerMove } from "./actions.ts";
import { button, figure, fill, h, technical } from "./dom.ts";
import { type Awaitable, type Item, isTreeCluster, ROOT, refsOf } from "./items.ts";
import { dialog, moveFocus } from "./overlays.ts";
import { picture } from "./pictures.ts";
import { loadedTiles } from "./stage.ts";
import { state } from "./state.ts";
import { nameElement } from "./tile.ts";
import { allAlbums } from "./tree.ts";
import { labelOf, quoted } from "./words/names.ts";

const MOST_ROWS = 200;

/** Albums go by their whole way, since two may have one name. */
async function knownTargets(): Promise<Item[]> {
  const albums = (await allAlbums()).map(({ ref, path, count }) => ({ ref, name: path, count }));
  const near: Item[] = [...loadedTiles().filter(isTreeCluster), ...(state.view?.path ?? [])];
  return [...albums, ...near.filter((cluster) => !cluster.name && cluster.ref !== ROOT.ref), ROOT];
}

export async function pickTarget(coming: Awaitable) {
  let tiles: Item[] = [];
  let targets: Item[] | undefined;
  const choose = (target: Item) => {
    const { x, y } = element.getBoundingClientRect();
    element.close();
    offerMove({ x: x + 40, y: y + 40 }, tiles, target);
  };
  const row = (target: Item) =>
    h(
      "button",
      { onclick: () => choose(target) },
      !target.name && target.image && picture(target.image),
      nameElement(target),
      technical(target.ref),
      h("span.count", {}, target.ref === ROOT.ref ? "in no album" : figure(target.count ?? 0)),
    );
  const make = (name: string) => {
    element.close();
    newAlbum(tiles, name);
  };
  const list = h("div.targets");
  const narrow = () => {
    const text = input.value.trim();
    const fits = (target: Item) => target.ref === text || labelOf(target).toLowerCase().includes(text.toLowerCase());
    const found = targets?.filter(fits).slice(0, MOST_ROWS);
    if (!found) return;
    if (found.length) fill(list, found.map(row));
    else if (/^c\d+$/.test(text)) fill(list, row({ ref: text }));
    else
      fill(
        list,
        h("p.quiet", {}, "No album has that name."),
        button(`New album ${quoted(text)}…`, () => make(text), "link"),
      );
  };
  const onkeydown = async (event: KeyboardEvent) => {
    if (event.key !== "Enter") return;
    event.preventDefault();
    await listed;
    if (element.open) list.querySelector("button")?.click();
  };
  const input = h("input", { placeholder: "An album's name", "aria-label": "Target", oninput: narrow, onkeydown });
  const element = dialog("question", "Move to", h("h2", {}, "Move to"), input, list);
  element.onkeydown = (event) => moveFocus(event, [input, ...list.querySelectorAll("button")]);
  const listed = Promise.all([knownTargets(), coming]).then(([known, chosen]) => {
    const moving = new Set(refsOf(chosen));
    [targets, tiles] = [known.filter(({ ref }) => !moving.has(ref)), chosen];
    narrow();
  });
  await listed;
}

// One tile: an image, or a cluster with its representative and a few members.

import { type Child, counted, figure, h, type IconName, icon, present } from "./dom.ts";
import { type Item, isCluster, isGroup, standFor } from "./items.ts";
import { picture, THUMBNAIL } from "./pictures.ts";
import { isSelected } from "./state.ts";
import { labelOf, lengthOf } from "./words/names.ts";
import { ruleWords } from "./words/rules.ts";

/** Tiles are hit by pointer through `data-act`. The keyboard reaches the same actions through the tile's menu. */
export const control = (act: string, name: IconName, title: string) =>
  h(`span.control.${act}`, { "data-act": act, title, "aria-hidden": true }, icon(name));

export function nameElement(item: Item) {
  const isAlbum = item.name && !isGroup(item);
  const kind = item.name ? "album" : item.guess ? "guess" : "plain";
  const rule = ruleWords(item);
  const title = kind === "guess" ? `${item.guess} (a suggested name)` : present([labelOf(item), rule]).join(". ");
  return h(
    `span.name.is-${kind}`,
    { title },
    isAlbum && icon(rule ? "collects" : "album"),
    h("bdi", {}, labelOf(item)),
  );
}

function detailsOf(tile: Item, count: number) {
  const lines = isCluster(tile)
    ? [`${tile.ref} · parent ${tile.parent} · ${counted(count, "image")}`, tile.image && `${tile.image} · ${tile.file}`]
    : [`${tile.ref} · in ${tile.parent}`, tile.file];
  return h(
    "div.details",
    {},
    lines.map((line) => line && h("div", {}, line)),
  );
}

export function tileElement(tile: Item, ...extras: Child[]) {
  const [cluster, count] = [isCluster(tile), tile.count ?? 0];
  const side = (tile.box?.[2] ?? 0) * (cluster ? 0.75 : 1) * Math.sqrt(devicePixelRatio) > THUMBNAIL ? 800 : THUMBNAIL;
  const note = present([tile.note, tile.missing && "File missing"]).join(" · ");
  const length = tile.duration !== undefined && lengthOf(tile.duration);
  const members = (tile.members ?? []).map((member) => picture(member));
  // The pictures bear the label, so that a screen reader names a tile by its note too. What repeats it is hidden.
  const label = present([labelOf(tile), cluster && counted(count, "image"), length && `video, ${length}`]).join(", ");
  const element = h(
    `div.tile.${cluster ? "cluster" : "image"}.${tile.mark ?? ""}.${tile.missing ? "missing" : ""}`,
    { "data-ref": tile.ref },
    h(
      "div.pictures",
      { role: "img", "aria-label": label },
      picture(tile.image, side),
      members.length && h("div.members", {}, members),
      tile.parent && detailsOf(tile, count),
    ),
    cluster &&
      h("div.caption", { "aria-hidden": true }, nameElement(tile), h("span.count", {}, tile.note ?? figure(count))),
    !cluster && note && h("span.note", {}, note),
    length && h("span.note.length", { "aria-hidden": true }, icon("play"), length),
    extras,
  );
  return standFor(tile, element);
}

/** A tile on the stage. */
export function selectableTile(tile: Item, ...extras: Child[]) {
  const controls = !tile.isCopy && [control("select", "check", "Select"), control("menu", "dots", "Actions")];
  const element = tileElement(tile, controls, extras);
  return Object.assign(element, { role: "option", tabIndex: 0, ariaSelected: String(isSelected(tile)) });
}

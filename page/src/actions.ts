// What can be done with tiles. Each choice ends in a preview, and the server says what is allowed.

import { type Action, propose } from "./changes.ts";
import { counted, figure, fill, h, present } from "./dom.ts";
import { type Item, isCluster, labelOf, ROOT, refsOf } from "./items.ts";
import { dialog, menu, moveFocus, type Place, question } from "./overlays.ts";
import { loadedTiles } from "./stage.ts";
import { state } from "./state.ts";
import { nameElement } from "./tile.ts";

const NAME = { maxLength: 120, placeholder: "Name" };
export const HOW_MANY = { type: "number", min: "1", max: "400" };

export const newAlbum = (selection: Pick<Action, "images" | "top" | "under">, value = "") =>
  question("New album", "Preview", { ...NAME, value }, (name) => propose({ do: "create", name, ...selection }));

export const albumOfBest = (top: number) =>
  newAlbum({ images: present([state.view?.sheet]), top }, state.route.args.text);

export function tagImages(images: string[], kind: "tag" | "untag" = "tag", value = "") {
  const [title, known] = [
    kind === "tag" ? "Add a tag" : "Remove a tag",
    Object.keys(state.status?.tags ?? {}).slice(0, 20),
  ];
  question(title, "Preview", { ...NAME, value }, (tag) => propose({ do: kind, tag, images }), known);
}

export const rename = (cluster: Item) =>
  question(
    cluster.name ? "Rename" : "Name this cluster",
    "Preview",
    { ...NAME, value: cluster.name ?? cluster.guess ?? "" },
    (name) => propose({ do: "rename", cluster: cluster.ref, name }),
  );

/** The paper's two moves, and nesting. An image as the target stands for its cluster. */
export function offerMove(place: Place, tiles: Item[], target: Item) {
  const to = isCluster(target) ? target.ref : target.parent;
  if (!to) return;
  const [clusters, images] = [tiles.filter(isCluster), refsOf(tiles.filter((tile) => !isCluster(tile)))];
  const shown = present(tiles.map((tile) => tile.image));
  const moving = (refs: string[]): Action[] => (refs.length ? [{ do: "move_image", images: refs, to }] : []);
  const whole = (action: Action) => () =>
    propose(...clusters.map(({ ref }) => ({ ...action, cluster: ref })), ...moving(images));
  if (!clusters.length) return propose(...moving(images));
  const total = counted(
    tiles.reduce((sum, tile) => sum + (tile.count ?? 0), 0),
    "image",
  );
  const one = tiles.length === 1;
  menu(place, `Move to ${labelOf(isCluster(target) ? target : { ref: to })}`, [
    shown.length && [
      one ? "This image" : "These images",
      () => propose(...moving(shown)),
      `Only the ${one ? "one" : shown.length} shown`,
    ],
    [one ? "Whole cluster" : "Whole clusters", whole({ do: "move_cluster", to }), `Merge ${total} and re-cluster`],
    ["Nest inside", whole({ do: "nest", under: to }), "Keep together, as a sub-cluster"],
  ]);
}

/** Dragging, for a keyboard or a target that is out of sight. */
export function pickTarget(tiles: Item[]) {
  const known: Item[] = [
    ...(state.status?.albums ?? []),
    ...loadedTiles().filter(isCluster),
    ...(state.view?.path ?? []),
    ROOT,
  ];
  const targets = [...new Map(known.reverse().map((item) => [item.ref, item])).values()].reverse();
  const choose = (target: Item) => {
    const { x, y } = element.getBoundingClientRect();
    element.close();
    offerMove({ x: x + 40, y: y + 40 }, tiles, target);
  };
  const row = (target: Item) =>
    h(
      "button",
      { onclick: () => choose(target) },
      nameElement(target),
      h("span.count", {}, target.count ? figure(target.count) : ""),
    );
  const list = h("div.targets");
  const narrow = () => {
    const text = input.value.trim().toLowerCase();
    const found = targets.filter(
      (t) => !refsOf(tiles).includes(t.ref) && `${t.ref} ${t.path ?? labelOf(t)}`.toLowerCase().includes(text),
    );
    fill(list, (found.length || !/^c\d+$/.test(text) ? found : [{ ref: text }]).map(row));
  };
  const onkeydown = (event: KeyboardEvent) => {
    if (event.key !== "Enter") return;
    event.preventDefault();
    list.querySelector("button")?.click();
  };
  const input = h("input", {
    placeholder: "An album, or a ref such as c12",
    "aria-label": "Target",
    oninput: narrow,
    onkeydown,
  });
  const element = dialog("question", "Move to", h("h2", {}, "Move to"), input, list);
  element.onkeydown = (event) => moveFocus(event, [input, ...list.querySelectorAll("button")]);
  narrow();
}

// The keyboard.

import { newAlbum, pickTarget, rename, tagImages } from "./actions.ts";
import { turn } from "./changes.ts";
import { $, closest, h, present } from "./dom.ts";
import { cancelDrag } from "./drag.ts";
import { type Item, isCluster, itemOf, refsOf } from "./items.ts";
import { tileMenu } from "./menus.ts";
import { fit, magnify } from "./options.ts";
import { dialog } from "./overlays.ts";
import { openTile } from "./pointer.ts";
import { browse, goUp } from "./routes.ts";
import { clearSelection, select, selectedTiles, toggle } from "./selection.ts";
import { type Direction, focusTile, loadedTiles, neighbour } from "./stage.ts";
import { canWrite, configure, state } from "./state.ts";
import { toggleTimeline } from "./timeline.ts";

type Work = (event: KeyboardEvent) => unknown;

const ARROWS: Record<string, Direction> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};
const focusedElement = () => closest(document.activeElement, "#stage .tile");
const focusedTile = () => itemOf(focusedElement());

const onTile =
  (work: (tile: Item, event: KeyboardEvent) => unknown): Work =>
  (event) => {
    const tile = focusedTile();
    if (tile) work(tile, event);
  };

const onTiles =
  (work: (tiles: Item[]) => unknown): Work =>
  () => {
    const tiles = state.selection.size ? selectedTiles() : present([focusedTile()]);
    if (tiles.length && canWrite()) work(tiles);
  };

/** The key as `keyName` gives it, what it does in the words of the help, and the work. */
const KEYS: [key: string, help: string, work: Work][] = [
  ["Enter", "Open a tile", onTile(openTile)],
  ["Space", "Select a tile; with Shift, a range", onTile((tile, event) => toggle(tile, event.shiftKey))],
  ["Ctrl+a", "Select the loaded tiles", () => select(loadedTiles())],
  ["Escape", "Clear the selection", () => cancelDrag() || clearSelection()],
  [".", "A tile's actions", onTile((tile) => tileMenu(focusedElement() ?? $("stage"), tile))],
  ["Backspace", "Up to the parent", goUp],
  ["r", "Root", () => browse("c0")],
  ["/", "Search", () => $("query").select()],
  ["m", "Move to", onTiles(pickTarget)],
  ["n", "New album", onTiles((tiles) => newAlbum({ images: refsOf(tiles) }))],
  ["t", "Tag", onTiles((tiles) => tagImages(refsOf(tiles)))],
  ["F2", "Rename", onTile((tile) => canWrite() && isCluster(tile) && rename(tile))],
  ["Ctrl+z", "Undo; with Shift, redo", (event) => canWrite() && turn(event.shiftKey ? "redo" : "undo")],
  ["+", "Zoom in, with larger tiles", () => magnify(1.25)],
  ["-", "Zoom out", () => magnify(0.8)],
  ["0", "Fit to the window", fit],
  ["d", "Details", () => configure({ details: !state.settings.details })],
  ["h", "History", toggleTimeline],
  ["?", "This help", showHelp],
];

function showHelp() {
  const rows: [key: string, help: string, work?: Work][] = [
    ["Drag", "Move an image or a cluster onto another"],
    ["Click empty space", "See what lies between clusters"],
    ["Arrows", "Go from tile to tile"],
    ...KEYS,
  ];
  const list = rows.map(([key, text]) => [h("dt", {}, h("kbd", {}, key)), h("dd", {}, text)]);
  dialog("help", "Help", h("h2", {}, "Mouse and keys"), h("dl", {}, list));
}

function keyName({ key, ctrlKey, metaKey }: KeyboardEvent) {
  return ctrlKey || metaKey ? `Ctrl+${key.toLowerCase()}` : key === " " ? "Space" : key;
}

function keyPressed(event: KeyboardEvent) {
  const { target } = event;
  if (event.altKey || !(target instanceof Element)) return;
  if (target.matches("input:not([type=range])") || target.closest("dialog")) return;
  const name = keyName(event);
  if (ARROWS[name] && target.matches("body, #stage, #sheet .tile") && loadedTiles().length) {
    event.preventDefault();
    const from = loadedTiles().find((tile) => tile === focusedTile());
    return focusTile(from ? neighbour(from, ARROWS[name]) : loadedTiles()[0]);
  }
  const work = KEYS.find(([key]) => key === name)?.[2];
  if (!work || (["Enter", "Space"].includes(name) && !focusedTile())) return;
  event.preventDefault();
  work(event);
}

export function startKeys() {
  document.addEventListener("keydown", keyPressed);
  $("help").onclick = showHelp;
}

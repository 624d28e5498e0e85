// The keyboard.

import { mark, newAlbum, rename, tagImages } from "./actions.ts";
import { turn } from "./changes.ts";
import { boardOnShow, type Verdict } from "./decisions.ts";
import { $, h } from "./dom.ts";
import { cancelDrag } from "./drag.ts";
import { type Direction, focusedElement, focusedTile, focusStage, focusTile, moveToNeighbour } from "./focus.ts";
import { toggleHistory } from "./history.ts";
import { type Awaitable, type Item, isWholeCluster, ROOT } from "./items.ts";
import { tileMenu } from "./menus.ts";
import { fit, magnify } from "./options.ts";
import { askPlace, shiftInOrder, tagToRearrange } from "./ordering.ts";
import { dialog, topDialog } from "./overlays.ts";
import { openTile } from "./pointer.ts";
import { browse, goUp, isRanking } from "./routes.ts";
import type { Mark } from "./scope.ts";
import { clearSelection, isSelecting, selectAll, toggle, wholeSelection } from "./selection.ts";
import { sheet, tileAt } from "./stage.ts";
import { canWrite, configure, state } from "./state.ts";
import { pickTarget } from "./targets.ts";

type Work = (event: KeyboardEvent) => unknown;

const ARROWS: Record<string, Direction> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};
/** These belong to whichever control has the focus, unless that is the stage. */
const ON_STAGE = ["Enter", "Space", "Home", "End", ...Object.keys(ARROWS)];

const onTile =
  (work: (tile: Item, event: KeyboardEvent) => unknown): Work =>
  (event) => {
    const tile = focusedTile();
    if (tile) work(tile, event);
  };

const onTiles =
  (work: (tiles: Awaitable) => unknown): Work =>
  () => {
    if (!canWrite()) return;
    const tile = focusedTile();
    if (isSelecting()) work(wholeSelection());
    else if (tile && !tile.isCopy) work([tile]);
  };

const markOrZoom =
  (side: Mark, factor: number): Work =>
  (event) => {
    const tile = focusedTile();
    if (!isRanking()) magnify(factor);
    else if (tile && !event.repeat) mark(side, [tile]);
  };

const answering =
  (verdict?: Verdict): Work =>
  (event) =>
    event.repeat || boardOnShow()?.answer(verdict, event.shiftKey);

const inOrder = (work: (tag: string, tiles: Item[]) => unknown) =>
  onTiles(async (coming) => {
    const tiles = await coming;
    const tag = tagToRearrange(tiles);
    if (tag) work(tag, tiles);
  });

/** The key as `keyName` gives it, what it does in the words of the help, and the work. */
const KEYS: [key: string, help: string, work: Work][] = [
  ["Enter", "Open a tile", onTile(openTile)],
  ["Space", "Select a tile; with Shift, a range", onTile((tile, event) => toggle(tile, event.shiftKey))],
  ["Home", "The first tile", async () => focusTile(await tileAt(0))],
  ["End", "The last tile", async () => focusTile(await tileAt((sheet?.total ?? 0) - 1))],
  ["Ctrl+a", "Select everything in the view", selectAll],
  ["Escape", "Clear the selection", () => cancelDrag() || clearSelection()],
  [".", "A tile's actions", onTile((tile) => tileMenu(focusedElement() ?? $("stage"), tile))],
  ["Backspace", "Up to the parent", goUp],
  ["r", "Root", () => browse(ROOT.ref)],
  ["/", "Search", () => $("query").select()],
  ["m", "Move to", onTiles(pickTarget)],
  ["n", "New album", onTiles(newAlbum)],
  ["t", "Tag", onTiles(tagImages)],
  ["F2", "Rename", onTile((tile) => canWrite() && isWholeCluster(tile) && rename(tile))],
  ["y", "In a review: accept", answering("accept")],
  ["x", "In a review: reject", answering("reject")],
  ["Y", "In a review: accept the rest of the group", answering("accept")],
  ["X", "In a review: reject the rest of the group", answering("reject")],
  ["u", "In a review: take the mark off", answering()],
  ["a", "In a review: apply the marks", (event) => event.repeat || boardOnShow()?.apply()],
  ["o", "In an ordered tag: move to a place", inOrder(askPlace)],
  ["[", "In an ordered tag: move earlier", inOrder((tag, tiles) => shiftInOrder(tag, tiles, -1))],
  ["]", "In an ordered tag: move later", inOrder((tag, tiles) => shiftInOrder(tag, tiles, 1))],
  ["Ctrl+z", "Undo; with Shift, redo", (event) => canWrite() && turn(event.shiftKey ? "redo" : "undo")],
  ["+", "In a search: more like this. Elsewhere: zoom in", markOrZoom("like", 1.25)],
  ["-", "In a search: less like this. Elsewhere: zoom out", markOrZoom("unlike", 0.8)],
  ["0", "Fit to the window", fit],
  ["d", "Details", () => configure({ details: !state.settings.details })],
  ["h", "History", toggleHistory],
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
  dialog("help", "Help", h("h2", {}, "Mouse and keys"), h("dl", { tabIndex: 0 }, list));
}

function keyName({ key, ctrlKey, metaKey }: KeyboardEvent) {
  return ctrlKey || metaKey ? `Ctrl+${key.toLowerCase()}` : key === " " ? "Space" : key;
}

function keyPressed(event: KeyboardEvent) {
  const { target } = event;
  if (!state.routed || event.altKey || !(target instanceof Element)) return;
  // The target's dialog may have been closed by this very key.
  if (topDialog() || target.closest("dialog") || target.matches("input:not([type=range]), select")) return;
  const name = keyName(event);
  if (ON_STAGE.includes(name) && !target.matches("body, #stage, #stage .tile")) return;
  const direction = ARROWS[name];
  const work = direction ? () => moveToNeighbour(direction) : KEYS.find(([key]) => key === name)?.[2];
  if (!work) return;
  event.preventDefault();
  work(event);
}

export function startKeys() {
  document.addEventListener("keydown", keyPressed);
  $("skip").onclick = () => focusStage();
  $("help").onclick = showHelp;
}

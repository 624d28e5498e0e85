// Dragging tiles or outline rows onto a tile, a row or a breadcrumb. A finger holds still for a moment first.
// In an ordered tag, a tile as the target stands for its place.

import { offerMove } from "./actions.ts";
import { $, closest, figure, h, type Point } from "./dom.ts";
import { type Item, isGroup, itemOf, ROOT } from "./items.ts";
import { dropInOrder, tagToRearrange } from "./ordering.ts";
import { picture } from "./pictures.ts";
import { withSelection } from "./selection.ts";
import { canWrite } from "./state.ts";

const [SLOP, HOLD_MILLISECONDS, EDGE] = [6, 350, 48];

interface Drag {
  source: Element;
  item: Item;
  start: Point;
  x: number;
  y: number;
  timer?: number;
  /** Empty until the source is lifted. */
  tiles: Item[];
  ghost?: HTMLElement;
  target?: Element | null;
}

let drag: Drag | null = null;

function lift() {
  if (!drag) return;
  drag.tiles = withSelection(drag.item);
  const badge = drag.tiles.length > 1 && h("span", {}, figure(drag.tiles.length));
  drag.ghost = document.body.appendChild(h("div.ghost", {}, picture(drag.item.image), badge));
  drag.source.classList.add("lifted");
  document.body.classList.add("dragging");
  follow();
}

/** Runs every frame, so that a list goes on scrolling while the pointer rests near its edge. */
function follow() {
  if (!drag?.ghost) return;
  drag.ghost.style.translate = `${drag.x}px ${drag.y}px`;
  for (const list of [$("stage"), $("places")]) {
    const { left, right, top, bottom } = list.getBoundingClientRect();
    if (drag.x < left || drag.x > right || drag.y < top) continue;
    list.scrollTop += (Math.max(0, drag.y - bottom + EDGE) - Math.max(0, top + EDGE - drag.y)) / 3;
  }
  aim(drag);
  requestAnimationFrame(follow);
}

function aim(drag: Drag) {
  const under = closest(document.elementFromPoint(drag.x, drag.y), "#sheet .tile, [data-target]");
  drag.target?.classList.remove("target");
  const item = itemOf(under);
  drag.target = item && (isGroup(item) || drag.tiles.some((tile) => tile.ref === item.ref)) ? null : under;
  drag.target?.classList.add("target");
}

export function cancelDrag() {
  if (!drag) return false;
  clearTimeout(drag.timer);
  drag.ghost?.remove();
  drag.source.classList.remove("lifted");
  drag.target?.classList.remove("target");
  document.body.classList.remove("dragging");
  if (drag.ghost) {
    // Letting go would count as a click on the empty space.
    const swallow = (event: Event) => event.stopPropagation();
    addEventListener("click", swallow, true);
    addEventListener("pointerup", () => setTimeout(() => removeEventListener("click", swallow, true)), { once: true });
  }
  drag = null;
  return true;
}

function pressed(event: PointerEvent) {
  cancelDrag();
  const source = closest(event.target, "#stage .tile, #places [data-target]");
  const item = itemOf(source);
  if (!source || !item || item.ref === ROOT.ref || item.isCopy || event.button || !canWrite()) return;
  drag = { source, item, tiles: [], x: event.x, y: event.y, start: event };
  if (event.pointerType === "touch") drag.timer = setTimeout(lift, HOLD_MILLISECONDS);
}

function moved(event: PointerEvent) {
  if (!drag) return;
  Object.assign(drag, { x: event.x, y: event.y });
  if (drag.ghost || Math.hypot(event.x - drag.start.x, event.y - drag.start.y) < SLOP) return;
  if (event.pointerType === "touch") cancelDrag();
  else lift();
}

function released(event: PointerEvent) {
  if (drag?.ghost) aim(drag);
  const [tiles, target] = [drag?.tiles, itemOf(drag?.target ?? null)];
  const tag = tiles && drag?.target?.matches(".tile") && tagToRearrange(tiles);
  cancelDrag();
  if (!tiles || !target) return;
  if (tag) dropInOrder(tag, tiles, target);
  else offerMove(event, tiles, target);
}

export function startDrag() {
  document.addEventListener("pointerdown", pressed);
  document.addEventListener("pointermove", moved);
  document.addEventListener("pointerup", released);
  document.addEventListener("pointercancel", () => {
    cancelDrag();
    dispatchEvent(new Event("pointerup"));
  });
  document.addEventListener("touchmove", (event) => drag?.ghost && event.preventDefault(), { passive: false });
}

// Dialogs, menus and toasts.

import { $, button, type Child, focusByKey, focusedKey, h, type Nothing, type Point, present } from "./dom.ts";

/** Where a popup opens: at a point, or under an element. */
export type Place = Point | Element;
export type Choice = [label: string, work: () => unknown, hint?: string];
/** One group of a menu. What is false is left out. */
export type Choices = (Choice | Nothing)[] | Nothing;

const TOAST_MILLISECONDS = 8000;
const toasts = $("toasts");

/** The one that the keyboard belongs to. The focus does not tell: it falls to the body when its element goes. */
export const topDialog = () => [...document.querySelectorAll<HTMLDialogElement>("dialog[open]")].at(-1);

const TEXT_FIELDS = ":is(input, textarea):read-write";

const holdsText = (element: Element) =>
  [...element.querySelectorAll<HTMLInputElement>(TEXT_FIELDS)].some(({ value }) => value.trim());

/** While it is held, neither Escape nor a click beside it closes a dialog. */
export const hold = (element: Element, held = true) => element.setAttribute("closedby", held ? "none" : "closerequest");
const isHeld = (element: Element) => element.matches("[closedby=none]");

/** A modal dialog that removes itself when closed. A click beside it closes it, unless text would be lost. */
export function dialog(kind: string, label: string, ...children: Child[]) {
  const opener = focusedKey();
  const element: HTMLDialogElement = h(
    `dialog.${kind}`,
    {
      "aria-label": label,
      // Not every browser knows `closedby`.
      oncancel: (event) => isHeld(element) && event.preventDefault(),
      onclose: () => {
        element.remove();
        // What had the focus may have been drawn anew.
        if (!document.hasFocus() || document.activeElement !== document.body) return;
        const below = topDialog();
        if (below) focusByKey(below, opener);
        else $("stage").focus({ preventScroll: true });
      },
    },
    children,
  );
  const isBeside = (event: MouseEvent) => {
    const { left, right, top, bottom } = element.getBoundingClientRect();
    const inside = event.x >= left && event.x <= right && event.y >= top && event.y <= bottom;
    return event.target === element && !inside;
  };
  element.onpointerdown = (event) => {
    if (isBeside(event) && !holdsText(element) && !isHeld(element)) element.close();
  };
  // If it stays, so does the caret.
  element.onmousedown = (event) => {
    if (isBeside(event)) event.preventDefault();
  };
  // A key that is still held from the dialog before must not answer this one.
  const ignoreHeld = (event: KeyboardEvent) => {
    if (!event.repeat || event.key !== "Enter") return;
    event.preventDefault();
    event.stopPropagation();
  };
  element.addEventListener("keydown", ignoreHeld, true);
  toasts.querySelector(".failed")?.remove();
  document.body.append(element);
  element.showModal();
  return element;
}

function cornerUnder(anchor: Element, width: number): Point {
  const { right, bottom } = anchor.getBoundingClientRect();
  return { x: right - width, y: bottom + 4 };
}

/** A small dialog. */
export function popup(place: Place, label: string, ...children: Child[]) {
  const element = dialog("popup", label, children);
  const { x, y } = place instanceof Element ? cornerUnder(place, element.offsetWidth) : place;
  element.style.left = `${Math.max(8, Math.min(x, innerWidth - element.offsetWidth - 8))}px`;
  element.style.top = `${Math.max(8, Math.min(y, innerHeight - element.offsetHeight - 8))}px`;
  return element;
}

export function moveFocus(event: KeyboardEvent, items: HTMLElement[]) {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!step) return;
  event.preventDefault();
  const current = document.activeElement instanceof HTMLElement ? items.indexOf(document.activeElement) : -1;
  items.at((current + step) % items.length)?.focus();
}

export function menu(place: Place, title: string, ...groups: Choices[]) {
  const item = ([label, work, hint]: Choice) => {
    const onclick = () => {
      element.close();
      work();
    };
    return h("button", { role: "menuitem", onclick }, label, hint && h("small", {}, hint));
  };
  const lists = groups.map((group) => present(group || [])).filter((group) => group.length);
  const items = lists.map((group) => h("div", { role: "group" }, group.map(item)));
  const element = popup(place, title, h("h3", {}, title), h("div.menu", { role: "menu" }, items));
  element.onkeydown = (event) => moveFocus(event, [...element.querySelectorAll("button")]);
}

export function closeMenus() {
  for (const element of document.querySelectorAll<HTMLDialogElement>("dialog:has(> [role=menu])")) element.close();
}

/** One that has failed stays until it is closed. */
export function toast(message: Child, { failed, action }: { failed?: boolean; action?: Choice | Nothing } = {}) {
  const element = h(`div.toast.${failed ? "failed" : ""}`, {}, h("div", {}, message));
  const [label, work] = action || (failed && ["Close"]) || [];
  const onclick = () => {
    element.remove();
    work?.();
  };
  if (label) element.append(button(label, onclick));
  // All that lies outside a modal dialog is out of reach.
  (document.querySelector("dialog.viewer[open]") ?? document.body).append(toasts);
  toasts.replaceChildren(element);
  toasts.showPopover();
  if (!failed) setTimeout(() => element.remove(), TOAST_MILLISECONDS);
}

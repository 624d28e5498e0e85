// Dialogs, menus and toasts.

import { $, button, type Child, h, type Nothing, type Point, type Properties, present } from "./dom.ts";

/** Where a popup opens: at a point, or under an element. */
export type Place = Point | Element;
export type Choice = [label: string, work: () => unknown, hint?: string];
/** One group of a menu. What is false is left out. */
export type Choices = (Choice | Nothing)[] | Nothing;

/** A modal dialog that removes itself when closed. A click beside it closes it. */
export function dialog(kind: string, label: string, ...children: Child[]) {
  const element: HTMLDialogElement = h(
    `dialog.${kind}`,
    { "aria-label": label, onclose: () => element.remove() },
    children,
  );
  element.onpointerdown = (event) => {
    const { left, right, top, bottom } = element.getBoundingClientRect();
    const inside = event.x >= left && event.x <= right && event.y >= top && event.y <= bottom;
    if (event.target === element && !inside) element.close();
  };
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

/** Asks for one value, and calls `work` with it. No form is used, since a chat's frame may not allow one. */
export function question(
  title: string,
  verb: string,
  field: Properties<HTMLInputElement>,
  work: (value: string) => unknown,
  suggestions: string[] = [],
) {
  const submit = () => {
    input.value = input.value.trim();
    if (!input.reportValidity()) return;
    element.close();
    work(input.value);
  };
  const onkeydown = (event: KeyboardEvent) => {
    if (event.key !== "Enter" || event.isComposing) return;
    event.preventDefault();
    submit();
  };
  const suggest = (text: string) => {
    input.value = text;
    submit();
  };
  const input = h("input", { required: true, "aria-label": title, onkeydown, ...field });
  const chips = suggestions.map((text) => button(text, () => suggest(text), "chip"));
  const buttons = [button("Cancel", () => element.close(), "plain"), button(verb, submit, "primary")];
  const element = dialog(
    "question",
    title,
    h("h2", {}, title),
    input,
    h("div.chips", {}, chips),
    h("footer", {}, buttons),
  );
  input.select();
}

export function toast(message: string, { failed, action }: { failed?: boolean; action?: Choice | Nothing } = {}) {
  const element = h(`div.toast.${failed ? "failed" : ""}`, {}, h("span", {}, message));
  if (action) {
    const [label, work] = action;
    const onclick = () => {
      element.remove();
      work();
    };
    element.append(button(label, onclick));
  }
  $("toasts").replaceChildren(element);
  // Shown anew, so that it lies above any dialog.
  $("toasts").hidePopover();
  $("toasts").showPopover();
  setTimeout(() => element.remove(), failed ? 12_000 : 6_000);
}

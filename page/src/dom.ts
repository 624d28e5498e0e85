// Elements are only ever built from nodes and strings, never from markup, so that users' text stays text.

const ICONS = {
  album: "M4 7a2 2 0 0 1 2-2h4l2 2h6a2 2 0 0 1 2 2v8a2 2 0 0 1-2 2H6a2 2 0 0 1-2-2z",
  between: "M4 6v12M20 6v12M8 12h8M12 8v8",
  calendar: "M4 6h16v14H4zM4 10.5h16M8.5 4v4M15.5 4v4",
  camera: "M4 8h4l1.5-2.5h5L16 8h4v11H4zM12 10a3 3 0 1 0 0 6 3 3 0 0 0 0-6",
  check: "M6 12.5l4 4 8-9",
  clock: "M12 4a8 8 0 1 0 0 16 8 8 0 0 0 0-16M12 8v4l3 2",
  close: "M6 6l12 12M18 6L6 18",
  collects: "M4 7a2 2 0 0 1 2-2h4l2 2h6a2 2 0 0 1 2 2v8a2 2 0 0 1-2 2H6a2 2 0 0 1-2-2zM9 13h6M12 10v6",
  copies: "M9 9h11v11H9zM5 15H4V4h11v1",
  dots: "M5 11.5v1h1v-1zM11.5 11.5v1h1v-1zM18 11.5v1h1v-1z",
  expand: "M14 5h5v5M10 19H5v-5M19 5l-5 5M5 19l5-5",
  filter: "M4 5h16l-6 7.5V19l-4-2v-4.5z",
  grid: "M4 4h6v6H4zM14 4h6v6h-6zM4 14h6v6H4zM14 14h6v6h-6z",
  help: "M12 4a8 8 0 1 0 0 16 8 8 0 0 0 0-16M9.8 10a2.2 2.2 0 1 1 3.2 2c-.7.4-1 .8-1 1.4M12 16.3h.01",
  home: "M4 11l8-7 8 7M6 10v10h12V10",
  left: "M14.5 6l-6 6 6 6",
  logo: "M3 3h10v10H3zM17 6h4v4h-4zM6 17h4v4H6zM15 15h6v6h-6z",
  minus: "M6 12h12",
  move: "M4 12h12M12 7l5 5-5 5M20 5v14",
  pause: "M8 5v14M16 5v14",
  play: "M8 5l11 7-11 7z",
  person: "M12 4a4 4 0 1 0 0 8 4 4 0 0 0 0-8M5 20a7 5.5 0 0 1 14 0",
  place: "M12 21c-4-4.5-6.5-7.5-6.5-11a6.5 6.5 0 0 1 13 0c0 3.5-2.5 6.5-6.5 11M12 8a2 2 0 1 0 0 4 2 2 0 0 0 0-4",
  plus: "M6 12h12M12 6v12",
  redo: "M15 5l4 4-4 4M19 9h-9a5 5 0 0 0 0 10h3",
  right: "M9.5 6l6 6-6 6",
  search: "M11 5a6 6 0 1 0 0 12 6 6 0 0 0 0-12M15.5 15.5L20 20",
  sidebar: "M4 5h16v14H4zM9.5 5v14",
  sliders: "M4 8h9M17 8h3M4 16h3M11 16h9M15 6a2 2 0 1 0 0 4 2 2 0 0 0 0-4M9 14a2 2 0 1 0 0 4 2 2 0 0 0 0-4",
  tag: "M4 4h7l9 9-7 7-9-9zM8.5 8.5h.01",
  text: "M5 7h14M5 12h14M5 17h8",
  tree: "M9 4h6v5H9zM3 15h6v5H3zM15 15h6v5h-6zM12 9v3M6 15v-3h12v3",
  undo: "M9 5L5 9l4 4M5 9h9a5 5 0 0 1 0 10h-3",
  up: "M12 19V5M6 11l6-6 6 6",
};

export type IconName = keyof typeof ICONS;

/** What `condition && value` gives when the condition fails. */
export type Nothing = false | 0 | "" | null | undefined;
export type Child = Node | string | Nothing | Child[];
export type Point = { x: number; y: number };

export const present = <Value>(values: (Value | Nothing)[]) => values.filter((value): value is Value => Boolean(value));

/** The elements of index.html that are used as more than an HTMLElement. */
interface Controls {
  back: HTMLButtonElement;
  forward: HTMLButtonElement;
  moment: HTMLOutputElement;
  query: HTMLInputElement;
  redo: HTMLButtonElement;
  root: HTMLButtonElement;
  slider: HTMLInputElement;
  undo: HTMLButtonElement;
  up: HTMLButtonElement;
}

export function $<Id extends keyof Controls>(id: Id): Controls[Id];
export function $(id: string): HTMLElement;
export function $(id: string) {
  const element = document.getElementById(id);
  if (!element) throw new Error(`The page has no #${id}.`);
  return element;
}

/** What the server wrote into the document's head. */
export const meta = (name: string) => document.querySelector<HTMLMetaElement>(`meta[name=${name}]`)?.content ?? "";

export const closest = (target: EventTarget | null, selector: string) =>
  target instanceof Element ? target.closest<HTMLElement>(selector) : null;

const flattened = (children: Child[]): (Node | string)[] =>
  children.flatMap((child) => (Array.isArray(child) ? flattened(child) : child || []));

/** Replaces an element's children. Lists are flattened, and what is false or empty is left out. */
export function fill<Parent extends Element>(element: Parent, ...children: Child[]) {
  element.replaceChildren(...flattened(children));
  return element;
}

type Tag = keyof HTMLElementTagNameMap;

type Listeners<Target> = {
  [Name in keyof HTMLElementEventMap as `on${Name}`]?: (
    event: HTMLElementEventMap[Name] & { currentTarget: Target },
  ) => unknown;
};

/** An element's own properties, listeners such as `onclick`, and the attributes whose names have a hyphen. */
export type Properties<Target> = Partial<Omit<Target, `on${string}`>> &
  Listeners<Target> & { [attribute: `${"aria" | "data"}-${string}`]: string | boolean };

/** `h("button.primary", { onclick }, "Accept")` */
export function h<Name extends Tag>(
  selector: Name | `${Name}.${string}`,
  properties?: Properties<HTMLElementTagNameMap[Name]>,
  ...children: Child[]
): HTMLElementTagNameMap[Name];
export function h(selector: string, properties: object = {}, ...children: Child[]) {
  const [tag = "", ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes.filter(Boolean));
  for (const [name, value] of Object.entries(properties)) {
    if (value === undefined || value === null) continue;
    if (name.includes("-")) element.setAttribute(name, value);
    else if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else Object.assign(element, { [name]: value });
  }
  return fill(element, children);
}

export function icon(name: IconName) {
  const shape = (tag: string) => document.createElementNS("http://www.w3.org/2000/svg", tag);
  const [svg, path] = [shape("svg"), shape("path")];
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.setAttribute("aria-hidden", "true");
  path.setAttribute("d", ICONS[name]);
  svg.append(path);
  return svg;
}

/** A button whose label changes needs a `key`, by which `refill` knows it again. */
export const button = (label: string, onclick: Listeners<HTMLButtonElement>["onclick"], kind = "", key = label) =>
  h(`button.${kind}`, { onclick, "data-key": key }, label);

export const iconButton = (
  name: IconName,
  label: string,
  onclick: () => unknown,
  properties: Properties<HTMLButtonElement> = {},
) => h("button.icon", { onclick, title: label, "aria-label": label, ...properties }, icon(name));

/** A ref or the like, which is seen only while Details is on. */
export const technical = (text: string) => h("small.technical", {}, text);

/** The server's own words, folded away unless Details is on. */
export const details = (...lines: string[]) =>
  h(
    "details",
    { open: document.body.matches(".detailed") },
    h("summary", {}, "Details"),
    lines.map((line) => h("p", {}, line)),
  );

export const figure = (number: number) => number.toLocaleString("en");
export const counted = (number: number, noun: string) => `${figure(number)} ${noun}${number === 1 ? "" : "s"}`;

/** A frame in a chat must never take the focus from where the person is typing. */
export const holdsFocus = (element: Element) => document.hasFocus() && element.contains(document.activeElement);

export const focusedKey = () => document.activeElement?.getAttribute("data-key");

/** Focuses the control with this key. If that has gone, the part itself takes the focus, where it can. */
export function focusByKey(part: HTMLElement, key: string | Nothing) {
  const controls = [...part.querySelectorAll<HTMLElement>("[data-key]")];
  (controls.find((control) => control.dataset.key === key) ?? part).focus();
}

/** Draws a part of the page anew, and keeps the focus in it. */
export function refill(element: HTMLElement, ...children: Child[]) {
  const [hadFocus, key] = [holdsFocus(element), focusedKey()];
  fill(element, children);
  if (hadFocus) focusByKey(element, key);
}

export function debounced<Given extends unknown[]>(work: (...given: Given) => unknown, milliseconds: number) {
  let timer: number | undefined;
  return (...given: Given) => {
    clearTimeout(timer);
    timer = setTimeout(() => work(...given), milliseconds);
  };
}

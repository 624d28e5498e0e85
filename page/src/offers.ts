// The list under the search box: what the collection has that the typed text may mean.

import { $, debounced, fill, h, type IconName, icon } from "./dom.ts";
import { ask } from "./host.ts";
import type { Offer } from "./results.d.ts";
import { browse, showOnly } from "./routes.ts";
import { isNarrow, scope, showScope } from "./scope.ts";
import { on } from "./state.ts";

const TOPICS: Record<Offer["topic"], [name: string, icon: IconName]> = {
  album: ["Album", "album"],
  camera: ["Camera", "camera"],
  caption: ["In a caption", "text"],
  date: ["Date", "calendar"],
  file: ["In a file's name", "copies"],
  person: ["Person", "person"],
  place: ["Place", "place"],
  tag: ["Tag", "tag"],
};

const list = h("div", { id: "offers", role: "listbox", "aria-label": "Matches in the library", hidden: true });
let offers: Offer[] = [];
/** With none, Enter searches for the words. */
let active = -1;
let latest = 0;

function take({ topic, value }: Offer) {
  const here = scope();
  const where = { ...here.where, ...(topic === "date" ? { since: value, until: value } : { [topic]: value }) };
  $("stage").focus({ preventScroll: true });
  if (topic === "album") browse(value);
  else if (isNarrow(here)) showScope({ ...here, where });
  else showOnly(where);
}

function show(shown: Offer[], place = -1) {
  [offers, active] = [shown, place];
  const row = (offer: Offer, number: number) =>
    h(
      "div",
      { id: `offer-${number}`, role: "option", ariaSelected: String(number === active), onclick: () => take(offer) },
      icon(TOPICS[offer.topic][1]),
      h("bdi", {}, offer.label),
      " ",
      h("span.count", {}, TOPICS[offer.topic][0]),
    );
  fill(list, offers.map(row)).hidden = !offers.length;
  $("query").ariaExpanded = String(offers.length > 0);
  $("query").setAttribute("aria-activedescendant", list.children[active]?.id ?? "");
  list.children[active]?.scrollIntoView({ block: "nearest" });
}

function close() {
  latest += 1;
  show([]);
}

const lookUp = debounced(async (turn: number) => {
  const text = $("query").value.trim().slice(0, 200);
  if (turn !== latest) return;
  // Without offers, the box still searches.
  const found = text ? await ask("offers", { text }).catch(() => undefined) : undefined;
  if (turn === latest) show(found?.offers ?? []);
}, 150);

/** Says whether the key was meant for the list. */
export function offersTook({ key }: KeyboardEvent) {
  const [step, offer] = [{ ArrowDown: 1, ArrowUp: -1 }[key], offers[active]];
  if (!offers.length) return false;
  // The words themselves are one stop on the way round.
  if (step) show(offers, ((active + 1 + step + offers.length + 1) % (offers.length + 1)) - 1);
  else if (key === "Enter" && offer) take(offer);
  else if (key === "Escape") close();
  else return false;
  return true;
}

export function startOffers() {
  $("search-box").append(list);
  Object.assign($("query"), { role: "combobox", ariaAutoComplete: "list", ariaExpanded: "false" });
  $("query").setAttribute("aria-controls", list.id);
  $("query").addEventListener("input", () => {
    show(offers);
    lookUp(++latest);
  });
  $("query").addEventListener("blur", close);
  // The box keeps the focus while an offer is pressed, and as a label it would take it back after the click.
  for (const event of ["mousedown", "click"]) list.addEventListener(event, (pressed) => pressed.preventDefault());
  on("route", close);
}

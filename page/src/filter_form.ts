// The form that has every condition of `where`. A filter that the server refuses stays in it, with the reason.

import { knownDeed, learnDeeds } from "./deeds.ts";
import { debounced, fill, h, present } from "./dom.ts";
import { form } from "./form.ts";
import { ask, askEvents } from "./host.ts";
import type { Where } from "./items.ts";
import type { Offer } from "./results.d.ts";
import { version } from "./state.ts";
import { conditionOf } from "./words/filters.ts";
import { timeOf } from "./words/names.ts";

type Value = Where[string];

interface Field {
  control: HTMLInputElement | HTMLSelectElement;
  extra?: HTMLElement;
  read(): Value | undefined;
}

type Maker = (name: string, value: Value | undefined) => Field;

const REFUSALS = {
  ambiguous: "Several places have that name. Pick one from those that the field offers.",
  bad_argument:
    "PIBE can't use this filter. Write dates as 2019, 2019-07 or 2019-07-04, the earlier one first, and not with " +
    "“Without a date”. Near takes a latitude, a longitude and kilometres.",
};

const typed =
  (placeholder = ""): Maker =>
  (_, value) => {
    const control = h("input", { value: String(value ?? ""), placeholder, autocomplete: "off" });
    return { control, read: () => control.value.trim() || undefined };
  };

const offered =
  (topic: Offer["topic"], placeholder?: string): Maker =>
  (name, value) => {
    const [field, extra] = [typed(placeholder)(name, value), h("datalist", { id: `offered-${name}` })];
    const offer = debounced(async () => {
      const { offers } = await ask("offers", { topic, text: field.control.value.slice(0, 200) });
      fill(
        extra,
        offers.map((each) => h("option", { value: each.value }, each.label)),
      );
    }, 150);
    field.control.setAttribute("list", extra.id);
    for (const event of ["focus", "input"]) field.control.addEventListener(event, offer);
    return { ...field, extra };
  };

const option = (value: Value, label: string) => h("option", { value: JSON.stringify(value) }, label);

/** A value from an address is among the choices, whatever it is. */
const chosen =
  (...values: Value[]): Maker =>
  (name, value) => {
    const options = [...new Set(value === undefined ? values : [...values, value])];
    const control = h(
      "select",
      {},
      h("option", { value: "" }, "Any"),
      options.map((each) => option(each, conditionOf(name, each))),
    );
    control.value = JSON.stringify(value) ?? "";
    return { control, read: () => (control.value ? (JSON.parse(control.value) as Value) : undefined) };
  };

const near: Maker = (name, value) => {
  const { control } = typed("Latitude, longitude, km")(name, Array.isArray(value) ? value.join(", ") : value);
  // What is no number is sent as it is, and refused.
  const parts = () => present(control.value.split(/[,\s]+/)).map(Number);
  return { control, read: () => (parts().length ? parts() : undefined) };
};

const afterEvent: Maker = (name, value) => {
  const field = chosen()(name, value);
  askEvents({}).then(async ({ events }) => {
    await learnDeeds(events.map(({ event }) => event));
    const others = events.filter(({ event }) => event !== value);
    field.control.append(...others.map(({ event, time }) => option(event, `${timeOf(time)}: ${knownDeed(event)}`)));
  });
  return field;
};

const FIELDS: Record<string, [label: string, make: Maker]> = {
  since: ["From", typed("2019, 2019-07 or 2019-07-04")],
  until: ["Until", typed()],
  place: ["Place", offered("place", "Town, region or country")],
  person: ["Person", offered("person")],
  tag: ["Tag or keyword", offered("tag")],
  camera: ["Camera", offered("camera")],
  caption: ["Words in the caption", typed()],
  kind: ["Kind", chosen("photo", "video", "screenshot")],
  folder: ["Folder", typed()],
  file: ["File name", typed("A part of it, or *.png")],
  rating: ["Rating", chosen(1, 2, 3, 4, 5)],
  in_album: ["Album", chosen(true, false)],
  undated: ["Date", chosen(false, true)],
  missing: ["File", chosen(false, true)],
  near: ["Near", near],
  added_after: ["Added after", afterEvent],
};

/** `first` names the condition that gets the focus. */
export function editFilter(where: Where, apply: (where: Where) => unknown, first = "since") {
  const fields = Object.entries(FIELDS).map(([name, [label, make]]) => ({ name, label, ...make(name, where[name]) }));
  const work = async () => {
    const given = fields.map(({ name, read }) => [name, read()]).filter(([, value]) => value !== undefined);
    const edited: Where = Object.fromEntries(given);
    await ask("stretch", { where: edited, last: 1, ...version() });
    return () => apply(edited);
  };
  const rows = fields.map(({ name, label, control, extra }) => {
    control.id = `condition-${name}`;
    return h("div", {}, h("label", { htmlFor: control.id }, label), control, extra);
  });
  form({
    kind: "filter-form",
    title: "Filter",
    verb: "Apply",
    fields: h("div.conditions", {}, rows),
    work,
    refusals: REFUSALS,
  });
  const { control } = fields.find(({ name }) => name === first) ?? {};
  control?.focus();
  if (control instanceof HTMLInputElement) control.select();
}

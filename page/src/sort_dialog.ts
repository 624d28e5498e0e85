// "Sort into albums": which albums, and what their pictures show.

import "../styles/organising.css";
import { refsFor } from "./choosing.ts";
import { button, h, iconButton, type Properties } from "./dom.ts";
import { form } from "./form.ts";
import { type Item, isWholeCluster, ROOT } from "./items.ts";
import { Memory } from "./memory.ts";
import type { Target } from "./plans.ts";
import { prepare } from "./previews.ts";
import { state } from "./state.ts";
import { imagesOf, mention } from "./words/names.ts";
import type { Wording } from "./words/refusals.ts";

interface Draft {
  targets?: Target[];
  existing?: boolean;
  all?: boolean;
  take?: boolean;
}

const FIRST_ROWS = 3;
/** What was typed and ticked, by heading, so that a sort can be corrected after a look at its preview. */
const drafts = new Memory<Draft>("sorts", 10);
const REFUSALS: Wording = {
  ambiguous: "Two of these albums can't be told apart. Say what the pictures of each show, or remove one.",
  bad_argument: "Name each album once. If a name says little, add what its pictures show.",
  limit: "That is more than a sort takes. Name fewer albums, or shorten the names.",
  no_change: "There is nothing to file. Name other albums, or also sort the images that are in albums.",
  no_model: "Sorting by name needs the model that understands pictures. Put a few images in each album first.",
  not_found: "There are no albums to learn from here, or no images to sort. Name some albums.",
};

function targetList(draft: Target[]) {
  const fields = new Map<Element, Record<keyof Target, HTMLInputElement>>();
  const rows = h("div.sort-targets");
  const add = (target?: Target) => {
    const field = (label: string, placeholder: string, maxLength: number, value = "") =>
      h("input", { "aria-label": label, placeholder, maxLength, value, oninput: requireNames });
    const name = field("Album", "Album, such as Animals/Horses", 120, target?.name);
    const about = field("What its pictures show", "What its pictures show (optional)", 300, target?.about);
    const remove = () => {
      fields.delete(row);
      row.remove();
      requireNames();
      more.focus();
    };
    const row = h("div", {}, name, about, iconButton("close", "Remove this album", remove));
    fields.set(rows.appendChild(row), { name, about });
    requireNames();
    return name;
  };
  /** An empty row is ignored, but words need an album, and a sort needs one at least. */
  const requireNames = () => {
    const all = [...fields.values()];
    const noneNamed = all.every(({ name }) => !name.value.trim());
    for (const [place, { name, about }] of all.entries()) {
      name.required = Boolean(about.value.trim()) || (noneNamed && place === 0);
    }
  };
  const more = button("Add an album", () => add().focus(), "link");
  for (let place = 0; place < Math.max(FIRST_ROWS, draft.length); place++) add(draft[place]);
  const targets = () =>
    [...fields.values()]
      .map(({ name, about }) => ({ name: name.value, about: about.value }))
      .filter(({ name }) => name);
  return { element: h("fieldset", { "aria-label": "Albums" }, rows, more), targets };
}

function choice(label: string, hint: string, properties: Properties<HTMLInputElement>) {
  const input = h("input", properties);
  return { input, element: h("label.choice", {}, input, h("span", {}, label, h("small", {}, hint))) };
}

/** `status` lists only the first albums. */
function mayHoldAlbums(under: string) {
  const { albums = [], album_count: count = 0 } = state.status ?? {};
  return count > albums.length || albums.some(({ heading }) => under === ROOT.ref || heading === under);
}

/** The library and an album are sorted into albums below them. Anything else goes into the library's albums. */
export function offerSort(tiles: Item[]) {
  const [first] = tiles;
  const isHeading = tiles.length === 1 && first && isWholeCluster(first) && (first.name || first.ref === ROOT.ref);
  const heading = isHeading ? first : undefined;
  const { ref: under } = heading ?? ROOT;
  const title = `Sort ${heading ? mention(heading) : imagesOf(tiles)} into albums`;
  const [draft, hasAlbums] = [drafts.get(under) ?? {}, mayHoldAlbums(under)];
  const list = targetList(draft.targets ?? []);
  const radio = { type: "radio", name: "albums", onchange: () => showList() };
  const named = choice("Albums that I name", "Those that don't exist yet are made.", radio);
  const existing = choice("The existing albums", "PIBE learns from their images and descriptions.", radio);
  const showList = () => {
    list.element.hidden = list.element.disabled = existing.input.checked;
  };
  const all = choice("File every image", "Otherwise the unsure wait in Review.", { type: "checkbox" });
  const take = choice("Also sort images that are in albums", "They may move to another album.", { type: "checkbox" });
  // A choice that is not on show must not be in force.
  (hasAlbums && draft.existing ? existing : named).input.checked = true;
  take.input.checked = hasAlbums && Boolean(draft.take);
  all.input.checked = Boolean(draft.all);
  showList();
  const work = async () => {
    const options = { all: all.input.checked, take: take.input.checked };
    drafts.set(under, { targets: list.targets(), existing: existing.input.checked, ...options });
    const scope = heading ? { under } : { images: await refsFor(tiles) };
    const into = named.input.checked ? list.targets() : undefined;
    return prepare({ title, actions: [{ do: "sort", into, ...scope, ...options }], refusals: REFUSALS });
  };
  const fields = h(
    "div.body",
    {},
    hasAlbums && h("div", { role: "radiogroup", "aria-label": "Into" }, existing.element, named.element),
    list.element,
    all.element,
    hasAlbums && take.element,
  );
  form({ kind: "sorting", title, verb: "Preview", fields, work, refusals: REFUSALS });
  list.element.querySelector("input")?.focus();
}

// What stands above a cluster's tiles: its description or the standing note, its rule, and a tag's order.

import { offerCollect } from "../collecting.ts";
import { editableText } from "../describing.ts";
import { button, type Child, h } from "../dom.ts";
import { type Item, ROOT, type Where } from "../items.ts";
import { giveOrder } from "../ordering.ts";
import type { Browsed } from "../results.d.ts";
import { canWrite, isPresent, state } from "../state.ts";
import { ruleWords } from "../words/rules.ts";

export const orderedTag = ({ order }: Browsed, where?: Where) => (order === "given" ? String(where?.tag) : undefined);

function text(here: Item, { about, standing_note: today }: Browsed): Child {
  if (here.ref !== ROOT.ref) return here.name && h("p.about", {}, editableText(here, about));
  const note = isPresent() ? today : about;
  return note && h("p.about", {}, h("strong", {}, "Standing note"), editableText(here, note));
}

function rule(album: Item): Child {
  const words = ruleWords(album);
  if (!words || !canWrite()) return words && h("span.pill.rule", {}, words);
  return button(words, ({ currentTarget }) => offerCollect(currentTarget, album), "pill.rule");
}

function order({ order }: Browsed, where?: Where): Child {
  const tag = Object.keys(state.status?.tags ?? {}).find(
    (name) => name.toLowerCase() === String(where?.tag ?? "").toLowerCase(),
  );
  if (order !== "given")
    return !order && tag && canWrite() && button("Give it an order…", () => giveOrder(tag), "link");
  const how = canWrite() && " Drag an image onto another to rearrange, or use its menu.";
  return h("span.quiet", {}, "In this tag's order.", how);
}

export function browseBar(first: Browsed, where?: Where): Child {
  const here = first.path.at(-1);
  return first.cluster && here && [text(here, first), rule(here), order(first, where)];
}

// Editing an image's caption, an album's description and the standing note.

import { button, h } from "./dom.ts";
import { form } from "./form.ts";
import { ask } from "./host.ts";
import { type Item, isCluster, ROOT } from "./items.ts";
import { prepare } from "./previews.ts";
import { canWrite, state } from "./state.ts";

const LONGEST = 2000;
const HINTS = {
  caption: "It is kept in PIBE, and the file is not changed.",
  description: "Assistants read it, and a sort uses it to tell what belongs here.",
  "standing note": "Every assistant reads it, as in “Lions go in Safari”.",
};

export function textKind(owner: Item): keyof typeof HINTS {
  if (!isCluster(owner)) return "caption";
  return owner.ref === ROOT.ref ? "standing note" : "description";
}

async function textOf(owner: Item) {
  if (!isCluster(owner)) return (await ask("story", { image: owner.ref })).caption;
  if (owner.ref === ROOT.ref) return state.status?.standing_note;
  return (await ask("browse", { cluster: owner.ref, limit: 1 })).about;
}

export async function editText(owner: Item) {
  const [kind, old] = [textKind(owner), await textOf(owner)];
  const title = old ? `Edit the ${kind}` : `Add a ${kind}`;
  const input = h("textarea", { "aria-label": title, value: old ?? "", maxLength: LONGEST, rows: 4, required: !old });
  const subject = isCluster(owner) ? { cluster: owner.ref } : { image: owner.ref };
  const work = () =>
    prepare({
      title: input.value ? title : `Remove the ${kind}`,
      actions: [{ do: "describe", ...subject, text: input.value }],
    });
  const hint = h("p.quiet", {}, HINTS[kind], old && " Empty the text to remove it.");
  const refusals = { no_change: "The text is the same as before." };
  form({ kind: "question", title, verb: "Preview", fields: [input, hint], work, refusals });
}

/** The text, if there is one, and the way to write it. */
export const editableText = (owner: Item, text: string | null | undefined) =>
  (text || canWrite()) && [
    text && h("bdi.written", { tabIndex: 0 }, text),
    canWrite() && button(`${text ? "Edit the" : "Add a"} ${textKind(owner)}`, () => editText(owner), "link"),
  ];

// Editing an image's caption, an album's description and the standing note.

import { button, h } from "./dom.ts";
import { form } from "./form.ts";
import { textOf } from "./intents/writing.ts";
import { type Item, isCluster, ROOT } from "./items.ts";
import { prepare } from "./previews.ts";
import { canWrite } from "./state.ts";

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

/** Cancelling the preview leads back here, with the `draft`. */
function editor(owner: Item, old: string, draft: string) {
  const kind = textKind(owner);
  const title = old ? `Edit the ${kind}` : `Add a ${kind}`;
  const input = h("textarea", { "aria-label": title, value: draft, maxLength: LONGEST, rows: 4, required: !old });
  const refusals = { no_change: "The text is the same as before." };
  const work = () => {
    const text = input.value;
    return prepare(
      { kind: "writing", title: text ? title : `Remove the ${kind}`, owner, old, text, refusals },
      { back: () => editor(owner, old, text) },
    );
  };
  const hint = h("p.quiet", {}, HINTS[kind], old && " Empty the text to remove it.");
  form({ kind: "question", title, verb: "Preview", fields: [input, hint], work, refusals });
}

export async function editText(owner: Item) {
  const old = await textOf(owner);
  editor(owner, old, old);
}

/** The text, if there is one, and the way to write it. */
export const editableText = (owner: Item, text: string | null | undefined) =>
  (text || canWrite()) && [
    text && h("bdi.written", { tabIndex: 0 }, text),
    canWrite() &&
      button(`${text ? "Edit the" : "Add a"} ${textKind(owner)}`, () => editText(owner), "link", "edit-text"),
  ];

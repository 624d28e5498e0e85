// A dialog with fields, whose work may be refused. No form element is used, since a chat's frame may not allow one.

import { button, type Child, fill, h } from "./dom.ts";
import { dialog } from "./overlays.ts";
import { refusalOf, type Wording } from "./words/refusals.ts";

interface Form {
  /** The dialog's classes. */
  kind: string;
  title: string;
  verb: string;
  fields: Child;
  /** If it is refused, the dialog stays, with what was typed. A function that it gives is called once the dialog has closed. */
  work(): unknown;
  refusals?: Wording;
}

const TYPED_IN = "input:not([type=radio], [type=checkbox], :disabled), textarea";

/** Enter in a field submits it, unless Shift is held or the field has used the key. Gives the function that submits. */
export function form({ kind, title, verb, fields, work, refusals }: Form) {
  let edits = 0;
  const submit = async () => {
    const inputs = [...element.querySelectorAll<HTMLInputElement>(TYPED_IN)];
    for (const input of inputs) input.value = input.value.trim();
    if (!inputs.every((input) => input.reportValidity()) || element.ariaBusy === "true") return;
    element.ariaBusy = "true";
    const sent = edits;
    try {
      const next = await work();
      // If the person has typed on, what would follow is about a part of their text.
      if (!element.open || (sent !== edits && typeof next === "function")) return;
      element.close();
      if (typeof next === "function") next();
    } catch (error) {
      fill(problem, refusalOf(error, refusals));
      element.ariaBusy = "false";
      if (!inputs.some((input) => input === document.activeElement)) inputs[0]?.focus();
    }
  };
  const problem = h("div.problem", { role: "alert" });
  const buttons = [button("Cancel", () => element.close(), "plain"), button(verb, submit, "primary")];
  const element = dialog(kind, title, h("h2", {}, title), fields, problem, h("footer", {}, buttons));
  element.oninput = () => {
    edits++;
    element.ariaBusy = "false";
  };
  element.onkeydown = (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing || event.defaultPrevented) return;
    if (!(event.target instanceof Element && event.target.matches("input, textarea"))) return;
    event.preventDefault();
    submit();
  };
  return submit;
}

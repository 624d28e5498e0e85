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

function contentOf(element: Element) {
  const controls = [...element.querySelectorAll<HTMLInputElement>("input, textarea, select")];
  return JSON.stringify(controls.map(({ value, checked }) => [value.trim(), checked]));
}

/** Enter in a field submits it, unless Shift is held or the field has used the key. Gives the function that submits. */
export function form({ kind, title, verb, fields, work, refusals }: Form) {
  let isSubmittedAgain = false;
  const submit = async () => {
    isSubmittedAgain = element.ariaBusy === "true";
    const inputs = [...element.querySelectorAll<HTMLInputElement>(TYPED_IN)];
    for (const input of inputs) input.value = input.value.trim();
    if (!inputs.every((input) => input.reportValidity()) || isSubmittedAgain) return;
    element.ariaBusy = "true";
    const sent = contentOf(element);
    try {
      const next = await work();
      if (!element.open) return;
      // If the person has typed on, what would follow is about a part of their text.
      if (typeof next !== "function" || sent === contentOf(element)) {
        element.close();
        if (typeof next === "function") next();
        return;
      }
    } catch (error) {
      fill(problem, refusalOf(error, refusals));
      if (!inputs.some((input) => input === document.activeElement)) inputs[0]?.focus();
    }
    element.ariaBusy = "false";
    if (isSubmittedAgain && sent !== contentOf(element)) await submit();
  };
  const problem = h("div.problem", { role: "alert" });
  const buttons = [button("Cancel", () => element.close(), "plain"), button(verb, submit, "primary")];
  const element = dialog(kind, title, h("h2", {}, title), fields, problem, h("footer", {}, buttons));
  element.onkeydown = (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing || event.defaultPrevented) return;
    if (!(event.target instanceof Element && event.target.matches("input, textarea"))) return;
    event.preventDefault();
    submit();
  };
  return submit;
}

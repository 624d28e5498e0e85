// Asking for one value. No form is used, since a chat's frame may not allow one.

import { button, fill, h, type Properties } from "./dom.ts";
import { dialog } from "./overlays.ts";
import { refusalOf, type Wording } from "./words/refusals.ts";

interface Question {
  title: string;
  verb: string;
  field: Properties<HTMLInputElement>;
  /** If it is refused, the dialog stays, with what was typed. A function that it gives is called once the dialog has closed. */
  work(value: string): unknown;
  suggestions?: string[];
  refusals?: Wording;
}

export function question({ title, verb, field, work, suggestions = [], refusals }: Question) {
  const submit = async () => {
    input.value = input.value.trim();
    if (!input.reportValidity() || element.ariaBusy === "true") return;
    element.ariaBusy = "true";
    try {
      const next = await work(input.value);
      if (!element.open) return;
      element.close();
      if (typeof next === "function") next();
    } catch (error) {
      fill(problem, refusalOf(error, refusals));
      element.ariaBusy = "false";
      input.focus();
    }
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
  const problem = h("div.problem", { role: "alert" });
  const chips = suggestions.map((text) => button(text, () => suggest(text), "chip"));
  const buttons = [button("Cancel", () => element.close(), "plain"), button(verb, submit, "primary")];
  const element = dialog(
    "question",
    title,
    h("h2", {}, title),
    input,
    problem,
    h("div.chips", {}, chips),
    h("footer", {}, buttons),
  );
  input.select();
}

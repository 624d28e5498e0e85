// Asking for one value.

import { button, h, type Properties } from "./dom.ts";
import { form } from "./form.ts";
import type { Wording } from "./words/refusals.ts";

interface Question {
  title: string;
  verb: string;
  field: Properties<HTMLInputElement>;
  /** As a form's. */
  work(value: string): unknown;
  suggestions?: string[];
  refusals?: Wording;
}

export function question({ title, verb, field, work, suggestions = [], refusals }: Question) {
  const suggest = (text: string) => {
    input.value = text;
    submit();
  };
  const input = h("input", { required: true, "aria-label": title, ...field });
  const chips = suggestions.map((text) => button(text, () => suggest(text), "chip"));
  const fields = [input, h("div.chips", {}, chips)];
  const submit = form({ kind: "question", title, verb, fields, work: () => work(input.value), refusals });
  input.select();
}

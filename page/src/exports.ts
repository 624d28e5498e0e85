// Exporting what is shown. It asks first, and ends with a path that stays until it is closed.

import { working } from "./changes.ts";
import { button, counted, details, h } from "./dom.ts";
import { type Arguments, ask } from "./host.ts";
import type { Item } from "./items.ts";
import { dialog } from "./overlays.ts";
import { version } from "./state.ts";
import { conditionsOf } from "./words/filters.ts";
import { imagesOf, mention } from "./words/names.ts";

const FORMATS = {
  copies: ["Copies", "The files, in a folder for each album"],
  gallery: ["Gallery", "A web page that opens anywhere"],
  csv: ["Table", "A CSV file with paths, albums and tags"],
};

export async function runExport(given: Arguments) {
  const {
    path = "",
    count,
    unit,
    left_out: leftOut,
    left_out_reasons: reasons,
  } = await working(() => ask("export", given));
  const field = h("input", { value: path, readOnly: true, "aria-label": "Where it is" });
  const element = dialog(
    "question",
    "Exported",
    h("h2", {}, `Exported ${counted(count, unit)}`),
    leftOut.length && h("div", {}, `Left out: ${counted(leftOut.length, unit)}.`, details(...new Set(reasons))),
    field,
    h(
      "footer",
      {},
      button("Close", () => element.close(), "primary"),
    ),
  );
  field.select();
}

export function offerExport(cluster: Item) {
  const conditions = conditionsOf(cluster.filter ?? {});
  const choices = Object.entries(FORMATS).map(([value, [label, hint]], place) => ({
    input: h("input", { type: "radio", name: "format", value, checked: !place }),
    words: h("span", {}, label, h("small", {}, hint)),
  }));
  const start = async () => {
    element.close();
    const format = choices.find(({ input }) => input.checked)?.input.value;
    const { where, hits } = cluster.filter ?? {};
    await runExport({ format, cluster: cluster.ref, where, sheet: hits, at: version().at });
  };
  const element = dialog(
    "question",
    "Export",
    h("h2", {}, `Export ${imagesOf([cluster])}`),
    h("p.quiet", {}, `From ${mention(cluster)}`, conditions.length ? `, only: ${conditions.join(", ")}.` : "."),
    choices.map(({ input, words }) => h("label.choice", {}, input, words)),
    h(
      "footer",
      {},
      button("Cancel", () => element.close(), "plain"),
      button("Export", start, "primary"),
    ),
  );
}

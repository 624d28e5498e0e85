// Offering to export what is shown, with how much each format would write.

import { button, counted, fill, h } from "./dom.ts";
import { runExport } from "./export_job.ts";
import { ask } from "./host.ts";
import type { Item } from "./items.ts";
import { dialog } from "./overlays.ts";
import { conditionsOf } from "./words/filters.ts";
import { mention, sizeOf } from "./words/names.ts";
import { refusalOf } from "./words/refusals.ts";

const FORMATS: Record<string, [label: string, hint: string, hintInOrder: string]> = {
  copies: ["Copies", "The files, in a folder for each album", "The files, in one folder, numbered in the tag's order"],
  gallery: [
    "Gallery",
    "A web page that opens anywhere",
    "A web page that opens anywhere: one album, in the tag's order",
  ],
  csv: [
    "Table",
    "A CSV file with paths, albums and tags",
    "A CSV file with paths, albums and tags, in the tag's order",
  ],
};

/** `moment` is the past one that the cluster was shown at. What others change once the dialog is open is not exported. */
export async function offerExport(cluster: Item, moment?: string) {
  const scope = { cluster: cluster.ref, where: cluster.filter?.where, sheet: cluster.filter?.hits };
  // A table is the quickest to measure.
  const { at, images, in_order_of: inOrder } = await ask("export_size", { ...scope, format: "csv", at: moment });
  const conditions = conditionsOf(cluster.filter ?? {});
  const choices = Object.entries(FORMATS).map(([value, [label, hint, hintInOrder]], place) => ({
    input: h("input", { type: "radio", name: "format", value, checked: !place, onchange: () => measure() }),
    words: h("span", {}, label, h("small", {}, inOrder ? hintInOrder : hint)),
  }));
  const format = () => choices.find(({ input }) => input.checked)?.input.value;
  const wanted = () => ({ ...scope, format: format(), at });
  const size = h("div.quiet", { role: "status" });
  const measure = async () => {
    const asked = wanted();
    fill(size, "Working out its size");
    const words = await ask("export_size", asked).then(
      ({ files, bytes }) => `It will write ${counted(files, "file")}${bytes ? `, about ${sizeOf(bytes)}` : ""}.`,
      (error: unknown) => refusalOf(error),
    );
    if (asked.format === format()) fill(size, words);
  };
  const start = async () => {
    element.close();
    await runExport(wanted());
  };
  measure();
  const element = dialog(
    "question",
    "Export",
    h("h2", {}, `Export ${counted(images, "image")}`),
    h("p.quiet", {}, `From ${mention(cluster)}`, conditions.length ? `, only: ${conditions.join(", ")}.` : "."),
    choices.map(({ input, words }) => h("label.choice", {}, input, words)),
    size,
    h(
      "footer",
      {},
      button("Cancel", () => element.close(), "plain"),
      button("Export", start, "primary"),
    ),
  );
}

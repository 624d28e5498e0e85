// Offering to export what is shown, with how much each format would write.

import { button, counted, fill, h } from "./dom.ts";
import { runExport } from "./export_job.ts";
import { ask } from "./host.ts";
import type { Item } from "./items.ts";
import { dialog } from "./overlays.ts";
import { conditionsOf } from "./words/filters.ts";
import { imagesOf, mention, sizeOf } from "./words/names.ts";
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
export function offerExport(cluster: Item, moment?: string) {
  const scope = { cluster: cluster.ref, where: cluster.filter?.where, sheet: cluster.filter?.hits };
  // It says which event the dialog is about. A table is the quickest to measure.
  const first = ask("export_size", { ...scope, format: "csv", at: moment });
  const conditions = conditionsOf(cluster.filter ?? {});
  const choices = Object.entries(FORMATS).map(([format, [label, plain, inOrder]], place) => {
    const input = h("input", {
      type: "radio",
      name: "format",
      value: format,
      checked: !place,
      onchange: () => measure(),
    });
    return { input, label, hint: h("small", {}, plain), inOrder };
  });
  const format = () => choices.find(({ input }) => input.checked)?.input.value;
  const heading = h("h2", {}, `Export ${imagesOf([cluster])}`);
  const size = h("div.quiet", { role: "status" });
  const sizeInWords = async (asked?: string) => {
    const { at, images, in_order_of: tag } = await first;
    fill(heading, `Export ${counted(images, "image")}`);
    if (tag) for (const { hint, inOrder } of choices) fill(hint, inOrder);
    const { files, bytes } = await ask("export_size", { ...scope, format: asked, at });
    return `It will write ${counted(files, "file")}${bytes ? `, about ${sizeOf(bytes)}` : ""}.`;
  };
  const measure = async () => {
    const asked = format();
    fill(size, "Working out its size");
    const words = await sizeInWords(asked).catch(refusalOf);
    if (asked === format()) fill(size, words);
  };
  const start = async () => {
    element.close();
    await runExport({ ...scope, format: format(), at: (await first).at });
  };
  measure();
  const element = dialog(
    "question",
    "Export",
    heading,
    h("p.quiet", {}, `From ${mention(cluster)}`, conditions.length ? `, only: ${conditions.join(", ")}.` : "."),
    choices.map(({ input, label, hint }) => h("label.choice", {}, input, h("span", {}, label, hint))),
    size,
    h(
      "footer",
      {},
      button("Cancel", () => element.close(), "plain"),
      button("Export", start, "primary"),
    ),
  );
}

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

/** The view can't tell, since it may show the tag by date. Nor can `status`, which has only today's first tags. */
async function keepsOrder({ filter }: Item, at?: string) {
  const tag = filter?.where?.tag;
  if (!tag) return false;
  const { order } = await ask("browse", { subtree: true, where: { tag }, limit: 1, at });
  return order === "given";
}

/** `at` is the past moment that the cluster was shown at. */
export async function offerExport(cluster: Item, at?: string) {
  const inOrder = await keepsOrder(cluster, at);
  const conditions = conditionsOf(cluster.filter ?? {});
  const choices = Object.entries(FORMATS).map(([value, [label, hint, hintInOrder]], place) => ({
    input: h("input", { type: "radio", name: "format", value, checked: !place, onchange: () => measure() }),
    words: h("span", {}, label, h("small", {}, inOrder ? hintInOrder : hint)),
  }));
  const { where, hits } = cluster.filter ?? {};
  const format = () => choices.find(({ input }) => input.checked)?.input.value;
  const wanted = () => ({ format: format(), cluster: cluster.ref, where, sheet: hits, at });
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
    h("h2", {}, `Export ${imagesOf([cluster])}`),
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

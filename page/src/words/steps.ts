// What a step of a session asked for, in a person's words.

import { ROOT } from "../items.ts";
import type { Asked } from "../results.d.ts";
import { mention, quoted } from "./names.ts";

const VERBS: Record<string, string> = {
  collect: "change what an album collects",
  confirm: "confirm where images are",
  create: "make an album",
  describe: "write a caption or a description",
  dismiss: "rule out duplicates",
  dissolve: "dissolve a cluster",
  import_albums: "import albums",
  move_cluster: "merge clusters",
  move_image: "move images",
  nest: "put one cluster inside another",
  order: "put a tag's images in order",
  rename: "name an album",
  revert: "take back earlier work",
  set_cover: "change a cover",
  settle: "settle duplicates",
  sort: "sort images into albums",
  split: "split a cluster",
  tag: "add a tag",
  untag: "remove a tag",
};

const ORDERS: Record<string, string> = {
  misfiled: "Looked for misfiled images",
  outliers: "Looked for misfits",
  spread: "Looked at a spread of images",
  unsure: "Looked at the images that are left to review",
};

const PLAIN: Record<string, string> = {
  commit: "Asked to accept a preview",
  export: "Asked for an export",
  history: "Read the history",
  look: "Took a close look",
  mark: "Asked to name a moment",
  redo: "Asked to redo",
  scan: "Asked for a scan",
  status: "Checked how the library stands",
  undo: "Asked to undo",
};

const AND = new Intl.ListFormat("en");

function browsed({ cluster, sideways, subtree, order, by, further }: Asked) {
  if (sideways) return "Looked at what lies in between";
  if (!cluster) return "Browsed";
  const place = mention(cluster);
  if (further) return `Looked further through ${place}`;
  if (by && by !== "look") return `Looked at ${place} by ${by}`;
  if (order === "date") return `Looked at the images of ${place}, by date`;
  return subtree ? `Looked at the images of ${place}` : `Opened ${place}`;
}

function searched({ text, has_examples: hasExamples, order = "", further }: Asked) {
  if (further) return "Looked further through the results";
  if (text) return `Searched for ${quoted(text)}${hasExamples ? ", with examples" : ""}`;
  return ORDERS[order] ?? (hasExamples ? "Searched for more like some examples" : "Searched");
}

export function askedLine(asked: Asked) {
  const { tool, cluster, verbs } = asked;
  const within = cluster && cluster.ref !== ROOT.ref ? ` in ${mention(cluster)}` : "";
  if (tool === "browse") return browsed(asked);
  if (tool === "search") return searched(asked) + within;
  if (tool === "duplicates") return `Looked for duplicates${within}`;
  if (tool !== "preview") return PLAIN[tool] ?? "Asked for something";
  const deeds = new Set(verbs.map((verb) => VERBS[verb] ?? "make a change"));
  return `Proposed to ${AND.format(deeds) || "make a change"}`;
}

// What is known of one image, and why it is where it is. All of it is true of the moment on show.

import { mark, tagging, tagImages, takeOut } from "./actions.ts";
import { editableText } from "./describing.ts";
import { button, type Child, fill, h, icon, iconButton, present, technical } from "./dom.ts";
import { ask } from "./host.ts";
import { type Item, imageItem } from "./items.ts";
import { propose } from "./previews.ts";
import type { HistoryEvent, ImageDetails, PhotoStory } from "./results.d.ts";
import { browse } from "./routes.ts";
import { toggle } from "./selection.ts";
import { canWrite, isPresent, isSelected, version } from "./state.ts";
import { pickTarget } from "./targets.ts";
import { byline, effectLine, fateOf } from "./words/changes.ts";
import { fileAndFolder, timeOf, wayOf } from "./words/names.ts";

function eventLines(event: HistoryEvent) {
  const effects = (event.effects ?? []).filter(({ what }) => what !== "regrouped");
  return h(
    `div.${fateOf(event) && !event.parts_reverted ? "undone" : ""}`,
    {},
    h("span.summary", {}, effects.map(effectLine).join(". ")),
    event.reason && h("div", {}, h("q", {}, event.reason)),
    h("div.quiet", {}, present([byline(event), fateOf(event)]).join(" · "), technical(event.event)),
  );
}

function whyHere(story: PhotoStory) {
  if (story.moved_by_preview) return "The preview on show puts it here.";
  const placing = story.events.find(({ event }) => event === story.placed_by);
  return placing ? eventLines(placing) : "PIBE put it with the pictures that it looks like.";
}

function tagChip(tag: string, image: Item) {
  const remove = async () => propose(await tagging("untag", tag, [image]));
  const show = button(tag, () => browse(undefined, { subtree: true, where: { tag } }));
  return h("span.chip", {}, icon("tag"), show, canWrite() && iconButton("close", `Remove the tag ${tag}`, remove));
}

function factList(image: Item, file: ImageDetails, story: PhotoStory) {
  const others = story.events.filter(({ event }) => event !== story.placed_by || story.moved_by_preview);
  // The unnamed clusters inside an album say nothing to a person.
  const albums = story.path.filter((cluster) => cluster.name);
  const way = albums.length ? albums : story.path.slice(0, 2);
  const rows: Record<string, Child> = {
    Caption: editableText(image, story.caption),
    [albums.length ? "Album" : "In no album"]: button(wayOf(way), () => browse(way.at(-1)?.ref), "link"),
    "Why it is here": whyHere(story),
    Tags:
      story.tags.length &&
      h(
        "div.chips",
        {},
        story.tags.map((tag) => tagChip(tag, image)),
      ),
    Taken: file.taken && `${timeOf(file.taken)} ${file.offset ?? ""}`,
    Size: `${file.width} × ${file.height} · ${file.format}`,
    Camera: file.camera,
    People: file.people.join(", "),
    Rating: file.rating && file.rating > 0 && "★".repeat(file.rating),
    Keywords: file.keywords.join(", "),
    Location: file.location?.map((degrees) => degrees.toFixed(5)).join(", "),
    [file.missing ? "Missing, last at" : "Files"]: file.paths.map((path) => h("div", {}, path)),
    History: others.length && others.map(eventLines),
  };
  return h(
    "dl",
    {},
    Object.entries(rows).map(([name, value]) => value && [h("dt", {}, name), h("dd", {}, value)]),
  );
}

function tools(image: Item, story: PhotoStory) {
  const selectLabel = () => (isSelected(image) ? "Selected" : "Select");
  const select = button(
    selectLabel(),
    () => {
      toggle(image);
      fill(select, selectLabel());
    },
    "plain",
  );
  return h(
    "div.chips",
    {},
    isPresent() && button("More like this", () => mark("like", [image]), "plain"),
    select,
    canWrite() && [
      button("Tag", () => tagImages([image]), "plain"),
      button("Move to", () => pickTarget([image]), "plain"),
      story.path.some((cluster) => cluster.name) && button("Take out of the album", () => takeOut([image]), "plain"),
    ],
  );
}

export async function photoPanel(ref: string): Promise<Child> {
  const image = imageItem(ref);
  const [
    {
      details: [file],
    },
    story,
  ] = await Promise.all([
    ask("look", { images: [ref], coordinates: true }),
    ask("story", { image: ref, ...version() }),
  ]);
  return (
    file && [
      h("h2", {}, fileAndFolder(file.paths[0] ?? "Image").file, technical(ref)),
      !isPresent() &&
        h("p.remark", {}, version().at ? "As it was at the moment on show." : "As the preview leaves it."),
      tools(image, story),
      factList(image, file, story),
    ]
  );
}

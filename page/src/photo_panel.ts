// What is known of one image, and why it is where it is. All of it is true of the moment on show.

import { mark, tagging, tagImages, takeOut } from "./actions.ts";
import { editableText } from "./describing.ts";
import { button, type Child, fill, h, icon, iconButton, present, technical } from "./dom.ts";
import { ask } from "./host.ts";
import { type Item, imageItem, type Where } from "./items.ts";
import { propose } from "./previews.ts";
import type { HistoryEvent, ImageDetails, PhotoStory } from "./results.d.ts";
import { browse, showOnly } from "./routes.ts";
import { toggle } from "./selection.ts";
import { canWrite, isPresent, isSelected, version } from "./state.ts";
import { pickTarget } from "./targets.ts";
import { byline, effectLine, fateOf } from "./words/changes.ts";
import { fileAndFolder, lengthOf, timeOf, wayOf } from "./words/names.ts";

const NEARBY_KM = 1;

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
  const show = button(tag, () => showOnly({ tag }));
  return h("span.chip", {}, icon("tag"), show, canWrite() && iconButton("close", `Remove the tag ${tag}`, remove));
}

/** A fact that leads to all the images that share it. */
const link = (label: string, where: Where) => button(label, () => showOnly(where), "link");

const links = (labels: string[], condition: string) =>
  labels.length && labels.map((label, place) => [place && ", ", link(label, { [condition]: label })]);

function dayLink(taken: string, offset: string | null) {
  const day = taken.slice(0, "2019-07-04".length);
  return link(present([timeOf(taken), offset]).join(" "), { since: day, until: day });
}

function placeLinks({ label, town, region, country }: NonNullable<ImageDetails["place"]>) {
  if (!country) return label;
  // Each is named with those around it, since two places may have one name.
  const areas = present([
    town && link(town, { place: label }),
    region && region !== town && link(region, { place: `${region} (region), ${country}` }),
    link(country, { place: `${country} (country)` }),
  ]);
  return areas.map((area, place) => [place && ", ", area]);
}

const nearLink = (location: number[]) =>
  link(location.map((degrees) => degrees.toFixed(5)).join(", "), {
    near: [...location.map((degrees) => Number(degrees.toFixed(5))), NEARBY_KM],
  });

function pathLine(path: string) {
  const { folder } = fileAndFolder(path);
  return h("div", {}, link(folder, { folder }), path.slice(folder.length));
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
    Taken: file.taken && dayLink(file.taken, file.offset),
    Place: file.place && placeLinks(file.place),
    Length: file.video && lengthOf(file.video.duration),
    Size: `${file.width} × ${file.height} · ${file.format}`,
    Camera: file.camera && link(file.camera, { camera: file.camera }),
    People: links(file.people, "person"),
    Rating: file.rating && file.rating > 0 && link("★".repeat(file.rating), { rating: file.rating }),
    Keywords: links(file.keywords, "tag"),
    Location: file.location && nearLink(file.location),
    [file.missing ? "Missing, last at" : "Files"]: file.paths.map(pathLine),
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
    "select-image",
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

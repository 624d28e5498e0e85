// One image, large, with its details and how it came to be where it is.

import { tagImages } from "./actions.ts";
import { propose } from "./changes.ts";
import { button, type Child, fill, h, icon, iconButton, present } from "./dom.ts";
import { ask, askEvents, host } from "./host.ts";
import { type Item, isCluster, itemOf, labelOf } from "./items.ts";
import { dialog } from "./overlays.ts";
import { picture } from "./pictures.ts";
import type { HistoryEvent, ImageDetails } from "./results.d.ts";
import { browse, teach } from "./routes.ts";
import { toggle } from "./selection.ts";
import { focusTile, loadedTiles } from "./stage.ts";
import { canWrite, isPresent, state } from "./state.ts";

/** Makes a listener that closes the viewer, and then does its work. */
type Leaving = (work: () => unknown) => () => void;

function factList(details: ImageDetails, events: HistoryEvent[], leaving: Leaving) {
  const untag = (tag: string) => leaving(() => propose({ do: "untag", tag, images: [details.ref] }));
  const chip = (tag: string) =>
    canWrite()
      ? h("button.chip", { title: "Remove this tag", onclick: untag(tag) }, tag, icon("close"))
      : h("span.chip", {}, tag);
  const rows: Record<string, Child> = {
    Taken: details.taken && `${details.taken.replace("T", " ")} ${details.offset ?? ""}`,
    Size: `${details.width} × ${details.height} · ${details.format}`,
    Camera: details.camera,
    Rating: details.rating && details.rating > 0 && "★".repeat(details.rating),
    Keywords: details.keywords.join(", "),
    Location: details.location?.map((degrees) => degrees.toFixed(5)).join(", "),
    Tags: details.tags.length && h("div.chips", {}, details.tags.map(chip)),
    Cluster: button(
      details.path.map(labelOf).join(" › "),
      leaving(() => browse(details.cluster)),
      "link",
    ),
    [details.missing ? "Missing, last at" : "Files"]: details.paths.map((path) => h("div", {}, path)),
    History: events
      .slice(0, 5)
      .map(({ event, who, summary }) => h("div", {}, summary, h("div.quiet", {}, `${event} · ${who}`))),
  };
  return Object.entries(rows).map(([name, value]) => value && [h("dt", {}, name), h("dd", {}, value)]);
}

export function openViewer(first: Item) {
  const [frame, side] = [h("div.frame"), h("aside")];
  const leaving: Leaving = (work) => () => {
    element.close();
    work();
  };
  const inPanel = present([...document.querySelectorAll("#panel .tile")].map(itemOf));
  const duplicates = new Map(inPanel.map((item) => [item.ref, item]));
  const neighbours = () => [...duplicates.values(), ...loadedTiles().filter((tile) => !isCluster(tile))];
  let current = first;

  async function show(tile: Item | undefined) {
    if (!tile) return;
    current = tile;
    const list = h("dl");
    const selected = () => (state.selection.has(tile.ref) ? "Selected" : "Select");
    fill(frame, picture(tile.image, host.largeSide));
    fill(
      side,
      h("h2", {}, labelOf(tile)),
      h("p.quiet", {}, tile.ref),
      h(
        "div.chips",
        {},
        isPresent() &&
          button(
            "More like this",
            leaving(() => teach("like", [tile.ref])),
            "plain",
          ),
        button(
          selected(),
          ({ currentTarget }) => {
            toggle(tile);
            fill(currentTarget, selected());
          },
          "plain",
        ),
        canWrite() &&
          button(
            "Tag",
            leaving(() => tagImages([tile.ref])),
            "plain",
          ),
      ),
      list,
    );
    const [{ details }, { events }] = await Promise.all([
      ask("look", { images: [tile.ref], coordinates: true }),
      askEvents({ image: tile.ref }),
    ]);
    fill(list, details[0] && factList(details[0], events, leaving));
  }

  const step = (by: number) => show(neighbours()[neighbours().findIndex((tile) => tile.ref === current.ref) + by]);
  const close = iconButton("close", "Close", () => element.close());
  const arrows = [iconButton("left", "Previous", () => step(-1)), iconButton("right", "Next", () => step(1))];
  const element = dialog("viewer", "Large view", h("div.picture", {}, frame, close, arrows), side);
  element.onkeydown = ({ key }) => {
    const by = { ArrowLeft: -1, ArrowRight: 1 }[key];
    if (!by) return;
    close.focus();
    step(by);
  };
  element.addEventListener("close", () => {
    if (!document.querySelector("dialog[open]")) focusTile(loadedTiles().find((tile) => tile.ref === current.ref));
  });
  show(first);
}

// All that one event did, for a dialog and for a session that is played.

import { lineList, tileSection } from "./comparison.ts";
import { deedOf } from "./deeds.ts";
import { button, counted, details, fill, h } from "./dom.ts";
import { ask } from "./host.ts";
import { imageItem } from "./items.ts";
import { dialog } from "./overlays.ts";
import type { EventOpened, HistoryEvent, ImageGroup } from "./results.d.ts";
import { albumLine, byline, groupTitle, textLine } from "./words/changes.ts";

const open = (event: string, page: number) => ask("history", { event, page }) as Promise<EventOpened>;

function imageSections(groups: ImageGroup[], more: boolean) {
  return [...Map.groupBy(groups, groupTitle)].map(([title, rows]) => {
    const tiles = rows.flatMap((row) => row.images).map(imageItem);
    return tileSection(more ? title : `${title}: ${counted(tiles.length, "image")}`, tiles);
  });
}

export async function changesOf(ref: string) {
  const pages: EventOpened[] = [];
  const body = h("div.body", { tabIndex: 0 });
  /** Reads on until there are pictures to show. */
  const readOn = async () => {
    let page: EventOpened;
    do {
      page = await open(ref, pages.length + 1);
      pages[page.page - 1] = page;
    } while (page.page < page.pages && !page.groups.length);
    const [more, event] = [page.page < page.pages, page.opened];
    fill(
      body,
      h("p.quiet", {}, byline(event), event.reason && [" · ", h("q", {}, event.reason)]),
      lineList(pages.flatMap(({ albums, texts }) => [...albums.map(albumLine), ...texts.map(textLine)])),
      h(
        "div.comparison",
        {},
        imageSections(
          pages.flatMap(({ groups }) => groups),
          more,
        ),
      ),
      more && h("p", {}, button("Show more", readOn, "plain")),
      details(`${event.event}: ${event.summary}`),
    );
  };
  await readOn();
  return body;
}

export async function showChanges({ event }: HistoryEvent) {
  const [deed, body] = await Promise.all([deedOf(event), changesOf(event)]);
  const element = dialog(
    "wide",
    "Changes",
    h("header", {}, h("h2", {}, deed)),
    body,
    h(
      "footer",
      {},
      button("Close", () => element.close(), "plain"),
    ),
  );
}

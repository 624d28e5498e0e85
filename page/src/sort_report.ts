// A sort's preview: each album with its counts, and the images about which the sort is least sure.

import { figure, h, present } from "./dom.ts";
import type { Previewed, SortedAlbum, SortReport } from "./results.d.ts";
import { nameElement, tileElement } from "./tile.ts";

function albumSection(album: SortedAlbum, { tiles, created }: Previewed) {
  const doubts = tiles.filter(({ to }) => to === album.ref);
  const counts = present([`${figure(album.filed)} filed`, album.unsure && `${figure(album.unsure)} to review`]);
  return h(
    "section.sorted",
    { "aria-label": album.path },
    h(
      "header",
      {},
      nameElement({ ...album, name: album.path }),
      created.includes(album.ref) && h("span.pill", {}, "New"),
      h("span.count", {}, counts.join(" · ")),
    ),
    h(
      "div.tiles",
      {},
      doubts.map((tile) => tileElement({ ...tile, note: tile.section === "unsure" ? "To review" : undefined })),
    ),
  );
}

export const sortReport = (facts: Previewed, { albums }: SortReport) => [
  facts.tiles.length && h("p.quiet", {}, "The pictures are those that the sort is least sure of."),
  h(
    "div.comparison",
    {},
    albums.map((album) => albumSection(album, facts)),
  ),
];

/** Without the lines that would only say again that an album is made or filled. */
export function besideReport(facts: Previewed): Previewed {
  const reported = new Set(facts.sort?.albums.map(({ ref }) => ref));
  return { ...facts, albums: facts.albums.filter(({ album, went_to: to }) => !reported.has(album.ref) || to.length) };
}

// Where the timeline's headings and tiles lie. It is worked out from the sections' counts alone, so no tile need be loaded.

import type { Canvas } from "./host.ts";
import type { ShownTile, TimelineSection } from "./results.d.ts";

const [MARGIN, GAP, USUAL_TILE, FEWEST_COLUMNS] = [16, 4, 160, 3];
/** As in timeline.css. */
const HEADING = 60;

/** `top` is that of its heading, and `start` the place of its first tile. */
export type PlacedSection = TimelineSection & { top: number; start: number };

export class TimelineLayout {
  readonly sections: PlacedSection[] = [];
  readonly size: [number, number];
  private readonly columns: number;
  private readonly pitch: number;

  constructor(sections: TimelineSection[], { width, tile }: Canvas) {
    const room = width - 2 * MARGIN + GAP;
    this.columns = Math.max(Math.round(room / (Math.max(tile || USUAL_TILE, 48) + GAP)), tile ? 1 : FEWEST_COLUMNS);
    this.pitch = Math.floor(room / this.columns);
    let [top, start] = [0, 0];
    for (const section of sections) {
      this.sections.push({ ...section, top, start });
      top += HEADING + Math.ceil(section.count / this.columns) * this.pitch;
      start += section.count;
    }
    this.size = [width, top];
  }

  boxAt(place: number): ShownTile["box"] {
    const { top = 0, start = 0 } = this.sections.findLast((section) => section.start <= place) ?? {};
    const [row, column] = [Math.floor((place - start) / this.columns), (place - start) % this.columns];
    return [MARGIN + column * this.pitch, top + HEADING + row * this.pitch, this.pitch - GAP, this.pitch - GAP];
  }

  /** The number of the section that covers this height. */
  sectionAt(y: number) {
    return Math.max(
      this.sections.findLastIndex(({ top }) => top <= y),
      0,
    );
  }
}

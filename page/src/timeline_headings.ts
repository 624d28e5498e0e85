// The timeline's headings, each with its month's trips and occasions. Only those near the viewport are in the page.

import { $, counted, debounced, figure, fill, h, icon } from "./dom.ts";
import { type Arguments, ask } from "./host.ts";
import type { Occasion } from "./results.d.ts";
import type { PlacedSection, TimelineLayout } from "./timeline_layout.ts";

const AHEAD = 300;
const MOST_MONTHS = 60;

const isMonth = (period: string) => period.includes("-");

/** `part` says which images are shown. Without `open`, occasions are left out. */
export function headings(layout: TimelineLayout, part: Arguments, open?: (occasion: Occasion) => unknown) {
  const element = h("div.timeline-headings");
  const mounted = new Map<PlacedSection, HTMLElement>();
  const known = new Map<string, Occasion[]>();

  const chip = (occasion: Occasion) =>
    h(
      `button.chip.${occasion.is_trip ? "trip" : ""}`,
      {
        onclick: () => open?.(occasion),
        title: `${occasion.is_trip ? "A trip" : "An occasion"} with ${counted(occasion.count, "image")}`,
      },
      occasion.is_trip && icon("place"),
      h("bdi", {}, occasion.name),
      " ",
      h("small", {}, figure(occasion.count)),
    );

  function draw({ period, name, count }: PlacedSection, heading: HTMLElement) {
    const occasions = h("div.occasions", {}, known.get(period)?.map(chip));
    return fill(heading, h("h2", {}, name), h("span.quiet", {}, figure(count)), occasions);
  }

  // Occasions take the longest to work out, so they come after the tiles, and only where the scrolling rests.
  const learnOccasions = debounced(async () => {
    const isLacking = ({ period }: PlacedSection) => isMonth(period) && !known.has(period);
    const lacking = [...mounted.keys()].filter(isLacking).slice(0, MOST_MONTHS);
    if (!lacking.length || !element.isConnected) return;
    // A failure leaves the headings bare, and the pulse reports a server that has gone.
    const found = await ask("occasions", { ...part, months: lacking.map(({ period }) => period) }).catch(() => null);
    if (!found) return;
    for (const section of lacking.filter(isLacking)) {
      const [own, heading] = [found.occasions.filter(({ month }) => month === section.period), mounted.get(section)];
      known.set(section.period, own);
      if (heading) draw(section, heading);
    }
  }, 200);

  function follow() {
    const { scrollTop, clientHeight } = $("stage");
    const [first, last] = [layout.sectionAt(scrollTop - AHEAD), layout.sectionAt(scrollTop + clientHeight + AHEAD)];
    const near = layout.sections.slice(first, last + 1);
    for (const [section, heading] of mounted) {
      if (near.includes(section)) continue;
      heading.remove();
      mounted.delete(section);
    }
    for (const section of near.filter((each) => !mounted.has(each))) {
      const heading = draw(section, h("div.timeline-heading"));
      heading.style.top = `${section.top}px`;
      // Tab follows the order in the page.
      const following = [...element.children].find((other) => (other as HTMLElement).offsetTop > section.top);
      element.insertBefore(heading, following ?? null);
      mounted.set(section, heading);
    }
    if (open) learnOccasions();
  }

  return { element, follow };
}

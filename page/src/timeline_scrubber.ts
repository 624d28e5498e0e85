// The timeline's scrubber: a slider over its months, drawn on their sizes, and a list of its years.

import { $, h } from "./dom.ts";
import { makeCurrent, tileAt } from "./stage.ts";
import type { PlacedSection, TimelineLayout } from "./timeline_layout.ts";

const yearOf = ({ period }: PlacedSection) => period.slice(0, 4) || "Undated";

function bars(sections: PlacedSection[]) {
  const most = Math.max(...sections.map(({ count }) => count));
  return sections.map((section, number) => {
    const earlier = sections[number - 1];
    const bar = h(`span.${earlier && yearOf(earlier) !== yearOf(section) ? "new-year" : ""}`);
    bar.style.height = `${15 + 85 * Math.sqrt(section.count / most)}%`;
    return bar;
  });
}

export function scrubber(layout: TimelineLayout) {
  const { sections } = layout;
  /** The last sections can't scroll to the top, so the one that was asked for counts until the stage moves on. */
  let landing: { number: number; scrollTop: number } | undefined;

  function jump(number: number) {
    const section = sections[number];
    if (!section) return;
    $("stage").scrollTop = section.top;
    landing = { number, scrollTop: $("stage").scrollTop };
    follow();
  }

  /** Makes Tab lead to the section's first tile. While the slider is dragged, that would load every month on the way. */
  async function settleAt(number: number) {
    jump(number);
    const tile = await tileAt(sections[number]?.start ?? 0);
    if (tile && landing?.number === number) makeCurrent(tile);
  }

  const years: HTMLSelectElement = h(
    "select",
    {
      "aria-label": "Go to a year",
      "data-key": "year",
      onchange: () => settleAt(sections.findIndex((section) => yearOf(section) === years.value)),
    },
    [...new Set(sections.map(yearOf))].map((year) => h("option", {}, year)),
  );
  const slider: HTMLInputElement = h("input", {
    type: "range",
    min: "0",
    max: String(sections.length - 1),
    "aria-label": "Go to a month",
    "data-key": "month",
    oninput: () => jump(slider.valueAsNumber),
    onchange: () => settleAt(slider.valueAsNumber),
  });
  const month = h("span.month");

  function follow() {
    const { scrollTop } = $("stage");
    const number = landing?.scrollTop === scrollTop ? landing.number : layout.sectionAt(scrollTop + 1);
    const section = sections[number];
    if (!section) return;
    Object.assign(slider, { value: number, ariaValueText: section.name });
    // Setting it anew would cut short a year that is being typed.
    if (years.value !== yearOf(section)) years.value = yearOf(section);
    month.textContent = section.name;
  }

  const track = h("div.track", {}, h("div.bars", {}, bars(sections)), slider);
  return { element: h("div.scrubber", {}, years, track, month), follow };
}

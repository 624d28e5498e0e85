// The search box, and the bar that shows a search's examples and its suggested cut.

import { albumOfBest } from "./actions.ts";
import { $, button, figure, fill, h, icon } from "./dom.ts";
import { picture } from "./pictures.ts";
import { go, isRanking, type Mark } from "./routes.ts";
import { canWrite, on, type RouteArguments, state } from "./state.ts";

const understandsText = () => state.status?.descriptor === "semantic";

function submitQuery() {
  const text = $("query").value.trim();
  if (/^c\d+$/.test(text)) go("browse", { cluster: text });
  else if (/^i\d+$/.test(text)) go("search", { like: [text] });
  else if (text && !understandsText()) go("browse", { subtree: true, where: { file: text } });
  else refine({ text, like: text ? undefined : state.route.args.like });
}

const refine = (args: RouteArguments) => (args.text || args.like?.length ? go("search", args) : go("browse"));

function drawMarks() {
  const { args } = state.route;
  const { sheet, cut, by_colour: byColour, coverage } = state.view ?? {};
  $("marks").hidden = !isRanking() || !sheet;
  if ($("marks").hidden) return;
  const example = (mark: Mark) => (ref: string) =>
    h(
      `button.chip.${mark}`,
      {
        title: `Drop ${ref}`,
        onclick: () => refine({ ...args, [mark]: args[mark]?.filter((other) => other !== ref) }),
      },
      /^i\d+$/.test(ref) ? picture(ref) : ref,
      icon("close"),
    );
  const marks = (mark: Mark, label: string) =>
    args[mark] && [h("span.quiet", {}, label), args[mark].slice(-12).map(example(mark))];
  fill(
    $("marks"),
    marks("like", "More like"),
    marks("unlike", "Less like"),
    !args.like && !args.unlike && h("span.quiet", {}, "Mark results with + and − to refine the search."),
    byColour && h("span.quiet", {}, "Ranked by colour alone."),
    coverage &&
      h(
        "span.quiet",
        {},
        `Only ${figure(coverage.embedded)} of ${figure(coverage.images)} images can be searched so far.`,
      ),
    h("span.spacer"),
    cut && button("Show in the tree", () => go("browse", { sheet }), "link"),
    cut && canWrite() && button(`Album of the best ${figure(cut)}…`, () => albumOfBest(cut), "plain"),
  );
}

export function startSearch() {
  on("view", drawMarks);
  on("route", () => {
    if (!state.route.args.where) $("query").value = state.route.args.text ?? "";
  });
  on("status", () => {
    $("query").placeholder = understandsText() ? "Search pictures" : "Search file names";
  });
  $("query").addEventListener("keydown", (event) => event.key === "Enter" && !event.isComposing && submitQuery());
}

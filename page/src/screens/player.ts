// A session, played step by step: what was asked, the sheet as it was seen, and what changed.

import "../../styles/sessions.css";
import { comparedTiles } from "../comparison.ts";
import { deedOf } from "../deeds.ts";
import { $, button, type Child, figure, fill, h, icon, iconButton, present } from "../dom.ts";
import { changesOf } from "../event_changes.ts";
import { ask } from "../host.ts";
import { isGroup, type Where } from "../items.ts";
import type { Asked, SeenSheet, SessionStep, ShownTile } from "../results.d.ts";
import { amend, go } from "../routes.ts";
import { on, state } from "../state.ts";
import { tileElement } from "../tile.ts";
import { tallyLine } from "../words/changes.ts";
import { conditionsOf } from "../words/filters.ts";
import { capitalised, timeOf } from "../words/names.ts";
import { askedLine } from "../words/steps.ts";
import type { Screen } from "./screen.ts";

const NAME = "session";
const STEP_MILLISECONDS = 2500;
const FATES = {
  accepted: "It was accepted.",
  open: "It has not been accepted.",
  stale: "It was not accepted.",
  "taken back": "It was accepted, and taken back since.",
};

let playing = false;
let timer: number | undefined;

const slider = () => $("screen-bar").querySelector<HTMLInputElement>(".player input");

/** A whole playing is one entry in the browser's history. */
const showStep = (step: number) => amend({ step }, true);

/** Draws the button, and counts the time of the step on show from now. The last step ends the playing. */
function play(wanted: boolean) {
  clearTimeout(timer);
  const place = slider();
  playing = wanted && place !== null && place.value !== place.max;
  const toggle = $("screen-bar").querySelector(".player .primary");
  if (toggle) fill(toggle, icon(playing ? "pause" : "play"), playing ? "Pause" : "Play");
  if (playing) timer = setTimeout(() => showStep(Number(place?.value) + 1), STEP_MILLISECONDS);
}

on("view", () => play(playing));
on("route", () => {
  clearTimeout(timer);
  if (state.route.view !== NAME) playing = false;
});

export function playButton(session: string, who: string, time: string, key = session) {
  const onclick = () => {
    go(NAME, { session });
    playing = true;
  };
  const label = `Play the session of ${who}, ${timeOf(time)}`;
  return h("button.plain", { onclick, "aria-label": label, "data-key": key }, icon("play"), "Play");
}

function controls({ step, steps }: SessionStep) {
  const stepTo = (wanted: number) => {
    play(false);
    if (wanted >= 1 && wanted <= steps) showStep(wanted);
  };
  const toggle = () => {
    if (step < steps) return play(!playing);
    showStep(1);
    playing = true;
  };
  const words = `Step ${figure(step)} of ${figure(steps)}`;
  return h(
    "div.player",
    { role: "group", "aria-label": "Player" },
    iconButton("left", "Previous step", () => stepTo(step - 1), { "data-key": "previous", "aria-disabled": step < 2 }),
    h("button.primary", { onclick: toggle, "data-key": "play" }),
    iconButton("right", "Next step", () => stepTo(step + 1), { "data-key": "next", "aria-disabled": step === steps }),
    h("input", {
      type: "range",
      min: "1",
      max: String(steps),
      value: String(step),
      "aria-label": "Step",
      "data-key": "step",
      onpointerdown: () => play(false),
      onchange: ({ currentTarget }) => stepTo(Number(currentTarget.value)),
    }),
    h("span.count", {}, words),
  );
}

/** A group's name comes from files, so the trail gives it up once any file is excluded. */
const isWithheld = (tile: ShownTile) => isGroup(tile) && !tile.name;

/** Each tile lies where it lay, at whatever size there is room for. */
function placed({ size: [width, height], tiles }: SeenSheet) {
  const share = (length: number, whole: number) => `${(100 * length) / whole}%`;
  const place = (tile: ShownTile) => {
    // Other notes were written for the assistant. A group of a year or a town goes by its name.
    const name = isWithheld(tile) ? "Name withheld" : tile.name;
    const element = tileElement({ ...tile, name, note: (isGroup(tile) && tile.name) || undefined });
    const [left, top, across, down] = tile.box;
    Object.assign(element.style, {
      left: share(left, width),
      top: share(top, height),
      width: share(across, width),
      height: share(down, height),
    });
    return element;
  };
  const sheet = h("div.seen", {}, tiles.map(place));
  Object.assign(sheet.style, { aspectRatio: `${width} / ${height}`, maxWidth: `${width}px` });
  return sheet;
}

/** A preview that has expired can no longer be told. */
const outcomeOf = (preview: string) =>
  ask("preview_state", { preview }).then(
    ({ tally, state: fate }) => `${tallyLine(tally)}. ${FATES[fate]}`,
    () => "",
  );

async function callStep(asked: Asked, seen: SeenSheet | undefined): Promise<Child> {
  const conditions = conditionsOf({ where: asked.where as Where });
  const isChange = asked.tool === "preview" || asked.tool === "history";
  const remarks = present([
    conditions.length && `Only: ${conditions.join(", ")}.`,
    asked.reason && h("q", {}, asked.reason),
    seen?.tiles.some(isWithheld) &&
      "The names of these groups are withheld, because files have been excluded. Excluded images are not counted.",
    asked.failed && "PIBE refused this.",
    seen?.preview && (isChange ? await outcomeOf(seen.preview) : "This is how a preview would leave it."),
  ]);
  return [remarks.map((remark) => h("p", {}, remark)), seen && (isChange ? comparedTiles(seen.tiles) : placed(seen))];
}

export const playerScreen: Screen = {
  name: NAME,
  async load({ session, step }) {
    const shown = await ask("session_step", { session, step: Number(step ?? 1) });
    const { asked, seen, event = "", who, time } = shown;
    const [title, body] = asked
      ? [askedLine(asked), await callStep(asked, seen)]
      : await Promise.all([deedOf(event), changesOf(event)]);
    const at = event || seen?.at;
    return {
      view: { title: `Session of ${who}` },
      bar: controls(shown),
      panel: h(
        "article.step",
        { tabIndex: 0, "aria-label": title },
        h(
          "header",
          {},
          h("h2", {}, title),
          !asked && h("span.pill", {}, "Change"),
          at && button("See the library as it was then", () => go("browse", { at }), "link"),
        ),
        asked && h("p.quiet", {}, `${capitalised(who)} · ${timeOf(time)}`),
        body,
      ),
    };
  },
};

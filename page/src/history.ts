// The history: its events by session, and a slider that shows the tree after any of them.

import { returnTo } from "./banner.ts";
import { write } from "./changes.ts";
import { knownDeed, learnDeeds } from "./deeds.ts";
import { $, button, debounced, h, iconButton, refill, technical } from "./dom.ts";
import { showChanges } from "./event_changes.ts";
import { askEvents } from "./host.ts";
import { numberOf } from "./items.ts";
import { menu, type Place } from "./overlays.ts";
import type { Action } from "./plans.ts";
import { propose } from "./previews.ts";
import { question } from "./question.ts";
import type { HistoryEvent } from "./results.d.ts";
import { travel } from "./routes.ts";
import { playButton } from "./screens/player.ts";
import { on, state, version } from "./state.ts";
import { fateOf } from "./words/changes.ts";
import { capitalised, timeOf } from "./words/names.ts";
import { NAMING } from "./words/refusals.ts";

/** How many later events are listed above one that the slider has jumped to. */
const LATER = 5;

/** The list goes back from `until`, or else from now. */
const listed = { events: [] as HistoryEvent[], until: undefined as string | undefined, shown: 1, pages: 1 };
let latest = 0;

const visitEvent = (ref: string, replace = false) => travel({ at: ref === state.status?.head ? null : ref }, replace);
const moment = () => version().at ?? state.status?.head;

function eventMenu(place: Place, event: HistoryEvent) {
  const revert = (title: string, fields: Omit<Action, "do">) => () =>
    propose({
      title,
      actions: [{ do: "revert", ...fields }],
      refusals: { no_change: "Nothing of that is left to take back." },
    });
  const changed = ["change", "undo", "redo"].includes(event.kind);
  const inForce = changed && !event.undone && !event.reverted_by;
  const work = (name: string) => write("mark", { name, event: event.event });
  const name = () =>
    question({ title: "Name this moment", verb: "Save", field: { maxLength: 120 }, work, refusals: NAMING });
  menu(
    place,
    timeOf(event.time),
    [["Show what changed", () => showChanges(event)]],
    !state.status?.read_only && [
      inForce && [
        "Revert…",
        revert(`Take back: ${knownDeed(event.event)}`, { event: event.event }),
        "Later work stays",
      ],
      changed &&
        event.session && [
          "Revert its whole session…",
          revert(`Take back a session of ${event.who}`, { session: event.session }),
        ],
      event.event !== state.status?.head && [
        "Return to here…",
        () => returnTo(event.event, event.time),
        "Takes back all that came after",
      ],
      ["Name this moment…", name],
    ],
  );
}

function eventRow(event: HistoryEvent) {
  const [deed, fate] = [knownDeed(event.event), fateOf(event)];
  const more: HTMLElement = iconButton("dots", `Actions on: ${deed}`, () => eventMenu(more, event), {
    "data-key": `${event.event} actions`,
  });
  return h(
    `li.${event.via}.${event.undone || event.reverted_by ? "undone" : ""}`,
    { "aria-current": event.event === moment(), "data-event": event.event },
    h(
      "button.event",
      { "data-key": event.event, onclick: () => visitEvent(event.event) },
      h("span.summary", {}, deed),
      event.reason && h("q", {}, event.reason),
      h("small", {}, timeOf(event.time)),
      technical(`${event.event}: ${event.summary}`),
      [fate, ...event.names].map((name) => name && h("span.pill", {}, name)),
    ),
    more,
  );
}

/** Each run of one session's events has its author above it. A session that others interrupted has several runs. */
function runs(events: HistoryEvent[]) {
  const starts = events.flatMap(({ session, who }, place) =>
    session === events[place - 1]?.session && who === events[place - 1]?.who ? [] : [place],
  );
  return starts.map((start, run) => events.slice(start, starts[run + 1]));
}

function runRows(events: HistoryEvent[]) {
  const [latest] = events;
  if (!latest) return null;
  const { session, who, time, event } = latest;
  return h(
    "section.run",
    {},
    h("h3", {}, h("bdi", {}, capitalised(who)), session && playButton(session, who, time, `${event} play`)),
    h("ol", {}, events.map(eventRow)),
  );
}

function draw() {
  if (!state.status) return;
  const { head } = state.status;
  const turn = (label: string, changes: Partial<typeof listed>) =>
    h(
      "div.older",
      {},
      button(label, () => loadEvents(changes), "plain"),
    );
  const time = listed.events.find(({ event }) => event === version().at)?.time;
  $("slider").max = head.slice(1);
  if (!$("slider").matches(":active")) $("slider").value = (moment() ?? head).slice(1);
  $("slider").ariaValueText = $("moment").value = version().at ? timeOf(time ?? "") : "Now";
  refill(
    $("events"),
    listed.until && turn("Latest events", { until: undefined, shown: 1 }),
    runs(listed.events).map(runRows),
    listed.shown < listed.pages && turn("Older events", { shown: listed.shown + 1 }),
  );
}

async function loadEvents(changes: Partial<typeof listed> = {}) {
  if ($("history").hidden) return;
  const [turn, { until, shown }] = [++latest, Object.assign(listed, changes)];
  const answers = await Promise.all(Array.from({ length: shown }, (_, index) => askEvents({ until, page: index + 1 })));
  const events = answers.flatMap((answer) => answer.events);
  await learnDeeds(events.map(({ event }) => event));
  if (turn !== latest) return;
  Object.assign(listed, { events, pages: answers[0]?.pages ?? 1 });
  draw();
}

/** Brings the moment on show into the list, and into sight. */
async function follow() {
  if ($("history").hidden || !state.status) return;
  if (listed.events.some(({ event }) => event === moment())) draw();
  else {
    const top = numberOf(moment() ?? "") + LATER;
    await loadEvents({ until: top < numberOf(state.status.head) ? `e${top}` : undefined, shown: 1 });
  }
  if (version().at) $("events").querySelector("[aria-current=true]")?.scrollIntoView({ block: "nearest" });
}

export function toggleHistory() {
  $("history-toggle").ariaPressed = String($("history").hidden);
  $("history").hidden = !$("history").hidden;
  listed.events = [];
  follow();
}

export function startHistory() {
  on("head", () => loadEvents());
  on("route", follow);
  $("history-toggle").onclick = toggleHistory;
  // One entry in the browser's history for a whole slide.
  const slide = debounced((place: string) => visitEvent(`e${place}`, Boolean(version().at)), 40);
  $("slider").oninput = () => slide($("slider").value);
}

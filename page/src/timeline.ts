// The history: its events, and a slider that shows the tree after any of them.

import { type Action, propose, showChanges, write } from "./changes.ts";
import { $, button, debounced, h, iconButton, refill } from "./dom.ts";
import { askEvents } from "./host.ts";
import { type Choice, menu, type Place, question } from "./overlays.ts";
import type { HistoryEvent } from "./results.d.ts";
import { travel } from "./routes.ts";
import { on, state, version } from "./state.ts";

const WHEN = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
let events: HistoryEvent[] = [];
const eventPages = { shown: 1, total: 1 };

const visitEvent = (ref: string, replace = false) => travel({ at: ref === state.status?.head ? null : ref }, replace);

function eventMenu(place: Place, event: HistoryEvent) {
  const revert = (label: string, fields: Omit<Action, "do">, hint?: string): Choice => [
    label,
    () => propose({ do: "revert", ...fields }),
    hint,
  ];
  const changed = ["change", "undo", "redo"].includes(event.kind);
  const name = () =>
    question("Name this moment", "Save", { maxLength: 120 }, (text) =>
      write("mark", { name: text, event: event.event }),
    );
  menu(
    place,
    event.event,
    [["Show what changed", () => showChanges(event)]],
    !state.status?.read_only && [
      changed && revert("Revert…", { event: event.event }, "Later work stays"),
      changed && event.session && revert("Revert its whole session…", { session: event.session }),
      event.event !== state.status?.head &&
        revert("Return to here…", { to: event.event }, "Takes back all that came after"),
      ["Name this moment…", name],
    ],
  );
}

function eventRow(event: HistoryEvent) {
  const more: HTMLElement = iconButton("dots", `Actions on ${event.event}`, () => eventMenu(more, event));
  return h(
    `li.${event.via}.${event.undone ? "undone" : ""}`,
    { "aria-current": event.event === (version().at ?? state.status?.head) },
    h(
      "button.event",
      { "data-key": event.event, onclick: () => visitEvent(event.event) },
      h("span.summary", {}, event.summary),
      event.reason && h("q", {}, event.reason),
      h("small", {}, `${event.event} · `, h("bdi", {}, event.who), ` · ${WHEN.format(new Date(event.time))}`),
      event.names.map((name) => h("span.pill", {}, name)),
    ),
    more,
  );
}

function drawTimeline() {
  if ($("timeline").hidden || !state.status) return;
  const { head } = state.status;
  const older = () => {
    eventPages.shown += 1;
    loadEvents();
  };
  $("slider").max = head.slice(1);
  if (!$("slider").matches(":active")) $("slider").value = (version().at ?? head).slice(1);
  $("moment").value = version().at ? `${version().at} of ${head}` : "Now";
  refill(
    $("events"),
    events.map(eventRow),
    eventPages.shown < eventPages.total && h("li.older", {}, button("Older events", older, "plain")),
  );
}

async function loadEvents() {
  if ($("timeline").hidden) return;
  const answers = await Promise.all(
    Array.from({ length: eventPages.shown }, (_, index) => askEvents({ page: index + 1 })),
  );
  events = answers.flatMap((answer) => answer.events);
  eventPages.total = answers[0]?.pages ?? 1;
  drawTimeline();
}

export function toggleTimeline() {
  $("history-toggle").ariaPressed = String($("timeline").hidden);
  $("timeline").hidden = !$("timeline").hidden;
  loadEvents();
}

export function startTimeline() {
  on("head", loadEvents);
  on("view", drawTimeline);
  $("history-toggle").onclick = toggleTimeline;
  // One entry in the browser's history for a whole slide.
  const slide = debounced((place: string) => visitEvent(`e${place}`, Boolean(version().at)), 40);
  $("slider").oninput = () => slide($("slider").value);
}

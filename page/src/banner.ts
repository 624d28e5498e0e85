// The banner that says which version of the tree is on show, if that is not today's.

import { deedOf } from "./deeds.ts";
import { $, button, type Child, h, refill, technical } from "./dom.ts";
import { ask, askEvents } from "./host.ts";
import { acceptBrowsed, canWorkOutAgain, propose, reopen } from "./previews.ts";
import { travel } from "./routes.ts";
import { on, state, version } from "./state.ts";
import { tallyLine } from "./words/changes.ts";
import { timeOf } from "./words/names.ts";

const STATES = {
  open: "Preview, not yet accepted",
  stale: "The collection has changed since this preview",
  accepted: "This preview was accepted",
  "taken back": "This preview was accepted, and taken back since",
};

let latest = 0;

const toNow = (label = "Back to now") => button(label, () => travel({}), "plain");

async function previewBanner(preview: string, writable: boolean): Promise<Child> {
  const { state: standing, tally } = await ask("preview_state", { preview });
  const [open, again] = [standing === "open", standing === "stale" && canWorkOutAgain(preview)];
  return [
    h("span", {}, `${STATES[standing]}. ${tallyLine(tally)}.`, technical(preview)),
    writable && open && button("Before and after", () => reopen(preview), "link"),
    toNow(open ? "Cancel" : undefined),
    writable &&
      (open || again) &&
      button(open ? "Accept" : "Work it out again", () => acceptBrowsed(preview), "primary"),
  ];
}

export const returnTo = (event: string, time: string) =>
  propose({ title: `Return to ${timeOf(time)}`, actions: [{ do: "revert", to: event }] });

async function pastBanner(at: string, writable: boolean): Promise<Child> {
  const [moment] = (await askEvents({ until: at })).events;
  if (!moment) return [h("span", {}, "The library before its first scan."), toNow()];
  return [
    h("span", {}, `The library as it was on ${timeOf(moment.time)}. ${await deedOf(moment.event)}.`, technical(at)),
    toNow(),
    writable && button("Return to this…", () => returnTo(moment.event, moment.time), "primary"),
  ];
}

async function drawBanner() {
  const [turn, { at, preview }, writable] = [++latest, version(), state.status?.read_only === false];
  const asked = preview ? previewBanner(preview, writable) : at && pastBanner(at, writable);
  const content = asked && (await asked.catch(() => [h("span", {}, "This version can't be shown."), toNow()]));
  if (turn !== latest) return;
  $("banner").hidden = !content;
  refill($("banner"), content);
}

export const startBanner = () => on("view", drawBanner);

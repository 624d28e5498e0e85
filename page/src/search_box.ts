// The search box. Words go to the model, unless they plainly are a date, a tag, a camera or a file's name.

import { $ } from "./dom.ts";
import { ask } from "./host.ts";
import type { Where } from "./items.ts";
import { offersTook, startOffers } from "./offers.ts";
import { go } from "./routes.ts";
import { currentSearch, search, showScope } from "./scope.ts";
import { isPresent, on, state } from "./state.ts";

const MONTHS = "january february march april may june july august september october november december".split(" ");

const understandsText = () => state.status?.descriptor === "semantic";

/** 2020, 2020-07, 2020-07-04, July 2020 or Jul 2020. */
function dateIn(text: string) {
  if (/^(19|20)\d\d(-\d\d){0,2}$/.test(text)) return text;
  const [, name, year] = text.toLowerCase().match(/^([a-z]{3,})\.? +(\d{4})$/) ?? [];
  const month = name ? MONTHS.findIndex((each) => each.startsWith(name)) + 1 : 0;
  return month ? `${year}-${String(month).padStart(2, "0")}` : undefined;
}

/** The filters that the text may mean, the likeliest first. A plain word is part of too many file names to mean one. */
function readingsOf(text: string): Where[] {
  const [date, readings] = [dateIn(text), [] as Where[]];
  if (date) readings.push({ since: date, until: date });
  if (Object.keys(state.status?.tags ?? {}).some((tag) => tag.toLowerCase() === text.toLowerCase()))
    readings.push({ tag: text });
  if (/[\d_.*]/.test(text)) readings.push({ file: text });
  if (text.length > 3) readings.push({ camera: text });
  // Where words can be searched, "Rose" or "Bath" may well mean what a picture shows.
  if (!understandsText()) readings.push({ person: text }, { place: text });
  return readings;
}

async function filterMeant(text: string) {
  const readings = readingsOf(text);
  const countOf = (where: Where) =>
    ask("stretch", { where, last: 1 }).then(
      ({ total }) => total,
      () => 0,
    );
  const counts = await Promise.all(readings.map(countOf));
  const found = readings.find((_, place) => counts[place]);
  if (found) return found;
  // A date that no image has is still a date.
  if (dateIn(text)) return readings[0];
  return understandsText() ? undefined : { file: text };
}

let submitted = 0;

async function submitQuery() {
  const turn = ++submitted;
  const [text, args, route] = [$("query").value.trim(), currentSearch(), state.route];
  // The first result then gets the focus.
  $("stage").focus({ preventScroll: true });
  if (/^c\d+$/.test(text)) return go("browse", { cluster: text });
  if (/^i\d+$/.test(text)) return search({ like: [text] });
  const meant = text && !args.like && !args.unlike && (await filterMeant(text));
  // Later words, or a step elsewhere, have overtaken these.
  if (turn !== submitted || route !== state.route) return;
  if (meant) showScope({ ...args, where: { ...args.where, ...meant }, typed: text, typedAs: Object.keys(meant) });
  // Words search today's tree, which may lack a past or previewed cluster.
  else search({ ...args, within: text && !isPresent() ? undefined : args.within, text, nearest: undefined });
}

export function startSearchBox() {
  let isTyping = false;
  $("query").addEventListener("input", () => {
    isTyping = true;
  });
  $("query").addEventListener("blur", () => {
    isTyping = false;
  });
  on("route", () => {
    // Before the first address, words would have nothing to search in.
    $("query").disabled = false;
    if (!isTyping) $("query").value = state.route.args.text ?? state.route.args.typed ?? "";
  });
  on("status", () => {
    $("query").placeholder = understandsText() ? "Search pictures" : "Search file names, dates and tags";
  });
  $("query").addEventListener("keydown", (event) => {
    if (event.isComposing) return;
    if (offersTook(event)) event.preventDefault();
    else if (event.key === "Enter") submitQuery();
  });
  startOffers();
}

// A scan's progress, and what works while the first one is under way.

import "../styles/first_scan.css";
import { $, button, type Child, counted, details, figure, h, icon, refill, technical } from "./dom.ts";
import { ask, askOrJob } from "./host.ts";
import type { Readiness, ScanProgress } from "./results.d.ts";
import { on, state } from "./state.ts";

/** The other stages fetch, check and convert the model. They count bytes or parts, and not pictures. */
const STAGES: Record<string, string> = {
  "analysing pictures": "Taking a closer look at the pictures",
  "building the tree": "Grouping the pictures",
  "embedding a sample": "Getting search by words ready",
  "embedding pictures": "Learning what the pictures show",
  "looking for files": "Looking for pictures",
  "reading pictures": "Reading the pictures",
  "recognising moved files": "Looking for files that have moved",
  starting: "Starting the scan",
  "storing vectors": "Storing imported vectors",
  "taking a first look": "Taking a first look at the pictures",
};

let readiness: Readiness | undefined;
let progress: ScanProgress | null = null;
let dismissed = false;

export function scanProgress({ stage, done, total, rate }: ScanProgress): Child {
  const words = STAGES[stage];
  const minutes = rate && Math.ceil((total - done) / rate / 60);
  const amount = words ? `${figure(done)} of ${figure(total)}` : `${Math.floor((100 * done) / total)}%`;
  return [
    h("strong", {}, words ?? "Getting the model that understands pictures", technical(stage)),
    h("progress", { "aria-label": "Scan", ...(total ? { max: total, value: done } : {}) }),
    total && h("span", {}, amount, minutes > 0 && ` · about ${minutes} min left`),
  ];
}

const ability = (works: boolean, words: string) =>
  h(`li.${works ? "works" : ""}`, {}, icon(works ? "check" : "clock"), words);

const PROVISIONAL =
  "Search by words and sorting work on a first look, which can miss a rare subject until the scan is done";

function abilities({ awaits_model: awaitsModel, by_colour: byColour }: Readiness) {
  const images = state.status?.images ?? 0;
  const lacking = byColour
    ? "Not yet: search by words, and groups by subject. Until then, groups go by colour"
    : "Not yet: search by words, and names for the groups. Groups go by subject already";
  return h(
    "ul",
    {},
    images
      ? ability(true, `Works now: browsing, albums and tags, with ${counted(images, "image")}`)
      : ability(false, "The first pictures appear in a moment"),
    awaitsModel && ability(false, lacking),
    !awaitsModel && state.status?.provisional && ability(true, PROVISIONAL),
  );
}

function content(): Child {
  if (!readiness || !state.status) return null;
  const { scanned_once: scannedOnce, awaits_model: awaitsModel } = readiness;
  if (progress) {
    const isEarly = !scannedOnce || awaitsModel || state.status.provisional;
    return isEarly && [h("div", {}, scanProgress(progress)), abilities(readiness)];
  }
  const { problem, images, read_only: readOnly } = state.status;
  if (!awaitsModel || !problem || !images || dismissed) return null;
  const dismiss = () => {
    dismissed = true;
    draw();
  };
  return [
    h(
      "div",
      {},
      h("strong", {}, "The model that understands pictures is not ready"),
      !readOnly && button("Try again", () => askOrJob("scan"), "plain"),
      button("Hide", dismiss, "plain"),
    ),
    abilities(readiness),
    details(problem),
  ];
}

function draw() {
  const shown = content();
  refill($("first-scan"), shown);
  $("first-scan").hidden = !shown;
}

export function startFirstScan() {
  on("scan", (scan) => {
    progress = scan;
    draw();
  });
  on("status", async () => {
    // A failure is the pulse's to report.
    const matters = state.status?.scanning || state.status?.problem;
    readiness = matters ? await ask("readiness").catch(() => undefined) : undefined;
    draw();
  });
}

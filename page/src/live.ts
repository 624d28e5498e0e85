// Keeping up with the log and the scan, whoever writes them.

import { deedOf, forgetDeeds } from "./deeds.ts";
import { $, button, counted, details, figure, fill, h, present } from "./dom.ts";
import { scanProgress } from "./first_scan.ts";
import { ask, askEvents, askOrJob, host } from "./host.ts";
import { toast } from "./overlays.ts";
import { forgetPictures } from "./pictures.ts";
import type { ScanProgress, StatusReport } from "./results.d.ts";
import { emit, state } from "./state.ts";
import { capitalised } from "./words/names.ts";
import { refusalOf } from "./words/refusals.ts";

let beat = Promise.resolve();

function drawScan(status: StatusReport, scan: ScanProgress | null) {
  const { images, unreadable, missing, problem, read_only: readOnly } = status;
  const totals = [
    counted(images, "image"),
    missing && `${figure(missing)} missing`,
    status.waiting && `${figure(status.waiting)} waiting`,
    status.hidden && `${figure(status.hidden)} hidden`,
    unreadable && `${figure(unreadable)} unreadable`,
  ];
  const lines = scan
    ? scanProgress(scan)
    : [
        h("span", {}, totals.filter(Boolean).join(" · ")),
        !readOnly && button("Scan again", () => askOrJob("scan"), "link"),
      ];
  const problems = [
    problem && ["The scan has run into a problem.", details(problem)],
    status.doubts && `Pictures that may be excluded are hidden: ${status.doubt_causes.join("; ")}.`,
    status.unmatched_rules && `Exclusions that match nothing: ${figure(status.unmatched_rules)}.`,
    status.status_command && details(status.status_command),
  ];
  fill(
    $("scan"),
    lines,
    present(problems).map((words) => h("div.problem", {}, words)),
  );
  document.body.style.setProperty("--scanned", String(scan?.total ? scan.done / scan.total : 0));
  emit("scan", scan);
}

async function announce(since: string) {
  const { events } = await askEvents({ since });
  if (events.some(({ kind }) => kind === "scan")) {
    forgetPictures();
    forgetDeeds();
  }
  const news = events.find(({ kind }) => kind !== "scan");
  return news && `${capitalised(news.who)}: ${await deedOf(news.event)}`;
}

async function catchUp(own: boolean) {
  const known = state.status;
  const { head, scan } = await ask("pulse");
  if (known && head === known.head && Boolean(scan) === known.scanning) {
    if (scan) drawScan(known, scan);
    return;
  }
  const [status, news] = await Promise.all([ask("status"), known && head !== known.head && announce(known.head)]);
  state.status = status;
  document.body.classList.toggle("read-only", status.read_only);
  $("read-only").hidden = !status.read_only;
  drawScan(status, status.scan);
  emit("status");
  if (known && (status.head !== known.head || !status.images)) emit("head");
  if (news && !own) toast(news);
}

/** Catches up, one at a time. With `own`, the caller has just written, and says so itself. */
export function pulse(own = false) {
  beat = beat.then(async () => {
    const failure = await catchUp(own).then(
      () => null,
      (error: unknown) => refusalOf(error),
    );
    const recovered = state.reachable === false && !failure;
    state.reachable = !failure;
    fill($("offline"), failure).hidden = !failure;
    if (recovered) emit("head");
  });
  return beat;
}

export async function keepUp() {
  let inSight = true;
  // A chat holds many views, most of them scrolled away.
  new IntersectionObserver((entries) => {
    for (const entry of entries) inSight = entry.isIntersecting;
  }).observe(document.body);
  for (;;) {
    await new Promise((resolve) => setTimeout(resolve, host.pulseMilliseconds));
    if (inSight && !document.hidden && !document.body.matches(".dragging, .working")) await pulse();
  }
}

// An export from its start to its end: progress, a way to cancel, and then a download and a path.

import "../styles/exports.css";
import { button, type Child, counted, details, figure, fill, h } from "./dom.ts";
import { type Arguments, ask, askOrJob, host, Refused } from "./host.ts";
import { dialog, hold } from "./overlays.ts";
import type { Exported, JobReport } from "./results.d.ts";
import { refusalOf, type Wording } from "./words/refusals.ts";

const POLL_MILLISECONDS = 250;
const OVERTAKEN = "Exclusions have changed since this export began. Export again.";
const DOWNLOADING: Wording = {
  not_found: "This export can no longer be downloaded. Export again.",
  private: OVERTAKEN,
  stale: "The exported files have been changed or moved. Export again.",
};

function showEnd(title: string, content: Child, ...buttons: Child[]) {
  const close = button("Close", () => element.close(), "plain");
  const element = dialog("question.export", title, h("h2", {}, title), content, h("footer", {}, close, buttons));
}

function showExported(job: string, exported: Exported) {
  const { path = "", count, unit, left_out: leftOut, changed_count: changed, stayed_behind_count: stayed } = exported;
  const field = h("input", { value: path, readOnly: true, "aria-label": "Where it is" });
  const outcome = h("div", { role: "status" });
  const copy = async () => {
    field.select();
    // A chat's frame may be denied the clipboard.
    const words = await navigator.clipboard?.writeText(path).then(
      () => "The path is copied.",
      () => null,
    );
    fill(outcome, words ?? "The path is selected, for you to copy.");
  };
  const download = () =>
    host.download?.(job).then(
      () => fill(outcome, "Your browser is saving it."),
      (error: unknown) => fill(outcome, h("div.problem", {}, refusalOf(error, DOWNLOADING))),
    );
  const behind = exported.stayed_behind.map((file, place) => `${file}: ${exported.stayed_behind_reasons[place]}`);
  showEnd(
    `Exported ${counted(count, unit)}`,
    [
      leftOut.length &&
        h("div", {}, `Left out: ${counted(leftOut.length, unit)}.`, details(...new Set(exported.left_out_reasons))),
      changed &&
        h("div", {}, `Changed since the last scan: ${counted(changed, "file")}.`, details(...exported.changed)),
      stayed && h("div", {}, `Stayed behind: ${counted(stayed, "file")} beside the pictures.`, details(...behind)),
      field,
      outcome,
    ],
    button("Copy the path", copy, host.download ? "plain" : "primary"),
    host.download && button("Download", download, "primary"),
  );
  field.select();
}

/** It gives the job's last report. */
async function watch(job: string): Promise<{ report: JobReport; cancelled: boolean }> {
  const [bar, amount] = [h("progress", { "aria-label": "Export" }), h("p.quiet", {}, "Getting ready")];
  let cancelled = false;
  let wake = () => {};
  const cancel = () => {
    cancelled = true;
    fill(amount, "Stopping");
    wake();
  };
  const footer = h("footer", {}, button("Cancel", cancel, "plain"));
  const element = dialog("question.export", "Exporting", h("h2", {}, "Exporting"), bar, amount, footer);
  // Neither a click beside it nor Escape throws an hour of copying away.
  hold(element);
  try {
    for (;;) {
      const { report } = await ask(cancelled ? "export_cancel" : "export_state", { job });
      if (report.state !== "running") return { report, cancelled };
      if (report.total && !cancelled) {
        Object.assign(bar, { max: report.total, value: report.done });
        fill(amount, `${figure(report.done)} of ${figure(report.total)}`);
      }
      if (cancelled) continue;
      await new Promise<void>((resolve) => {
        wake = resolve;
        setTimeout(resolve, POLL_MILLISECONDS);
      });
    }
  } finally {
    element.close();
  }
}

export async function runExport(given: Arguments) {
  const { job } = await askOrJob("export_start", given);
  const { report, cancelled } = await watch(job);
  if (report.result?.kind === "export") showExported(job, report.result);
  else if (report.state === "done") showEnd("Export overtaken", h("p", {}, OVERTAKEN));
  else if (cancelled) showEnd("Export cancelled", h("p", {}, "Nothing was kept of it."));
  else showEnd("Nothing was exported", h("div", {}, report.error ? refusalOf(new Refused(report.error)) : OVERTAKEN));
}

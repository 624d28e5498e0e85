// Every change is previewed, and then accepted or cancelled.

import { working, write } from "./changes.ts";
import { comparison, lineList } from "./comparison.ts";
import { button, counted, details, fill, h, present } from "./dom.ts";
import { ask, isRefusal } from "./host.ts";
import { type Intent, planFor } from "./intents/index.ts";
import type { Item } from "./items.ts";
import { Memory } from "./memory.ts";
import { dialog, hold, toast } from "./overlays.ts";
import { askPatiently } from "./patience.ts";
import { forToday, type Plan, takingAll } from "./plans.ts";
import type { Previewed } from "./results.d.ts";
import { travel } from "./routes.ts";
import { besideReport, sortReport } from "./sort_report.ts";
import { version } from "./state.ts";
import { focusUntilTyping, watchKeys } from "./stray_keys.ts";
import { previewLines, tallyLine } from "./words/changes.ts";
import { refusalOf } from "./words/refusals.ts";

interface Showing {
  warning?: string;
  /** Called if the preview is cancelled. */
  back?(): unknown;
}

const WORKED_OUT_AGAIN = "The collection changed in the meantime, so this was worked out again. Check it once more.";
const NOT_OURS = "The collection has changed since this was proposed. Ask for the change again.";
const ANSWERED = "answered";
const MOST_AFTER = 48;
const plans = new Memory<Plan>("plans", 20);

async function previewOf(plan: Plan) {
  let facts = await askPatiently("preview", { actions: plan.actions });
  if (plan.nested) {
    const actions = plan.nested.map((cluster) => ({ do: "nest", cluster, under: facts.created[0] }));
    facts = await ask("preview", { preview: facts.preview, actions });
  }
  plans.set(facts.preview, plan);
  return facts;
}

/** Albums and texts may run over several pages. The images' refs come after them. */
async function inFull(first: Previewed) {
  const facts = { ...first };
  for (let page = first; page.page < page.pages && !page.groups.length; ) {
    page = await ask("preview", { preview: first.preview, page: page.page + 1 });
    facts.albums = [...facts.albums, ...page.albums];
    facts.texts = [...facts.texts, ...page.texts];
  }
  return facts;
}

/** If all the clusters of a change go, it has no "after" of its own. The album that takes their images stands in. */
async function heirAfter({ preview, sections, albums }: Previewed): Promise<Item[]> {
  const has = (name: string) => sections.some(({ tiles }) => tiles[0]?.section === name);
  if (!has("before") || has("after")) return [];
  const cluster = albums.find(({ state }) => state === "gone")?.went_to[0]?.album?.ref;
  return (await ask("browse", { cluster, preview, limit: MOST_AFTER })).tiles;
}

/** Gives the function that opens the dialog, once all that it shows has come. */
async function dialogFor(first: Previewed, { warning, back }: Showing = {}, hasTyped = watchKeys()) {
  const { preview } = first;
  const [facts, heir, { tally }] = await Promise.all([
    inFull(first),
    heirAfter(first),
    ask("preview_state", { preview }),
  ]);
  const [plan, lines] = [plans.get(preview), previewLines(besideReport(facts))];
  return () => {
    const problem = h("div.problem", { role: "alert" });
    /** A commit that has been sent can't be cancelled. */
    const setCommitting = (committing: boolean) => {
      hold(element, committing);
      for (const other of element.querySelectorAll<HTMLButtonElement>("footer button:not(.primary)"))
        other.disabled = committing;
    };
    /** The dialog stays until the work is done, so that a refusal loses nothing. */
    const act = (label: string, work: () => Promise<(() => void) | undefined>, kind: string) =>
      button(
        label,
        async () => {
          if (element.ariaBusy === "true") return;
          element.ariaBusy = "true";
          try {
            const next = await work();
            if (!element.open) return;
            element.close(ANSWERED);
            next?.();
          } catch (error) {
            fill(problem, refusalOf(error, { stale: NOT_OURS, ...plan?.refusals }));
          }
          element.ariaBusy = "false";
        },
        kind,
      );
    const leave = (work: () => unknown) => () => {
      element.close(ANSWERED);
      work();
    };
    const acceptButton = act("Accept", () => accept(preview, back, setCommitting), "primary");
    const body = h(
      "div.body",
      { tabIndex: 0 },
      warning && h("p.remark", {}, warning),
      facts.sort &&
        facts.provisional &&
        h(
          "p.remark",
          {},
          `${counted(facts.provisional, "image")} had only a first look. A sort is surer after the scan.`,
        ),
      lineList([...(lines.length ? lines : [`${tallyLine(tally)}.`]), ...(plan?.remarks ?? [])]),
      plan &&
        facts.left_in_other_albums &&
        h(
          "p",
          {},
          act("Take them too", () => prepare(takingAll(plan)), "link"),
        ),
      facts.sort ? sortReport(facts, facts.sort) : comparison(facts, heir),
      details(...present([`${preview}: ${facts.summary}`, ...facts.notes])),
    );
    const element = dialog(
      "wide",
      "Preview",
      h("header", {}, h("span.pill", {}, "Preview"), h("h2", {}, plan?.title ?? tallyLine(tally))),
      body,
      problem,
      h(
        "footer",
        {},
        !version().preview &&
          button(
            "Browse the result",
            leave(() => travel({ preview })),
            "link",
          ),
        button(version().preview ? "Close" : "Cancel", () => element.close(), "plain"),
        acceptButton,
      ),
    );
    element.addEventListener("close", () => element.returnValue !== ANSWERED && back?.());
    if (hasTyped()) body.focus();
    else focusUntilTyping(acceptButton, body);
  };
}

/** Works a plan out, and gives the function that shows it. A refusal is left to the caller. */
export function prepare(wanted: Plan | Intent, showing?: Showing): Promise<() => void> {
  const hasTyped = watchKeys();
  return working(async () => {
    const plan = "kind" in wanted ? await planFor(wanted) : wanted;
    try {
      return await dialogFor(await previewOf(plan), showing, hasTyped);
    } catch (error) {
      if (!isRefusal(error, "in_other_albums")) throw error;
      const warning = "All of these images are in other albums, and would leave them.";
      return dialogFor(await previewOf(takingAll(plan)), { ...showing, warning }, hasTyped);
    }
  });
}

export const propose = (plan: Plan | Intent) =>
  prepare(plan).then(
    (show) => show(),
    (error) => toast(refusalOf(error, plan.refusals), { failed: true }),
  );

/** If the preview has gone stale or has expired, this gives the function that shows it worked out again. */
async function accept(preview: string, back?: Showing["back"], setCommitting?: (committing: boolean) => void) {
  try {
    setCommitting?.(true);
    await write("commit", { preview }).finally(() => setCommitting?.(false));
  } catch (error) {
    const plan = plans.get(preview);
    if (!plan || !isRefusal(error, "stale", "not_found")) throw error;
    return prepare(plan.intent ?? (await forToday(plan)), { warning: WORKED_OUT_AGAIN, back });
  }
  if (version().preview) travel({}, true);
  return undefined;
}

export const canWorkOutAgain = (preview: string) => Boolean(plans.get(preview));

/** These two are for a preview that is being browsed. */
export const acceptBrowsed = (preview: string) =>
  accept(preview).then(
    (show) => show?.(),
    (error) => toast(refusalOf(error, { stale: NOT_OURS }), { failed: true }),
  );

export const reopen = async (preview: string) => (await dialogFor(await ask("preview", { preview })))();

// The bar above the sheet: the way here, and the ways onward.

import { turn } from "./changes.ts";
import { deedOf } from "./deeds.ts";
import { $, h, icon, refill } from "./dom.ts";
import { host } from "./host.ts";
import { type Item, ROOT, standFor } from "./items.ts";
import { tileMenu } from "./menus.ts";
import { above, browse, descend, goUp } from "./routes.ts";
import { canWrite, on, state, type View } from "./state.ts";
import { nameElement } from "./tile.ts";
import { capitalised, labelOf } from "./words/names.ts";

const DIRECTIONS = ["undo", "redo"] as const;

function drawCrumbs({ path = [ROOT], title, size, subject }: View) {
  const crumb = (item: Item) => {
    const properties = { "data-target": item.ref, "data-key": item.ref, onclick: () => descend(item.ref) };
    return standFor(item.ref === subject?.ref ? subject : item, h("button", properties, nameElement(item)));
  };
  const parts = [...path.map(crumb), ...(title ? [h("span.here", {}, h("bdi", {}, title))] : [])];
  parts.at(-1)?.setAttribute("aria-current", "page");
  refill(
    $("crumbs"),
    parts.map((part, place) => [place && icon("right"), part]),
    size && h("span.count", {}, size),
  );
  $("crumbs").scrollLeft = $("crumbs").scrollWidth;
  document.title = `${title || labelOf(path.at(-1) ?? ROOT)} · PIBE`;
}

async function drawTurn(direction: "undo" | "redo") {
  const event = state.status?.[direction];
  $(direction).disabled = !canWrite() || !event;
  // A failure is the pulse's to report.
  const deed = event && (await deedOf(event).catch(() => ""));
  if (event === state.status?.[direction]) $(direction).title = capitalised(direction) + (deed ? `: ${deed}` : "");
}

function drawSteps() {
  $("back").disabled = !host.canStep(-1);
  $("forward").disabled = !host.canStep(1);
  $("root").disabled = false;
}

function drawToolbar() {
  if (!state.view) return;
  const subtree = Boolean(state.route.args.subtree);
  drawCrumbs(state.view);
  $("up").disabled = !above();
  $("modes").hidden = !state.view.cluster;
  $("more").hidden = !state.view.subject;
  $("show-clusters").ariaPressed = String(!subtree);
  $("show-images").ariaPressed = String(subtree);
  DIRECTIONS.forEach(drawTurn);
}

export function startToolbar() {
  on("route", drawSteps);
  on("view", drawToolbar);
  on("status", drawToolbar);
  $("back").onclick = () => host.step(-1);
  $("forward").onclick = () => host.step(1);
  $("up").onclick = goUp;
  $("root").onclick = () => browse(ROOT.ref);
  $("show-clusters").onclick = () => descend(state.view?.cluster);
  $("show-images").onclick = () => descend(state.view?.cluster, { subtree: true });
  $("more").onclick = () => state.view?.subject && tileMenu($("more"), state.view.subject);
  for (const direction of DIRECTIONS) $(direction).onclick = () => turn(direction);
}

// The bars above the sheet: the way here, the ways onward, and which version of the tree this is.

import { commit, propose, showPreview, turn } from "./changes.ts";
import { $, button, counted, figure, fill, h, icon, refill } from "./dom.ts";
import { host } from "./host.ts";
import { type Item, labelOf, ROOT, standFor } from "./items.ts";
import { tileMenu } from "./menus.ts";
import { browse, descend, filters, goUp, isSideways, travel } from "./routes.ts";
import { canWrite, on, state, type View, version } from "./state.ts";
import { nameElement } from "./tile.ts";

const DIRECTIONS = ["undo", "redo"] as const;
const ORDERS: Record<string, string> = { outliers: "Misfits", spread: "Spread" };

function heading({ path }: View) {
  const { view, args } = state.route;
  if (view === "duplicates") return "Duplicates";
  if (view === "search") return ORDERS[args.order ?? ""] ?? "Search";
  if (isSideways()) return "In between";
  if (args.where && path) return Object.values(JSON.parse(args.where)).join(", ");
  if (filters().sheet) return "Search hits";
  return args.limit && args.subtree && `${args.limit} most typical`;
}

function drawCrumbs(view: View) {
  const { total, ranked } = view;
  const path: Item[] = view.path ?? [ROOT];
  const here = path.at(-1) ?? ROOT;
  const crumb = (item: Item) => {
    const properties = { "data-target": item.ref, "data-key": item.ref, onclick: () => browse(item.ref) };
    return standFor(item, h("button", properties, nameElement(item)));
  };
  const last = heading(view);
  const parts = [...path.map(crumb), ...(last ? [h("span.here", {}, h("bdi", {}, last))] : [])];
  parts.at(-1)?.setAttribute("aria-current", "page");
  const images = state.route.args.subtree ? total : view.cluster && !last ? here.count : undefined;
  const size = images === undefined ? ranked && `${figure(ranked)} ranked` : counted(images, "image");
  refill(
    $("crumbs"),
    parts.map((part, place) => [place && icon("right"), part]),
    size && h("span.count", {}, size),
  );
  $("crumbs").scrollLeft = $("crumbs").scrollWidth;
  document.title = `${last || labelOf(here)} · PIBE`;
}

function drawBanner() {
  const { at, preview } = version();
  const writable = state.status?.read_only === false;
  const known = preview && state.proposed?.preview === preview ? state.proposed : null;
  $("banner").hidden = !at && !preview;
  fill(
    $("banner"),
    h(
      "span",
      {},
      preview ? `Preview, not yet accepted: ${known?.summary ?? preview}` : `The tree as it was after ${at}.`,
    ),
    known && button("Before and after", () => showPreview(known), "link"),
    button(preview ? "Cancel" : "Back to now", () => travel({}), "plain"),
    writable && preview && button("Accept", () => commit(preview), "primary"),
    writable && at && button("Return to this…", () => propose({ do: "revert", to: at }), "primary"),
  );
}

function drawToolbar() {
  if (!state.view) return;
  const { cluster, path = [] } = state.view;
  const subtree = Boolean(state.route.args.subtree);
  drawCrumbs(state.view);
  drawBanner();
  $("back").disabled = !host.canStep(-1);
  $("forward").disabled = !host.canStep(1);
  $("up").disabled = path.length < (isSideways() || state.route.args.limit ? 1 : 2);
  $("modes").hidden = $("more").hidden = !cluster;
  $("show-clusters").ariaPressed = String(!subtree);
  $("show-images").ariaPressed = String(subtree);
  for (const direction of DIRECTIONS) $(direction).disabled = !canWrite() || !state.status?.[direction];
}

export function startToolbar() {
  on("view", drawToolbar);
  on("status", drawToolbar);
  $("back").onclick = () => host.step(-1);
  $("forward").onclick = () => host.step(1);
  $("up").onclick = goUp;
  $("root").onclick = () => browse("c0");
  $("show-clusters").onclick = () => descend(state.view?.cluster);
  $("show-images").onclick = () => descend(state.view?.cluster, { subtree: true });
  $("more").onclick = () => tileMenu($("more"), state.view?.path?.at(-1) ?? ROOT);
  for (const direction of DIRECTIONS) $(direction).onclick = () => turn(direction);
}

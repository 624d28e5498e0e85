// The sidebar: the main views, the tree's outline and the tags.

import { newAlbum } from "./actions.ts";
import { $, type Child, figure, h, type IconName, icon, iconButton, refill } from "./dom.ts";
import { type Arguments, ask } from "./host.ts";
import { ROOT, standFor } from "./items.ts";
import { moveFocus } from "./overlays.ts";
import { picture } from "./pictures.ts";
import type { OutlineRow, StatusReport } from "./results.d.ts";
import { addressOf, browse, go } from "./routes.ts";
import { canWrite, on, type Route, state, version } from "./state.ts";
import { nameElement } from "./tile.ts";

const opened = new Set<string>();
let outlineRows: OutlineRow[] = [];
let outlineKey = "";

const isNarrow = () => matchMedia("(max-width: 860px)").matches;

function entry(key: string, current: boolean, work: () => unknown, ...children: Child[]) {
  const onclick = () => {
    if (isNarrow()) document.body.classList.remove("side-toggled");
    work();
  };
  return h("button.entry", { "data-key": key, "aria-current": current, onclick }, children);
}

function placeRow(name: IconName, label: string, count: number | null, view: Route["view"], args: Arguments) {
  const current = addressOf(view, args) === addressOf(state.route.view, state.route.args);
  const tail = count !== null && h("span.count", {}, figure(count));
  return h(
    "div.row",
    {},
    entry(label, current, () => go(view, args), icon(name), h("span.name", {}, h("bdi", {}, label)), tail),
  );
}

function unfold(cluster: OutlineRow, open: boolean) {
  opened[open ? "add" : "delete"](cluster.ref);
  loadOutline();
}

function clusterRow(cluster: OutlineRow) {
  const [open, current] = [opened.has(cluster.ref), state.view?.cluster === cluster.ref];
  const twist = iconButton("right", open ? "Fold" : "Unfold", () => unfold(cluster, !open), {
    tabIndex: -1,
    disabled: !cluster.children,
  });
  const count = h("span.count", {}, figure(cluster.count));
  const link = entry(
    cluster.ref,
    current,
    () => browse(cluster.ref),
    picture(cluster.image),
    nameElement(cluster),
    count,
  );
  Object.assign(link, { tabIndex: current ? 0 : -1, ariaExpanded: cluster.children ? open : null });
  link.addEventListener(
    "keydown",
    ({ key }) => ["ArrowLeft", "ArrowRight"].includes(key) && unfold(cluster, key === "ArrowRight"),
  );
  const row = standFor(cluster, h("div.row", { "data-target": cluster.ref }, twist, link));
  row.style.paddingLeft = `${Math.min(cluster.depth, 6) * 12}px`;
  return row;
}

function drawOutline(status: StatusReport) {
  const library = placeRow("tree", "Library", null, "browse", version());
  standFor(ROOT, library).dataset.target = ROOT.ref;
  const tags = Object.entries(status.tags);
  refill(
    $("places"),
    library,
    placeRow("grid", "All images", status.images, "browse", { subtree: true, ...version() }),
    placeRow("copies", "Duplicates", null, "duplicates", {}),
    h("h2", {}, "Albums and clusters", canWrite() && iconButton("plus", "New empty album", () => newAlbum({}))),
    outlineRows.map(clusterRow),
    tags.length && h("h2", {}, "Tags"),
    tags.map(([tag, count]) => placeRow("tag", tag, count, "browse", { subtree: true, where: { tag } })),
  );
}

async function loadOutline() {
  if (!state.status || !state.view) return;
  const given = { open: [...opened], ...version() };
  const key = JSON.stringify([state.status.head, given]);
  if (key !== outlineKey) {
    outlineKey = key;
    // What fails here fails in the view too, which says why.
    const { rows } = await ask("outline", given).catch(() => ({ rows: [] }));
    if (key !== outlineKey) return;
    outlineRows = rows;
  }
  drawOutline(state.status);
}

export function startOutline() {
  on("status", loadOutline);
  on("view", () => {
    for (const { ref } of state.view?.path?.slice(1, -1) ?? []) opened.add(ref);
    // The tiles are painted first.
    requestAnimationFrame(() => setTimeout(loadOutline));
  });
  $("places").onkeydown = (event) => moveFocus(event, [...$("places").querySelectorAll<HTMLElement>(".entry")]);
  $("scrim").onclick = $("side-toggle").onclick = () => document.body.classList.toggle("side-toggled");
}

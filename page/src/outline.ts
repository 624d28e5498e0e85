// The sidebar: the main views, the tree's outline and the tags.

import { emptyAlbum } from "./actions.ts";
import { $, button, type Child, figure, h, icon, iconButton, refill } from "./dom.ts";
import { ask } from "./host.ts";
import { ROOT, standFor } from "./items.ts";
import { moveFocus } from "./overlays.ts";
import { picture } from "./pictures.ts";
import type { OutlineRow, StatusReport } from "./results.d.ts";
import { addressOf, browse, go, viewAddress } from "./routes.ts";
import { SCREENS } from "./screens/index.ts";
import type { Entry } from "./screens/screen.ts";
import { canWrite, isPresent, on, state, version } from "./state.ts";
import { nameElement } from "./tile.ts";

/** So many tags are listed until all are asked for, so that neither they nor the albums are out of sight. */
const FEW_TAGS = 5;

let allTags = false;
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

function placeRow(view: string, { label, icon: name, args = {}, count }: Entry) {
  const current = addressOf(view, args) === viewAddress(state.route, "typed", "typedAs");
  const tail = count !== undefined && h("span.count", {}, figure(count));
  return h(
    "div.row",
    {},
    entry(
      addressOf(view, args),
      current,
      () => go(view, args),
      icon(name),
      h("span.name", {}, h("bdi", {}, label)),
      tail,
    ),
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

function tagRows(status: StatusReport) {
  const tags = Object.entries(status.tags);
  const row = ([tag, count]: [string, number]) =>
    placeRow("browse", {
      label: tag,
      icon: "tag",
      args: { subtree: true, where: { tag }, ...version() },
      // The counts are today's.
      count: isPresent() ? count : undefined,
    });
  const toggle = () => {
    allTags = !allTags;
    drawOutline(status);
  };
  const more = tags.length > FEW_TAGS && button(allTags ? "Fewer" : `Show ${figure(tags.length)}`, toggle, "link");
  return tags.length && [h("h2", {}, "Tags", more), (allTags ? tags : tags.slice(0, FEW_TAGS)).map(row)];
}

function drawOutline(status: StatusReport) {
  const screens = SCREENS.flatMap(({ name, entries }) => (entries?.() ?? []).map((each) => placeRow(name, each)));
  // The first row is the library, which is a target like any cluster.
  if (screens[0]) standFor({ ...ROOT, count: status.images }, screens[0]).dataset.target = ROOT.ref;
  refill(
    $("places"),
    screens,
    tagRows(status),
    h("h2", {}, "Albums and clusters", canWrite() && iconButton("plus", "New empty album", () => emptyAlbum())),
    outlineRows.map(clusterRow),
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

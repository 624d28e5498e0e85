// Asking for the view that the address names, and showing it.

import { $, button, debounced, fill, h } from "./dom.js";
import { duplicatesPanel } from "./duplicates.js";
import { keepPictures } from "./pictures.js";
import { addressOf, browse, go, isSideways, routeOf } from "./routes.js";
import { canvas, scrolled, showSheet } from "./stage.js";
import { ask, emit, on, state } from "./state.js";

const scrolls = new Map();
let latest = 0;
let shownAddress = "";
let shownWidth = 0;

const notice = (title, text, ...rest) => h("div.notice", {}, h("h2", {}, title), h("p", {}, text), rest);

function emptyNotice(view) {
  if (view.total === 0 && view.path?.[0].count === 0) {
    return state.status?.scanning
      ? notice("Reading your pictures", "They will appear here in a moment.")
      : notice("No pictures yet", `Add a folder with: ${view.scan_command}`);
  }
  if (state.route.view === "search" || state.route.args.where) return notice("Nothing found", "No image matches.");
  return notice("Nothing here yet", "Drag images or clusters onto this album's name in the outline.");
}

async function loadView() {
  const [turn, { view, args }, room] = [++latest, state.route, canvas()];
  const address = addressOf(view, args);
  $("stage").ariaBusy = true;
  const slow = setTimeout(() => turn === latest && $("stage").classList.add("slow"), 400);
  const answer = await ask(view, args, room).catch((error) => ({ error: error.message }));
  clearTimeout(slow);
  if (turn !== latest) return;
  $("stage").classList.remove("slow");
  // A change, or a step into the past, may have taken away the cluster on show. Its parent is the next best.
  const path = state.view?.path ?? [];
  const above = isSideways() ? path.at(-1) : path[path.findIndex(({ ref }) => ref === args.cluster) - 1];
  if (answer.error && view === "browse" && above && state.reachable) return browse(above.ref, {}, true);
  keepPictures(answer.pictures);
  scrolls.set(shownAddress, scrolled());
  [state.view, shownAddress, shownWidth] = [answer, address, room.width];
  const hasSheet = view !== "duplicates" && answer.tiles?.length;
  let panel = null;
  if (!answer.tiles) {
    const title = answer.error ? "That can't be shown" : "Still working";
    panel = notice(
      title,
      answer.error ?? answer.text,
      button("Go to the library", () => go("browse"), "plain"),
    );
  } else if (view === "duplicates") {
    panel = answer.total ? duplicatesPanel(answer) : notice("No duplicates", "No copies, resized copies or bursts.");
  } else if (!hasSheet) panel = emptyNotice(answer);
  fill($("panel"), panel);
  showSheet(hasSheet ? answer : null, room, scrolls.get(address));
  $("stage").ariaBusy = false;
  emit("view");
}

export function showAddress(address) {
  state.route = routeOf(address);
  emit("route");
  loadView();
}

export function startViews() {
  const reload = () => state.route && loadView();
  const relayout = debounced(reload, 80);
  on("head", reload);
  on("settings", (changes) => ("tile" in changes || "zoom" in changes) && relayout());
  new ResizeObserver(() => shownWidth && canvas().width !== shownWidth && relayout()).observe($("stage"));
}

// Asking for the view that the address names, and showing it.

import { $, button, type Child, debounced, fill, h } from "./dom.ts";
import { duplicatesPanel } from "./duplicates.ts";
import { askOrJob, type Job, messageOf, type Results } from "./host.ts";
import { keepPictures } from "./pictures.ts";
import type { Browsed, Searched } from "./results.d.ts";
import { addressOf, browse, go, isSideways, routeOf } from "./routes.ts";
import { canvas, type Scroll, scrolled, showSheet } from "./stage.ts";
import { emit, on, type Route, state } from "./state.ts";

/** "failure" is a refusal, or a server that does not answer. */
type Answer = Results[Route["view"]] | Job | { kind: "failure"; text: string };

const scrolls = new Map<string, Scroll>();
let latest = 0;
let shownAddress = "";
let shownWidth = 0;

const notice = (title: string, text: string, ...rest: Child[]) =>
  h("div.notice", {}, h("h2", {}, title), h("p", {}, text), rest);

function emptyNotice(view: Browsed | Searched) {
  if (view.kind === "browse" && view.total === 0 && view.path[0]?.count === 0) {
    return state.status?.scanning
      ? notice("Reading your pictures", "They will appear here in a moment.")
      : notice("No pictures yet", `Add a folder with: ${view.scan_command}`);
  }
  if (state.route.view === "search" || state.route.args.where) return notice("Nothing found", "No image matches.");
  return notice("Nothing here yet", "Drag images or clusters onto this album's name in the outline.");
}

/** What is shown in place of a sheet, if anything. */
function panelFor(answer: Answer): Child {
  const wayOut = button("Go to the library", () => go("browse"), "plain");
  if (answer.kind === "failure") return notice("That can't be shown", answer.text, wayOut);
  if (answer.kind === "job") return notice("Still working", answer.text, wayOut);
  if (answer.kind === "duplicates") {
    const any = answer.total || answer.settled || answer.dismissed || answer.unchecked || answer.unread;
    return any ? duplicatesPanel(answer) : notice("No duplicates", "No copies, versions or bursts.");
  }
  return !answer.tiles.length && emptyNotice(answer);
}

async function loadView() {
  const [turn, { view, args }, room] = [++latest, state.route, canvas()];
  const address = addressOf(view, args);
  $("stage").ariaBusy = "true";
  const slow = setTimeout(() => turn === latest && $("stage").classList.add("slow"), 400);
  const answer: Answer = await askOrJob(view, args, room).catch((error) => ({
    kind: "failure",
    text: messageOf(error),
  }));
  clearTimeout(slow);
  if (turn !== latest) return;
  $("stage").classList.remove("slow");
  // A change, or a step into the past, may have taken away the cluster on show. Its parent is the next best.
  const path = state.view?.path ?? [];
  const above = isSideways() ? path.at(-1) : path[path.findIndex(({ ref }) => ref === args.cluster) - 1];
  if (answer.kind === "failure" && view === "browse" && above && state.reachable) return browse(above.ref, {}, true);
  const sheet = answer.kind === "browse" || answer.kind === "search" ? answer : null;
  if (sheet?.pictures) keepPictures(sheet.pictures);
  scrolls.set(shownAddress, scrolled());
  state.view = answer.kind === "failure" || answer.kind === "job" ? {} : answer;
  [shownAddress, shownWidth] = [address, room.width];
  fill($("panel"), panelFor(answer));
  showSheet(sheet?.tiles.length ? sheet : null, room, scrolls.get(address));
  $("stage").ariaBusy = "false";
  emit("view");
}

export function showAddress(address: string) {
  state.route = routeOf(address);
  state.routed = true;
  emit("route");
  loadView();
}

export function startViews() {
  const reload = () => state.routed && loadView();
  const relayout = debounced(reload, 80);
  on("head", reload);
  on("settings", (changes) => ("tile" in changes || "zoom" in changes) && relayout());
  new ResizeObserver(() => shownWidth && canvas().width !== shownWidth && relayout()).observe($("stage"));
}

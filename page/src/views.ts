// Loading the screen that the address names, and showing it at the place where it was left.

import { $, button, debounced, fill, holdsFocus, refill } from "./dom.ts";
import { isRefusal, Refused } from "./host.ts";
import { refsOf } from "./items.ts";
import { Memory, saver } from "./memory.ts";
import { closeMenus } from "./overlays.ts";
import { currentPlace, type Place, returnTo } from "./place.ts";
import { amend, go, isSideways, routeOf, viewAddress } from "./routes.ts";
import { SCREENS } from "./screens/index.ts";
import { notice, type Shown } from "./screens/screen.ts";
import { canvas, showSheet } from "./stage.ts";
import { emit, isPresent, on, type Route, state } from "./state.ts";
import { refusalOf } from "./words/refusals.ts";

/** Views that differ in only these are one list to a person, who stays where they are in it. */
const IN_PASSING = ["like", "unlike", "at", "preview"];

const places = new Memory<Place>("places", 100);
let latest = 0;
let shownWidth = 0;
/** Whether the collection has changed since the latest load began. */
let isOutdated = false;

const keepPlace = () => state.shownRoute && places.set(viewAddress(state.shownRoute), currentPlace());

function failure(error: unknown): Shown {
  const absent = isPresent() ? "It is not in the library any more." : "It is not in the library at this moment.";
  const words = refusalOf(error, { not_found: absent, bad_argument: "PIBE can't read this address." });
  const again = !isRefusal(error, "not_found", "bad_argument") && button("Try again", loadView, "plain");
  return {
    view: {},
    panel: notice(
      "That can't be shown",
      words,
      again,
      button("Go to the library", () => go("browse"), "plain"),
    ),
  };
}

/** A change may have taken away the cluster on show. Its parent is the next best. */
function giveWayToParent({ view, args }: Route) {
  const path = state.view?.path ?? [];
  const parent = isSideways() ? path.at(-1) : path[path.findIndex(({ ref }) => ref === args.cluster) - 1];
  // In the past the address stays, so that sliding on to a moment that has the cluster shows it again.
  if (view !== "browse" || args.at || !parent) return false;
  amend({ cluster: parent.ref, sheet: null, point: null, between: null, limit: null }, true);
  return true;
}

async function loadView() {
  const [turn, route, room] = [++latest, state.route, canvas()];
  const screen = SCREENS.find(({ name }) => name === route.view);
  $("stage").ariaBusy = "true";
  isOutdated = false;
  const slow = setTimeout(() => turn === latest && $("stage").classList.add("slow"), 400);
  const loading = screen?.load(route.args, room) ?? Promise.reject(new Refused({ code: "bad_argument" }));
  const [outcome] = await Promise.allSettled([loading]);
  clearTimeout(slow);
  if (turn !== latest) return;
  $("stage").classList.remove("slow");
  if (outcome.status === "rejected" && isRefusal(outcome.reason, "not_found") && giveWayToParent(route)) return;
  const shown = outcome.status === "fulfilled" ? outcome.value : failure(outcome.reason);

  keepPlace();
  const stays = state.shownRoute && viewAddress(state.shownRoute, ...IN_PASSING) === viewAddress(route, ...IN_PASSING);
  const place = stays ? currentPlace() : (places.get(viewAddress(route)) ?? {});
  const [left, hadFocus] = [refsOf(state.view?.path ?? []), holdsFocus($("stage"))];
  [state.view, state.shownRoute, shownWidth] = [shown.view, route, room.width];
  refill($("screen-bar"), shown.bar);
  fill($("panel"), shown.panel);
  showSheet(shown.sheet, room);
  // The bars are drawn first, since they take room from the stage.
  emit("view");
  await returnTo(place, left, hadFocus).finally(() => {
    if (turn !== latest) return;
    if (isOutdated) loadView();
    else $("stage").ariaBusy = "false";
  });
}

export function showAddress(address: string) {
  const [earlier, route] = [state.routed && state.route, routeOf(address)];
  const onlyThePhoto =
    earlier && earlier.args.photo !== route.args.photo && viewAddress(earlier) === viewAddress(route);
  [state.route, state.routed] = [route, true];
  emit("route");
  if (!onlyThePhoto) loadView();
}

export function startViews() {
  const reload = () => state.routed && loadView();
  const relayout = debounced(reload, 80);
  on("head", () => {
    isOutdated = true;
    // A load that is under way goes on, or a slow view would never arrive while changes keep coming.
    if ($("stage").ariaBusy !== "true") reload();
  });
  on("route", closeMenus);
  on("settings", (changes) => ("tile" in changes || "zoom" in changes) && relayout());
  new ResizeObserver(() => shownWidth && canvas().width !== shownWidth && relayout()).observe($("stage"));
  const placeChanged = saver(keepPlace);
  $("stage").addEventListener("scroll", placeChanged, { passive: true });
  $("stage").addEventListener("focusin", placeChanged);
  // Stepping in the viewer changes the current tile without focusing it.
  on("route", placeChanged);
}

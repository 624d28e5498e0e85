// One image, large, beside its panel. It is open whenever the address names a photo.

import { figure, fill, h, iconButton, present, refill } from "./dom.ts";
import { focusStage, panelTiles } from "./focus.ts";
import { host } from "./host.ts";
import { isCluster } from "./items.ts";
import { dialog, topDialog } from "./overlays.ts";
import { closePhoto, openPhoto } from "./photo_address.ts";
import { photoPanel } from "./photo_panel.ts";
import { picture } from "./pictures.ts";
import { viewAddress } from "./routes.ts";
import { loadedTiles, makeCurrent, sheet, tileAt } from "./stage.ts";
import { on, state } from "./state.ts";
import { playInstead, release } from "./video.ts";
import { refusalOf } from "./words/refusals.ts";

const STEPS: Record<string, number> = { ArrowLeft: -1, ArrowRight: 1 };

const [frame, side, counter] = [
  h("div.frame"),
  h("aside", { tabIndex: 0, "aria-label": "About this image" }),
  h("span.counter"),
];
const close = iconButton("close", "Close", closePhoto);
const [previous, next] = [iconButton("left", "Previous", () => step(-1)), iconButton("right", "Next", () => step(1))];
let element: HTMLDialogElement | undefined;
let shown: string | undefined;
/** Where the photo was last seen in the view under it. A move may take it out of that view. */
let lastPlace: number | undefined;
let panelKey = "";
let steps: Promise<unknown> = Promise.resolve();

const inPanel = () => [...new Set(present(panelTiles().map((tile) => tile.dataset.ref)))];
const total = () => sheet?.total ?? inPanel().length;

function placeNow() {
  const place = sheet ? loadedTiles().find(({ ref }) => ref === shown)?.place : inPanel().indexOf(shown ?? "");
  return place === -1 ? undefined : place;
}

function placeBeside(by: number) {
  const place = placeNow();
  // If the photo has left the list, the next one has taken its place.
  const beside = place === undefined ? lastPlace !== undefined && lastPlace + Math.min(by, 0) : place + by;
  return beside !== false && beside >= 0 && beside < total() ? beside : undefined;
}

async function showBeside(by: number) {
  const place = placeBeside(by);
  if (place === undefined) return;
  const tile = await tileAt(place);
  if (!element || (tile && isCluster(tile))) return;
  // The view underneath follows, so that closing or reloading finds the photo's tile.
  if (tile) makeCurrent(tile).scrollIntoView({ block: "nearest" });
  const ref = sheet ? tile?.ref : inPanel()[place];
  if (ref) openPhoto(ref);
}

/** One after another, so that no press is lost while a page loads. */
function step(by: number) {
  const done = steps.then(() => showBeside(by));
  steps = Promise.allSettled([done]);
  return done.then();
}

function drawSteps() {
  if (!element) return;
  const place = placeNow();
  lastPlace = place ?? lastPlace;
  fill(counter, place !== undefined && `${figure(place + 1)} of ${figure(total())}`);
  previous.ariaDisabled = String(placeBeside(-1) === undefined);
  next.ariaDisabled = String(placeBeside(1) === undefined);
}

async function drawPanel(photo: string) {
  const key = `${photo} ${state.status?.head} ${viewAddress(state.route)}`;
  if (key === panelKey) return;
  panelKey = key;
  const absent = { not_found: "This image is not in the library at this moment." };
  const content = await photoPanel(photo).catch((error) => h("div.problem", {}, refusalOf(error, absent)));
  if (key === panelKey) refill(side, content);
}

function drawPicture(photo: string) {
  const [still, tile] = [picture(photo, host.largeSide), loadedTiles().find(({ ref }) => ref === photo)];
  release(frame.querySelector("video"));
  fill(frame, still);
  // Without its tile, only the server knows whether it is a video.
  if (!tile || tile.kind === "video") playInstead(still, photo, tile?.at);
}

function open() {
  const opened = dialog("viewer", "Large view", h("div.picture", {}, frame, close, previous, next, counter), side);
  opened.oncancel = (event) => {
    event.preventDefault();
    closePhoto();
  };
  // A browser may close a dialog without asking.
  opened.addEventListener("close", () => element === opened && closePhoto());
  return opened;
}

function keyPressed({ key, altKey, target }: KeyboardEvent) {
  const by = STEPS[key];
  if (!by || !element || element !== topDialog()) return;
  // With Alt, the arrows are the browser's Back and Forward. In a player, they seek.
  if (altKey || target instanceof HTMLVideoElement) return;
  close.focus();
  step(by);
}

function follow() {
  const { photo } = state.route.args;
  if (photo) {
    element ??= open();
    if (photo !== shown) {
      drawPicture(photo);
      fill(side);
    }
    shown = photo;
    drawSteps();
    drawPanel(photo);
  } else if (element) {
    const [closing, last] = [element, shown];
    [element, shown, lastPlace, panelKey] = [undefined, undefined, undefined, ""];
    release(frame.querySelector("video"));
    closing.close();
    // A player that stayed would take the focus when the viewer opens again, and lose it as it is replaced.
    fill(frame);
    focusStage(last);
  }
}

export function startViewer() {
  // Not on the dialog, which hears nothing while the focus is on the body.
  document.addEventListener("keydown", keyPressed);
  on("route", follow);
  on("view", follow);
  on("tiles", drawSteps);
}

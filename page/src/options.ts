// How the sheet is shown: zoom, tile size, details and theme.

import { $, button, h } from "./dom.ts";
import { host } from "./host.ts";
import { popup } from "./overlays.ts";
import { loadedTiles } from "./stage.ts";
import { configure, on, state } from "./state.ts";

const [SMALLEST, LARGEST, FARTHEST] = [72, 640, 4];
const tileWidth = () => state.settings.tile || (loadedTiles()[0]?.box[2] ?? 200);
const clamped = (value: number, least: number, most: number) => Math.min(Math.max(value, least), most);

/** The paper's combined button: more room and larger tiles together. */
export function magnify(factor: number) {
  const tile = clamped(Math.round(tileWidth() * factor), SMALLEST, LARGEST);
  configure({ tile, zoom: clamped(state.settings.zoom * Math.sqrt(factor), 1, FARTHEST) });
}

export const fit = () => configure({ tile: 0, zoom: 1 });

function showOptions() {
  const field = (label: string, input: HTMLElement) => h("label.field", {}, h("span", {}, label), input);
  const range = (name: "tile" | "zoom", min: number, max: number, step: number, value: number) =>
    h("input", {
      type: "range",
      min: String(min),
      max: String(max),
      step: String(step),
      value: String(value),
      oninput: ({ currentTarget }) => configure({ [name]: Number(currentTarget.value) }),
    });
  const { zoom, details, theme } = state.settings;
  const themes = Object.entries({ "": "Automatic", light: "Light", dark: "Dark" });
  const choices = themes.map(([value, label]) => h("option", { value, selected: value === theme }, label));
  const element = popup(
    $("options"),
    "View options",
    field("Tile size", range("tile", SMALLEST, LARGEST, 4, tileWidth())),
    field("Zoom", range("zoom", 1, FARTHEST, 0.25, zoom)),
    field(
      "Details",
      h("input", {
        type: "checkbox",
        checked: details,
        onchange: ({ currentTarget }) => configure({ details: currentTarget.checked }),
      }),
    ),
    field(
      "Theme",
      h("select", { onchange: ({ currentTarget }) => configure({ theme: currentTarget.value }) }, choices),
    ),
    h(
      "div.field",
      {},
      button(
        "Fit to the window",
        () => {
          element.close();
          fit();
        },
        "plain",
      ),
    ),
  );
}

function applySettings() {
  document.body.classList.toggle("detailed", state.settings.details);
  document.documentElement.style.colorScheme = state.settings.theme || host.theme || "";
}

export function startOptions() {
  on("settings", applySettings);
  applySettings();
  $("options").onclick = showOptions;
  // Also what a pinch on a touchpad sends.
  const wheeled = (event: WheelEvent) => {
    if (!event.ctrlKey) return;
    event.preventDefault();
    magnify(1.01 ** clamped(-event.deltaY, -20, 20));
  };
  $("stage").addEventListener("wheel", wheeled, { passive: false });
}

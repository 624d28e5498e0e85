// Starts the page's parts in a host: a browser tab or a chat.

import { type IconName, icon } from "./dom.ts";
import { startDrag } from "./drag.ts";
import { type Host, messageOf, setHost } from "./host.ts";
import { startKeys } from "./keys.ts";
import { keepUp, pulse } from "./live.ts";
import { startOptions } from "./options.ts";
import { startOutline } from "./outline.ts";
import { toast } from "./overlays.ts";
import { startPointer } from "./pointer.ts";
import { startSearch } from "./search.ts";
import { startStage } from "./stage.ts";
import { startTimeline } from "./timeline.ts";
import { startToolbar } from "./toolbar.ts";
import { startTray } from "./tray.ts";
import { startViews } from "./views.ts";

export async function start(chosen: Host) {
  setHost(chosen);
  for (const element of document.querySelectorAll<HTMLElement>("[data-icon]")) {
    element.prepend(icon(element.dataset.icon as IconName));
    if (element.matches("button")) Object.assign(element, { title: element.ariaLabel }).classList.add("icon");
  }
  // A refusal is written for people, so whatever was asked, its words are what to show.
  addEventListener("unhandledrejection", ({ reason }) => toast(messageOf(reason), { failed: true }));
  const parts = [startOptions, startStage, startViews, startToolbar, startOutline, startSearch, startTray];
  for (const startPart of [...parts, startTimeline, startPointer, startDrag, startKeys]) startPart();
  await pulse();
  keepUp();
}

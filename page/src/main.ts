// Starts the page's parts in a host: a browser tab or a chat.

import "../styles/page.css";
import { startBanner } from "./banner.ts";
import { startDecisions } from "./decisions.ts";
import { type IconName, icon } from "./dom.ts";
import { startDrag } from "./drag.ts";
import { startFilterBar } from "./filter_bar.ts";
import { startFirstScan } from "./first_scan.ts";
import { startHistory } from "./history.ts";
import { type Host, setHost } from "./host.ts";
import { startKeys } from "./keys.ts";
import { keepUp, pulse } from "./live.ts";
import { startOptions } from "./options.ts";
import { startOutline } from "./outline.ts";
import { toast } from "./overlays.ts";
import { startPointer } from "./pointer.ts";
import { startSearchBox } from "./search_box.ts";
import { startSelection } from "./selection.ts";
import { startStage } from "./stage.ts";
import { startToolbar } from "./toolbar.ts";
import { startTray } from "./tray.ts";
import { startViewer } from "./viewer.ts";
import { startViews } from "./views.ts";
import { refusalOf } from "./words/refusals.ts";

const PARTS = [
  startOptions,
  startStage,
  startViews,
  startToolbar,
  startBanner,
  startFirstScan,
  startFilterBar,
  startOutline,
  startSearchBox,
  startTray,
  startSelection,
  startHistory,
  startViewer,
  startPointer,
  startDrag,
  startDecisions,
  startKeys,
];

export async function start(chosen: Host) {
  setHost(chosen);
  for (const element of document.querySelectorAll<HTMLElement>("[data-icon]")) {
    element.prepend(icon(element.dataset.icon as IconName));
    if (element.matches("button")) Object.assign(element, { title: element.ariaLabel }).classList.add("icon");
  }
  addEventListener("unhandledrejection", ({ reason }) => toast(refusalOf(reason), { failed: true }));
  for (const startPart of PARTS) startPart();
  await pulse();
  keepUp();
}

// An open photo is part of the address, so that Back closes it and a reload keeps it.

import { host } from "./host.ts";
import { amend, viewAddress } from "./routes.ts";
import { on, state } from "./state.ts";

/** The view that the photo was opened from, which is then the entry before it in the history. */
let openedOver: string | undefined;

on("route", () => {
  if (!state.route.args.photo) openedOver = undefined;
});

/** Going from one photo to the next adds nothing to the history. */
export function openPhoto(photo: string) {
  const wasOpen = Boolean(state.route.args.photo);
  amend({ photo }, wasOpen);
  if (!wasOpen) openedOver = viewAddress(state.route);
}

export function closePhoto() {
  const canGoBack = openedOver === viewAddress(state.route);
  openedOver = undefined;
  if (canGoBack) host.step(-1);
  else amend({ photo: null }, true);
}

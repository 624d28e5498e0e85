// An open photo is part of the address, so that Back closes it and a reload keeps it.

import { host } from "./host.ts";
import { amend } from "./routes.ts";
import { on, state } from "./state.ts";

/** Whether the entry before this one in the history is the view under the photo. */
let openedHere = false;

on("route", () => {
  openedHere &&= Boolean(state.route.args.photo);
});

/** Going from one photo to the next adds nothing to the history. */
export function openPhoto(photo: string) {
  const wasOpen = Boolean(state.route.args.photo);
  amend({ photo }, wasOpen);
  openedHere ||= !wasOpen;
}

export function closePhoto() {
  if (openedHere) host.step(-1);
  else amend({ photo: null }, true);
  openedHere = false;
}

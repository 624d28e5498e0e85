// The page in a browser tab: HTTP with a token, and the browser's own history.

import { start } from "./main.js";
import { on, state } from "./state.js";
import { showAddress } from "./views.js";

// Storage belongs to one port, unlike cookies. The token then leaves the address bar.
const offered = document.querySelector("meta[name=token]").content;
if (offered) localStorage.token = offered;
history.replaceState(history.state ?? { place: 0 }, "", `/${location.hash}`);

Object.assign(state.settings, JSON.parse(localStorage.settings ?? "{}"), { zoom: 1 });
on("settings", () => (localStorage.settings = JSON.stringify(state.settings)));

async function post(request) {
  const headers = { Authorization: `Bearer ${localStorage.token}`, "Content-Type": "application/json" };
  const response = await fetch("/api", { method: "POST", headers, body: JSON.stringify(request) }).catch(() => {
    throw new Error("PIBE does not answer. Start it again with the same command, and open the address that it prints.");
  });
  if (response.headers.get("Content-Type") !== "application/json") throw new Error(await response.text());
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

/** Numbers the entries of the history, so that the page's own arrows never lead out of it. */
function number(place) {
  history.replaceState({ place }, "");
  sessionStorage.last = place;
}

let currentPlace = history.state.place;

function arrived() {
  if (!history.state) number(currentPlace + 1);
  currentPlace = history.state.place;
  showAddress(location.hash);
}

await start({
  ask: post,
  visit(address, replace) {
    if (replace) history.replaceState(history.state, "", address);
    else history.pushState(null, "", address);
    arrived();
  },
  step: (by) => history.go(by),
  canStep: (by) => currentPlace + by >= 0 && currentPlace + by <= Number(sessionStorage.last ?? 0),
  pulseMilliseconds: 1000,
  largeSide: 2048,
});
addEventListener("popstate", arrived);
arrived();

// The page in a browser tab: HTTP with a token, and the browser's own history.

import { h, meta } from "./dom.ts";
import { Refused, type Request } from "./host.ts";
import { start } from "./main.ts";
import type { Refusal } from "./results.d.ts";
import { on, state } from "./state.ts";
import { showAddress } from "./views.ts";

// Storage belongs to one port, unlike cookies. The token then leaves the address bar.
const offered = meta("token");
if (offered) localStorage.setItem("token", offered);
history.replaceState(history.state ?? { place: 0 }, "", `/${location.hash}`);

Object.assign(state.settings, JSON.parse(localStorage.getItem("settings") ?? "{}"), { zoom: 1 });
on("settings", () => localStorage.setItem("settings", JSON.stringify(state.settings)));

async function post(path: string, request?: Request) {
  const headers = { Authorization: `Bearer ${localStorage.getItem("token")}`, "Content-Type": "application/json" };
  const response = await fetch(path, { method: "POST", headers, body: JSON.stringify(request) }).catch(() => {
    throw new Refused({ code: "offline" });
  });
  if (response.status === 401) throw new Refused({ code: "signed_out" });
  if (response.headers.get("Content-Type") !== "application/json") throw new Error(await response.text());
  const answer: unknown = await response.json();
  if (!response.ok) throw new Refused(answer as Refusal);
  return answer;
}

/** Numbers the entries of the history, so that the page's own arrows never lead out of it. */
function number(place: number) {
  history.replaceState({ place }, "");
  sessionStorage.setItem("last", String(place));
}

let currentPlace: number = history.state.place;

function arrived() {
  if (!history.state) number(currentPlace + 1);
  currentPlace = history.state.place;
  showAddress(location.hash);
}

await start({
  send: (request) => post("/api", request),
  async download(job) {
    const { address } = (await post(`/api/download/${job}`)) as { address: string };
    h("a", { href: address, download: "" }).click();
  },
  videoAddress: async (image) => ((await post(`/video/${image}`)) as { address: string }).address,
  visit(address, replace) {
    if (replace) history.replaceState(history.state, "", address);
    else history.pushState(null, "", address);
    arrived();
  },
  step: (by) => history.go(by),
  canStep: (by) => currentPlace + by >= 0 && currentPlace + by <= Number(sessionStorage.getItem("last") ?? 0),
  storage: sessionStorage,
  pulseMilliseconds: 1000,
  largeSide: 2048,
});
addEventListener("popstate", arrived);
arrived();

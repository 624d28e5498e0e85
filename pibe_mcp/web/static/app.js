// The page in a chat. It opens on what the assistant asked for, and tells the assistant what the person selects.

import { handlers, notify, request } from "./bridge.js";
import { $, debounced } from "./dom.js";
import { start } from "./main.js";
import { go, travel } from "./routes.js";
import { emit, on, state, version } from "./state.js";
import { showAddress } from "./views.js";

const INLINE_HEIGHT = 620;
// A host may ask the person before each call of a tool that writes, so only these go through that one.
const WRITING = document.querySelector("meta[name=writing]").content.split(" ");
const visited = { addresses: [], place: -1 };
const context = {};
const written = [];

const chat = {
  async ask(given) {
    const name = WRITING.includes(given.ask) ? "page_write" : "page";
    const { content, isError } = await request("tools/call", { name, arguments: given });
    if (isError) throw new Error(content[0].text);
    return JSON.parse(content[0].text);
  },
  visit(address, replace) {
    if (replace) visited.addresses[visited.place] = address;
    else visited.addresses.splice(++visited.place, Infinity, address);
    showAddress(address);
  },
  step: (by) => showAddress(visited.addresses[(visited.place += by)]),
  canStep: (by) => visited.place + by in visited.addresses,
  pulseMilliseconds: 2500,
  largeSide: 1280,
};

function adopt(changes) {
  const { theme, displayMode, availableDisplayModes, containerDimensions: room } = Object.assign(context, changes);
  chat.theme = theme;
  emit("settings", {});
  $("expand").hidden = !availableDisplayModes?.includes("fullscreen");
  if (displayMode !== "fullscreen" && !room?.height) {
    notify("ui/notifications/size-changed", { height: Math.min(INLINE_HEIGHT, room?.maxHeight ?? Infinity) });
  }
}

/** Refs only: names are the user's data, and the tools give them with the right quoting. */
function tellAssistant() {
  const { sheet, cluster } = state.view ?? {};
  const lines = [
    sheet && `In PIBE's view the user is looking at ${sheet}${cluster ? `, a sheet of ${cluster}` : ""}.`,
    state.selection.size ? `The user has selected: ${[...state.selection.keys()].join(", ")}.` : "Nothing is selected.",
    written.length && `The user made these events there: ${written.join(", ")}. \`history\` describes them.`,
  ];
  request("ui/update-model-context", { content: [{ type: "text", text: lines.filter(Boolean).join("\n") }] });
}

const outcome = Promise.withResolvers();
handlers["ui/notifications/tool-result"] = outcome.resolve;
handlers["ui/notifications/tool-cancelled"] = () => outcome.resolve({ isError: true });
handlers["ui/notifications/host-context-changed"] = adopt;

const { hostContext, hostCapabilities } = await request("ui/initialize", {
  protocolVersion: "2026-01-26",
  appInfo: { name: "PIBE", version: "1" },
  appCapabilities: { availableDisplayModes: ["inline", "fullscreen"] },
});
notify("ui/notifications/initialized");
adopt(hostContext);
$("expand").onclick = async () => {
  const { mode } = await request("ui/request-display-mode", {
    mode: context.displayMode === "fullscreen" ? "inline" : "fullscreen",
  });
  adopt({ displayMode: mode });
};
await start(chat);

const result = await outcome.promise;
// As the server understood them. What the assistant sent may be padded with empty values.
const given = result._meta?.["pibe/arguments"] ?? {};
const facts = result._meta?.pibe ?? {};
if (facts.summary && facts.head === state.status?.head) {
  // A banner and not a dialog, which would take the focus. It goes when anything is committed, most likely this.
  state.proposed = facts;
  go("browse", { preview: facts.preview });
  on("status", () => state.status.head !== facts.head && version().preview === facts.preview && travel({}, true));
} else if ("ranked" in facts)
  go("search", { ...given, limit: null, order: given.order === "best" ? null : given.order });
else if ("groups" in facts) go("duplicates", given);
else go("browse", "path" in facts ? given : {});

if (hostCapabilities.updateModelContext) {
  const tell = debounced(tellAssistant, 150);
  on("written", ({ event }) => event && written.push(event));
  on("selection", tell);
  on("view", () => (visited.place > 0 || written.length) && tell());
}

// The page in a chat. It opens on what the assistant asked for, and tells the assistant what the person selects.

import { type HostContext, handle, notify, request, type ToolResult } from "./bridge.ts";
import { refsFor } from "./choosing.ts";
import { $, debounced, meta } from "./dom.ts";
import { type Host, Refused } from "./host.ts";
import { start } from "./main.ts";
import { go, travel } from "./routes.ts";
import { selectedTiles } from "./selection.ts";
import { emit, on, state, version } from "./state.ts";
import { showAddress } from "./views.ts";

const INLINE_HEIGHT = 620;
// A host may ask the person before each call of a tool that writes, so only these go through that one.
const WRITING = meta("writing").split(" ");
const addresses: string[] = [];
let place = -1;
const context: HostContext = {};
const written: string[] = [];

const chat: Host = {
  async send(given) {
    const name = WRITING.includes(given.ask) ? "page_write" : "page";
    const { content, isError, _meta } = await request("tools/call", { name, arguments: given });
    const text = content?.[0]?.text ?? "";
    if (_meta?.pibe?.kind === "refusal") throw new Refused(_meta.pibe);
    if (isError) throw new Error(text);
    return JSON.parse(text);
  },
  visit(address, replace) {
    if (replace) addresses[place] = address;
    else addresses.splice(++place, Infinity, address);
    showAddress(address);
  },
  step(by) {
    place += by;
    showAddress(addresses[place] ?? "");
  },
  canStep: (by) => place + by in addresses,
  pulseMilliseconds: 2500,
  largeSide: 1280,
};

function adopt(changes: HostContext) {
  const { theme, displayMode, availableDisplayModes, containerDimensions: room } = Object.assign(context, changes);
  chat.theme = theme;
  emit("settings", {});
  $("expand").hidden = !availableDisplayModes?.includes("fullscreen");
  if (displayMode !== "fullscreen" && !room?.height) {
    notify("ui/notifications/size-changed", { height: Math.min(INLINE_HEIGHT, room?.maxHeight ?? Infinity) });
  }
}

/** Refs only: names are the user's data, and the tools give them with the right quoting. */
async function tellAssistant() {
  const selected = await refsFor(selectedTiles());
  const { sheet, cluster } = state.view ?? {};
  const lines = [
    sheet && `In PIBE's view the user is looking at ${sheet}${cluster ? `, a sheet of ${cluster}` : ""}.`,
    selected.length ? `The user has selected: ${selected.join(", ")}.` : "Nothing is selected.",
    written.length && `The user made these events there: ${written.join(", ")}. \`history\` describes them.`,
  ];
  request("ui/update-model-context", { content: [{ type: "text", text: lines.filter(Boolean).join("\n") }] });
}

/** Opens on the result of the assistant's call. */
function showResult({ _meta }: ToolResult) {
  // As the server understood them. What the assistant sent may be padded with empty values.
  const given = _meta?.["pibe/arguments"] ?? {};
  const facts = _meta?.pibe;
  if (facts?.kind === "preview" && facts.head === state.status?.head) {
    // A banner and not a dialog, which would take the focus. It goes when anything is committed, most likely this.
    go("browse", { preview: facts.preview });
    on("status", () => state.status?.head !== facts.head && version().preview === facts.preview && travel({}, true));
  } else if (facts?.kind === "search") {
    go("search", { ...given, limit: null, order: given.order === "best" ? null : given.order });
  } else if (facts?.kind === "suggestions" && !facts.preview) {
    go("review", { order: facts.order, within: given.within, where: given.where });
  } else if (facts?.kind === "duplicates") {
    go("duplicates", given);
  } else {
    go("browse", facts?.kind === "browse" ? given : {});
  }
}

const outcome = Promise.withResolvers<ToolResult>();
handle("ui/notifications/tool-result", outcome.resolve);
handle("ui/notifications/tool-cancelled", () => outcome.resolve({ isError: true }));
handle("ui/notifications/host-context-changed", adopt);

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
showResult(await outcome.promise);

if (hostCapabilities.updateModelContext) {
  const tell = debounced(tellAssistant, 150);
  on("written", (event) => written.push(event));
  on("selection", tell);
  on("view", () => (place > 0 || written.length) && tell());
}

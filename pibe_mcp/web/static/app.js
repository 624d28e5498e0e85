/* Generated from page/ by `npm run build`. Do not edit. */

// src/bridge.ts
var awaited = /* @__PURE__ */ new Map();
var handlers = /* @__PURE__ */ new Map();
var lastId = 0;
var send = (message) => parent.postMessage({ jsonrpc: "2.0", ...message }, "*");
var notify = (method, params = {}) => send({ method, params });
function request(method, params) {
  const answer = Promise.withResolvers();
  awaited.set(++lastId, answer);
  send({ id: lastId, method, params: JSON.parse(JSON.stringify(params)) });
  return answer.promise;
}
function handle(method, handler) {
  handlers.set(method, (params) => handler(params));
}
handle("ping", () => ({}));
handle("ui/resource-teardown", () => ({}));
addEventListener("message", ({ source, data }) => {
  if (source !== parent || data?.jsonrpc !== "2.0") return;
  const { id, method, params, result, error } = data;
  if (!method) {
    if (error) awaited.get(id)?.reject(new Error(error.message));
    else awaited.get(id)?.resolve(result);
    awaited.delete(id);
    return;
  }
  const handler = handlers.get(method);
  const reply = handler ? { result: handler(params) } : { error: { code: -32601, message: "Method not found" } };
  if (id !== void 0) send({ id, ...reply });
});

// src/host.ts
var Refused = class extends Error {
  code;
  constructor({ code, message = "", hint = "" }) {
    super(`${message} ${hint}`.trim());
    this.code = code;
  }
};
var isRefusal = (error, ...codes) => error instanceof Refused && codes.includes(error.code);
var host;
function setHost(chosen3) {
  host = chosen3;
}
var askOrJob = (name, given = {}, canvas2) => host.send({ ask: name, arguments: given, canvas: canvas2 });
async function ask(name, given = {}, canvas2) {
  const answer = await askOrJob(name, given, canvas2);
  if (answer.kind === "job") throw new Refused({ code: "job" });
  return answer;
}
var askEvents = (given) => ask("history", given);

// src/items.ts
var ROOT = { ref: "c0" };
var isGroup = (item) => item.ref[0] === "s";
var isTreeCluster = (item) => item.ref[0] === "c";
var isCluster = (item) => isTreeCluster(item) || isGroup(item);
var isWholeCluster = (item) => isCluster(item) && !item.filter;
var refsOf = (items2) => items2.map((item) => item.ref);
var numberOf = (ref) => Number(ref.slice(1));
var imageItem = (ref) => ({ ref, image: ref, count: 1 });
var imageCount = (items2) => items2.reduce((sum, item) => sum + (item.count ?? 0), 0);
var filtered = (item, filter) => isGroup(item) || isCluster(item) && (filter.where || filter.hits) ? { ...item, filter } : item;
function runsOf(images2) {
  const runs2 = [];
  for (const id of Float64Array.from(images2, ({ ref }) => numberOf(ref)).sort()) {
    const latest5 = runs2.at(-1);
    if (latest5?.[1] === id - 1) latest5[1] = id;
    else runs2.push([id, id]);
  }
  return runs2;
}
var imagesIn = (runs2) => runs2.flatMap(([first, last]) => Array.from({ length: last - first + 1 }, (_, step3) => imageItem(`i${first + step3}`)));
var items = /* @__PURE__ */ new WeakMap();
function standFor(item, element2) {
  items.set(element2, item);
  return element2;
}
var itemOf = (element2) => element2 ? items.get(element2) : void 0;

// src/choosing.ts
var MOST_REFS = 200;
async function chosen(items2) {
  const [whole, rest] = [items2.filter(isWholeCluster), items2.filter((item) => !isWholeCluster(item))];
  const parts = rest.filter(isCluster).map(({ ref, filter }) => ({ cluster: ref, where: filter?.where, sheet: filter?.hits }));
  if (!parts.length && rest.length <= MOST_REFS)
    return { images: refsOf(items2), gathered: false, count: imageCount(items2) };
  const { sheet: sheet2, count } = await ask("gather", { parts, runs: runsOf(rest.filter((item) => !isCluster(item))) });
  return { images: [...refsOf(whole), sheet2], gathered: true, count: imageCount(whole) + count };
}
var refsFor = async (items2) => (await chosen(items2)).images;
async function toMove(items2) {
  const { images: images2, gathered, count } = await chosen(items2);
  return { fields: { images: images2, take: gathered }, count };
}

// src/dom.ts
var ICONS = {
  album: "M4 7a2 2 0 0 1 2-2h4l2 2h6a2 2 0 0 1 2 2v8a2 2 0 0 1-2 2H6a2 2 0 0 1-2-2z",
  between: "M4 6v12M20 6v12M8 12h8M12 8v8",
  calendar: "M4 6h16v14H4zM4 10.5h16M8.5 4v4M15.5 4v4",
  camera: "M4 8h4l1.5-2.5h5L16 8h4v11H4zM12 10a3 3 0 1 0 0 6 3 3 0 0 0 0-6",
  check: "M6 12.5l4 4 8-9",
  clock: "M12 4a8 8 0 1 0 0 16 8 8 0 0 0 0-16M12 8v4l3 2",
  close: "M6 6l12 12M18 6L6 18",
  collects: "M4 7a2 2 0 0 1 2-2h4l2 2h6a2 2 0 0 1 2 2v8a2 2 0 0 1-2 2H6a2 2 0 0 1-2-2zM9 13h6M12 10v6",
  copies: "M9 9h11v11H9zM5 15H4V4h11v1",
  dots: "M5 11.5v1h1v-1zM11.5 11.5v1h1v-1zM18 11.5v1h1v-1z",
  expand: "M14 5h5v5M10 19H5v-5M19 5l-5 5M5 19l5-5",
  filter: "M4 5h16l-6 7.5V19l-4-2v-4.5z",
  grid: "M4 4h6v6H4zM14 4h6v6h-6zM4 14h6v6H4zM14 14h6v6h-6z",
  help: "M12 4a8 8 0 1 0 0 16 8 8 0 0 0 0-16M9.8 10a2.2 2.2 0 1 1 3.2 2c-.7.4-1 .8-1 1.4M12 16.3h.01",
  home: "M4 11l8-7 8 7M6 10v10h12V10",
  left: "M14.5 6l-6 6 6 6",
  logo: "M3 3h10v10H3zM17 6h4v4h-4zM6 17h4v4H6zM15 15h6v6h-6z",
  minus: "M6 12h12",
  move: "M4 12h12M12 7l5 5-5 5M20 5v14",
  pause: "M8 5v14M16 5v14",
  play: "M8 5l11 7-11 7z",
  person: "M12 4a4 4 0 1 0 0 8 4 4 0 0 0 0-8M5 20a7 5.5 0 0 1 14 0",
  place: "M12 21c-4-4.5-6.5-7.5-6.5-11a6.5 6.5 0 0 1 13 0c0 3.5-2.5 6.5-6.5 11M12 8a2 2 0 1 0 0 4 2 2 0 0 0 0-4",
  plus: "M6 12h12M12 6v12",
  redo: "M15 5l4 4-4 4M19 9h-9a5 5 0 0 0 0 10h3",
  right: "M9.5 6l6 6-6 6",
  search: "M11 5a6 6 0 1 0 0 12 6 6 0 0 0 0-12M15.5 15.5L20 20",
  sidebar: "M4 5h16v14H4zM9.5 5v14",
  sliders: "M4 8h9M17 8h3M4 16h3M11 16h9M15 6a2 2 0 1 0 0 4 2 2 0 0 0 0-4M9 14a2 2 0 1 0 0 4 2 2 0 0 0 0-4",
  tag: "M4 4h7l9 9-7 7-9-9zM8.5 8.5h.01",
  text: "M5 7h14M5 12h14M5 17h8",
  tree: "M9 4h6v5H9zM3 15h6v5H3zM15 15h6v5h-6zM12 9v3M6 15v-3h12v3",
  undo: "M9 5L5 9l4 4M5 9h9a5 5 0 0 1 0 10h-3",
  up: "M12 19V5M6 11l6-6 6 6"
};
var present = (values) => values.filter((value) => Boolean(value));
function $(id) {
  const element2 = document.getElementById(id);
  if (!element2) throw new Error(`The page has no #${id}.`);
  return element2;
}
var meta = (name) => document.querySelector(`meta[name=${name}]`)?.content ?? "";
var closest = (target, selector) => target instanceof Element ? target.closest(selector) : null;
var flattened = (children) => children.flatMap((child) => Array.isArray(child) ? flattened(child) : child || []);
function fill(element2, ...children) {
  element2.replaceChildren(...flattened(children));
  return element2;
}
function h(selector, properties = {}, ...children) {
  const [tag = "", ...classes] = selector.split(".");
  const element2 = document.createElement(tag);
  element2.classList.add(...classes.filter(Boolean));
  for (const [name, value] of Object.entries(properties)) {
    if (value === void 0 || value === null) continue;
    if (name.includes("-")) element2.setAttribute(name, value);
    else if (name.startsWith("on")) element2.addEventListener(name.slice(2), value);
    else Object.assign(element2, { [name]: value });
  }
  return fill(element2, children);
}
function icon(name) {
  const shape = (tag) => document.createElementNS("http://www.w3.org/2000/svg", tag);
  const [svg, path] = [shape("svg"), shape("path")];
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.setAttribute("aria-hidden", "true");
  path.setAttribute("d", ICONS[name]);
  svg.append(path);
  return svg;
}
var button = (label, onclick, kind = "", key = label) => h(`button.${kind}`, { onclick, "data-key": key }, label);
var iconButton = (name, label, onclick, properties = {}) => h("button.icon", { onclick, title: label, "aria-label": label, ...properties }, icon(name));
var technical = (text2) => h("small.technical", {}, text2);
var details = (...lines2) => h(
  "details",
  { open: document.body.matches(".detailed") },
  h("summary", {}, "Details"),
  lines2.map((line) => h("p", {}, line))
);
var figure = (number) => number.toLocaleString("en");
var counted = (number, noun) => `${figure(number)} ${noun}${number === 1 ? "" : "s"}`;
var holdsFocus = (element2) => document.hasFocus() && element2.contains(document.activeElement);
var focusedKey = () => document.activeElement?.getAttribute("data-key");
function focusByKey(part, key) {
  const controls2 = [...part.querySelectorAll("[data-key]")];
  (controls2.find((control2) => control2.dataset.key === key) ?? part).focus();
}
function refill(element2, ...children) {
  const [hadFocus, key] = [holdsFocus(element2), focusedKey()];
  fill(element2, children);
  if (hadFocus) focusByKey(element2, key);
}
function debounced(work, milliseconds) {
  let timer2;
  return (...given) => {
    clearTimeout(timer2);
    timer2 = setTimeout(() => work(...given), milliseconds);
  };
}

// src/words/names.ts
function labelOf(item) {
  if (!isCluster(item)) return item.file ?? "Image";
  return item.ref === ROOT.ref ? "Library" : item.name ?? item.guess ?? "Unnamed cluster";
}
var quoted = (text2) => `\u201C${text2}\u201D`;
function mention(cluster) {
  if (cluster.ref === ROOT.ref) return "the library";
  if (cluster.name) return quoted(cluster.name);
  return cluster.guess ? `the cluster ${quoted(cluster.guess)}` : "an unnamed cluster";
}
var wayOf = (path) => path.map(labelOf).join(" \u203A ");
var imagesOf = (items2) => counted(imageCount(items2), "image");
var capitalised = (text2) => text2.charAt(0).toUpperCase() + text2.slice(1);
var WHEN = new Intl.DateTimeFormat(void 0, { dateStyle: "medium", timeStyle: "short" });
function timeOf(text2) {
  const time = new Date(text2);
  return Number.isNaN(time.getTime()) || !text2.includes("T") ? text2 : WHEN.format(time);
}
function lengthOf(seconds) {
  const [whole, padded] = [Math.round(seconds), (part) => String(part % 60).padStart(2, "0")];
  const [hours, minutes] = [Math.floor(whole / 3600), Math.floor(whole / 60)];
  return `${hours ? `${hours}:${padded(minutes)}` : minutes}:${padded(whole)}`;
}
function periodOf(text2) {
  const date = new Date(text2);
  if (!/^\d{4}(-\d\d){1,2}$/.test(text2) || Number.isNaN(date.getTime())) return text2;
  const day = text2.length > 7 ? "numeric" : void 0;
  return date.toLocaleDateString("en-GB", { day, month: "long", year: "numeric", timeZone: "UTC" });
}
function sizeOf(bytes) {
  if (bytes < 1e6) return `${Math.ceil(bytes / 1e3)} kB`;
  return bytes < 1e9 ? `${(bytes / 1e6).toFixed(1)} MB` : `${(bytes / 1e9).toFixed(1)} GB`;
}
function fileAndFolder(path) {
  const cut = Math.max(path.lastIndexOf("/"), path.lastIndexOf("\\"));
  return { file: path.slice(cut + 1), folder: path.slice(0, Math.max(cut, 0)) };
}

// src/words/changes.ts
var images = (count) => counted(count, "image");
var albumOr = (album) => album ? mention(album) : "no album";
var flows = (word, some) => some.map(({ album, count }) => `${figure(count)} ${word} ${albumOr(album)}`).join(", ");
var inBrackets = (text2) => text2 && ` (${text2})`;
function albumLine(change2) {
  const { album, former_name: formerName, new_heading: heading, gained, lost } = change2;
  const [name, from, to] = [mention(album), flows("from", change2.came_from), flows("to", change2.went_to)];
  if (change2.state === "new") {
    const inside = heading ? ` inside ${mention(heading)}` : "";
    return `New album ${name}${inside}, ${album.count ? `with ${images(album.count)}` : "empty"}${inBrackets(from)}.`;
  }
  if (change2.state === "gone") return `${name} stops being an album. No image is deleted${inBrackets(to)}.`;
  const deeds = present([
    formerName && `is renamed ${name}`,
    heading && (heading.ref === ROOT.ref ? "moves to the top of the library" : `moves inside ${mention(heading)}`),
    change2.new_cover && "gets another cover",
    (gained || from) && `gains ${gained ? images(gained) : "images"}${inBrackets(from || "with an album inside it")}`,
    (lost || to) && `gives up ${lost ? images(lost) : "images"}${inBrackets(to || "with an album inside it")}`
  ]);
  return `${formerName ? quoted(formerName) : name} ${deeds.join(", ") || "is rearranged inside"}.`;
}
function textLine({ what, state: state2, album, tag, text: text2 }) {
  const owner = album ? mention(album) : "an image";
  if (what === "order") return `The tag ${quoted(tag ?? "")} ${state2 === "gone" ? "loses its" : "gets a new"} order.`;
  if (what === "rule") {
    const rule2 = { new: "starts collecting new images", gone: "stops collecting", changed: "collects by another rule" };
    return `${capitalised(owner)} ${rule2[state2]}.`;
  }
  const subject = album?.ref === ROOT.ref ? "standing note" : `${what} of ${owner}`;
  return `The ${subject} ${text2 ? `becomes ${quoted(text2)}` : "is removed"}.`;
}
function previewLines(facts) {
  const { sort, regrouped, left, left_in_other_albums: spared } = facts;
  const withinAlbums = facts.moved - facts.changed_album;
  return present([
    sort && `Filed: ${images(sort.filed)}. Left to review: ${figure(sort.unsure)}. Fitting nowhere: ${figure(sort.nowhere)}.`,
    ...facts.albums.map(albumLine),
    ...Object.entries(facts.tags_added).map(([tag, count]) => `The tag ${quoted(tag)} is added to ${images(count)}.`),
    ...Object.entries(facts.tags_removed).map(
      ([tag, count]) => `The tag ${quoted(tag)} is taken off ${images(count)}.`
    ),
    ...facts.texts.map(textLine),
    withinAlbums > 0 && `Moved to another cluster, with no change of album: ${images(withinAlbums)}.`,
    regrouped && `Regrouped by look as a result: ${counted(regrouped, "other image")}.`,
    left.length && `Left where a later change put them: ${images(left.length)}.`,
    spared && `Left in other albums: ${images(spared)}.`
  ]);
}
var tallyLine = (tally) => capitalised(tally || "clusters rearranged");
function deedLine({ kind, tally, name, arrived }) {
  const what = tally || "clusters rearranged";
  const scanned = arrived > 0 ? `Found ${counted(arrived, "new image")}` : "Looked for new and changed files";
  const lines2 = {
    change: tallyLine(tally),
    mark: `Named a moment ${quoted(name ?? "")}`,
    rebuild: "Grouped the images anew",
    redo: `Redid: ${what}`,
    return: `Returned to an earlier moment: ${what}`,
    revert: `Took back earlier work: ${what}`,
    scan: scanned,
    undo: `Undid: ${what}`
  };
  return lines2[kind];
}
function fateOf(event) {
  if (event.undone) return "Undone";
  if (event.reverted_by) return "Taken back";
  return event.parts_reverted ? "Partly taken back" : "";
}
var byline = ({ who, time }) => `${capitalised(who)} \xB7 ${timeOf(time)}`;
function effectLine({ what, album, former_album: former, tag = "", text: text2 = "", by, sureness }) {
  const filer = `${by === "rule" ? "the album's rule" : "a sort"}${sureness ? `, ${sureness}% sure` : ""}`;
  const outOf = former ? `Taken out of ${mention(former)}` : "Moved to another cluster";
  const lines2 = {
    added: album ? `Added to ${mention(album)}` : "Added to the library",
    captioned: `Captioned ${quoted(text2)}`,
    confirmed: "Confirmed where it is",
    cover: "Made a cover",
    edited: "Its file was edited",
    excluded: "Excluded",
    filed: `Filed in ${albumOr(album)} by ${filer}`,
    held: `Left to review for ${albumOr(album)}`,
    moved: album ? `Put in ${mention(album)}` : outOf,
    named: `Its cluster was named ${albumOr(album)}`,
    nested: "Moved along with its cluster",
    ordered: `Given a place in ${quoted(tag)}`,
    regrouped: "Regrouped by look",
    tagged: `Tagged ${quoted(tag)}`,
    uncaptioned: "Its caption was removed",
    unconfirmed: "No longer confirmed",
    untagged: `The tag ${quoted(tag)} was taken off`
  };
  return lines2[what];
}
function groupTitle({ what, album, former_album: former, tag = "" }) {
  const titles = {
    added: "Added",
    confirmed: "Confirmed",
    held: "Left to review",
    moved: album?.ref === former?.ref ? "Moved to another cluster" : `From ${albumOr(former)} to ${albumOr(album)}`,
    tagged: `Tagged ${quoted(tag)}`,
    unconfirmed: "No longer confirmed",
    untagged: `No longer tagged ${quoted(tag)}`
  };
  return titles[what];
}

// src/deeds.ts
var BATCH = 40;
var lines = /* @__PURE__ */ new Map();
async function learnDeeds(events) {
  const unknown = events.filter((event) => !lines.has(event));
  for (let start2 = 0; start2 < unknown.length; start2 += BATCH) {
    const { deeds } = await ask("deeds", { events: unknown.slice(start2, start2 + BATCH) });
    for (const deed of deeds) lines.set(deed.event, deedLine(deed));
  }
}
var knownDeed = (event) => lines.get(event) ?? "";
async function deedOf(event) {
  await learnDeeds([event]);
  return knownDeed(event);
}
var forgetDeeds = () => lines.clear();

// src/state.ts
var state = {
  route: { view: "browse", args: {} },
  routed: false,
  view: null,
  shownRoute: null,
  status: null,
  reachable: null,
  selection: /* @__PURE__ */ new Map(),
  settings: { tile: 0, zoom: 1, details: false, reach: 20, theme: "" }
};
var listeners = {
  head: [],
  route: [],
  scan: [],
  selection: [],
  settings: [],
  status: [],
  tiles: [],
  view: [],
  written: []
};
function on(name, listener) {
  listeners[name].push(listener);
}
function emit(name, ...given) {
  for (const listener of listeners[name]) listener(...given);
}
var version = () => ({ at: state.route.args.at, preview: state.route.args.preview });
var isPresent = () => !version().at && !version().preview;
var canWrite = () => state.status?.read_only === false && isPresent();
function isSelected(item) {
  const selected = item && !item.isCopy && state.selection.get(item.ref);
  return Boolean(selected && JSON.stringify(selected.filter) === JSON.stringify(item.filter));
}
function configure(changes) {
  Object.assign(state.settings, changes);
  emit("settings", changes);
}

// src/first_scan.ts
var STAGES = {
  "analysing pictures": "Taking a closer look at the pictures",
  "building the tree": "Grouping the pictures",
  "embedding a sample": "Getting search by words ready",
  "embedding pictures": "Learning what the pictures show",
  "looking for files": "Looking for pictures",
  "reading pictures": "Reading the pictures",
  "recognising moved files": "Looking for files that have moved",
  starting: "Starting the scan",
  "storing vectors": "Storing imported vectors",
  "taking a first look": "Taking a first look at the pictures"
};
var readiness;
var progress = null;
var dismissed = false;
function scanProgress({ stage, done, total: total2, rate }) {
  const words = STAGES[stage];
  const minutes = rate && Math.ceil((total2 - done) / rate / 60);
  const amount = words ? `${figure(done)} of ${figure(total2)}` : `${Math.floor(100 * done / total2)}%`;
  return [
    h("strong", {}, words ?? "Getting the model that understands pictures", technical(stage)),
    h("progress", { "aria-label": "Scan", ...total2 ? { max: total2, value: done } : {} }),
    total2 && h("span", {}, amount, minutes > 0 && ` \xB7 about ${minutes} min left`)
  ];
}
var ability = (works, words) => h(`li.${works ? "works" : ""}`, {}, icon(works ? "check" : "clock"), words);
var PROVISIONAL = "Search by words and sorting work on a first look, which can miss a rare subject until the scan is done";
function abilities({ awaits_model: awaitsModel, by_colour: byColour }) {
  const images2 = state.status?.images ?? 0;
  const lacking2 = byColour ? "Not yet: search by words, and groups by subject. Until then, groups go by colour" : "Not yet: search by words, and names for the groups. Groups go by subject already";
  return h(
    "ul",
    {},
    images2 ? ability(true, `Works now: browsing, albums and tags, with ${counted(images2, "image")}`) : ability(false, "The first pictures appear in a moment"),
    awaitsModel && ability(false, lacking2),
    !awaitsModel && state.status?.provisional && ability(true, PROVISIONAL)
  );
}
function content() {
  if (!readiness || !state.status) return null;
  const { scanned_once: scannedOnce, awaits_model: awaitsModel } = readiness;
  if (progress) {
    const isEarly = !scannedOnce || awaitsModel || state.status.provisional;
    return isEarly && [h("div", {}, scanProgress(progress)), abilities(readiness)];
  }
  const { problem, images: images2, read_only: readOnly } = state.status;
  if (!awaitsModel || !problem || !images2 || dismissed) return null;
  const dismiss2 = () => {
    dismissed = true;
    draw();
  };
  return [
    h(
      "div",
      {},
      h("strong", {}, "The model that understands pictures is not ready"),
      !readOnly && button("Try again", () => askOrJob("scan"), "plain"),
      button("Hide", dismiss2, "plain")
    ),
    abilities(readiness),
    details(problem)
  ];
}
function draw() {
  const shown2 = content();
  refill($("first-scan"), shown2);
  $("first-scan").hidden = !shown2;
}
function startFirstScan() {
  on("scan", (scan) => {
    progress = scan;
    draw();
  });
  on("status", async () => {
    const matters = state.status?.scanning || state.status?.problem;
    readiness = matters ? await ask("readiness").catch(() => void 0) : void 0;
    draw();
  });
}

// src/overlays.ts
var TOAST_MILLISECONDS = 8e3;
var toasts = $("toasts");
var topDialog = () => [...document.querySelectorAll("dialog[open]")].at(-1);
var TEXT_FIELDS = ":is(input, textarea):read-write";
var holdsText = (element2) => [...element2.querySelectorAll(TEXT_FIELDS)].some(({ value }) => value.trim());
var hold = (element2, held = true) => element2.setAttribute("closedby", held ? "none" : "closerequest");
var isHeld = (element2) => element2.matches("[closedby=none]");
function dialog(kind, label, ...children) {
  const opener = focusedKey();
  const element2 = h(
    `dialog.${kind}`,
    {
      "aria-label": label,
      // Not every browser knows `closedby`.
      oncancel: (event) => isHeld(element2) && event.preventDefault(),
      onclose: () => {
        element2.remove();
        if (!document.hasFocus() || document.activeElement !== document.body) return;
        const below = topDialog();
        if (below) focusByKey(below, opener);
        else $("stage").focus({ preventScroll: true });
      }
    },
    children
  );
  const isBeside = (event) => {
    const { left, right, top, bottom } = element2.getBoundingClientRect();
    const inside = event.x >= left && event.x <= right && event.y >= top && event.y <= bottom;
    return event.target === element2 && !inside;
  };
  element2.onpointerdown = (event) => {
    if (isBeside(event) && !holdsText(element2) && !isHeld(element2)) element2.close();
  };
  element2.onmousedown = (event) => {
    if (isBeside(event)) event.preventDefault();
  };
  const ignoreHeld = (event) => {
    if (!event.repeat || event.key !== "Enter") return;
    event.preventDefault();
    event.stopPropagation();
  };
  element2.addEventListener("keydown", ignoreHeld, true);
  toasts.querySelector(".failed")?.remove();
  document.body.append(element2);
  element2.showModal();
  return element2;
}
function cornerUnder(anchor2, width) {
  const { right, bottom } = anchor2.getBoundingClientRect();
  return { x: right - width, y: bottom + 4 };
}
function popup(place2, label, ...children) {
  const element2 = dialog("popup", label, children);
  const { x, y } = place2 instanceof Element ? cornerUnder(place2, element2.offsetWidth) : place2;
  element2.style.left = `${Math.max(8, Math.min(x, innerWidth - element2.offsetWidth - 8))}px`;
  element2.style.top = `${Math.max(8, Math.min(y, innerHeight - element2.offsetHeight - 8))}px`;
  return element2;
}
function moveFocus(event, items2) {
  const step3 = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!step3) return;
  event.preventDefault();
  const current2 = document.activeElement instanceof HTMLElement ? items2.indexOf(document.activeElement) : -1;
  items2.at((current2 + step3) % items2.length)?.focus();
}
function menu(place2, title, ...groups) {
  const item = ([label, work, hint]) => {
    const onclick = () => {
      element2.close();
      work();
    };
    return h("button", { role: "menuitem", onclick }, label, hint && h("small", {}, hint));
  };
  const lists = groups.map((group) => present(group || [])).filter((group) => group.length);
  const items2 = lists.map((group) => h("div", { role: "group" }, group.map(item)));
  const element2 = popup(place2, title, h("h3", {}, title), h("div.menu", { role: "menu" }, items2));
  element2.onkeydown = (event) => moveFocus(event, [...element2.querySelectorAll("button")]);
}
function closeMenus() {
  for (const element2 of document.querySelectorAll("dialog:has(> [role=menu])")) element2.close();
}
function toast(message, { failed, action } = {}) {
  const element2 = h(`div.toast.${failed ? "failed" : ""}`, {}, h("div", {}, message));
  const [label, work] = action || failed && ["Close"] || [];
  const onclick = () => {
    element2.remove();
    work?.();
  };
  if (label) element2.append(button(label, onclick));
  (document.querySelector("dialog.viewer[open]") ?? document.body).append(toasts);
  toasts.replaceChildren(element2);
  toasts.showPopover();
  if (!failed) setTimeout(() => element2.remove(), TOAST_MILLISECONDS);
}

// src/pictures.ts
var THUMBNAIL = 320;
var BATCH2 = 40;
var KEPT_CHARACTERS = 4e7;
var kept = /* @__PURE__ */ new Map();
var shownSides = /* @__PURE__ */ new WeakMap();
var keptCharacters = 0;
var wanted = [];
var fetching = 0;
function keepPictures(pictures, side2 = THUMBNAIL) {
  for (const [image, jpeg] of Object.entries(pictures)) {
    const [key, url] = [`${image} ${side2}`, `data:image/jpeg;base64,${jpeg}`];
    keptCharacters += url.length - (kept.get(key)?.length ?? 0);
    kept.delete(key);
    kept.set(key, url);
  }
  for (const [oldest, { length }] of kept) {
    if (keptCharacters <= KEPT_CHARACTERS) break;
    keptCharacters -= length;
    kept.delete(oldest);
  }
}
function show(element2, url, side2) {
  element2.src = url;
  shownSides.set(element2, side2);
  return element2;
}
async function fetchWanted() {
  wanted = wanted.filter((wish) => wish.element.isConnected).sort((a, b) => a.side - b.side);
  if (!wanted[0] || fetching >= 2) return;
  const { side: side2 } = wanted[0];
  const small = wanted.filter((wish) => wish.side === THUMBNAIL).length;
  const batch = wanted.splice(0, Math.min(small, BATCH2) || 1);
  fetching += 1;
  queueMicrotask(fetchWanted);
  const images2 = [...new Set(batch.map((wish) => wish.image))];
  const { pictures } = await ask("pictures", { images: images2, side: side2 }).catch(() => ({ pictures: {} }));
  keepPictures(pictures, side2);
  for (const { element: element2, image } of batch) {
    const url = kept.get(`${image} ${side2}`);
    if (url && side2 > (shownSides.get(element2) ?? 0)) show(element2, url, side2);
  }
  fetching -= 1;
  fetchWanted();
}
var lacking = /* @__PURE__ */ new WeakMap();
var arrivals = new ResizeObserver((entries) => {
  for (const { target } of entries) {
    if (!target.isConnected) continue;
    wanted.push(...lacking.get(target) ?? []);
    arrivals.unobserve(target);
  }
  fetchWanted();
});
function picture(image, side2 = THUMBNAIL) {
  const element2 = h("img", { alt: "", draggable: false });
  if (!image) return element2;
  const wishes = [];
  for (const size of /* @__PURE__ */ new Set([side2, THUMBNAIL])) {
    const url = kept.get(`${image} ${size}`);
    if (url) {
      show(element2, url, size);
      break;
    }
    wishes.push({ element: element2, image, side: size });
  }
  lacking.set(element2, wishes);
  if (wishes.length) arrivals.observe(element2);
  return element2;
}
function forgetPictures() {
  kept.clear();
  keptCharacters = 0;
}

// src/words/refusals.ts
var WORDS = {
  ambiguous: "Several albums have that name. Pick one from the list.",
  bad_argument: "PIBE can't use that as it is. Check it, and try again.",
  bad_file: "A file could not be read. The details say which.",
  damaged: "Part of the collection is damaged. Your pictures are untouched, and the details say how to mend it.",
  disk: "PIBE could not use the disk. Check that it is connected and has room, and try again.",
  exists: "That name is in use there. Pick another, or rename the other one first.",
  fault: "Something went wrong in PIBE. Try again, or reload the page.",
  format: "Another version of PIBE wrote this collection. The details say what to do.",
  in_other_albums: "All of these images are in other albums.",
  job: "This is taking a while, and PIBE is still at it. Look again in a moment.",
  limit: "That is more than PIBE can do here. Try it with fewer.",
  no_change: "That would change nothing: it is so already.",
  no_model: "This needs the model that understands pictures, which is not ready. Try again after the scan.",
  not_allowed: "That can't be done here. Pick another target.",
  not_found: "That is no longer there. Look again, and pick from what is there now.",
  offline: "PIBE does not answer. Check that it is still running, and try again.",
  other_author: "Someone else made the latest change. Open the history to take it back.",
  private: "That is excluded from the collection, and stays hidden.",
  read_only: "This collection is open for looking only.",
  signed_out: "PIBE was started anew. Open the address that it printed, to sign in again.",
  stale: "The collection has changed in the meantime. Look again, and try once more.",
  stopped: "That was stopped before it finished. Try again."
};
function refusalOf(error, wording = {}) {
  const code = error instanceof Refused ? error.code : "fault";
  const message = error instanceof Error ? error.message : String(error);
  return [h("span", {}, wording[code] ?? WORDS[code]), message && details(message)];
}
var NAMING = {
  bad_argument: "That can't be a name. Use one line, with more than a letter and a number."
};

// src/live.ts
var beat = Promise.resolve();
function drawScan(status, scan) {
  const { images: images2, unreadable, missing, problem, read_only: readOnly } = status;
  const totals = [
    counted(images2, "image"),
    missing && `${figure(missing)} missing`,
    status.waiting && `${figure(status.waiting)} waiting`,
    status.hidden && `${figure(status.hidden)} hidden`,
    unreadable && `${figure(unreadable)} unreadable`
  ];
  const lines2 = scan ? scanProgress(scan) : [
    h("span", {}, totals.filter(Boolean).join(" \xB7 ")),
    !readOnly && button("Scan again", () => askOrJob("scan"), "link")
  ];
  const problems = [
    problem && ["The scan has run into a problem.", details(problem)],
    status.doubts && `Pictures that may be excluded are hidden: ${status.doubt_causes.join("; ")}.`,
    status.unmatched_rules && `Exclusions that match nothing: ${figure(status.unmatched_rules)}.`,
    status.status_command && details(status.status_command)
  ];
  fill(
    $("scan"),
    lines2,
    present(problems).map((words) => h("div.problem", {}, words))
  );
  document.body.style.setProperty("--scanned", String(scan?.total ? scan.done / scan.total : 0));
  emit("scan", scan);
}
async function announce(since) {
  const { events } = await askEvents({ since });
  if (events.some(({ kind }) => kind === "scan")) {
    forgetPictures();
    forgetDeeds();
  }
  const news = events.find(({ kind }) => kind !== "scan");
  return news && `${capitalised(news.who)}: ${await deedOf(news.event)}`;
}
async function catchUp(own) {
  const known = state.status;
  const { head, scan } = await ask("pulse");
  if (known && head === known.head && Boolean(scan) === known.scanning) {
    if (scan) drawScan(known, scan);
    return;
  }
  const [status, news] = await Promise.all([ask("status"), known && head !== known.head && announce(known.head)]);
  state.status = status;
  document.body.classList.toggle("read-only", status.read_only);
  $("read-only").hidden = !status.read_only;
  drawScan(status, status.scan);
  emit("status");
  if (known && (status.head !== known.head || !status.images)) emit("head");
  if (news && !own) toast(news);
}
function pulse(own = false) {
  beat = beat.then(async () => {
    const failure2 = await catchUp(own).then(
      () => null,
      (error) => refusalOf(error)
    );
    const recovered = state.reachable === false && !failure2;
    state.reachable = !failure2;
    fill($("offline"), failure2).hidden = !failure2;
    if (recovered) emit("head");
  });
  return beat;
}
async function keepUp() {
  let inSight = true;
  new IntersectionObserver((entries) => {
    for (const entry2 of entries) inSight = entry2.isIntersecting;
  }).observe(document.body);
  for (; ; ) {
    await new Promise((resolve) => setTimeout(resolve, host.pulseMilliseconds));
    if (inSight && !document.hidden && !document.body.matches(".dragging, .working")) await pulse();
  }
}

// src/changes.ts
var IN_THE_WAY = "A later change stands in the way, so nothing was changed. The history can take back any one change.";
var queue = Promise.resolve();
function working(work) {
  const done = queue.then(() => {
    document.body.classList.add("working");
    return work().finally(() => document.body.classList.remove("working"));
  });
  queue = Promise.allSettled([done]);
  return done.then();
}
function wayBack(done) {
  if (done.kind === "commit" && done.next_to_undo) return ["Undo", () => working(() => step("undo", done.event))];
  if (done.kind === "turn" && done.direction === "undo")
    return ["Redo", () => working(() => step("redo", done.target))];
  return null;
}
async function run(tool, given) {
  const done = await ask(tool, given);
  const repeated = done.kind !== "mark" && done.repeated;
  if (!repeated) emit("written", done.event);
  await pulse(true);
  const deed = await deedOf(done.event).catch(() => "Done");
  toast(repeated ? "That was done already, and nothing changed now." : deed, { action: wayBack(done) });
}
async function step(direction, event) {
  try {
    await run(direction, { event });
  } catch (error) {
    if (!isRefusal(error, "not_allowed")) throw error;
    await pulse(true);
    toast(refusalOf(error, { not_allowed: IN_THE_WAY }), { failed: true });
  }
}
var write = (tool, given) => working(() => run(tool, given));
var turn = (direction) => working(async () => {
  const event = state.status?.[direction];
  if (event) await step(direction, event);
});

// src/words/filters.ts
var CONDITIONS = {
  added_after: () => "Newly added",
  camera: (value) => `Camera ${quoted(String(value))}`,
  caption: (value) => `Caption with ${quoted(String(value))}`,
  file: (value) => `File name with ${quoted(String(value))}`,
  folder: (value) => `Folder ${quoted(String(value))}`,
  in_album: (value) => value ? "In an album" : "In no album",
  kind: (value) => value === "any" ? "Any kind" : `${capitalised(String(value))}s`,
  missing: (value) => value ? "File is missing" : "File is there",
  near: (value) => Array.isArray(value) ? `Within ${value[2]} km of ${value[0]}, ${value[1]}` : `Near ${value}`,
  period: (value) => periodOf(String(value)),
  place: (value) => `In ${value}`,
  person: (value) => `With ${value}`,
  rating: (value) => Number(value) < 0 ? "Rated or rejected" : `${"\u2605".repeat(Math.min(Number(value), 5))} or more`,
  since: (value) => `From ${periodOf(String(value))}`,
  tag: (value) => `Tag ${quoted(String(value))}`,
  undated: (value) => value ? "Without a date" : "With a date",
  until: (value) => `Until ${periodOf(String(value))}`
};
var conditionOf = (name, value) => CONDITIONS[name]?.(value) ?? `${capitalised(name.replaceAll("_", " "))}: ${value}`;
var HITS = "Search results";
var conditionsOf = ({ where = {}, hits }) => [
  ...hits ? [HITS] : [],
  ...Object.entries(where).map(([name, value]) => conditionOf(name, value))
];

// src/words/rules.ts
var filterWords = (where) => conditionsOf({ where }).join(", ");
function ruleWords({ ref }) {
  const rule2 = state.status?.collecting?.rules.find(({ album }) => album.ref === ref);
  if (!rule2 || !isPresent()) return void 0;
  const [start2, conditions] = [`Collects new photos${rule2.learns ? " by look" : ""}`, filterWords(rule2.where)];
  return conditions ? `${start2}: ${conditions}` : start2;
}

// src/tile.ts
var control = (act, name, title) => h(`span.control.${act}`, { "data-act": act, title, "aria-hidden": true }, icon(name));
function nameElement(item) {
  const isAlbum = item.name && !isGroup(item);
  const kind = item.name ? "album" : item.guess ? "guess" : "plain";
  const rule2 = ruleWords(item);
  const title = kind === "guess" ? `${item.guess} (a suggested name)` : present([labelOf(item), rule2]).join(". ");
  return h(
    `span.name.is-${kind}`,
    { title },
    isAlbum && icon(rule2 ? "collects" : "album"),
    h("bdi", {}, labelOf(item))
  );
}
function detailsOf(tile, count) {
  const lines2 = isCluster(tile) ? [`${tile.ref} \xB7 parent ${tile.parent} \xB7 ${counted(count, "image")}`, tile.image && `${tile.image} \xB7 ${tile.file}`] : [`${tile.ref} \xB7 in ${tile.parent}`, tile.file];
  return h(
    "div.details",
    {},
    lines2.map((line) => line && h("div", {}, line))
  );
}
function tileElement(tile, ...extras) {
  const [cluster, count] = [isCluster(tile), tile.count ?? 0];
  const side2 = (tile.box?.[2] ?? 0) * (cluster ? 0.75 : 1) * Math.sqrt(devicePixelRatio) > THUMBNAIL ? 800 : THUMBNAIL;
  const note = present([tile.note, tile.missing && "File missing"]).join(" \xB7 ");
  const length = tile.duration !== void 0 && lengthOf(tile.duration);
  const members = (tile.members ?? []).map((member) => picture(member));
  const label = present([labelOf(tile), cluster && counted(count, "image"), length && `video, ${length}`]).join(", ");
  const element2 = h(
    `div.tile.${cluster ? "cluster" : "image"}.${tile.mark ?? ""}.${tile.missing ? "missing" : ""}`,
    { "data-ref": tile.ref },
    h(
      "div.pictures",
      { role: "img", "aria-label": label },
      picture(tile.image, side2),
      members.length && h("div.members", {}, members),
      tile.parent && detailsOf(tile, count)
    ),
    cluster && h("div.caption", { "aria-hidden": true }, nameElement(tile), h("span.count", {}, tile.note ?? figure(count))),
    !cluster && note && h("span.note", {}, note),
    length && h("span.note.length", { "aria-hidden": true }, icon("play"), length),
    extras
  );
  return standFor(tile, element2);
}
function selectableTile(tile, ...extras) {
  const controls2 = !tile.isCopy && [control("select", "check", "Select"), control("menu", "dots", "Actions")];
  const element2 = tileElement(tile, controls2, extras);
  return Object.assign(element2, { role: "option", tabIndex: 0, ariaSelected: String(isSelected(tile)) });
}

// src/comparison.ts
var TITLES = {
  "above the cut": "The last that are taken",
  after: "After",
  before: "Before",
  "below the cut": "The first that are left out",
  "in order": "In order"
};
var lineList = (lines2) => lines2.length && h(
  "ul.lines",
  {},
  lines2.map((line) => h("li", {}, line))
);
var tileSection = (title, tiles, ...rest) => h(
  `section.${tiles.some(isCluster) ? "clusters" : "images"}`,
  { "aria-label": title },
  h("h3", {}, title),
  h(
    "div.tiles",
    {},
    tiles.map((tile) => tileElement(tile))
  ),
  rest
);
function reworded(tile) {
  if (tile.section !== "before" || tile.mark !== "out") return tile;
  return { ...tile, mark: void 0, note: `${figure(tile.count ?? 0)}, regrouped` };
}
var moreClusters = (others) => others.length && [
  h("h3", {}, `And ${figure(others.length)} more`),
  h(
    "div.chips",
    {},
    others.map((other) => h("span.chip", {}, nameElement(other), h("span.count", {}, figure(other.count))))
  )
];
var comparedTiles = (tiles) => h(
  "div.comparison",
  {},
  [...Map.groupBy(tiles, (tile) => tile.section ?? "")].map(
    ([name, members]) => tileSection(TITLES[name] ?? "The images", members.map(reworded))
  )
);
function comparison(facts, heir) {
  const tiles = facts.sections.length ? facts.sections.flatMap((section3) => section3.tiles) : facts.tiles;
  const others = facts.sections.flatMap((section3) => section3.others);
  const concerned = facts.moved || facts.tagged + facts.untagged;
  const section2 = ([name, members]) => {
    const some = name === "moved" && concerned > members.length;
    const title = TITLES[name] ?? (some ? `The ${counted(members.length, "least typical image")}` : "The images");
    return [
      tileSection(title, members.map(reworded), name === "after" && moreClusters(others)),
      name === "before" && heir.length && tileSection("After", heir)
    ];
  };
  return h("div.comparison", {}, [...Map.groupBy(tiles, (tile) => tile.section ?? "")].map(section2));
}

// src/intents/ordering.ts
function placeOf(to, others, now) {
  if ("place" in to) return to.place;
  if ("by" in to) return now + to.by;
  const place2 = others.indexOf(to.beside);
  if (place2 < 0) return others.length;
  return place2 >= now ? place2 + 1 : place2;
}
async function orderingPlan(intent) {
  const { tag, move } = intent;
  const order2 = (await ask("tag_order", { tag })).images;
  if (!move) {
    return {
      title: `Give ${quoted(tag)} an order`,
      actions: [{ do: "order", tag, images: order2 }],
      remarks: ["It starts by date. You can then drag its images into place."]
    };
  }
  const [picked, placed2] = [new Set(move.images), new Set(order2)];
  const unplaced = move.unplaced ?? move.images.filter((ref) => !placed2.has(ref));
  const moved2 = /* @__PURE__ */ new Set([...order2.filter((ref) => picked.has(ref)), ...unplaced]);
  if (!moved2.size) throw new Refused({ code: "not_found" });
  const others = order2.filter((ref) => !picked.has(ref));
  const first = order2.findIndex((ref) => picked.has(ref));
  const place2 = Math.min(Math.max(placeOf(move.to, others, first < 0 ? order2.length : first), 0), others.length);
  return {
    title: `Move ${counted(moved2.size, "image")} to place ${figure(place2 + 1)} of ${quoted(tag)}`,
    actions: [{ do: "order", tag, images: [...others.slice(0, place2), ...moved2, ...others.slice(place2)] }],
    intent: { ...intent, move: { ...move, unplaced } }
  };
}

// src/routes.ts
var SHOWING_THE_PAST = ["timeline", "places", "people"];
var LISTS = ["like", "unlike", "exclude", "between", "point", "inside", "typedAs"];
function addressOf(view, args) {
  const query = new URLSearchParams();
  for (const [name, value] of Object.entries(args)) {
    for (const part of [value].flat()) {
      const text2 = typeof part === "object" ? JSON.stringify(part) : String(part);
      if ((part || part === 0) && text2 !== "{}") query.append(name, text2);
    }
  }
  query.sort();
  return `#${view}${query.size ? "?" : ""}${query}`;
}
function whereOf(text2) {
  try {
    const where = JSON.parse(text2);
    return where?.constructor === Object ? where : { unreadable: text2 };
  } catch {
    return { unreadable: text2 };
  }
}
function routeOf(address) {
  const [, view, rest] = address.match(/^#?([^?]*)\??(.*)$/) ?? [];
  const query = new URLSearchParams(rest);
  const read = (name, text2) => {
    if (name === "where") return whereOf(text2);
    return LISTS.includes(name) ? query.getAll(name) : text2;
  };
  const args = [...query].map(([name, text2]) => [name, read(name, text2)]);
  return { view: view || "browse", args: Object.fromEntries(args) };
}
var without = (args, ...names) => Object.fromEntries(Object.entries(args).filter(([name]) => !names.includes(name)));
var viewAddress = ({ view, args }, ...ignored) => addressOf(view, without(args, "photo", ...ignored));
var toolArguments = (args) => without(args, "photo", "hits", "typed", "typedAs", "nearest", "called", "groups", "inside", "occasion");
function visit(address, replace = false) {
  const same = state.routed && address === addressOf(state.route.view, state.route.args);
  host.visit(address, replace || same);
}
var go = (view, args = {}, replace = false) => visit(addressOf(view, args), replace);
var showOnly = (where) => go(where.tag ? "browse" : "timeline", { where, subtree: Boolean(where.tag), ...version() });
var amend = (changes, replace = false) => go(state.route.view, { ...state.route.args, ...changes }, replace);
var browse = (cluster, args = {}, replace = false) => go("browse", { cluster: cluster === ROOT.ref ? null : cluster, ...args, ...version() }, replace);
var isSideways = () => state.route.view === "browse" && Boolean(state.route.args.point || state.route.args.between);
function filters() {
  const { view, args } = state.route;
  return { where: args.where, hits: args.hits ?? (view === "browse" && !isSideways() ? args.sheet : void 0) };
}
function descend(cluster, args = {}) {
  const here = state.route.args;
  browse(cluster, { ...filters(), called: cluster === here.cluster && here.called, ...args });
}
var sideways = (sheet2, from, limit = state.settings.reach) => descend(void 0, { sheet: sheet2, ...from, limit });
function travel(to, replace = false) {
  if (!to.preview && SHOWING_THE_PAST.includes(state.route.view))
    return amend({ photo: null, at: null, preview: null, ...to }, replace);
  const stays = state.route.view === "browse" && !isSideways();
  const place2 = stays ? state.route.args : { cluster: state.view?.path?.at(-1)?.ref, ...filters() };
  go("browse", { ...place2, photo: null, at: null, preview: null, ...to }, replace);
}
function above() {
  const isWithin = state.route.view !== "browse" || isSideways() || state.route.args.limit;
  return state.view?.path?.at(isWithin ? -1 : -2);
}
function goUp() {
  const cluster = above();
  if (state.view?.up) visit(state.view.up);
  else if (cluster) descend(cluster.ref);
}
var isRanking = () => state.route.view === "search" && !state.route.args.order;

// src/screens/review_tabs.ts
var LABELS = { unsure: "Unsure", misfiled: "Misfiled", duplicates: "Duplicates" };
var counts = { key: "", of: {} };
var askSuggestions = (given) => ask("search", given);
async function countOf(list2, { within, where }) {
  try {
    if (list2 !== "duplicates") return figure((await askSuggestions({ order: list2, within, where, limit: 1 })).ranked);
    const { total: total2, unchecked } = await ask("duplicates", { within });
    return unchecked ? `${figure(total2)}+` : figure(total2);
  } catch (error) {
    return isRefusal(error, "not_found") ? "0" : "";
  }
}
function reviewTabs(shown2, left, args) {
  const { within, where } = args;
  const key = JSON.stringify([state.status?.head, within, where]);
  if (counts.key !== key) counts = { key, of: {} };
  counts.of[shown2] = Promise.resolve(figure(left));
  const tab = (list2) => {
    const count = h("span.count");
    counts.of[list2] ??= countOf(list2, args);
    counts.of[list2].then((text2) => fill(count, text2));
    const onclick = () => list2 === "duplicates" ? go(list2, { within }) : go("review", { order: list2 !== "unsure" && list2, within, where });
    return h("button", { onclick, "aria-pressed": list2 === shown2, "data-key": list2 }, LABELS[list2], " ", count);
  };
  const lists = Object.keys(LABELS);
  return h("div.segments", { role: "group", "aria-label": "Lists to review" }, lists.map(tab));
}

// src/intents/reviewing.ts
var questionOf = (image, { home, to }) => [image, home?.ref, to.ref].join(" ");
var questionsOf = (groups) => new Map(groups.flatMap((group) => group.images.map((image) => [image, questionOf(image, group)])));
async function reviewingPlan({ shown: shown2, accepted, rejected }) {
  const seen = questionsOf(shown2.groups);
  const { sheet: sheet2, tiles, groups } = await askSuggestions({ order: shown2.order, within: shown2.sheet, limit: seen.size });
  const open3 = questionsOf(groups);
  const holds = (image) => open3.get(image) === seen.get(image);
  const [moving2, staying] = [accepted.filter(holds), rejected.filter(holds)];
  const decided = moving2.length + staying.length;
  if (!decided) throw new Refused({ code: "not_found" });
  const dropped = accepted.length + rejected.length - decided;
  const except = refsOf(tiles).filter((ref) => !moving2.includes(ref));
  return {
    title: `Apply ${counted(decided, "decision")}`,
    actions: present([
      moving2.length && { do: "move_image", images: [sheet2], except },
      staying.length && { do: "confirm", images: staying }
    ]),
    remarks: present([
      staying.length && `Confirmed in place, and not suggested again: ${counted(staying.length, "image")}.`,
      dropped && `Left out, because the image or its suggestion has changed since: ${counted(dropped, "decision")}.`
    ])
  };
}

// src/intents/ruling.ts
var SETTLING = "The extra files go on the list of removable files. No file is touched.";
var DISMISSING = "Every file stays, and none will be listed as removable.";
var keyOf = ({ kind, decision, images: images2, paths }) => JSON.stringify([kind, decision, images2, paths]);
var refOf = (sheet2, { group }) => `${sheet2}.${group}`;
function albumsAtRisk({ albums, roles }, keeper) {
  const goes = (place2) => place2 !== keeper && (roles[place2] === "extra" || roles[place2] === "best");
  const losing = present(albums.filter((album, place2) => goes(place2) && album?.ref !== albums[keeper]?.ref));
  return losing.map(
    (album) => `${mention(album)} holds a copy but not the one to keep, and loses it if you remove it.`
  );
}
async function rulingPlan(intent) {
  const { sheet: sheet2, groups } = await ask("duplicates", intent.list);
  const among = (keys) => groups.filter((group) => keys.includes(keyOf(group)));
  const [settled, dismissed2] = [among(intent.settled), among(intent.dismissed)];
  const decided = settled.length + dismissed2.length;
  if (!decided) throw new Refused({ code: "not_found" });
  const dropped = intent.settled.length + intent.dismissed.length - decided;
  return {
    title: `Apply ${counted(decided, "decision")}`,
    actions: present([
      settled.length && { do: "settle", images: settled.map((group) => refOf(sheet2, group)) },
      dismissed2.length && { do: "dismiss", images: dismissed2.map((group) => refOf(sheet2, group)) }
    ]),
    remarks: present([
      settled.length && `Settled: ${counted(settled.length, "group")}. ${SETTLING}`,
      ...new Set(settled.flatMap((group) => albumsAtRisk(group, 0))),
      dismissed2.length && `Not duplicates: ${counted(dismissed2.length, "group")}. ${DISMISSING}`,
      dropped && `Left out, because the group has changed or left this page since: ${counted(dropped, "decision")}.`
    ])
  };
}

// src/intents/writing.ts
async function textOf(owner) {
  if (!isCluster(owner)) return (await ask("story", { image: owner.ref })).caption ?? "";
  if (owner.ref === ROOT.ref) return (await ask("status")).standing_note ?? "";
  return (await ask("browse", { cluster: owner.ref, limit: 1 })).about ?? "";
}
async function writingPlan({ title, owner, old, text: text2 }) {
  const now = await textOf(owner);
  const subject = isCluster(owner) ? { cluster: owner.ref } : { image: owner.ref };
  return {
    title,
    actions: [{ do: "describe", ...subject, text: text2 }],
    remarks: present([now && now !== old && `This replaces what was written in the meantime: ${quoted(now)}.`])
  };
}

// src/intents/index.ts
function today(intent) {
  if (intent.kind === "ordering") return orderingPlan(intent);
  if (intent.kind === "ruling") return rulingPlan(intent);
  return intent.kind === "reviewing" ? reviewingPlan(intent) : writingPlan(intent);
}
var planFor = async (intent) => ({
  intent,
  refusals: intent.refusals,
  ...await today(intent)
});

// src/memory.ts
var SAVE_MILLISECONDS = 200;
function saver(save) {
  let timer2;
  const saveNow = () => {
    clearTimeout(timer2);
    timer2 = void 0;
    save();
  };
  addEventListener("pagehide", saveNow);
  return () => {
    timer2 ??= setTimeout(saveNow, SAVE_MILLISECONDS);
  };
}
var Memory = class {
  #name;
  #most;
  #values;
  constructor(name, most) {
    this.#name = name;
    this.#most = most;
  }
  /** Read at first use, since the host is not known when modules load. */
  #loaded() {
    this.#values ??= new Map(JSON.parse(host.storage?.getItem(this.#name) ?? "[]"));
    return this.#values;
  }
  get(key) {
    return this.#loaded().get(key);
  }
  set(key, value) {
    const values = this.#loaded();
    values.delete(key);
    values.set(key, value);
    for (const oldest of [...values.keys()].slice(0, -this.#most)) values.delete(oldest);
    try {
      host.storage?.setItem(this.#name, JSON.stringify([...values]));
    } catch {
      host.storage?.removeItem(this.#name);
    }
  }
};

// src/patience.ts
async function askPatiently(name, given) {
  const answer = await askOrJob(name, given);
  if (answer.kind !== "job") return answer;
  for (; ; ) {
    await new Promise((resolve) => setTimeout(resolve, host.pulseMilliseconds));
    const report = (await ask("status")).jobs.find(({ job }) => job === answer.job);
    if (report?.result) return report.result;
    if (report?.state !== "running") throw new Refused(report?.error ?? { code: "stopped" });
  }
}

// src/stage.ts
var AHEAD = 300;
var MOST_REQUESTS = 3;
var sheet;
var sheetZoom;
var pages = [];
var requests = /* @__PURE__ */ new Map();
var mounted = /* @__PURE__ */ new Map();
var current;
function canvas() {
  const { tile, zoom } = state.settings;
  const within = (length, least) => Math.min(Math.max(length, least), 8e3);
  return { width: within($("stage").clientWidth, 200), height: within($("stage").offsetHeight, 100), tile, zoom };
}
var loadedTiles = () => pages.flat();
var currentTile = () => current;
var pageOf = ({ first }, place2) => Math.floor(place2 / first.tiles.length);
var lastPage = (of) => pageOf(of, of.total - 1);
var topOf = (of, index) => of.tops?.[index] ?? index * of.first.size[1];
function pageAt({ tops, first }, y) {
  const row2 = first.tiles[0]?.box[3] ?? 0;
  return Math.max(0, tops ? tops.findLastIndex((top) => top + row2 <= y) : Math.floor(y / first.size[1]));
}
function addPage(to, index, page) {
  const [top, start2] = [to.tops ? 0 : index * to.first.size[1], index * to.first.tiles.length];
  const tiles = page.tiles.map((tile, step3) => ({ ...tile, top: top + tile.box[1], place: start2 + step3 }));
  pages[index] = tiles;
  keepPictures(page.pictures ?? {});
  if (index === lastPage(to)) $("sheet").style.height = `${top + page.size[1]}px`;
  return tiles;
}
function showSheet(shown2, room) {
  [sheet, pages, requests, mounted, current] = [shown2, [], /* @__PURE__ */ new Map(), /* @__PURE__ */ new Map(), void 0];
  sheetZoom = room.zoom;
  fill($("sheet")).hidden = !shown2;
  $("stage").classList.toggle("spatial", Boolean(shown2?.first.tiles.some(isTreeCluster)));
  if (!shown2) return;
  const [width, height] = shown2.first.size;
  Object.assign($("sheet").style, {
    width: `${width}px`,
    height: `${(shown2.tops ? 1 : lastPage(shown2) + 1) * height}px`
  });
  $("stage").classList.toggle("fits", height <= room.height - 32);
  addPage(shown2, 0, shown2.first);
}
async function loadPage(index) {
  const [from, mine] = [sheet, requests];
  if (!from || index < 0 || index > lastPage(from)) return [];
  const known = pages[index] ?? mine.get(index);
  if (known) return known;
  const arrived = (page) => {
    if (from !== sheet) return [];
    const tiles = addPage(from, index, page);
    mountVisible();
    emit("tiles");
    return tiles;
  };
  const request2 = from.page(index).finally(() => mine.delete(index)).then(arrived);
  mine.set(index, request2);
  return request2;
}
var tileAt = async (place2) => sheet && (await loadPage(pageOf(sheet, place2))).find((tile) => tile.place === place2);
function mount(tile) {
  const element2 = selectableTile(
    tile,
    isRanking() && [control("like", "plus", "More like this"), control("unlike", "minus", "Less like this")]
  );
  const [left, , width, height] = tile.box;
  Object.assign(element2.style, { left: `${left}px`, top: `${tile.top}px`, width: `${width}px`, height: `${height}px` });
  element2.classList.toggle("hit", Boolean(sheet?.cut && tile.rank && tile.rank <= sheet.cut));
  element2.tabIndex = tile === current ? 0 : -1;
  mounted.set(tile, $("sheet").appendChild(element2));
  return element2;
}
function mountVisible() {
  if (!sheet) return;
  const [from, to] = [$("stage").scrollTop - AHEAD, $("stage").scrollTop + $("stage").clientHeight + AHEAD];
  const near2 = (tile) => tile.top + tile.box[3] > from && tile.top < to;
  for (const [tile, element2] of mounted) {
    if (near2(tile) || tile === current || element2.matches(".lifted")) continue;
    element2.remove();
    mounted.delete(tile);
  }
  for (let index = pageAt(sheet, from); index <= lastPage(sheet); index++) {
    if (topOf(sheet, index) > to + 2 * AHEAD) break;
    const page = pages[index];
    if (page) page.filter((tile) => near2(tile) && !mounted.has(tile)).forEach(mount);
    else if (!requests.has(index) && requests.size < MOST_REQUESTS) loadPage(index);
  }
}
function makeCurrent(tile) {
  if (current) mounted.get(current)?.setAttribute("tabindex", "-1");
  current = tile;
  const element2 = mounted.get(tile) ?? mount(tile);
  element2.tabIndex = 0;
  return element2;
}
function pointOnSheet({ x, y }) {
  if (!sheet || !$("stage").matches(".spatial")) return null;
  const { left, top } = $("sheet").getBoundingClientRect();
  const [width, height] = sheet.first.size;
  const within = (length, most) => Math.round(Math.min(Math.max(length, 0), most));
  return [within(x - left, width), within(y - top, height)];
}
function startStage() {
  $("stage").addEventListener("scroll", mountVisible, { passive: true });
  $("sheet").addEventListener("focusin", ({ target }) => {
    const tile = [...mounted.keys()].find((other) => other === itemOf(target));
    if (tile) makeCurrent(tile);
  });
}

// src/focus.ts
var focusedElement = () => closest(document.activeElement, "#stage .tile");
var focusedTile = () => itemOf(focusedElement());
var panelTiles = () => [...$("panel").querySelectorAll(".tile")];
var focusTile = (tile) => tile && makeCurrent(tile).focus();
function focusStage(ref) {
  const tile = loadedTiles().find((other) => other.ref === ref) ?? currentTile();
  if (tile) focusTile(tile);
  else (panelTiles().find((other) => other.dataset.ref === ref) ?? panelTiles()[0] ?? $("stage")).focus();
}
function nearest(all, from, [dx, dy], corner) {
  const [left, top] = corner(from);
  const cost = (other) => {
    const [x, y] = [corner(other)[0] - left, corner(other)[1] - top];
    const along = x * dx + y * dy;
    return along > 0 ? along + 3 * Math.abs(x * dy + y * dx) : Infinity;
  };
  return all.reduce((best, other) => cost(other) < cost(best) ? other : best, from);
}
function cornerOf(element2) {
  const { left, top } = element2.getBoundingClientRect();
  return [left, top];
}
function moveToNeighbour(direction) {
  const [element2, tile] = [focusedElement(), currentTile()];
  if (!element2) focusStage();
  else if (sheet && tile) focusTile(nearest(loadedTiles(), tile, direction, ({ box, top }) => [box[0], top]));
  else nearest(panelTiles(), element2, direction, cornerOf).focus();
}

// src/selection.ts
var memory = new Memory("selection", 1);
var anchor;
var awaited2 = /* @__PURE__ */ new Set();
function select(tiles, selected = true) {
  for (const tile of tiles) {
    if (!selected) state.selection.delete(tile.ref);
    else if (!tile.isCopy) state.selection.set(tile.ref, tile);
  }
  for (const element2 of document.querySelectorAll("#stage .tile")) {
    element2.ariaSelected = String(isSelected(itemOf(element2)));
  }
  document.body.classList.toggle("selecting", state.selection.size > 0);
  emit("selection");
}
var selectedTiles = () => [...state.selection.values()];
var isSelecting = () => state.selection.size > 0 || awaited2.size > 0;
async function wholeSelection() {
  await Promise.all(awaited2);
  return selectedTiles();
}
function clearSelection() {
  awaited2.clear();
  select(selectedTiles(), false);
}
async function listed(args, from, last) {
  let runs2 = [];
  for (let first = from; first <= last; ) {
    const stretch = await ask("stretch", { ...args, first, last });
    runs2 = runs2.concat(stretch.runs);
    if (stretch.last >= stretch.total) break;
    first = stretch.last + 1;
  }
  return imagesIn(runs2);
}
var unloaded = ({ args, start: start2 }, from, to) => listed(args, start2 + from, start2 + to);
async function tilesBetween(of, from, to) {
  const [first, last, perPage] = [pageOf(of, from), pageOf(of, to), of.first.tiles.length];
  const pages2 = of.list ? [first, last] : Array.from({ length: last - first + 1 }, (_, step3) => first + step3);
  const [between, ...loaded] = await Promise.all([
    of.list ? unloaded(of.list, (first + 1) * perPage, last * perPage - 1) : [],
    ...pages2.map(loadPage)
  ]);
  if (of !== sheet) throw new Refused({ code: "stopped" });
  return between.concat(loaded.flat().filter(({ place: place2 }) => from <= place2 && place2 <= to));
}
async function allTiles(of) {
  const shown2 = () => state.shownRoute && viewAddress(state.shownRoute);
  const address = shown2();
  try {
    return await tilesBetween(of, 0, of.total - 1);
  } catch (error) {
    if (!sheet || sheet === of || shown2() !== address) throw error;
    return allTiles(sheet);
  }
}
async function selectRange(range) {
  const selected = range.then(
    (tiles) => {
      if (awaited2.delete(selected)) select(tiles);
    },
    (error) => {
      if (awaited2.delete(selected)) throw error;
    }
  );
  awaited2.add(selected);
  await selected;
}
function selectAll() {
  if (sheet) return selectRange(allTiles(sheet));
  select(present(panelTiles().map(itemOf)));
}
function toggle(tile, range = false) {
  const [from, to] = [anchor, tile.ref].map((ref) => loadedTiles().find((other) => other.ref === ref)?.place);
  anchor = tile.ref;
  if (range && sheet && from !== void 0 && to !== void 0)
    selectRange(tilesBetween(sheet, Math.min(from, to), Math.max(from, to)));
  else if (!tile.isCopy) select([tile], !isSelected(tile));
}
var withSelection = (tile) => isSelected(tile) ? selectedTiles() : [tile];
async function refreshClusters() {
  const clusters = selectedTiles().filter(isTreeCluster);
  if (!clusters.length) return;
  const found = await ask("clusters", { clusters: refsOf(clusters) });
  for (const cluster of clusters) {
    const now = found.clusters.find(({ ref }) => ref === cluster.ref);
    let count = now?.count;
    if (now && cluster.filter) {
      const { where, hits } = cluster.filter;
      count = (await ask("stretch", { cluster: now.ref, where, sheet: hits, last: 1 })).total;
    }
    if (!now) state.selection.delete(cluster.ref);
    else if (isSelected(cluster)) state.selection.set(cluster.ref, { ...cluster, ...now, count });
  }
  select([]);
}
async function goneOf(images2) {
  if (!images2.length) return /* @__PURE__ */ new Set();
  const left = new Set(refsOf(await listed({ among: runsOf(images2) }, 1, images2.length)));
  return new Set(refsOf(images2).filter((ref) => !left.has(ref)));
}
async function dropGoneImages() {
  const images2 = selectedTiles().filter((tile) => !isCluster(tile));
  if (!images2.length) return;
  const gone = await goneOf(images2);
  select(
    images2.filter(({ ref }) => gone.has(ref)),
    false
  );
}
async function recountGroups() {
  for (const group of selectedTiles().filter(isGroup)) {
    const { where, hits } = group.filter ?? {};
    const { total: count } = await ask("stretch", { cluster: group.ref, where, sheet: hits, last: 1 }).catch(
      (error) => {
        if (!isRefusal(error, "not_found")) throw error;
        return { total: 0 };
      }
    );
    if (isSelected(group)) select([{ ...group, count }], count > 0);
  }
}
function refreshGroups() {
  const selected = new Map(
    selectedTiles().filter(isCluster).map((tile) => [tile.address, tile])
  );
  for (const tile of loadedTiles()) {
    const earlier = tile.address && selected.get(tile.address);
    if (!earlier || earlier.ref === tile.ref) continue;
    state.selection.delete(earlier.ref);
    select([tile]);
  }
}
function keepSelection() {
  const tiles = selectedTiles();
  memory.set("", { images: runsOf(tiles.filter((tile) => !isCluster(tile))), clusters: tiles.filter(isCluster) });
}
function startSelection() {
  const kept3 = memory.get("");
  if (kept3) select(imagesIn(kept3.images).concat(kept3.clusters));
  for (const refresh of [dropGoneImages, refreshClusters, recountGroups]) on("status", refresh);
  on("view", refreshGroups);
  on("tiles", refreshGroups);
  on("selection", saver(keepSelection));
}

// src/plans.ts
var takingAll = (plan) => ({
  ...plan,
  actions: plan.actions.map(
    (action) => ["create", "move_image", "sort"].includes(action.do) ? { ...action, take: true } : action
  )
});
async function forToday(plan) {
  const named = plan.actions.flatMap(({ images: images2 = [] }) => images2.filter((ref) => ref.startsWith("i")));
  const gone = await goneOf(named.map(imageItem));
  const actions = plan.actions.map((action) => {
    const images2 = action.images?.filter((ref) => !gone.has(ref));
    return images2?.length ? { ...action, images: images2 } : action;
  });
  return { ...plan, title: void 0, actions };
}

// src/sort_report.ts
function albumSection(album, { tiles, created }) {
  const doubts = tiles.filter(({ to }) => to === album.ref);
  const counts2 = present([`${figure(album.filed)} filed`, album.unsure && `${figure(album.unsure)} to review`]);
  return h(
    "section.sorted",
    { "aria-label": album.path },
    h(
      "header",
      {},
      nameElement({ ...album, name: album.path }),
      created.includes(album.ref) && h("span.pill", {}, "New"),
      h("span.count", {}, counts2.join(" \xB7 "))
    ),
    h(
      "div.tiles",
      {},
      doubts.map((tile) => tileElement({ ...tile, note: tile.section === "unsure" ? "To review" : void 0 }))
    )
  );
}
var sortReport = (facts, { albums }) => [
  facts.tiles.length && h("p.quiet", {}, "The pictures are those that the sort is least sure of."),
  h(
    "div.comparison",
    {},
    albums.map((album) => albumSection(album, facts))
  )
];
function besideReport(facts) {
  const reported = new Set(facts.sort?.albums.map(({ ref }) => ref));
  return { ...facts, albums: facts.albums.filter(({ album, went_to: to }) => !reported.has(album.ref) || to.length) };
}

// src/stray_keys.ts
var MODIFIERS = ["Alt", "Control", "Meta", "Shift"];
var MEANT_ELSEWHERE = ["ArrowLeft", "ArrowRight", "Backspace"];
var keystrokes = 0;
addEventListener(
  "keydown",
  ({ key, repeat }) => {
    if (!repeat && !MODIFIERS.includes(key)) keystrokes++;
  },
  true
);
function watchKeys() {
  const before = keystrokes;
  return () => keystrokes > before;
}
function focusUntilTyping(button2, aside) {
  button2.focus();
  button2.onkeydown = ({ key, ctrlKey, metaKey }) => {
    const isLetter = key.length === 1 && key !== " " && !ctrlKey && !metaKey;
    if (isLetter || MEANT_ELSEWHERE.includes(key)) aside.focus();
  };
}

// src/previews.ts
var WORKED_OUT_AGAIN = "The collection changed in the meantime, so this was worked out again. Check it once more.";
var NOT_OURS = "The collection has changed since this was proposed. Ask for the change again.";
var ANSWERED = "answered";
var MOST_AFTER = 48;
var plans = new Memory("plans", 20);
async function previewOf(plan) {
  let facts = await askPatiently("preview", { actions: plan.actions });
  if (plan.nested) {
    const actions = plan.nested.map((cluster) => ({ do: "nest", cluster, under: facts.created[0] }));
    facts = await ask("preview", { preview: facts.preview, actions });
  }
  plans.set(facts.preview, plan);
  return facts;
}
async function inFull(first) {
  const facts = { ...first };
  for (let page = first; page.page < page.pages && !page.groups.length; ) {
    page = await ask("preview", { preview: first.preview, page: page.page + 1 });
    facts.albums = [...facts.albums, ...page.albums];
    facts.texts = [...facts.texts, ...page.texts];
  }
  return facts;
}
async function heirAfter({ preview, sections, albums }) {
  const has = (name) => sections.some(({ tiles }) => tiles[0]?.section === name);
  if (!has("before") || has("after")) return [];
  const cluster = albums.find(({ state: state2 }) => state2 === "gone")?.went_to[0]?.album?.ref;
  return (await ask("browse", { cluster, preview, limit: MOST_AFTER })).tiles;
}
async function dialogFor(first, { warning, back } = {}, hasTyped = watchKeys()) {
  const { preview } = first;
  const [facts, heir, { tally }] = await Promise.all([
    inFull(first),
    heirAfter(first),
    ask("preview_state", { preview })
  ]);
  const [plan, lines2] = [plans.get(preview), previewLines(besideReport(facts))];
  return () => {
    const problem = h("div.problem", { role: "alert" });
    const setCommitting = (committing) => {
      hold(element2, committing);
      for (const other of element2.querySelectorAll("footer button:not(.primary)"))
        other.disabled = committing;
    };
    const act = (label, work, kind) => button(
      label,
      async () => {
        if (element2.ariaBusy === "true") return;
        element2.ariaBusy = "true";
        try {
          const next2 = await work();
          if (!element2.open) return;
          element2.close(ANSWERED);
          next2?.();
        } catch (error) {
          fill(problem, refusalOf(error, { stale: NOT_OURS, ...plan?.refusals }));
        }
        element2.ariaBusy = "false";
      },
      kind
    );
    const leave = (work) => () => {
      element2.close(ANSWERED);
      work();
    };
    const acceptButton = act("Accept", () => accept(preview, back, setCommitting), "primary");
    const body = h(
      "div.body",
      { tabIndex: 0 },
      warning && h("p.remark", {}, warning),
      facts.sort && facts.provisional && h(
        "p.remark",
        {},
        `${counted(facts.provisional, "image")} had only a first look. A sort is surer after the scan.`
      ),
      lineList([...lines2.length ? lines2 : [`${tallyLine(tally)}.`], ...plan?.remarks ?? []]),
      plan && facts.left_in_other_albums && h(
        "p",
        {},
        act("Take them too", () => prepare(takingAll(plan)), "link")
      ),
      facts.sort ? sortReport(facts, facts.sort) : comparison(facts, heir),
      details(...present([`${preview}: ${facts.summary}`, ...facts.notes]))
    );
    const element2 = dialog(
      "wide",
      "Preview",
      h("header", {}, h("span.pill", {}, "Preview"), h("h2", {}, plan?.title ?? tallyLine(tally))),
      body,
      problem,
      h(
        "footer",
        {},
        !version().preview && button(
          "Browse the result",
          leave(() => travel({ preview })),
          "link"
        ),
        button(version().preview ? "Close" : "Cancel", () => element2.close(), "plain"),
        acceptButton
      )
    );
    element2.addEventListener("close", () => element2.returnValue !== ANSWERED && back?.());
    if (hasTyped()) body.focus();
    else focusUntilTyping(acceptButton, body);
  };
}
function prepare(wanted2, showing) {
  const hasTyped = watchKeys();
  return working(async () => {
    const plan = "kind" in wanted2 ? await planFor(wanted2) : wanted2;
    try {
      return await dialogFor(await previewOf(plan), showing, hasTyped);
    } catch (error) {
      if (!isRefusal(error, "in_other_albums")) throw error;
      const warning = "All of these images are in other albums, and would leave them.";
      return dialogFor(await previewOf(takingAll(plan)), { ...showing, warning }, hasTyped);
    }
  });
}
var propose = (plan) => prepare(plan).then(
  (show3) => show3(),
  (error) => toast(refusalOf(error, plan.refusals), { failed: true })
);
async function accept(preview, back, setCommitting) {
  try {
    setCommitting?.(true);
    await write("commit", { preview }).finally(() => setCommitting?.(false));
  } catch (error) {
    const plan = plans.get(preview);
    if (!plan || !isRefusal(error, "stale", "not_found")) throw error;
    return prepare(plan.intent ?? await forToday(plan), { warning: WORKED_OUT_AGAIN, back });
  }
  if (version().preview) travel({}, true);
  return void 0;
}
var canWorkOutAgain = (preview) => Boolean(plans.get(preview));
var acceptBrowsed = (preview) => accept(preview).then(
  (show3) => show3?.(),
  (error) => toast(refusalOf(error, { stale: NOT_OURS }), { failed: true })
);
var reopen = async (preview) => (await dialogFor(await ask("preview", { preview })))();

// src/banner.ts
var STATES = {
  open: "Preview, not yet accepted",
  stale: "The collection has changed since this preview",
  accepted: "This preview was accepted",
  "taken back": "This preview was accepted, and taken back since"
};
var latest = 0;
var toNow = (label = "Back to now") => button(label, () => travel({}), "plain");
async function previewBanner(preview, writable) {
  const { state: standing, tally } = await ask("preview_state", { preview });
  const [open3, again] = [standing === "open", standing === "stale" && canWorkOutAgain(preview)];
  return [
    h("span", {}, `${STATES[standing]}. ${tallyLine(tally)}.`, technical(preview)),
    writable && open3 && button("Before and after", () => reopen(preview), "link"),
    toNow(open3 ? "Cancel" : void 0),
    writable && (open3 || again) && button(open3 ? "Accept" : "Work it out again", () => acceptBrowsed(preview), "primary")
  ];
}
var returnTo = (event, time) => propose({ title: `Return to ${timeOf(time)}`, actions: [{ do: "revert", to: event }] });
async function pastBanner(at, writable) {
  const [moment2] = (await askEvents({ until: at })).events;
  if (!moment2) return [h("span", {}, "The library before its first scan."), toNow()];
  return [
    h("span", {}, `The library as it was on ${timeOf(moment2.time)}. ${await deedOf(moment2.event)}.`, technical(at)),
    toNow(),
    writable && button("Return to this\u2026", () => returnTo(moment2.event, moment2.time), "primary")
  ];
}
async function drawBanner() {
  const [turn2, { at, preview }, writable] = [++latest, version(), state.status?.read_only === false];
  const asked = preview ? previewBanner(preview, writable) : at && pastBanner(at, writable);
  const content2 = asked && await asked.catch(() => [h("span", {}, "This version can't be shown."), toNow()]);
  if (turn2 !== latest) return;
  $("banner").hidden = !content2;
  refill($("banner"), content2);
}
var startBanner = () => on("view", drawBanner);

// src/decisions.ts
var VERDICTS = ["accept", "reject"];
var kept2 = new Memory("decisions", 20);
var boards = /* @__PURE__ */ new WeakMap();
var Board = class {
  #address = viewAddress(state.route);
  #cases = [];
  #intentOf;
  #tally = h("span.quiet.tally", { role: "status" });
  #clear = button("Clear", () => this.#mark(this.#cases), "link");
  #apply = button("Apply\u2026", () => this.apply(), "primary");
  #turners = [];
  /** Whether the marks have been previewed as they are now. */
  #proposed = false;
  constructor(intentOf2) {
    this.#intentOf = intentOf2;
  }
  /** Gives the two buttons of the case. Pressing one again takes its mark off. */
  add(given, labels) {
    const buttons = VERDICTS.map(
      (verdict) => h(
        `button.plain.${verdict}`,
        { onclick: () => this.#mark([added], added.verdict === verdict ? void 0 : verdict) },
        icon(verdict === "accept" ? "check" : "close"),
        labels[verdict]
      )
    );
    const added = { ...given, buttons, verdict: kept2.get(this.#address)?.[given.key] };
    given.element.classList.add("case");
    boards.set(given.element, this);
    this.#cases.push(added);
    return buttons;
  }
  /** Marks would be left behind on a page that is turned, so they are applied or cleared first. */
  pager(page, pages2, turn2) {
    const turner = (label, to) => {
      const element2 = button(label, () => turn2(to), "plain");
      this.#turners.push([element2, to >= 1 && to <= pages2]);
      return element2;
    };
    return pages2 > 1 && [turner("Previous", page - 1), `${page} of ${figure(pages2)}`, turner("Next", page + 1)];
  }
  /** For the bar, once all cases have been added. */
  controls() {
    this.#draw();
    return this.#cases.length > 0 && h("div.deciding", {}, this.#tally, this.#clear, this.#apply);
  }
  markRest(group, verdict) {
    const undecided = this.#cases.filter((each) => each.group === group && !each.verdict);
    this.#mark(undecided, verdict);
  }
  /** Marks the case that has the focus, and goes on. If none has, it only goes to the first open one in sight. */
  answer(verdict, withRest) {
    const place2 = this.#cases.findIndex(({ element: element2 }) => element2 === closest(document.activeElement, ".case"));
    const current2 = this.#cases[place2];
    if (current2) this.#mark([current2], verdict);
    if (current2 && !verdict) return;
    if (current2 && verdict && withRest) this.markRest(current2.group, verdict);
    const { top } = $("stage").getBoundingClientRect();
    const open3 = this.#cases.slice(place2 + 1).filter((each) => !each.verdict);
    const next2 = open3.find(({ element: element2 }) => current2 || element2.getBoundingClientRect().top >= top) ?? open3[0];
    next2?.element.querySelector(".tile")?.focus({ preventScroll: true });
    next2?.element.scrollIntoView({ block: "nearest" });
  }
  apply() {
    const [accepted, rejected] = [this.#refs("accept"), this.#refs("reject")];
    this.#proposed = accepted.length + rejected.length > 0;
    if (this.#proposed) propose(this.#intentOf(accepted, rejected));
  }
  /** The marked cases are about to go, and those that follow will start where the first of them is. */
  rewind() {
    if (this.#proposed) this.#cases.find((each) => each.verdict)?.element.scrollIntoView({ block: "nearest" });
  }
  #refs(verdict) {
    return this.#cases.filter((each) => each.verdict === verdict).map(({ ref }) => ref);
  }
  #mark(cases, verdict) {
    for (const each of cases) each.verdict = verdict;
    this.#proposed = false;
    const marks2 = this.#cases.flatMap((each) => each.verdict ? [[each.key, each.verdict]] : []);
    kept2.set(this.#address, Object.fromEntries(marks2));
    this.#draw();
  }
  #draw() {
    for (const { element: element2, buttons, verdict } of this.#cases) {
      if (element2.dataset.verdict === (verdict ?? "")) continue;
      element2.dataset.verdict = verdict ?? "";
      for (const each of buttons) each.ariaPressed = String(each.matches(`.${verdict}`));
    }
    const [accepted, rejected] = [this.#refs("accept").length, this.#refs("reject").length];
    const anyMarked = accepted + rejected > 0;
    fill(this.#tally, `${accepted} accepted \xB7 ${rejected} rejected \xB7 ${this.#cases.length - accepted - rejected} open`);
    this.#apply.disabled = this.#clear.disabled = !anyMarked;
    for (const [turner, leadsSomewhere] of this.#turners) turner.disabled = anyMarked || !leadsSomewhere;
  }
};
var boardOnShow = () => boards.get($("panel").querySelector(".case") ?? $("panel"));
var startDecisions = () => on("written", () => boardOnShow()?.rewind());
function keyHints() {
  const hints = { y: "accept", x: "reject", u: "unmark", a: "apply" };
  return h(
    "span.key-hints.quiet",
    {},
    Object.entries(hints).map(([key, words]) => h("span", {}, h("kbd", {}, key), ` ${words}`))
  );
}

// src/form.ts
var TYPED_IN = "input:not([type=radio], [type=checkbox], :disabled), textarea";
function contentOf(element2) {
  const controls2 = [...element2.querySelectorAll("input, textarea, select")];
  return JSON.stringify(controls2.map(({ value, checked }) => [value.trim(), checked]));
}
function form({ kind, title, verb, fields, work, refusals }) {
  let isSubmittedAgain = false;
  const submit = async () => {
    isSubmittedAgain = element2.ariaBusy === "true";
    const inputs = [...element2.querySelectorAll(TYPED_IN)];
    for (const input of inputs) input.value = input.value.trim();
    if (!inputs.every((input) => input.reportValidity()) || isSubmittedAgain) return;
    element2.ariaBusy = "true";
    const sent = contentOf(element2);
    try {
      const next2 = await work();
      if (!element2.open) return;
      if (typeof next2 !== "function" || sent === contentOf(element2)) {
        element2.close();
        if (typeof next2 === "function") next2();
        return;
      }
    } catch (error) {
      fill(problem, refusalOf(error, refusals));
      if (!inputs.some((input) => input === document.activeElement)) inputs[0]?.focus();
    }
    element2.ariaBusy = "false";
    if (isSubmittedAgain && sent !== contentOf(element2)) await submit();
  };
  const problem = h("div.problem", { role: "alert" });
  const buttons = [button("Cancel", () => element2.close(), "plain"), button(verb, submit, "primary")];
  const element2 = dialog(kind, title, h("h2", {}, title), fields, problem, h("footer", {}, buttons));
  element2.onkeydown = (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing || event.defaultPrevented) return;
    if (!(event.target instanceof Element && event.target.matches("input, textarea"))) return;
    event.preventDefault();
    submit();
  };
  return submit;
}

// src/question.ts
function question({ title, verb, field, work, suggestions = [], refusals }) {
  const suggest = (text2) => {
    input.value = text2;
    submit();
  };
  const input = h("input", { required: true, "aria-label": title, ...field });
  const chips = suggestions.map((text2) => button(text2, () => suggest(text2), "chip"));
  const fields = [input, h("div.chips", {}, chips)];
  const submit = form({ kind: "question", title, verb, fields, work: () => work(input.value), refusals });
  input.select();
}

// src/scope.ts
var MARKS = ["like", "unlike"];
var NARROWING = ["within", "called", "groups", "inside", "occasion", "hits"];
function scope() {
  const { view, args } = state.route;
  const { where = {}, hits } = filters();
  const { called, inside, occasion, typedAs = [] } = args;
  const cluster = isSideways() ? state.view?.path?.at(-1)?.ref : args.cluster ?? args.within;
  const kept3 = Object.entries(where).filter(([name]) => !typedAs.includes(name));
  return {
    within: cluster === ROOT.ref ? void 0 : cluster,
    called,
    groups: inside && (args.groups ?? view),
    inside,
    occasion,
    hits,
    where: kept3.length ? Object.fromEntries(kept3) : void 0
  };
}
var isNarrow = ({ within, inside, occasion, hits }) => Boolean(within || inside || occasion || hits);
function showScope({ within, called, groups, inside, occasion, hits, where, typed: typed2, typedAs }) {
  const shared = { hits, where, typed: typed2, typedAs, ...version() };
  if (groups) go(groups, { inside, ...shared });
  else if (occasion) go("timeline", { occasion, ...shared });
  else go("browse", { cluster: within, called, subtree: Boolean(where), ...shared });
}
function search(args) {
  if (args.text || args.like?.length) go("search", args);
  else showScope(args);
}
var currentSearch = () => isRanking() ? without(state.route.args, "sheet", "start", "photo") : scope();
function widen() {
  const { typed: typed2, typedAs } = state.route.args;
  search({ ...without(currentSearch(), ...NARROWING), where: filters().where, typed: typed2, typedAs });
}
function teach(mark2, refs) {
  const args = isRanking() ? currentSearch() : { where: filters().where };
  for (const side2 of MARKS) {
    const others = (args[side2] ?? []).filter((ref) => !refs.includes(ref));
    args[side2] = side2 === mark2 ? [...others, ...refs] : others;
  }
  search(args);
}

// src/tree.ts
async function pathTo(cluster) {
  if (!cluster) return [ROOT];
  return (await ask("browse", { cluster, limit: 1, ...version() })).path;
}
async function allAlbums() {
  const albums = [...state.status?.albums ?? []];
  for (let page = 2; albums.length < (state.status?.album_count ?? 0); page++) {
    albums.push(...(await ask("status", { show: "albums", page })).albums);
  }
  return albums;
}

// src/actions.ts
var HOW_MANY = { type: "number", min: "1", max: "400" };
var OFFERED_TAGS = 20;
function withName(title, value, plan, more = {}) {
  const field = { maxLength: 120, placeholder: "Name", value };
  const work = async (name) => prepare(await plan(name));
  question({ title, verb: "Preview", field, work, ...more, refusals: { ...NAMING, ...more.refusals } });
}
var creation = (name, fields) => ({
  title: `Make the album ${quoted(name)}`,
  actions: [{ do: "create", name, ...fields }]
});
var emptyAlbum = (under) => withName("New album", "", (name) => creation(name, { under }));
function newAlbum(coming, value = "") {
  const isAlbum = (tile) => isWholeCluster(tile) && Boolean(tile.name);
  withName("New album", value, async (name) => {
    const tiles = await coming;
    const [albums, rest] = [tiles.filter(isAlbum), tiles.filter((tile) => !isAlbum(tile))];
    return {
      ...creation(name, rest.length ? (await toMove(rest)).fields : {}),
      nested: albums.length ? refsOf(albums) : void 0
    };
  });
}
var albumOfBest = (sheet2, top, value = "") => withName("New album", value, (name) => creation(name, { images: [sheet2], top }));
async function tagging(kind, tag, tiles) {
  return {
    title: `${kind === "tag" ? "Add" : "Remove"} the tag ${quoted(tag)}`,
    actions: [{ do: kind, tag, images: await refsFor(tiles) }]
  };
}
function tagImages(tiles, kind = "tag") {
  const suggestions = Object.keys(state.status?.tags ?? {}).slice(0, OFFERED_TAGS);
  const [title, unchanged] = kind === "tag" ? ["Add a tag", "All of these have that tag already."] : ["Remove a tag", "None of these has that tag."];
  withName(title, "", async (tag) => tagging(kind, tag, await tiles), {
    suggestions,
    refusals: { no_change: unchanged }
  });
}
var rename = (cluster) => withName(cluster.name ? "Rename" : "Name this cluster", cluster.name ?? cluster.guess ?? "", (name) => ({
  title: cluster.name ? `Rename ${mention(cluster)}` : `Make the album ${quoted(name)}`,
  actions: [{ do: "rename", cluster: cluster.ref, name }]
}));
var mark = async (side2, tiles) => teach(side2, await refsFor(tiles));
var takeOut = async (tiles) => propose({
  title: "Take out of the album",
  actions: [{ do: "move_image", images: await refsFor(tiles), where: { in_album: true }, take: true, to: ROOT.ref }],
  refusals: { not_found: "None of these is in an album." }
});
var MOVING = {
  no_change: "That is there already.",
  not_allowed: "A cluster can't go inside itself. Pick a target outside it."
};
async function offerMove(place2, tiles, dropped) {
  const target = isCluster(dropped) ? dropped : dropped.parent && (await pathTo(dropped.parent)).at(-1);
  if (!target) return;
  const [to, there] = [target.ref, mention(target)];
  const [clusters, images2] = [tiles.filter(isWholeCluster), tiles.filter((tile) => !isWholeCluster(tile))];
  const moveImages = async (some) => {
    const { fields, count } = await toMove(some);
    const title = `Move ${counted(count, "image")} to ${there}`;
    await propose({ title, actions: [{ do: "move_image", ...fields, to }], refusals: MOVING });
  };
  const [first] = clusters;
  if (!first) return moveImages(images2);
  const one = tiles.length === 1;
  const what = one ? mention(first) : counted(tiles.length, "tile");
  const whole = (title, action) => async () => {
    const actions = clusters.map(({ ref }) => ({ ...action, cluster: ref }));
    if (images2.length) actions.push({ do: "move_image", ...(await toMove(images2)).fields, to });
    await propose({ title, actions, refusals: MOVING });
  };
  const pictured = present(tiles.map(({ image }) => image && { ref: image, count: 1 }));
  menu(place2, `Move to ${there}`, [
    pictured.length && [
      one ? "This image" : "These images",
      () => moveImages(pictured),
      `Only the ${one ? "one" : pictured.length} shown`
    ],
    [
      one ? "Whole cluster" : "Whole clusters",
      whole(`Merge ${what} into ${there}`, { do: "move_cluster", to }),
      `Merge ${imagesOf(tiles)} and re-cluster`
    ],
    ["Nest inside", whole(`Put ${what} inside ${there}`, { do: "nest", under: to }), "Keep together, as a sub-cluster"]
  ]);
}

// src/ordering.ts
var REFUSALS = { no_change: "That is its place already.", limit: "This tag has too many images for an order." };
var tagToRearrange = (tiles) => tiles.some(isCluster) ? void 0 : state.view?.orderedTag;
var giveOrder = (tag) => propose({ kind: "ordering", tag, refusals: { ...REFUSALS, no_change: "This tag has an order already." } });
var moving = (tag, tiles, to) => ({
  kind: "ordering",
  tag,
  move: { images: refsOf(tiles), to },
  refusals: REFUSALS
});
var dropInOrder = (tag, tiles, target) => propose(moving(tag, tiles, { beside: target.ref }));
var shiftInOrder = (tag, tiles, by) => propose(moving(tag, tiles, { by }));
var askPlace = (tag, tiles) => question({
  title: `Move to which place in ${quoted(tag)}?`,
  verb: "Preview",
  field: { type: "number", min: "1", placeholder: "1 is the first" },
  work: (place2) => prepare(moving(tag, tiles, { place: Number(place2) - 1 })),
  refusals: REFUSALS
});

// src/drag.ts
var [SLOP, HOLD_MILLISECONDS, EDGE] = [6, 350, 48];
var drag = null;
function lift() {
  if (!drag) return;
  drag.tiles = withSelection(drag.item);
  const badge = drag.tiles.length > 1 && h("span", {}, figure(drag.tiles.length));
  drag.ghost = document.body.appendChild(h("div.ghost", {}, picture(drag.item.image), badge));
  drag.source.classList.add("lifted");
  document.body.classList.add("dragging");
  follow();
}
function follow() {
  if (!drag?.ghost) return;
  drag.ghost.style.translate = `${drag.x}px ${drag.y}px`;
  for (const list2 of [$("stage"), $("places")]) {
    const { left, right, top, bottom } = list2.getBoundingClientRect();
    if (drag.x < left || drag.x > right || drag.y < top) continue;
    list2.scrollTop += (Math.max(0, drag.y - bottom + EDGE) - Math.max(0, top + EDGE - drag.y)) / 3;
  }
  aim(drag);
  requestAnimationFrame(follow);
}
function aim(drag2) {
  const under = closest(document.elementFromPoint(drag2.x, drag2.y), "#sheet .tile, [data-target]");
  drag2.target?.classList.remove("target");
  const item = itemOf(under);
  drag2.target = item && (isGroup(item) || drag2.tiles.some((tile) => tile.ref === item.ref)) ? null : under;
  drag2.target?.classList.add("target");
}
function cancelDrag() {
  if (!drag) return false;
  clearTimeout(drag.timer);
  drag.ghost?.remove();
  drag.source.classList.remove("lifted");
  drag.target?.classList.remove("target");
  document.body.classList.remove("dragging");
  if (drag.ghost) {
    const swallow = (event) => event.stopPropagation();
    addEventListener("click", swallow, true);
    addEventListener("pointerup", () => setTimeout(() => removeEventListener("click", swallow, true)), { once: true });
  }
  drag = null;
  return true;
}
function pressed(event) {
  cancelDrag();
  const source = closest(event.target, "#stage .tile, #places [data-target]");
  const item = itemOf(source);
  if (!source || !item || item.ref === ROOT.ref || item.isCopy || event.button || !canWrite()) return;
  drag = { source, item, tiles: [], x: event.x, y: event.y, start: event };
  if (event.pointerType === "touch") drag.timer = setTimeout(lift, HOLD_MILLISECONDS);
}
function moved(event) {
  if (!drag) return;
  Object.assign(drag, { x: event.x, y: event.y });
  if (drag.ghost || Math.hypot(event.x - drag.start.x, event.y - drag.start.y) < SLOP) return;
  if (event.pointerType === "touch") cancelDrag();
  else lift();
}
function released(event) {
  if (drag?.ghost) aim(drag);
  const [tiles, target] = [drag?.tiles, itemOf(drag?.target ?? null)];
  const tag = tiles && drag?.target?.matches(".tile") && tagToRearrange(tiles);
  cancelDrag();
  if (!tiles || !target) return;
  if (tag) dropInOrder(tag, tiles, target);
  else offerMove(event, tiles, target);
}
function startDrag() {
  document.addEventListener("pointerdown", pressed);
  document.addEventListener("pointermove", moved);
  document.addEventListener("pointerup", released);
  document.addEventListener("pointercancel", () => {
    cancelDrag();
    dispatchEvent(new Event("pointerup"));
  });
  document.addEventListener("touchmove", (event) => drag?.ghost && event.preventDefault(), { passive: false });
}

// src/filter_form.ts
var REFUSALS2 = {
  ambiguous: "Several places have that name. Pick one from those that the field offers.",
  bad_argument: "PIBE can't use this filter. Write dates as 2019, 2019-07 or 2019-07-04, the earlier one first, and not with \u201CWithout a date\u201D. Near takes a latitude, a longitude and kilometres."
};
var typed = (placeholder = "") => (_, value) => {
  const control2 = h("input", { value: String(value ?? ""), placeholder, autocomplete: "off" });
  return { control: control2, read: () => control2.value.trim() || void 0 };
};
var offered = (topic, placeholder) => (name, value) => {
  const [field, extra] = [typed(placeholder)(name, value), h("datalist", { id: `offered-${name}` })];
  const offer = debounced(async () => {
    const { offers: offers2 } = await ask("offers", { topic, text: field.control.value.slice(0, 200) });
    fill(
      extra,
      offers2.map((each) => h("option", { value: each.value }, each.label))
    );
  }, 150);
  field.control.setAttribute("list", extra.id);
  for (const event of ["focus", "input"]) field.control.addEventListener(event, offer);
  return { ...field, extra };
};
var option = (value, label) => h("option", { value: JSON.stringify(value) }, label);
var chosen2 = (...values) => (name, value) => {
  const options = [...new Set(value === void 0 ? values : [...values, value])];
  const control2 = h(
    "select",
    {},
    h("option", { value: "" }, "Any"),
    options.map((each) => option(each, conditionOf(name, each)))
  );
  control2.value = JSON.stringify(value) ?? "";
  return { control: control2, read: () => control2.value ? JSON.parse(control2.value) : void 0 };
};
var near = (name, value) => {
  const { control: control2 } = typed("Latitude, longitude, km")(name, Array.isArray(value) ? value.join(", ") : value);
  const parts = () => present(control2.value.split(/[,\s]+/)).map(Number);
  return { control: control2, read: () => parts().length ? parts() : void 0 };
};
var afterEvent = (name, value) => {
  const field = chosen2()(name, value);
  askEvents({}).then(async ({ events }) => {
    await learnDeeds(events.map(({ event }) => event));
    const others = events.filter(({ event }) => event !== value);
    field.control.append(...others.map(({ event, time }) => option(event, `${timeOf(time)}: ${knownDeed(event)}`)));
  });
  return field;
};
var FIELDS = {
  since: ["From", typed("2019, 2019-07 or 2019-07-04")],
  until: ["Until", typed()],
  place: ["Place", offered("place", "Town, region or country")],
  person: ["Person", offered("person")],
  tag: ["Tag or keyword", offered("tag")],
  camera: ["Camera", offered("camera")],
  caption: ["Words in the caption", typed()],
  kind: ["Kind", chosen2("photo", "video", "screenshot")],
  folder: ["Folder", typed()],
  file: ["File name", typed("A part of it, or *.png")],
  rating: ["Rating", chosen2(1, 2, 3, 4, 5)],
  in_album: ["Album", chosen2(true, false)],
  undated: ["Date", chosen2(false, true)],
  missing: ["File", chosen2(false, true)],
  near: ["Near", near],
  added_after: ["Added after", afterEvent]
};
function editFilter(where, apply, first = "since") {
  const fields = Object.entries(FIELDS).map(([name, [label, make]]) => ({ name, label, ...make(name, where[name]) }));
  const work = async () => {
    const given = fields.map(({ name, read }) => [name, read()]).filter(([, value]) => value !== void 0);
    const edited = Object.fromEntries(given);
    await ask("stretch", { where: edited, last: 1, ...version() });
    return () => apply(edited);
  };
  const rows = fields.map(({ name, label, control: control3, extra }) => {
    control3.id = `condition-${name}`;
    return h("div", {}, h("label", { htmlFor: control3.id }, label), control3, extra);
  });
  form({
    kind: "filter-form",
    title: "Filter",
    verb: "Apply",
    fields: h("div.conditions", {}, rows),
    work,
    refusals: REFUSALS2
  });
  const { control: control2 } = fields.find(({ name }) => name === first) ?? {};
  control2?.focus();
  if (control2 instanceof HTMLInputElement) control2.select();
}

// src/filter_bar.ts
var FILTERED_SCREENS = ["browse", "search", "timeline", "places", "people", "review"];
var takesFilter = () => FILTERED_SCREENS.includes(state.route.view);
function toFilter() {
  const { view, args } = state.route;
  if (!isSideways()) return { view, args: without(args, "typed", "typedAs", "sheet") };
  const cluster = state.view?.path?.slice(1).at(-1)?.ref;
  return { view, args: { cluster, ...filters(), ...version() } };
}
var change = (changes, { view, args } = toFilter()) => go(view, { ...args, ...changes });
function edit(first) {
  const { where = {}, hits } = filters();
  const openedOn = toFilter();
  const apply = (edited) => change({ hits, where: edited }, takesFilter() ? toFilter() : openedOn);
  editFilter(where, apply, first);
}
function chip(words, remove, name) {
  const label = h("bdi", {}, words);
  const editing = { onclick: () => edit(name), "aria-label": `Edit the filter: ${words}`, "data-key": name ?? "" };
  return h(
    "span.chip",
    {},
    name ? h("button", editing, label) : label,
    iconButton("close", `Remove the filter: ${words}`, remove)
  );
}
function drop(...names) {
  const { where = {}, hits } = filters();
  change({ hits, where: Object.fromEntries(Object.entries(where).filter(([name]) => !names.includes(name))) });
}
function conditionChips(where) {
  const isOnePeriod = where.since !== void 0 && where.since === where.until;
  return Object.entries(where).map(([name, value]) => {
    if (!isOnePeriod || name !== "since" && name !== "until")
      return chip(conditionOf(name, value), () => drop(name), name);
    return name === "since" && chip(conditionOf("period", value), () => drop("since", "until"), name);
  });
}
function reach() {
  const [here, { view }] = [scope(), state.route];
  if (!isNarrow(here) || view === "review" || !(isRanking() || filters().where)) return false;
  const [name, cluster] = [here.inside?.at(-1) ?? here.called, state.view?.path?.slice(1).at(-1)];
  const place2 = name && quoted(name) || here.occasion && "this occasion" || cluster && mention(cluster);
  return [
    place2 && h("span.quiet", {}, h("bdi", {}, `Only in ${place2}`)),
    button("Search the whole library", widen, "link")
  ];
}
function asWords() {
  const { typed: typed2 } = state.route.args;
  if (!typed2 || state.status?.descriptor !== "semantic") return false;
  return button(
    `Search what the pictures show for ${quoted(typed2)}`,
    () => search({ ...scope(), text: typed2 }),
    "link"
  );
}
function drawFilter() {
  const { where = {}, hits } = filters();
  $("add-filter").hidden = !takesFilter();
  refill($("filter"), hits && chip(HITS, () => change({ hits: null })), conditionChips(where), reach(), asWords());
}
function startFilterBar() {
  on("view", drawFilter);
  $("add-filter").onclick = () => edit();
}

// src/event_changes.ts
var open = (event, page) => ask("history", { event, page });
function imageSections(groups, more) {
  return [...Map.groupBy(groups, groupTitle)].map(([title, rows]) => {
    const tiles = rows.flatMap((row2) => row2.images).map(imageItem);
    return tileSection(more ? title : `${title}: ${counted(tiles.length, "image")}`, tiles);
  });
}
async function changesOf(ref) {
  const pages2 = [];
  const body = h("div.body", { tabIndex: 0 });
  const readOn = async () => {
    let page;
    do {
      page = await open(ref, pages2.length + 1);
      pages2[page.page - 1] = page;
    } while (page.page < page.pages && !page.groups.length);
    const [more, event] = [page.page < page.pages, page.opened];
    fill(
      body,
      h("p.quiet", {}, byline(event), event.reason && [" \xB7 ", h("q", {}, event.reason)]),
      lineList(pages2.flatMap(({ albums, texts }) => [...albums.map(albumLine), ...texts.map(textLine)])),
      h(
        "div.comparison",
        {},
        imageSections(
          pages2.flatMap(({ groups }) => groups),
          more
        )
      ),
      more && h("p", {}, button("Show more", readOn, "plain")),
      details(`${event.event}: ${event.summary}`)
    );
  };
  await readOn();
  return body;
}
async function showChanges({ event }) {
  const [deed, body] = await Promise.all([deedOf(event), changesOf(event)]);
  const element2 = dialog(
    "wide",
    "Changes",
    h("header", {}, h("h2", {}, deed)),
    body,
    h(
      "footer",
      {},
      button("Close", () => element2.close(), "plain")
    )
  );
}

// src/words/steps.ts
var VERBS = {
  collect: "change what an album collects",
  confirm: "confirm where images are",
  create: "make an album",
  describe: "write a caption or a description",
  dismiss: "rule out duplicates",
  dissolve: "dissolve a cluster",
  import_albums: "import albums",
  move_cluster: "merge clusters",
  move_image: "move images",
  nest: "put one cluster inside another",
  order: "put a tag's images in order",
  rename: "name an album",
  revert: "take back earlier work",
  set_cover: "change a cover",
  settle: "settle duplicates",
  sort: "sort images into albums",
  split: "split a cluster",
  tag: "add a tag",
  untag: "remove a tag"
};
var ORDERS = {
  misfiled: "Looked for misfiled images",
  outliers: "Looked for misfits",
  spread: "Looked at a spread of images",
  unsure: "Looked at the images that are left to review"
};
var PLAIN = {
  commit: "Asked to accept a preview",
  export: "Asked for an export",
  history: "Read the history",
  look: "Took a close look",
  mark: "Asked to name a moment",
  redo: "Asked to redo",
  scan: "Asked for a scan",
  status: "Checked how the library stands",
  undo: "Asked to undo"
};
var AND = new Intl.ListFormat("en");
function browsed({ cluster, sideways: sideways2, subtree, order: order2, by, further }) {
  if (sideways2) return "Looked at what lies in between";
  if (!cluster) return "Browsed";
  const place2 = mention(cluster);
  if (further) return `Looked further through ${place2}`;
  if (by && by !== "look") return `Looked at ${place2} by ${by}`;
  if (order2 === "date") return `Looked at the images of ${place2}, by date`;
  return subtree ? `Looked at the images of ${place2}` : `Opened ${place2}`;
}
function searched({ text: text2, has_examples: hasExamples, order: order2 = "", further }) {
  if (further) return "Looked further through the results";
  if (text2) return `Searched for ${quoted(text2)}${hasExamples ? ", with examples" : ""}`;
  return ORDERS[order2] ?? (hasExamples ? "Searched for more like some examples" : "Searched");
}
function askedLine(asked) {
  const { tool, cluster, verbs } = asked;
  const within = cluster && cluster.ref !== ROOT.ref ? ` in ${mention(cluster)}` : "";
  if (tool === "browse") return browsed(asked);
  if (tool === "search") return searched(asked) + within;
  if (tool === "duplicates") return `Looked for duplicates${within}`;
  if (tool !== "preview") return PLAIN[tool] ?? "Asked for something";
  const deeds = new Set(verbs.map((verb) => VERBS[verb] ?? "make a change"));
  return `Proposed to ${AND.format(deeds) || "make a change"}`;
}

// src/screens/player.ts
var NAME = "session";
var STEP_MILLISECONDS = 2500;
var FATES = {
  accepted: "It was accepted.",
  open: "It has not been accepted.",
  stale: "It was not accepted.",
  "taken back": "It was accepted, and taken back since."
};
var playing = false;
var timer;
var slider = () => $("screen-bar").querySelector(".player input");
var showStep = (step3) => amend({ step: step3 }, true);
function play(wanted2) {
  clearTimeout(timer);
  const place2 = slider();
  playing = wanted2 && place2 !== null && place2.value !== place2.max;
  const toggle2 = $("screen-bar").querySelector(".player .primary");
  if (toggle2) fill(toggle2, icon(playing ? "pause" : "play"), playing ? "Pause" : "Play");
  if (playing) timer = setTimeout(() => showStep(Number(place2?.value) + 1), STEP_MILLISECONDS);
}
on("view", () => play(playing));
on("route", () => {
  clearTimeout(timer);
  if (state.route.view !== NAME) playing = false;
});
function playButton(session, who, time, key = session) {
  const onclick = () => {
    go(NAME, { session });
    playing = true;
  };
  const label = `Play the session of ${who}, ${timeOf(time)}`;
  return h("button.plain", { onclick, "aria-label": label, "data-key": key }, icon("play"), "Play");
}
function controls({ step: step3, steps: steps2 }) {
  const stepTo = (wanted2) => {
    play(false);
    if (wanted2 >= 1 && wanted2 <= steps2) showStep(wanted2);
  };
  const toggle2 = () => {
    if (step3 < steps2) return play(!playing);
    showStep(1);
    playing = true;
  };
  const words = `Step ${figure(step3)} of ${figure(steps2)}`;
  return h(
    "div.player",
    { role: "group", "aria-label": "Player" },
    iconButton("left", "Previous step", () => stepTo(step3 - 1), { "data-key": "previous", "aria-disabled": step3 < 2 }),
    h("button.primary", { onclick: toggle2, "data-key": "play" }),
    iconButton("right", "Next step", () => stepTo(step3 + 1), { "data-key": "next", "aria-disabled": step3 === steps2 }),
    h("input", {
      type: "range",
      min: "1",
      max: String(steps2),
      value: String(step3),
      "aria-label": "Step",
      "data-key": "step",
      onpointerdown: () => play(false),
      onchange: ({ currentTarget }) => stepTo(Number(currentTarget.value))
    }),
    h("span.count", {}, words)
  );
}
var isWithheld = (tile) => isGroup(tile) && !tile.name;
function placed({ size: [width, height], tiles }) {
  const share = (length, whole) => `${100 * length / whole}%`;
  const place2 = (tile) => {
    const name = isWithheld(tile) ? "Name withheld" : tile.name;
    const element2 = tileElement({ ...tile, name, note: isGroup(tile) && tile.name || void 0 });
    const [left, top, across, down] = tile.box;
    Object.assign(element2.style, {
      left: share(left, width),
      top: share(top, height),
      width: share(across, width),
      height: share(down, height)
    });
    return element2;
  };
  const sheet2 = h("div.seen", {}, tiles.map(place2));
  Object.assign(sheet2.style, { aspectRatio: `${width} / ${height}`, maxWidth: `${width}px` });
  return sheet2;
}
var outcomeOf = (preview) => ask("preview_state", { preview }).then(
  ({ tally, state: fate }) => `${tallyLine(tally)}. ${FATES[fate]}`,
  () => ""
);
async function callStep(asked, seen) {
  const conditions = conditionsOf({ where: asked.where });
  const isChange = asked.tool === "preview" || asked.tool === "history";
  const remarks = present([
    conditions.length && `Only: ${conditions.join(", ")}.`,
    asked.reason && h("q", {}, asked.reason),
    seen?.tiles.some(isWithheld) && "The names of these groups are withheld, because files have been excluded. Excluded images are not counted.",
    asked.failed && "PIBE refused this.",
    seen?.preview && (isChange ? await outcomeOf(seen.preview) : "This is how a preview would leave it.")
  ]);
  return [remarks.map((remark) => h("p", {}, remark)), seen && (isChange ? comparedTiles(seen.tiles) : placed(seen))];
}
var playerScreen = {
  name: NAME,
  async load({ session, step: step3 }) {
    const shown2 = await ask("session_step", { session, step: Number(step3 ?? 1) });
    const { asked, seen, event = "", who, time } = shown2;
    const [title, body] = asked ? [askedLine(asked), await callStep(asked, seen)] : await Promise.all([deedOf(event), changesOf(event)]);
    const at = event || seen?.at;
    return {
      view: { title: `Session of ${who}` },
      bar: controls(shown2),
      panel: h(
        "article.step",
        { tabIndex: 0, "aria-label": title },
        h(
          "header",
          {},
          h("h2", {}, title),
          !asked && h("span.pill", {}, "Change"),
          at && button("See the library as it was then", () => go("browse", { at }), "link")
        ),
        asked && h("p.quiet", {}, `${capitalised(who)} \xB7 ${timeOf(time)}`),
        body
      )
    };
  }
};

// src/history.ts
var LATER = 5;
var listed2 = { events: [], until: void 0, shown: 1, pages: 1 };
var latest2 = 0;
var visitEvent = (ref, replace = false) => travel({ at: ref === state.status?.head ? null : ref }, replace);
var moment = () => version().at ?? state.status?.head;
function eventMenu(place2, event) {
  const revert = (title, fields) => () => propose({
    title,
    actions: [{ do: "revert", ...fields }],
    refusals: { no_change: "Nothing of that is left to take back." }
  });
  const changed = ["change", "undo", "redo"].includes(event.kind);
  const inForce = changed && !event.undone && !event.reverted_by;
  const work = (name2) => write("mark", { name: name2, event: event.event });
  const name = () => question({ title: "Name this moment", verb: "Save", field: { maxLength: 120 }, work, refusals: NAMING });
  menu(
    place2,
    timeOf(event.time),
    [["Show what changed", () => showChanges(event)]],
    !state.status?.read_only && [
      inForce && [
        "Revert\u2026",
        revert(`Take back: ${knownDeed(event.event)}`, { event: event.event }),
        "Later work stays"
      ],
      changed && event.session && [
        "Revert its whole session\u2026",
        revert(`Take back a session of ${event.who}`, { session: event.session })
      ],
      event.event !== state.status?.head && [
        "Return to here\u2026",
        () => returnTo(event.event, event.time),
        "Takes back all that came after"
      ],
      ["Name this moment\u2026", name]
    ]
  );
}
function eventRow(event) {
  const [deed, fate] = [knownDeed(event.event), fateOf(event)];
  const more = iconButton("dots", `Actions on: ${deed}`, () => eventMenu(more, event), {
    "data-key": `${event.event} actions`
  });
  return h(
    `li.${event.via}.${event.undone || event.reverted_by ? "undone" : ""}`,
    { "aria-current": event.event === moment(), "data-event": event.event },
    h(
      "button.event",
      { "data-key": event.event, onclick: () => visitEvent(event.event) },
      h("span.summary", {}, deed),
      event.reason && h("q", {}, event.reason),
      h("small", {}, timeOf(event.time)),
      technical(`${event.event}: ${event.summary}`),
      [fate, ...event.names].map((name) => name && h("span.pill", {}, name))
    ),
    more
  );
}
function runs(events) {
  const starts = events.flatMap(
    ({ session, who }, place2) => session === events[place2 - 1]?.session && who === events[place2 - 1]?.who ? [] : [place2]
  );
  return starts.map((start2, run2) => events.slice(start2, starts[run2 + 1]));
}
function runRows(events) {
  const [latest5] = events;
  if (!latest5) return null;
  const { session, who, time, event } = latest5;
  return h(
    "section.run",
    {},
    h("h3", {}, h("bdi", {}, capitalised(who)), session && playButton(session, who, time, `${event} play`)),
    h("ol", {}, events.map(eventRow))
  );
}
function draw2() {
  if (!state.status) return;
  const { head } = state.status;
  const turn2 = (label, changes) => h(
    "div.older",
    {},
    button(label, () => loadEvents(changes), "plain")
  );
  const time = listed2.events.find(({ event }) => event === version().at)?.time;
  $("slider").max = head.slice(1);
  if (!$("slider").matches(":active")) $("slider").value = (moment() ?? head).slice(1);
  $("slider").ariaValueText = $("moment").value = version().at ? timeOf(time ?? "") : "Now";
  refill(
    $("events"),
    listed2.until && turn2("Latest events", { until: void 0, shown: 1 }),
    runs(listed2.events).map(runRows),
    listed2.shown < listed2.pages && turn2("Older events", { shown: listed2.shown + 1 })
  );
}
async function loadEvents(changes = {}) {
  if ($("history").hidden) return;
  const [turn2, { until, shown: shown2 }] = [++latest2, Object.assign(listed2, changes)];
  const answers = await Promise.all(Array.from({ length: shown2 }, (_, index) => askEvents({ until, page: index + 1 })));
  const events = answers.flatMap((answer) => answer.events);
  await learnDeeds(events.map(({ event }) => event));
  if (turn2 !== latest2) return;
  Object.assign(listed2, { events, pages: answers[0]?.pages ?? 1 });
  draw2();
}
async function follow2() {
  if ($("history").hidden || !state.status) return;
  if (listed2.events.some(({ event }) => event === moment())) draw2();
  else {
    const top = numberOf(moment() ?? "") + LATER;
    await loadEvents({ until: top < numberOf(state.status.head) ? `e${top}` : void 0, shown: 1 });
  }
  if (version().at) $("events").querySelector("[aria-current=true]")?.scrollIntoView({ block: "nearest" });
}
function toggleHistory() {
  $("history-toggle").ariaPressed = String($("history").hidden);
  $("history").hidden = !$("history").hidden;
  listed2.events = [];
  follow2();
}
function startHistory() {
  on("head", () => loadEvents());
  on("route", follow2);
  $("history-toggle").onclick = toggleHistory;
  const slide = debounced((place2) => visitEvent(`e${place2}`, Boolean(version().at)), 40);
  $("slider").oninput = () => slide($("slider").value);
}

// src/collecting.ts
var ONLY_NEW = "Photos that are in the library already stay where they are.";
var NO_FILTER = "Filter the view first, by a date, a camera or the like. Then choose this again.";
function offerCollect(place2, album) {
  const [{ where }, name] = [filters(), mention(album)];
  const collect = (title, fields, ...remarks) => propose({
    title,
    actions: [{ do: "collect", cluster: album.ref, ...fields }],
    remarks,
    refusals: {
      bad_argument: "An album can't collect by this filter. The details say why.",
      no_change: "It collects in that way already.",
      not_allowed: "The album needs three images of its own to learn from. Add some, or collect by a filter."
    }
  });
  const start2 = (fields, how) => collect(`Collect new photos in ${name}`, fields, how, ONLY_NEW);
  const byLook = () => start2({}, "It takes new photos that look like its own. The unsure wait in Review.");
  const byFilter = () => where ? start2({ where, all: true }, `It takes every new photo that passes this filter: ${filterWords(where)}.`) : toast(NO_FILTER);
  menu(place2, ruleWords(album) ?? "Collect new photos", [
    ["By look", byLook, "Those that look like its images"],
    ["By the current filter", byFilter, where ? filterWords(where) : "No filter is set"],
    ruleWords(album) && ["Off", () => collect(`Stop collecting in ${name}`, { off: true }), "It keeps its images"]
  ]);
}

// src/describing.ts
var LONGEST = 2e3;
var HINTS = {
  caption: "It is kept in PIBE, and the file is not changed.",
  description: "Assistants read it, and a sort uses it to tell what belongs here.",
  "standing note": "Every assistant reads it, as in \u201CLions go in Safari\u201D."
};
function textKind(owner) {
  if (!isCluster(owner)) return "caption";
  return owner.ref === ROOT.ref ? "standing note" : "description";
}
function editor(owner, old, draft) {
  const kind = textKind(owner);
  const title = old ? `Edit the ${kind}` : `Add a ${kind}`;
  const input = h("textarea", { "aria-label": title, value: draft, maxLength: LONGEST, rows: 4, required: !old });
  const refusals = { no_change: "The text is the same as before." };
  const work = () => {
    const text2 = input.value;
    return prepare(
      { kind: "writing", title: text2 ? title : `Remove the ${kind}`, owner, old, text: text2, refusals },
      { back: () => editor(owner, old, text2) }
    );
  };
  const hint = h("p.quiet", {}, HINTS[kind], old && " Empty the text to remove it.");
  form({ kind: "question", title, verb: "Preview", fields: [input, hint], work, refusals });
}
async function editText(owner) {
  const old = await textOf(owner);
  editor(owner, old, old);
}
var editableText = (owner, text2) => (text2 || canWrite()) && [
  text2 && h("bdi.written", { tabIndex: 0 }, text2),
  canWrite() && button(`${text2 ? "Edit the" : "Add a"} ${textKind(owner)}`, () => editText(owner), "link", "edit-text")
];

// src/export_job.ts
var POLL_MILLISECONDS = 250;
var OVERTAKEN = "Exclusions have changed since this export began. Export again.";
var DOWNLOADING = {
  not_found: "This export can no longer be downloaded. Export again.",
  private: OVERTAKEN,
  stale: "The exported files have been changed or moved. Export again."
};
function showEnd(title, content2, ...buttons) {
  const close3 = button("Close", () => element2.close(), "plain");
  const element2 = dialog("question.export", title, h("h2", {}, title), content2, h("footer", {}, close3, buttons));
}
function showExported(job, exported) {
  const { path = "", count, unit, left_out: leftOut, changed_count: changed, stayed_behind_count: stayed } = exported;
  const field = h("input", { value: path, readOnly: true, "aria-label": "Where it is" });
  const outcome2 = h("div", { role: "status" });
  const copy = async () => {
    field.select();
    const words = await navigator.clipboard?.writeText(path).then(
      () => "The path is copied.",
      () => null
    );
    fill(outcome2, words ?? "The path is selected, for you to copy.");
  };
  const download = () => host.download?.(job).then(
    () => fill(outcome2, "Your browser is saving it."),
    (error) => fill(outcome2, h("div.problem", {}, refusalOf(error, DOWNLOADING)))
  );
  const behind = exported.stayed_behind.map((file, place2) => `${file}: ${exported.stayed_behind_reasons[place2]}`);
  showEnd(
    `Exported ${counted(count, unit)}`,
    [
      leftOut.length && h("div", {}, `Left out: ${counted(leftOut.length, unit)}.`, details(...new Set(exported.left_out_reasons))),
      changed && h("div", {}, `Changed since the last scan: ${counted(changed, "file")}.`, details(...exported.changed)),
      stayed && h("div", {}, `Stayed behind: ${counted(stayed, "file")} beside the pictures.`, details(...behind)),
      field,
      outcome2
    ],
    button("Copy the path", copy, host.download ? "plain" : "primary"),
    host.download && button("Download", download, "primary")
  );
  field.select();
}
async function watch(job) {
  const [bar, amount] = [h("progress", { "aria-label": "Export" }), h("p.quiet", {}, "Getting ready")];
  let cancelled = false;
  let wake = () => {
  };
  const cancel = () => {
    cancelled = true;
    fill(amount, "Stopping");
    wake();
  };
  const footer = h("footer", {}, button("Cancel", cancel, "plain"));
  const element2 = dialog("question.export", "Exporting", h("h2", {}, "Exporting"), bar, amount, footer);
  hold(element2);
  try {
    for (; ; ) {
      const { report } = await ask(cancelled ? "export_cancel" : "export_state", { job });
      if (report.state !== "running") return { report, cancelled };
      if (report.total && !cancelled) {
        Object.assign(bar, { max: report.total, value: report.done });
        fill(amount, `${figure(report.done)} of ${figure(report.total)}`);
      }
      if (cancelled) continue;
      await new Promise((resolve) => {
        wake = resolve;
        setTimeout(resolve, POLL_MILLISECONDS);
      });
    }
  } finally {
    element2.close();
  }
}
async function runExport(given) {
  const { job } = await askOrJob("export_start", given);
  const { report, cancelled } = await watch(job);
  if (report.result?.kind === "export") showExported(job, report.result);
  else if (report.state === "done") showEnd("Export overtaken", h("p", {}, OVERTAKEN));
  else if (cancelled) showEnd("Export cancelled", h("p", {}, "Nothing was kept of it."));
  else showEnd("Nothing was exported", h("div", {}, report.error ? refusalOf(new Refused(report.error)) : OVERTAKEN));
}

// src/exports.ts
var FORMATS = {
  copies: ["Copies", "The files, in a folder for each album", "The files, in one folder, numbered in the tag's order"],
  gallery: [
    "Gallery",
    "A web page that opens anywhere",
    "A web page that opens anywhere: one album, in the tag's order"
  ],
  csv: [
    "Table",
    "A CSV file with paths, albums and tags",
    "A CSV file with paths, albums and tags, in the tag's order"
  ]
};
function offerExport(cluster, moment2) {
  const scope2 = { cluster: cluster.ref, where: cluster.filter?.where, sheet: cluster.filter?.hits };
  const first = ask("export_size", { ...scope2, format: "csv", at: moment2 });
  const conditions = conditionsOf(cluster.filter ?? {});
  const choices = Object.entries(FORMATS).map(([format2, [label, plain, inOrder2]], place2) => {
    const input = h("input", {
      type: "radio",
      name: "format",
      value: format2,
      checked: !place2,
      onchange: () => measure()
    });
    return { input, label, hint: h("small", {}, plain), inOrder: inOrder2 };
  });
  const format = () => choices.find(({ input }) => input.checked)?.input.value;
  const heading = h("h2", {}, `Export ${imagesOf([cluster])}`);
  const size = h("div.quiet", { role: "status" });
  const sizeInWords = async (asked) => {
    const { at, images: images2, in_order_of: tag } = await first;
    fill(heading, `Export ${counted(images2, "image")}`);
    if (tag) for (const { hint, inOrder: inOrder2 } of choices) fill(hint, inOrder2);
    const { files, bytes } = await ask("export_size", { ...scope2, format: asked, at });
    return `It will write ${counted(files, "file")}${bytes ? `, about ${sizeOf(bytes)}` : ""}.`;
  };
  const measure = async () => {
    const asked = format();
    fill(size, "Working out its size");
    const words = await sizeInWords(asked).catch(refusalOf);
    if (asked === format()) fill(size, words);
  };
  const start2 = async () => {
    element2.close();
    await runExport({ ...scope2, format: format(), at: (await first).at });
  };
  measure();
  const element2 = dialog(
    "question",
    "Export",
    heading,
    h("p.quiet", {}, `From ${mention(cluster)}`, conditions.length ? `, only: ${conditions.join(", ")}.` : "."),
    choices.map(({ input, label, hint }) => h("label.choice", {}, input, h("span", {}, label, hint))),
    size,
    h(
      "footer",
      {},
      button("Cancel", () => element2.close(), "plain"),
      button("Export", start2, "primary")
    )
  );
}

// src/photo_address.ts
var openedOver;
on("route", () => {
  if (!state.route.args.photo) openedOver = void 0;
});
function openPhoto(photo) {
  const wasOpen = Boolean(state.route.args.photo);
  amend({ photo }, wasOpen);
  if (!wasOpen) openedOver = viewAddress(state.route);
}
function closePhoto() {
  const canGoBack = openedOver === viewAddress(state.route);
  openedOver = void 0;
  if (canGoBack) host.step(-1);
  else amend({ photo: null }, true);
}

// src/sort_dialog.ts
var FIRST_ROWS = 3;
var drafts = new Memory("sorts", 10);
var REFUSALS3 = {
  ambiguous: "Two of these albums can't be told apart. Say what the pictures of each show, or remove one.",
  bad_argument: "Name each album once. If a name says little, add what its pictures show.",
  limit: "That is more than a sort takes. Name fewer albums, or shorten the names.",
  no_change: "There is nothing to file. Name other albums, or also sort the images that are in albums.",
  no_model: "Sorting by name needs the model that understands pictures. Put a few images in each album first.",
  not_found: "There are no albums to learn from here, or no images to sort. Name some albums."
};
function targetList(draft) {
  const fields = /* @__PURE__ */ new Map();
  const rows = h("div.sort-targets");
  const add = (target) => {
    const field = (label, placeholder, maxLength, value = "") => h("input", { "aria-label": label, placeholder, maxLength, value, oninput: requireNames });
    const name = field("Album", "Album, such as Animals/Horses", 120, target?.name);
    const about = field("What its pictures show", "What its pictures show (optional)", 300, target?.about);
    const remove = () => {
      fields.delete(row2);
      row2.remove();
      requireNames();
      more.focus();
    };
    const row2 = h("div", {}, name, about, iconButton("close", "Remove this album", remove));
    fields.set(rows.appendChild(row2), { name, about });
    requireNames();
    return name;
  };
  const requireNames = () => {
    const all = [...fields.values()];
    const noneNamed = all.every(({ name }) => !name.value.trim());
    for (const [place2, { name, about }] of all.entries()) {
      name.required = Boolean(about.value.trim()) || noneNamed && place2 === 0;
    }
  };
  const more = button("Add an album", () => add().focus(), "link");
  for (let place2 = 0; place2 < Math.max(FIRST_ROWS, draft.length); place2++) add(draft[place2]);
  const targets = () => [...fields.values()].map(({ name, about }) => ({ name: name.value, about: about.value })).filter(({ name }) => name);
  return { element: h("fieldset", { "aria-label": "Albums" }, rows, more), targets };
}
function choice(label, hint, properties) {
  const input = h("input", properties);
  return { input, element: h("label.choice", {}, input, h("span", {}, label, h("small", {}, hint))) };
}
function mayHoldAlbums(under) {
  const { albums = [], album_count: count = 0 } = state.status ?? {};
  return count > albums.length || albums.some(({ heading }) => under === ROOT.ref || heading === under);
}
function offerSort(tiles) {
  const [first] = tiles;
  const isHeading = tiles.length === 1 && first && isWholeCluster(first) && (first.name || first.ref === ROOT.ref);
  const heading = isHeading ? first : void 0;
  const { ref: under } = heading ?? ROOT;
  const title = `Sort ${heading ? mention(heading) : imagesOf(tiles)} into albums`;
  const [draft, hasAlbums] = [drafts.get(under) ?? {}, mayHoldAlbums(under)];
  const list2 = targetList(draft.targets ?? []);
  const radio = { type: "radio", name: "albums", onchange: () => showList() };
  const named = choice("Albums that I name", "Those that don't exist yet are made.", radio);
  const existing = choice("The existing albums", "PIBE learns from their images and descriptions.", radio);
  const showList = () => {
    list2.element.hidden = list2.element.disabled = existing.input.checked;
  };
  const all = choice("File every image", "Otherwise the unsure wait in Review.", { type: "checkbox" });
  const take2 = choice("Also sort images that are in albums", "They may move to another album.", { type: "checkbox" });
  (hasAlbums && draft.existing ? existing : named).input.checked = true;
  take2.input.checked = hasAlbums && Boolean(draft.take);
  all.input.checked = Boolean(draft.all);
  showList();
  const work = async () => {
    const options = { all: all.input.checked, take: take2.input.checked };
    drafts.set(under, { targets: list2.targets(), existing: existing.input.checked, ...options });
    const scope2 = heading ? { under } : { images: await refsFor(tiles) };
    const into = named.input.checked ? list2.targets() : void 0;
    return prepare({ title, actions: [{ do: "sort", into, ...scope2, ...options }], refusals: REFUSALS3 });
  };
  const fields = h(
    "div.body",
    {},
    hasAlbums && h("div", { role: "radiogroup", "aria-label": "Into" }, existing.element, named.element),
    list2.element,
    all.element,
    hasAlbums && take2.element
  );
  form({ kind: "sorting", title, verb: "Preview", fields, work, refusals: REFUSALS3 });
  list2.element.querySelector("input")?.focus();
}

// src/targets.ts
var MOST_ROWS = 200;
async function knownTargets() {
  const albums = (await allAlbums()).map(({ ref, path, count }) => ({ ref, name: path, count }));
  const near2 = [...loadedTiles().filter(isTreeCluster), ...state.view?.path ?? []];
  return [...albums, ...near2.filter((cluster) => !cluster.name && cluster.ref !== ROOT.ref), ROOT];
}
async function pickTarget(coming) {
  let tiles = [];
  let targets;
  const choose = (target) => {
    const { x, y } = element2.getBoundingClientRect();
    element2.close();
    offerMove({ x: x + 40, y: y + 40 }, tiles, target);
  };
  const row2 = (target) => h(
    "button",
    { onclick: () => choose(target) },
    !target.name && target.image && picture(target.image),
    nameElement(target),
    technical(target.ref),
    h("span.count", {}, target.ref === ROOT.ref ? "in no album" : figure(target.count ?? 0))
  );
  const make = (name) => {
    element2.close();
    newAlbum(tiles, name);
  };
  const list2 = h("div.targets");
  const narrow = () => {
    const text2 = input.value.trim();
    const fits = (target) => target.ref === text2 || labelOf(target).toLowerCase().includes(text2.toLowerCase());
    const found = targets?.filter(fits).slice(0, MOST_ROWS);
    if (!found) return;
    if (found.length) fill(list2, found.map(row2));
    else if (/^c\d+$/.test(text2)) fill(list2, row2({ ref: text2 }));
    else
      fill(
        list2,
        h("p.quiet", {}, "No album has that name."),
        button(`New album ${quoted(text2)}\u2026`, () => make(text2), "link")
      );
  };
  const onkeydown = async (event) => {
    if (event.key !== "Enter") return;
    event.preventDefault();
    await listed3;
    if (element2.open) list2.querySelector("button")?.click();
  };
  const input = h("input", { placeholder: "An album's name", "aria-label": "Target", oninput: narrow, onkeydown });
  const element2 = dialog("question", "Move to", h("h2", {}, "Move to"), input, list2);
  element2.onkeydown = (event) => moveFocus(event, [input, ...list2.querySelectorAll("button")]);
  const listed3 = Promise.all([knownTargets(), coming]).then(([known, chosen3]) => {
    const moving2 = new Set(refsOf(chosen3));
    [targets, tiles] = [known.filter(({ ref }) => !moving2.has(ref)), chosen3];
    narrow();
  });
  await listed3;
}

// src/menus.ts
function waysToSee(cluster) {
  const { ref, filter } = cluster;
  const isInTree = !filter?.hits && !isGroup(cluster);
  const some = (limit) => browse(ref, { ...filter, subtree: true, limit, called: isGroup(cluster) && cluster.name });
  const field = { ...HOW_MANY, value: "20" };
  const { at, preview } = state.shownRoute?.args ?? {};
  return [
    ["Show all images", () => some()],
    ["Show the most typical\u2026", () => question({ title: "How many images?", verb: "Show", field, work: some })],
    isPresent() && isInTree && ["Show misfits", () => go("search", { within: ref, order: "outliers", where: filter?.where })],
    isPresent() && cluster.name && isInTree && ["Review", () => go("review", { within: ref, where: filter?.where })],
    isPresent() && !filter && ["Find duplicates", () => go("duplicates", { within: ref })],
    state.status?.read_only === false && !preview && ["Export\u2026", () => offerExport(cluster, at)]
  ];
}
function waysToShape(place2, cluster) {
  const { ref } = cluster;
  const split = (by) => [
    `By ${by}`,
    () => propose({
      title: `Split ${mention(cluster)} by ${by}`,
      actions: [{ do: "split", cluster: ref, by }],
      refusals: {
        limit: `This can't be split by ${by}. Try another way.`,
        no_change: `These don't differ by ${by}. Try another way.`
      }
    })
  ];
  const dissolve = () => propose({ title: `Dissolve ${mention(cluster)}`, actions: [{ do: "dissolve", cluster: ref }] });
  return !cluster.filter && [
    ref !== ROOT.ref && [cluster.name ? "Rename\u2026" : "Name as an album\u2026", () => rename(cluster)],
    ["New album inside\u2026", () => emptyAlbum(ref)],
    ["Split\u2026", () => menu(place2, "Split", [split("look"), split("date"), split("folder")])],
    ref !== ROOT.ref && ["Dissolve", dissolve, "Its images stay in the library"]
  ];
}
function waysToOrganise(place2, tile, tiles) {
  const [one, tag] = [tiles.length === 1, tagToRearrange(tiles)];
  const hasText = one && !isGroup(tile) && (!isCluster(tile) || tile.name || tile.ref === ROOT.ref);
  return [
    tag && ["Change the place in the order\u2026", () => askPlace(tag, tiles)],
    (!one || isCluster(tile)) && ["Sort into albums\u2026", () => offerSort(tiles)],
    one && isTreeCluster(tile) && tile.name && ["Collect new photos\u2026", () => offerCollect(place2, tile)],
    hasText && [`${capitalised(textKind(tile))}\u2026`, () => editText(tile)]
  ];
}
function asCover(image) {
  const path = state.view?.path ?? [];
  const here = path.findLast((cluster) => cluster.name) ?? path.slice(1).at(-1);
  if (!here) return;
  const actions = [{ do: "set_cover", cluster: here.ref, image: image.ref }];
  return ["Use as cover", () => propose({ title: `Change the cover of ${mention(here)}`, actions })];
}
function downToHere({ rank }) {
  const [sheet2, text2] = [state.view?.sheet, state.shownRoute?.args.text];
  if (!isRanking() || !rank || !sheet2) return;
  return ["Album of the results down to here\u2026", () => albumOfBest(sheet2, rank, text2)];
}
function tileMenu(place2, tile) {
  const tiles = withSelection(tile);
  const one = tiles.length === 1;
  const [cluster, image] = [one && isCluster(tile), one && !isCluster(tile)];
  const fixed = tile.ref === ROOT.ref && !tile.filter || tile.isCopy;
  const whole = cluster && !tile.filter;
  const name = tile.filter && !isGroup(tile) ? `${imagesOf(tiles)} of ${mention(tile)}` : labelOf(tile);
  menu(
    place2,
    one ? name : `${figure(tiles.length)} selected`,
    cluster && waysToSee(tile),
    [
      image && ["View large", () => openPhoto(tile.ref)],
      !fixed && isPresent() && ["More like this", () => mark("like", tiles)],
      !fixed && isRanking() && ["Less like this", () => mark("unlike", tiles)]
    ],
    canWrite() && !fixed && [
      ["Move to\u2026", () => pickTarget(tiles)],
      !whole && state.status?.album_count && ["Take out of the album", () => takeOut(tiles)],
      !whole && ["New album\u2026", () => newAlbum(tiles, one && isGroup(tile) && tile.name || "")],
      one && downToHere(tile),
      ["Add a tag\u2026", () => tagImages(tiles)],
      state.status?.tag_count && ["Remove a tag\u2026", () => tagImages(tiles, "untag")],
      image && asCover(tile)
    ],
    canWrite() && !tile.isCopy && waysToOrganise(place2, tile, tiles),
    canWrite() && cluster && waysToShape(place2, tile)
  );
}

// src/options.ts
var [SMALLEST, LARGEST, FARTHEST] = [72, 640, 4];
var tileWidth = () => state.settings.tile || (loadedTiles()[0]?.box[2] ?? 200);
var clamped = (value, least, most) => Math.min(Math.max(value, least), most);
function magnify(factor) {
  const tile = clamped(Math.round(tileWidth() * factor), SMALLEST, LARGEST);
  configure({ tile, zoom: clamped(state.settings.zoom * Math.sqrt(factor), 1, FARTHEST) });
}
var fit = () => configure({ tile: 0, zoom: 1 });
function showOptions() {
  const field = (label, input) => h("label.field", {}, h("span", {}, label), input);
  const range = (name, min, max, step3, value) => h("input", {
    type: "range",
    min: String(min),
    max: String(max),
    step: String(step3),
    value: String(value),
    oninput: ({ currentTarget }) => configure({ [name]: Number(currentTarget.value) })
  });
  const { zoom, details: details2, theme } = state.settings;
  const themes = Object.entries({ "": "Automatic", light: "Light", dark: "Dark" });
  const choices = themes.map(([value, label]) => h("option", { value, selected: value === theme }, label));
  const element2 = popup(
    $("options"),
    "View options",
    field("Tile size", range("tile", SMALLEST, LARGEST, 4, tileWidth())),
    field("Zoom", range("zoom", 1, FARTHEST, 0.25, zoom)),
    field(
      "Details",
      h("input", {
        type: "checkbox",
        checked: details2,
        onchange: ({ currentTarget }) => configure({ details: currentTarget.checked })
      })
    ),
    field(
      "Theme",
      h("select", { onchange: ({ currentTarget }) => configure({ theme: currentTarget.value }) }, choices)
    ),
    h(
      "div.field",
      {},
      button(
        "Fit to the window",
        () => {
          element2.close();
          fit();
        },
        "plain"
      )
    )
  );
}
function applySettings() {
  document.body.classList.toggle("detailed", state.settings.details);
  document.documentElement.style.colorScheme = state.settings.theme || host.theme || "";
}
function startOptions() {
  on("settings", applySettings);
  applySettings();
  $("options").onclick = showOptions;
  const wheeled = (event) => {
    if (!event.ctrlKey) return;
    event.preventDefault();
    magnify(1.01 ** clamped(-event.deltaY, -20, 20));
  };
  $("stage").addEventListener("wheel", wheeled, { passive: false });
}

// src/pointer.ts
function openTile(tile) {
  if (tile.address) visit(tile.address);
  else if (isCluster(tile)) descend(tile.ref, { ...tile.filter });
  else openPhoto(tile.ref);
}
function clicked(event) {
  const tile = itemOf(closest(event.target, ".tile"));
  const act = closest(event.target, "[data-act]")?.dataset.act;
  const selects = act === "select" || !act && state.selection.size > 0 && tile && !isCluster(tile);
  if (event.detail > 1 && !selects) return;
  if (!tile) {
    const point = pointOnSheet(event);
    if (point && !state.selection.size) sideways(state.view?.sheet, { point });
  } else if (act === "menu") tileMenu(event, tile);
  else if (act === "like" || act === "unlike") teach(act, [tile.ref]);
  else if (act || event.shiftKey || event.ctrlKey || event.metaKey) toggle(tile, event.shiftKey);
  else if (state.selection.size && !isCluster(tile)) toggle(tile);
  else openTile(tile);
}
function rightClicked(event) {
  const [item, point] = [itemOf(closest(event.target, "#stage .tile, [data-target]")), pointOnSheet(event)];
  if (!item && !(point && closest(event.target, "#stage"))) return;
  event.preventDefault();
  if (document.querySelector(".lifted")) return;
  if (item) return tileMenu(event, item);
  const sheet2 = state.view?.sheet;
  const work = (reach2) => {
    configure({ reach: Number(reach2) });
    sideways(sheet2, { point });
  };
  const field = { ...HOW_MANY, value: String(state.settings.reach) };
  question({ title: "How many tiles from around here?", verb: "Explore", field, work });
}
function startPointer() {
  $("stage").addEventListener("click", clicked);
  document.addEventListener("contextmenu", rightClicked);
}

// src/keys.ts
var ARROWS = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1]
};
var ON_STAGE = ["Enter", "Space", "Home", "End", ...Object.keys(ARROWS)];
var onTile = (work) => (event) => {
  const tile = focusedTile();
  if (tile) work(tile, event);
};
var onTiles = (work) => () => {
  if (!canWrite()) return;
  const tile = focusedTile();
  if (isSelecting()) work(wholeSelection());
  else if (tile && !tile.isCopy) work([tile]);
};
var markOrZoom = (side2, factor) => (event) => {
  const tile = focusedTile();
  if (!isRanking()) magnify(factor);
  else if (tile && !event.repeat) mark(side2, [tile]);
};
var answering = (verdict) => (event) => event.repeat || boardOnShow()?.answer(verdict, event.shiftKey);
var inOrder = (work) => onTiles(async (coming) => {
  const tiles = await coming;
  const tag = tagToRearrange(tiles);
  if (tag) work(tag, tiles);
});
var KEYS = [
  ["Enter", "Open a tile", onTile(openTile)],
  ["Space", "Select a tile; with Shift, a range", onTile((tile, event) => toggle(tile, event.shiftKey))],
  ["Home", "The first tile", async () => focusTile(await tileAt(0))],
  ["End", "The last tile", async () => focusTile(await tileAt((sheet?.total ?? 0) - 1))],
  ["Ctrl+a", "Select everything in the view", selectAll],
  ["Escape", "Clear the selection", () => cancelDrag() || clearSelection()],
  [".", "A tile's actions", onTile((tile) => tileMenu(focusedElement() ?? $("stage"), tile))],
  ["Backspace", "Up to the parent", goUp],
  ["r", "Root", () => browse(ROOT.ref)],
  ["/", "Search", () => $("query").select()],
  ["m", "Move to", onTiles(pickTarget)],
  ["n", "New album", onTiles(newAlbum)],
  ["t", "Tag", onTiles(tagImages)],
  ["F2", "Rename", onTile((tile) => canWrite() && isWholeCluster(tile) && rename(tile))],
  ["y", "In a review: accept", answering("accept")],
  ["x", "In a review: reject", answering("reject")],
  ["Y", "In a review: accept the rest of the group", answering("accept")],
  ["X", "In a review: reject the rest of the group", answering("reject")],
  ["u", "In a review: take the mark off", answering()],
  ["a", "In a review: apply the marks", (event) => event.repeat || boardOnShow()?.apply()],
  ["o", "In an ordered tag: move to a place", inOrder(askPlace)],
  ["[", "In an ordered tag: move earlier", inOrder((tag, tiles) => shiftInOrder(tag, tiles, -1))],
  ["]", "In an ordered tag: move later", inOrder((tag, tiles) => shiftInOrder(tag, tiles, 1))],
  ["Ctrl+z", "Undo; with Shift, redo", (event) => canWrite() && turn(event.shiftKey ? "redo" : "undo")],
  ["+", "In a search: more like this. Elsewhere: zoom in", markOrZoom("like", 1.25)],
  ["-", "In a search: less like this. Elsewhere: zoom out", markOrZoom("unlike", 0.8)],
  ["0", "Fit to the window", fit],
  ["d", "Details", () => configure({ details: !state.settings.details })],
  ["h", "History", toggleHistory],
  ["?", "This help", showHelp]
];
function showHelp() {
  const rows = [
    ["Drag", "Move an image or a cluster onto another"],
    ["Click empty space", "See what lies between clusters"],
    ["Arrows", "Go from tile to tile"],
    ...KEYS
  ];
  const list2 = rows.map(([key, text2]) => [h("dt", {}, h("kbd", {}, key)), h("dd", {}, text2)]);
  dialog("help", "Help", h("h2", {}, "Mouse and keys"), h("dl", { tabIndex: 0 }, list2));
}
function keyName({ key, ctrlKey, metaKey }) {
  return ctrlKey || metaKey ? `Ctrl+${key.toLowerCase()}` : key === " " ? "Space" : key;
}
function keyPressed(event) {
  const { target } = event;
  if (!state.routed || event.altKey || !(target instanceof Element)) return;
  if (topDialog() || target.closest("dialog") || target.matches("input:not([type=range]), select")) return;
  const name = keyName(event);
  if (ON_STAGE.includes(name) && !target.matches("body, #stage, #stage .tile")) return;
  const direction = ARROWS[name];
  const work = direction ? () => moveToNeighbour(direction) : KEYS.find(([key]) => key === name)?.[2];
  if (!work) return;
  event.preventDefault();
  work(event);
}
function startKeys() {
  document.addEventListener("keydown", keyPressed);
  $("skip").onclick = () => focusStage();
  $("help").onclick = showHelp;
}

// src/screens/browse_bar.ts
var orderedTag = ({ order: order2 }, where) => order2 === "given" ? String(where?.tag) : void 0;
function text(here, { about, standing_note: today2 }) {
  if (here.ref !== ROOT.ref) return here.name && h("p.about", {}, editableText(here, about));
  const note = isPresent() ? today2 : about;
  return note && h("p.about", {}, h("strong", {}, "Standing note"), editableText(here, note));
}
function rule(album) {
  const words = ruleWords(album);
  if (!words || !canWrite()) return words && h("span.pill.rule", {}, words);
  return button(words, ({ currentTarget }) => offerCollect(currentTarget, album), "pill.rule");
}
function order({ order: order2 }, where) {
  const tag = Object.keys(state.status?.tags ?? {}).find(
    (name) => name.toLowerCase() === String(where?.tag ?? "").toLowerCase()
  );
  if (order2 !== "given")
    return !order2 && tag && canWrite() && button("Give it an order\u2026", () => giveOrder(tag), "link");
  const how = canWrite() && " Drag an image onto another to rearrange, or use its menu.";
  return h("span.quiet", {}, "In this tag's order.", how);
}
function browseBar(first, where) {
  const here = first.path.at(-1);
  return first.cluster && here && [text(here, first), rule(here), order(first, where)];
}

// src/screens/screen.ts
var notice = (title, text2, ...rest) => h("div.notice", {}, h("h2", {}, title), h("div.quiet", {}, text2), rest);

// src/screens/browse.ts
function emptyNotice({ path, scan_command: command = "" }, { where, hits }) {
  if (path[0]?.count === 0) {
    if (state.status?.scanning) return notice("Reading your pictures", "They will appear here in a moment.");
    return notice("No pictures yet", ["Add a folder with this command: ", h("code", {}, command)]);
  }
  if (where || hits) return notice("Nothing found", "No image here passes the filter.");
  return notice("Nothing here yet", "Drag images or clusters onto this album's name in the outline.");
}
function sheetOf(first, args, filter, room) {
  const shown2 = (page) => ({ ...page, tiles: page.tiles.map((tile) => filtered(tile, filter)) });
  const laidOut = { ...room, tile: first.tiles[0]?.box[2] ?? 0 };
  const { at, preview, where } = args;
  const list2 = { cluster: first.cluster, where, sheet: filter.hits, order: first.order, at, preview };
  return {
    first: shown2(first),
    // A limit in the address is the paper's m: that many images and no more.
    total: args.limit || args.page ? first.tiles.length : first.total,
    page: (index) => ask("browse", { ...args, limit: first.limit, page: index + 1 }, laidOut).then(shown2),
    list: (args.subtree || first.order) && !first.tiles.some(isCluster) ? { args: list2, start: 1 } : void 0
  };
}
async function countOf2(first, args, { where, hits }) {
  if (args.limit || args.page || !first.cluster) return first.tiles.reduce((sum, tile) => sum + tile.count, 0);
  if (args.subtree || first.order) return first.total;
  if (!where && !hits && !isGroup({ ref: first.cluster })) return first.path.at(-1)?.count ?? 0;
  const { at, preview } = args;
  return (await ask("stretch", { cluster: first.cluster, where, sheet: hits, at, preview, last: 1 })).total;
}
var browseScreen = {
  name: "browse",
  entries: () => [
    { label: "Library", icon: "tree", args: version() },
    { label: "All images", icon: "grid", args: { subtree: true, ...version() }, count: state.status?.images }
  ],
  async load(route, room) {
    const [filter, isStep] = [filters(), isSideways()];
    const args = { ...toolArguments(route), sheet: route.sheet ?? filter.hits };
    const first = await ask("browse", args, room);
    const [count, here] = [await countOf2(first, args, filter), first.path.at(-1) ?? { ...ROOT, count: 0 }];
    const group = first.cluster && isGroup({ ref: first.cluster }) ? { ref: first.cluster, name: route.called ?? "A group" } : void 0;
    const isSome = Boolean(args.limit || args.page || isStep);
    return {
      view: {
        sheet: first.sheet,
        cluster: first.cluster,
        path: first.path,
        orderedTag: orderedTag(first, filter.where),
        title: isStep ? "In between" : args.limit && args.subtree && `${args.limit} most typical` || group?.name,
        size: count < here.count ? `${figure(count)} of ${counted(here.count, "image")}` : counted(count, "image"),
        subject: filtered({ ...group ?? here, count }, isSome ? { hits: first.sheet } : filter)
      },
      sheet: first.tiles.length ? sheetOf(first, args, filter, room) : void 0,
      bar: browseBar(first, filter.where),
      panel: !first.tiles.length && emptyNotice(first, filter)
    };
  }
};

// src/screens/duplicates.ts
var KINDS = { exact: "Exact copies", resized: "Resized or recompressed", version: "Edited", burst: "Burst" };
var DECISIONS = { settled: "Settled", dismissed: "Not duplicates" };
var ROLES = {
  best: "Best",
  extra: "Extra",
  kept: "Kept",
  version: "Version",
  burst: "",
  "first folder": "First folder",
  "second folder": "Second folder"
};
var IN_BULK = "An album that holds only an extra loses it if you remove that file. The details list any.";
var ALL_CHANGED = { not_found: "These groups have changed since, so no decision is left to apply." };
var membersOf = ({ kind, images: images2, paths, roles }) => images2.map((ref, place2) => ({
  ...imageItem(ref),
  file: fileAndFolder(paths[place2] ?? "").file,
  note: ROLES[roles[place2] ?? "burst"],
  mark: roles[place2] === "best" ? "best" : void 0,
  isCopy: kind === "exact"
}));
var settle = (title, fields, remarks = []) => propose({ title, actions: [{ do: "settle", ...fields }], remarks: [SETTLING, ...remarks] });
var dismiss = (title, images2) => propose({ title, actions: [{ do: "dismiss", images: images2 }], remarks: [DISMISSING] });
function memberCard(group, tile, place2, { sheet: sheet2, files, mayRule }) {
  const [path = "", album, why] = [group.paths[place2], group.albums[place2], group.kept_because[place2]];
  const [{ file, folder }, facts] = [fileAndFolder(path), files.get(path)];
  const keeper = group.kind === "exact" ? { text: path } : { image: tile.ref };
  const keep = () => settle(`Keep ${quoted(file)}`, { images: [refOf(sheet2, group)], ...keeper }, albumsAtRisk(group, place2));
  const lines2 = present([
    present([group.sizes[place2]?.join(" \xD7 "), facts && sizeOf(facts.size)]).join(" \xB7 "),
    facts?.taken && timeOf(facts.taken),
    album && `In ${mention(album)}`,
    why && `Kept: ${why}`
  ]);
  return h(
    "figure",
    {},
    h("div", { role: "listbox", "aria-label": file }, selectableTile(tile)),
    h(
      "figcaption",
      {},
      h("strong", {}, file),
      h("div.folder", { title: folder }, h("bdi", {}, folder)),
      lines2.map((line) => h("div", {}, line))
    ),
    mayRule && place2 > 0 && button("Keep this one", keep, "link")
  );
}
function groupCard(group, listing) {
  const members = membersOf(group);
  const extras = members.filter((member, place2) => !member.isCopy && group.roles[place2] === "extra");
  const element2 = h(
    "section.group",
    {},
    h(
      "header",
      {},
      h("h2", {}, KINDS[group.kind]),
      group.decision && h("span.pill", {}, DECISIONS[group.decision]),
      extras.length && button("Select extras", () => select(extras), "link")
    ),
    group.reason && h("p.quiet", {}, `Best: ${group.reason}`),
    h(
      "div.copies",
      {},
      members.map((tile, place2) => memberCard(group, tile, place2, listing))
    )
  );
  if (!listing.mayRule) return element2;
  const key = keyOf(group);
  const labels = { accept: "Settle", reject: "Not duplicates" };
  element2.append(h("footer", {}, listing.board.add({ key, ref: key, element: element2 }, labels)));
  return element2;
}
var openGroups = ({ total: total2, settled, dismissed: dismissed2 }, { all }) => all ? total2 - settled - dismissed2 : total2;
function summaryOf({ settled, dismissed: dismissed2, unchecked, unread, leaks }, open3) {
  const sentences = [
    leaks && `In both folders: ${leaks.map(({ files, folder }) => `${counted(files, "file")} of ${folder}`).join(" and ")}.`,
    !leaks && `${figure(open3)} to go, ${figure(settled)} settled, ${figure(dismissed2)} not duplicates.`,
    !leaks && open3 && "Settle a group to keep its best file.",
    unchecked && `${counted(unchecked, "image")} not compared yet.`,
    unread && `${counted(unread, "image")} could not be read.`,
    "PIBE never deletes a file."
  ];
  return present(sentences).join(" ");
}
function lead(found, args, { mayRule, board }) {
  const { page, pages: pages2, settled, dismissed: dismissed2 } = found;
  const open3 = openGroups(found, args);
  const [images2, groups] = [[args.within ?? ROOT.ref], counted(open3, "group")];
  const list2 = () => runExport({ format: "removable_csv", cluster: args.within });
  return h(
    "div.lead",
    {},
    h("p.quiet", {}, summaryOf(found, open3)),
    found.unchecked && button("Compare more", () => amend({}), "plain"),
    mayRule && open3 > 1 && [
      button(
        `Settle all ${figure(open3)}`,
        () => settle(`Keep the best of ${groups}`, { images: images2 }, [IN_BULK]),
        "plain"
      ),
      button("None are duplicates", () => dismiss(`Keep every file of ${groups}`, images2), "plain")
    ],
    mayRule && settled && button("List removable files", list2, "plain"),
    (settled || dismissed2) && button(args.all ? "Hide what is done" : "Show what is done", () => amend({ all: !args.all, page: null }), "link"),
    mayRule && found.groups.length && keyHints(),
    board.pager(page, pages2, (to) => amend({ page: to }))
  );
}
async function find(args) {
  try {
    return await ask("duplicates", args);
  } catch (error) {
    if (!args.page || !isRefusal(error, "not_found")) throw error;
    const { pages: pages2 } = await ask("duplicates", { ...args, page: 1 });
    return ask("duplicates", { ...args, page: pages2 });
  }
}
var duplicatesScreen = {
  name: "duplicates",
  entries: () => [{ label: "Duplicates", icon: "copies" }],
  async load(args) {
    const [found, path] = await Promise.all([find(toolArguments(args)), pathTo(args.within)]);
    const view = { sheet: found.sheet, path, title: "Duplicates" };
    const tabs = !found.leaks && reviewTabs("duplicates", openGroups(found, args), args);
    if (!(found.total || found.settled || found.dismissed || found.unchecked || found.unread)) {
      const everywhere = args.within && button("Look in the whole library", () => amend({ within: null }), "plain");
      const text2 = `There are no copies, versions or bursts in ${mention(path.at(-1) ?? ROOT)}.`;
      return { view, bar: tabs, panel: notice("No duplicates here", text2, everywhere) };
    }
    const { files } = await ask("files", { images: [...new Set(found.groups.flatMap((group) => group.images))] });
    const mayRule = canWrite() && !found.leaks;
    const list2 = { ...toolArguments(args), page: found.page };
    const board = new Board((settled, dismissed2) => ({
      kind: "ruling",
      list: list2,
      settled,
      dismissed: dismissed2,
      refusals: ALL_CHANGED
    }));
    const listing = { sheet: found.sheet, files: new Map(files.map((file) => [file.path, file])), mayRule, board };
    const cards = found.groups.map((group) => groupCard(group, listing));
    const panel = [lead(found, args, listing), h("div.groups", {}, cards)];
    return { view, panel, bar: [tabs, board.controls()] };
  }
};

// src/timeline_headings.ts
var AHEAD2 = 300;
var MOST_MONTHS = 60;
var isMonth = (period) => period.includes("-");
function headings(layout, part, open3) {
  const element2 = h("div.timeline-headings");
  const mounted2 = /* @__PURE__ */ new Map();
  const known = /* @__PURE__ */ new Map();
  const chip2 = (occasion) => h(
    `button.chip.${occasion.is_trip ? "trip" : ""}`,
    {
      onclick: () => open3?.(occasion),
      title: `${occasion.is_trip ? "A trip" : "An occasion"} with ${counted(occasion.count, "image")}`
    },
    occasion.is_trip && icon("place"),
    h("bdi", {}, occasion.name),
    " ",
    h("small", {}, figure(occasion.count))
  );
  function draw3({ period, name, count }, heading) {
    const occasions = h("div.occasions", {}, known.get(period)?.map(chip2));
    return fill(heading, h("h2", {}, name), h("span.quiet", {}, figure(count)), occasions);
  }
  const learnOccasions = debounced(async () => {
    const isLacking = ({ period }) => isMonth(period) && !known.has(period);
    const lacking2 = [...mounted2.keys()].filter(isLacking).slice(0, MOST_MONTHS);
    if (!lacking2.length || !element2.isConnected) return;
    const found = await ask("occasions", { ...part, months: lacking2.map(({ period }) => period) }).catch(() => null);
    if (!found) return;
    for (const section2 of lacking2.filter(isLacking)) {
      const [own, heading] = [found.occasions.filter(({ month }) => month === section2.period), mounted2.get(section2)];
      known.set(section2.period, own);
      if (heading) draw3(section2, heading);
    }
  }, 200);
  function follow6() {
    const { scrollTop, clientHeight } = $("stage");
    const [first, last] = [layout.sectionAt(scrollTop - AHEAD2), layout.sectionAt(scrollTop + clientHeight + AHEAD2)];
    const near2 = layout.sections.slice(first, last + 1);
    for (const [section2, heading] of mounted2) {
      if (near2.includes(section2)) continue;
      heading.remove();
      mounted2.delete(section2);
    }
    for (const section2 of near2.filter((each) => !mounted2.has(each))) {
      const heading = draw3(section2, h("div.timeline-heading"));
      heading.style.top = `${section2.top}px`;
      const following2 = [...element2.children].find((other) => other.offsetTop > section2.top);
      element2.insertBefore(heading, following2 ?? null);
      mounted2.set(section2, heading);
    }
    if (open3) learnOccasions();
  }
  return { element: element2, follow: follow6 };
}

// src/timeline_layout.ts
var [MARGIN, GAP, USUAL_TILE, FEWEST_COLUMNS] = [16, 4, 160, 3];
var HEADING = 60;
var TimelineLayout = class {
  sections = [];
  size;
  columns;
  pitch;
  constructor(sections, { width, tile }) {
    const room = width - 2 * MARGIN + GAP;
    this.columns = Math.max(Math.round(room / (Math.max(tile || USUAL_TILE, 48) + GAP)), tile ? 1 : FEWEST_COLUMNS);
    this.pitch = Math.floor(room / this.columns);
    let [top, start2] = [0, 0];
    for (const section2 of sections) {
      this.sections.push({ ...section2, top, start: start2 });
      top += HEADING + Math.ceil(section2.count / this.columns) * this.pitch;
      start2 += section2.count;
    }
    this.size = [width, top];
  }
  boxAt(place2) {
    const { top = 0, start: start2 = 0 } = this.sections.findLast((section2) => section2.start <= place2) ?? {};
    const [row2, column] = [Math.floor((place2 - start2) / this.columns), (place2 - start2) % this.columns];
    return [MARGIN + column * this.pitch, top + HEADING + row2 * this.pitch, this.pitch - GAP, this.pitch - GAP];
  }
  /** The number of the section that covers this height. */
  sectionAt(y) {
    return Math.max(
      this.sections.findLastIndex(({ top }) => top <= y),
      0
    );
  }
};

// src/timeline_scrubber.ts
var yearOf = ({ period }) => period.slice(0, 4) || "Undated";
function bars(sections) {
  const most = Math.max(...sections.map(({ count }) => count));
  return sections.map((section2, number) => {
    const earlier = sections[number - 1];
    const bar = h(`span.${earlier && yearOf(earlier) !== yearOf(section2) ? "new-year" : ""}`);
    bar.style.height = `${15 + 85 * Math.sqrt(section2.count / most)}%`;
    return bar;
  });
}
function scrubber(layout) {
  const { sections } = layout;
  let landing;
  function jump(number) {
    const section2 = sections[number];
    if (!section2) return;
    $("stage").scrollTop = section2.top;
    landing = { number, scrollTop: $("stage").scrollTop };
    follow6();
  }
  async function settleAt(number) {
    jump(number);
    const tile = await tileAt(sections[number]?.start ?? 0);
    if (tile && landing?.number === number) makeCurrent(tile);
  }
  const years = h(
    "select",
    {
      "aria-label": "Go to a year",
      "data-key": "year",
      onchange: () => settleAt(sections.findIndex((section2) => yearOf(section2) === years.value))
    },
    [...new Set(sections.map(yearOf))].map((year) => h("option", {}, year))
  );
  const slider2 = h("input", {
    type: "range",
    min: "0",
    max: String(sections.length - 1),
    "aria-label": "Go to a month",
    "data-key": "month",
    oninput: () => jump(slider2.valueAsNumber),
    onchange: () => settleAt(slider2.valueAsNumber)
  });
  const month = h("span.month");
  function follow6() {
    const { scrollTop } = $("stage");
    const number = landing?.scrollTop === scrollTop ? landing.number : layout.sectionAt(scrollTop + 1);
    const section2 = sections[number];
    if (!section2) return;
    Object.assign(slider2, { value: number, ariaValueText: section2.name });
    if (years.value !== yearOf(section2)) years.value = yearOf(section2);
    month.textContent = section2.name;
  }
  const track = h("div.track", {}, h("div.bars", {}, bars(sections)), slider2);
  return { element: h("div.scrubber", {}, years, track, month), follow: follow6 };
}

// src/screens/timeline.ts
var LIMIT = 96;
function sheetOf2(first, part, layout, room) {
  const placed2 = ({ tiles, pictures }, index) => ({
    size: layout.size,
    tiles: tiles.map((tile, step3) => ({ ...tile, box: layout.boxAt(index * LIMIT + step3) })),
    pictures
  });
  return {
    first: placed2(first, 0),
    total: first.total,
    page: async (index) => placed2(await ask("timeline", { ...part, limit: LIMIT, page: index + 1 }, room), index),
    list: { args: { ...part, order: "newest" }, start: 1 },
    tops: Array.from({ length: Math.ceil(first.total / LIMIT) }, (_, index) => layout.boxAt(index * LIMIT)[1])
  };
}
var followers = /* @__PURE__ */ new WeakMap();
function follow3() {
  for (const element2 of document.querySelectorAll(".timeline-headings, .scrubber")) followers.get(element2)?.();
}
on("view", follow3);
$("stage").addEventListener("scroll", follow3, { passive: true });
function following(part) {
  followers.set(part.element, part.follow);
  return part.element;
}
var partOf = ({ where, hits }) => ({ where, sheet: hits, ...version() });
var nothingFound = ({ where, hits }) => where || hits ? notice("Nothing found", "No image passes the filter.") : notice("No pictures yet", "They will appear here once they are scanned.");
var groupBar = (above2, group) => h(
  "div.group-bar",
  {},
  above2.map(([label, address]) => [button(label, () => visit(address), "link"), h("span.quiet", {}, "\u203A")]),
  h("bdi", {}, group.name),
  h("span.spacer"),
  canWrite() && button("Make an album\u2026", () => newAlbum([group], group.name ?? ""), "plain")
);
async function timelineOf(subject, room) {
  const [filter, moment2] = [subject.filter ?? {}, version()];
  const part = { cluster: subject.ref, ...partOf(filter) };
  const first = await ask("timeline", { ...part, limit: LIMIT }, room);
  const view = {
    sheet: first.sheet,
    path: [ROOT],
    title: subject.name ?? "Timeline",
    size: counted(first.total, "image"),
    subject: { ...subject, count: first.total }
  };
  if (!first.total) return { view, panel: nothingFound(filter) };
  const layout = new TimelineLayout(first.sections, room);
  const open3 = ({ image }) => go("timeline", { ...filter, ...moment2, occasion: image });
  return {
    view,
    sheet: sheetOf2(first, part, layout, room),
    bar: layout.sections.length > 1 && following(scrubber(layout)),
    panel: following(headings(layout, part, subject.ref === ROOT.ref ? open3 : void 0))
  };
}
var timelineScreen = {
  name: "timeline",
  entries: () => [{ label: "Timeline", icon: "calendar", args: version() }],
  async load({ occasion }, room) {
    const filter = filters();
    if (!occasion) return timelineOf(filtered(ROOT, filter), room);
    const up = addressOf("timeline", { ...filter, ...version() });
    const { group: found } = await ask("occasion", { image: occasion, ...partOf(filter) });
    if (!found) return { view: { title: "Timeline", path: [ROOT], up }, panel: nothingFound(filter) };
    const group = filtered(found, {});
    const shown2 = await timelineOf(group, room);
    return { ...shown2, view: { ...shown2.view, up }, bar: [groupBar([["Timeline", up]], group), shown2.bar] };
  }
};

// src/screens/groups.ts
var WIDE = ["country", "region"];
var GROUPED_BY = { places: "place", people: "person" };
async function groupsCalled(name, args, room, deep) {
  const wide = [];
  for (let page = 1, last = 1; page <= last; page++) {
    const { tiles, pages: pages2 } = await ask("browse", { ...args, page }, { ...room, height: 100 });
    const found = tiles.find((tile) => tile.name === name);
    if (found) return [found];
    if (deep) wide.push(...tiles.filter(({ section: section2 }) => WIDE.includes(section2 ?? "")));
    last = pages2;
  }
  const below = [];
  for (const { ref } of wide) below.push(...await groupsCalled(name, { ...args, cluster: ref }, room, deep));
  return below;
}
async function follow4(by, names, filter, room) {
  let [args, group] = [{ by, ...partOf(filter) }, void 0];
  for (const name of names) {
    const found = await groupsCalled(name, args, room, !filter.where && !filter.hits);
    group = found[0];
    if (!group || found.length > 1) return void 0;
    args = { by, cluster: group.ref, ...version() };
  }
  return group;
}
async function groupAt(screen, names, filter, room) {
  const listed3 = await follow4(GROUPED_BY[screen], names, filter, room);
  if (listed3) return filtered(listed3, {});
  const whole = (filter.where || filter.hits) && await follow4(GROUPED_BY[screen], names, {}, room);
  if (!whole) throw new Refused({ code: "not_found" });
  return filtered(whole, filter);
}
async function groupsOf(subject, args, addressFor, room) {
  const shown2 = (page2) => ({
    ...page2,
    tiles: page2.tiles.map((tile) => ({ ...filtered(tile, {}), address: addressFor(tile.name ?? "") }))
  });
  const [first, { total: count }] = await Promise.all([
    ask("browse", args, room),
    ask("stretch", { cluster: subject.ref, ...partOf(subject.filter ?? {}), last: 1 })
  ]);
  const laidOut = { ...room, tile: first.tiles[0]?.box[2] ?? 0 };
  const page = (index) => ask("browse", { ...args, page: index + 1 }, laidOut).then(shown2);
  return {
    view: { sheet: first.sheet, path: [ROOT], size: counted(count, "image"), subject: { ...subject, count } },
    sheet: { first: shown2(first), total: first.total, page }
  };
}
function groupScreen(name, { label, icon: icon2, hint }) {
  return {
    name,
    entries: () => [{ label, icon: icon2, args: version() }],
    async load({ inside = [] }, room) {
      const [filter, moment2] = [filters(), version()];
      const address = (names) => addressOf(name, { ...filter, ...moment2, inside: names });
      const group = inside.length ? await groupAt(name, inside, filter, room) : void 0;
      const args = { by: GROUPED_BY[name], cluster: group?.ref, ...partOf(group?.filter ?? filter) };
      const below = (other) => address([...inside, other]);
      if (!group) {
        const { view: view2, sheet: sheet2 } = await groupsOf(filtered(ROOT, filter), args, below, room);
        const [{ tiles }, titled] = [sheet2.first, { ...view2, title: label }];
        if (!tiles.length) return { view: titled, panel: nothingFound(filter) };
        const hasNone = tiles.every(({ section: section2 }) => section2 === "other");
        return { view: titled, sheet: sheet2, bar: hasNone && h("span.quiet", {}, hint) };
      }
      const shown2 = WIDE.includes(group.section ?? "") ? await groupsOf(group, args, below, room) : await timelineOf(group, room);
      const above2 = [label, ...inside.slice(0, -1)].map((each, depth) => [
        each,
        address(inside.slice(0, depth))
      ]);
      const view = { ...shown2.view, title: inside.at(-1), up: address(inside.slice(0, -1)) };
      if (!shown2.sheet?.total) return { view, bar: groupBar(above2, group), panel: nothingFound(filter) };
      return { ...shown2, view, bar: [groupBar(above2, group), shown2.bar] };
    }
  };
}
var placesScreen = groupScreen("places", {
  label: "Places",
  icon: "place",
  hint: "No image here was taken near a town, as far as its file says."
});
var peopleScreen = groupScreen("people", {
  label: "People",
  icon: "person",
  hint: "No file here names a person. PIBE reads the names that other programs wrote, and recognises no faces."
});

// src/screens/review.ts
var PER_PAGE = 100;
var LEADS = {
  unsure: "Accept to file an image in its likely album. Reject to leave it in no album.",
  misfiled: "Accept to move an image to the album that it looks like. Reject to confirm it where it is."
};
var EMPTY = {
  unsure: ["Nothing waits for review", "Images wait here when a sort, or an album that collects, is unsure of them."],
  misfiled: ["Nothing looks misfiled", "Images are listed here when they look more like another album than their own."]
};
var intentOf = ({ order: order2, sheet: sheet2, groups }, accepted, rejected) => ({
  kind: "reviewing",
  shown: { order: order2, sheet: sheet2, groups },
  accepted,
  rejected,
  refusals: { not_found: "These images or their suggestions have changed since, so no decision is left to apply." }
});
function card(tile, suggested, board) {
  const { ref: group, to } = suggested;
  const element2 = h("div", {}, h("div", { role: "listbox", "aria-label": `For ${mention(to)}` }, selectableTile(tile)));
  if (!canWrite()) return element2;
  const key = questionOf(tile.ref, suggested);
  const buttons = board.add({ key, ref: tile.ref, element: element2, group }, { accept: "Accept", reject: "Reject" });
  for (const each of buttons) each.tabIndex = -1;
  element2.append(h("footer", {}, buttons));
  return element2;
}
function section(group, tiles, board) {
  const { home, to, images: images2, in_all: inAll } = group;
  const count = inAll > images2.length ? `${figure(images2.length)} of ${figure(inAll)}` : figure(inAll);
  return h(
    "section.suggested",
    { "aria-label": `From ${home ? mention(home) : "no album"} to ${mention(to)}` },
    h(
      "header",
      {},
      h("h2", {}, home && nameElement(home), h("span.quiet", {}, home ? "\u2192" : "Likely"), nameElement(to)),
      h("span.quiet", {}, count),
      canWrite() && images2.length > 1 && [
        button("Accept the rest", () => board.markRest(group.ref, "accept"), "link"),
        button("Reject the rest", () => board.markRest(group.ref, "reject"), "link")
      ]
    ),
    h(
      "div.cases",
      {},
      images2.map((ref) => card(tiles.get(ref) ?? imageItem(ref), group, board))
    )
  );
}
async function find2(order2, args, page) {
  const { within, where } = args;
  try {
    return [await askSuggestions({ order: order2, within, where, limit: PER_PAGE, start: (page - 1) * PER_PAGE + 1 }), page];
  } catch (error) {
    if (page > 1 && isRefusal(error, "bad_argument")) return find2(order2, args, 1);
    if (order2 === "misfiled" && isRefusal(error, "not_found")) return [null, 1];
    throw error;
  }
}
function emptyNotice2(order2, compared, { within, where }) {
  const sort = canWrite() && button("Sort into albums\u2026", () => offerSort([ROOT]), "plain");
  if (!compared) return notice("No albums to compare", "This needs two albums with three images each.", sort);
  const widen2 = () => amend({ within: null, where: null });
  return notice(...EMPTY[order2], within || where ? button("Look in the whole library", widen2, "plain") : sort);
}
var reviewScreen = {
  name: "review",
  entries: () => [{ label: "Review", icon: "check", count: state.status?.collecting?.waiting || void 0 }],
  async load(args) {
    const order2 = args.order === "misfiled" ? "misfiled" : "unsure";
    const [[found, page], path] = await Promise.all([find2(order2, args, Number(args.page ?? 1)), pathTo(args.within)]);
    const left = found?.ranked ?? 0;
    const view = { sheet: found?.sheet, path, title: "Review", size: `${figure(left)} left` };
    const tabs = reviewTabs(order2, left, args);
    if (!found?.tiles.length) return { view, bar: tabs, panel: emptyNotice2(order2, Boolean(found), args) };
    keepPictures(found.pictures ?? {});
    const board = new Board((accepted, rejected) => intentOf(found, accepted, rejected));
    const tiles = new Map(found.tiles.map((tile) => [tile.ref, { ...tile, note: void 0, box: void 0 }]));
    const lead2 = h(
      "div.lead",
      {},
      canWrite() && [h("p.quiet", {}, LEADS[order2]), keyHints()],
      board.pager(page, Math.ceil(left / PER_PAGE), (to) => amend({ page: to > 1 && to }))
    );
    const sections = found.groups.map((group) => section(group, tiles, board));
    return { view, bar: [tabs, board.controls()], panel: [lead2, h("div.suggestions", {}, sections)] };
  }
};

// src/screens/search.ts
var ORDERS2 = {
  misfiled: "Misfiled",
  outliers: "Misfits",
  spread: "Spread",
  unsure: "Unsure"
};
var SHOWN_MARKS = 12;
function sheetOf3(first, args, room) {
  const { sheet: sheet2, ranks = first.ranked, cut } = first;
  const [start2, limit] = [Number(args.start ?? 1), first.tiles.length];
  const laidOut = { ...room, tile: first.tiles[0]?.box[2] ?? 0 };
  return {
    first,
    total: ranks - start2 + 1,
    page: (index) => ask("search", { sheet: sheet2, limit, start: start2 + index * limit }, laidOut),
    list: { args: { ranking: sheet2 }, start: start2 },
    cut
  };
}
function marks(args, mark2, label) {
  const refs = args[mark2] ?? [];
  const drop2 = (ref) => {
    const now = currentSearch();
    search({ ...now, [mark2]: now[mark2]?.filter((other) => other !== ref) });
  };
  const chip2 = (ref) => h(
    `button.chip.${mark2}`,
    {
      "aria-label": `Drop this mark: ${label.toLowerCase()}`,
      onclick: () => drop2(ref)
    },
    ref.startsWith("i") ? picture(ref) : "A group of images",
    icon("close")
  );
  const earlier = refs.length > SHOWN_MARKS ? ` ${figure(refs.length - SHOWN_MARKS)} others, and` : "";
  return refs.length && [h("span.quiet", {}, label, earlier), refs.slice(-SHOWN_MARKS).map(chip2)];
}
function barOf({ sheet: sheet2, cut, by_colour: byColour, coverage, provisional }, args) {
  const remark = (text2) => h("span.quiet", {}, text2);
  return [
    marks(args, "like", "More like"),
    marks(args, "unlike", "Less like"),
    !args.like && !args.unlike && cut !== 0 && remark("Mark results with + and \u2212 to refine the search."),
    cut === 0 && args.nearest && remark("Nothing fits well. These are only the nearest."),
    cut === null && args.text && remark("There is no clear match. The nearest come first."),
    byColour && remark("Ranked by colour alone."),
    coverage && remark(`Only ${figure(coverage.embedded)} of ${figure(coverage.images)} images can be searched so far.`),
    provisional && !coverage && remark(`Provisional: ${counted(provisional, "image")} had only a first look so far.`),
    h("span.spacer"),
    cut && button("Show in the tree", () => go("browse", { hits: sheet2 }), "link"),
    cut && canWrite() && button(`Album of the best ${figure(cut)}\u2026`, () => albumOfBest(sheet2, cut, args.text), "plain")
  ];
}
function sizeOf2({ cut, ranked }, { order: order2 }) {
  if (order2) return counted(ranked, "image");
  if (cut === null) return `${counted(ranked, "image")}, the nearest first`;
  return cut ? `about ${figure(cut)} of ${counted(ranked, "image")} fit` : "";
}
async function searched2({ within, groups = "", inside, occasion, hits, where }, room) {
  let cluster = within;
  if (inside) cluster = (await groupAt(groups, inside, { where, hits }, room)).ref;
  if (occasion) cluster = (await ask("occasion", { image: occasion })).group?.ref;
  if (occasion && !cluster) throw new Refused({ code: "not_found" });
  return hits ? (await ask("gather", { parts: [{ cluster, sheet: hits }] })).sheet : cluster;
}
var searchScreen = {
  name: "search",
  async load(args, room) {
    const given = { ...toolArguments(args), within: await searched2(args, room) };
    const [first, path] = await Promise.all([ask("search", given, room), pathTo(args.within)]);
    const shown2 = {
      view: { sheet: first.sheet, path, title: ORDERS2[args.order ?? ""] ?? "Search", size: sizeOf2(first, args) },
      bar: !args.order && barOf(first, args)
    };
    if (!first.tiles.length) return { ...shown2, panel: notice("Nothing found", "There is no image to show here.") };
    if (first.cut !== 0 || !args.text || args.nearest) return { ...shown2, sheet: sheetOf3(first, args, room) };
    const nearest2 = button("Show the nearest anyway", () => amend({ nearest: true }), "plain");
    return { ...shown2, panel: notice("Nothing fits", `No picture seems to show ${quoted(args.text)}.`, nearest2) };
  }
};

// src/screens/sessions.ts
var row = ({ session, who, began, changes, tally }) => h(
  "li",
  {},
  h(
    "div",
    {},
    h("h2", {}, h("bdi", {}, capitalised(who))),
    h("p", {}, changes ? `${counted(changes, "change")}.` : "No changes.", tally && ` ${capitalised(tally)}.`),
    h("small.quiet", {}, timeOf(began)),
    technical(session)
  ),
  playButton(session, who, began)
);
var sessionsScreen = {
  name: "sessions",
  entries: () => [{ label: "Sessions", icon: "play" }],
  async load(args) {
    const page = Number(args.page ?? 1);
    const { sessions, total: total2, pages: pages2 } = await ask("session_list", { page });
    return {
      view: { title: "Sessions", size: counted(total2, "session") },
      bar: [
        page > 1 && button("Later sessions", () => amend({ page: page - 1 }), "plain"),
        page < pages2 && button("Earlier sessions", () => amend({ page: page + 1 }), "plain")
      ],
      panel: total2 ? h("ol.sessions", {}, sessions.map(row)) : notice("No sessions yet", "What you and your assistant do in the library can be played again here.")
    };
  }
};

// src/screens/index.ts
var SCREENS = [
  browseScreen,
  timelineScreen,
  placesScreen,
  peopleScreen,
  searchScreen,
  reviewScreen,
  duplicatesScreen,
  sessionsScreen,
  playerScreen
];

// src/outline.ts
var FEW_TAGS = 5;
var allTags = false;
var opened = /* @__PURE__ */ new Set();
var outlineRows = [];
var outlineKey = "";
var isNarrow2 = () => matchMedia("(max-width: 860px)").matches;
function entry(key, current2, work, ...children) {
  const onclick = () => {
    if (isNarrow2()) document.body.classList.remove("side-toggled");
    work();
  };
  return h("button.entry", { "data-key": key, "aria-current": current2, onclick }, children);
}
function placeRow(view, { label, icon: name, args = {}, count }) {
  const current2 = addressOf(view, args) === viewAddress(state.route, "typed", "typedAs");
  const tail = count !== void 0 && h("span.count", {}, figure(count));
  return h(
    "div.row",
    {},
    entry(
      addressOf(view, args),
      current2,
      () => go(view, args),
      icon(name),
      h("span.name", {}, h("bdi", {}, label)),
      tail
    )
  );
}
function unfold(cluster, open3) {
  opened[open3 ? "add" : "delete"](cluster.ref);
  loadOutline();
}
function clusterRow(cluster) {
  const [open3, current2] = [opened.has(cluster.ref), state.view?.cluster === cluster.ref];
  const twist = iconButton("right", open3 ? "Fold" : "Unfold", () => unfold(cluster, !open3), {
    tabIndex: -1,
    disabled: !cluster.children
  });
  const count = h("span.count", {}, figure(cluster.count));
  const link2 = entry(
    cluster.ref,
    current2,
    () => browse(cluster.ref),
    picture(cluster.image),
    nameElement(cluster),
    count
  );
  Object.assign(link2, { tabIndex: current2 ? 0 : -1, ariaExpanded: cluster.children ? open3 : null });
  link2.addEventListener(
    "keydown",
    ({ key }) => ["ArrowLeft", "ArrowRight"].includes(key) && unfold(cluster, key === "ArrowRight")
  );
  const row2 = standFor(cluster, h("div.row", { "data-target": cluster.ref }, twist, link2));
  row2.style.paddingLeft = `${Math.min(cluster.depth, 6) * 12}px`;
  return row2;
}
function tagRows(status) {
  const tags = Object.entries(status.tags);
  const row2 = ([tag, count]) => placeRow("browse", {
    label: tag,
    icon: "tag",
    args: { subtree: true, where: { tag }, ...version() },
    // The counts are today's.
    count: isPresent() ? count : void 0
  });
  const toggle2 = () => {
    allTags = !allTags;
    drawOutline(status);
  };
  const more = tags.length > FEW_TAGS && button(allTags ? "Fewer" : `Show ${figure(tags.length)}`, toggle2, "link");
  return tags.length && [h("h2", {}, "Tags", more), (allTags ? tags : tags.slice(0, FEW_TAGS)).map(row2)];
}
function drawOutline(status) {
  const screens = SCREENS.flatMap(({ name, entries }) => (entries?.() ?? []).map((each) => placeRow(name, each)));
  if (screens[0]) standFor({ ...ROOT, count: status.images }, screens[0]).dataset.target = ROOT.ref;
  refill(
    $("places"),
    screens,
    tagRows(status),
    h("h2", {}, "Albums and clusters", canWrite() && iconButton("plus", "New empty album", () => emptyAlbum())),
    outlineRows.map(clusterRow)
  );
}
async function loadOutline() {
  if (!state.status || !state.view) return;
  const given = { open: [...opened], ...version() };
  const key = JSON.stringify([state.status.head, given]);
  if (key !== outlineKey) {
    outlineKey = key;
    const { rows } = await ask("outline", given).catch(() => ({ rows: [] }));
    if (key !== outlineKey) return;
    outlineRows = rows;
  }
  drawOutline(state.status);
}
function startOutline() {
  on("status", loadOutline);
  on("view", () => {
    for (const { ref } of state.view?.path?.slice(1, -1) ?? []) opened.add(ref);
    requestAnimationFrame(() => setTimeout(loadOutline));
  });
  $("places").onkeydown = (event) => moveFocus(event, [...$("places").querySelectorAll(".entry")]);
  $("scrim").onclick = $("side-toggle").onclick = () => document.body.classList.toggle("side-toggled");
}

// src/offers.ts
var TOPICS = {
  album: ["Album", "album"],
  camera: ["Camera", "camera"],
  caption: ["In a caption", "text"],
  date: ["Date", "calendar"],
  file: ["In a file's name", "copies"],
  person: ["Person", "person"],
  place: ["Place", "place"],
  tag: ["Tag", "tag"]
};
var list = h("div", { id: "offers", role: "listbox", "aria-label": "Matches in the library", hidden: true });
var offers = [];
var active = -1;
var latest3 = 0;
function take({ topic, value }) {
  const here = scope();
  const where = { ...here.where, ...topic === "date" ? { since: value, until: value } : { [topic]: value } };
  $("stage").focus({ preventScroll: true });
  if (topic === "album") browse(value);
  else if (isNarrow(here)) showScope({ ...here, where });
  else showOnly(where);
}
function show2(shown2, place2 = -1) {
  [offers, active] = [shown2, place2];
  const row2 = (offer, number) => h(
    "div",
    { id: `offer-${number}`, role: "option", ariaSelected: String(number === active), onclick: () => take(offer) },
    icon(TOPICS[offer.topic][1]),
    h("bdi", {}, offer.label),
    " ",
    h("span.count", {}, TOPICS[offer.topic][0])
  );
  fill(list, offers.map(row2)).hidden = !offers.length;
  $("query").ariaExpanded = String(offers.length > 0);
  $("query").setAttribute("aria-activedescendant", list.children[active]?.id ?? "");
  list.children[active]?.scrollIntoView({ block: "nearest" });
}
function close() {
  latest3 += 1;
  show2([]);
}
var lookUp = debounced(async (turn2) => {
  const text2 = $("query").value.trim().slice(0, 200);
  if (turn2 !== latest3) return;
  const found = text2 ? await ask("offers", { text: text2 }).catch(() => void 0) : void 0;
  if (turn2 === latest3) show2(found?.offers ?? []);
}, 150);
function offersTook({ key }) {
  const [step3, offer] = [{ ArrowDown: 1, ArrowUp: -1 }[key], offers[active]];
  if (!offers.length) return false;
  if (step3) show2(offers, (active + 1 + step3 + offers.length + 1) % (offers.length + 1) - 1);
  else if (key === "Enter" && offer) take(offer);
  else if (key === "Escape") close();
  else return false;
  return true;
}
function startOffers() {
  $("search-box").append(list);
  Object.assign($("query"), { role: "combobox", ariaAutoComplete: "list", ariaExpanded: "false" });
  $("query").setAttribute("aria-controls", list.id);
  $("query").addEventListener("input", () => {
    show2(offers);
    lookUp(++latest3);
  });
  $("query").addEventListener("blur", close);
  for (const event of ["mousedown", "click"]) list.addEventListener(event, (pressed2) => pressed2.preventDefault());
  on("route", close);
}

// src/search_box.ts
var MONTHS = "january february march april may june july august september october november december".split(" ");
var understandsText = () => state.status?.descriptor === "semantic";
function dateIn(text2) {
  if (/^(19|20)\d\d(-\d\d){0,2}$/.test(text2)) return text2;
  const [, name, year] = text2.toLowerCase().match(/^([a-z]{3,})\.? +(\d{4})$/) ?? [];
  const month = name ? MONTHS.findIndex((each) => each.startsWith(name)) + 1 : 0;
  return month ? `${year}-${String(month).padStart(2, "0")}` : void 0;
}
function readingsOf(text2) {
  const [date, readings] = [dateIn(text2), []];
  if (date) readings.push({ since: date, until: date });
  if (Object.keys(state.status?.tags ?? {}).some((tag) => tag.toLowerCase() === text2.toLowerCase()))
    readings.push({ tag: text2 });
  if (/[\d_.*]/.test(text2)) readings.push({ file: text2 });
  if (text2.length > 3) readings.push({ camera: text2 });
  if (!understandsText()) readings.push({ person: text2 }, { place: text2 });
  return readings;
}
async function filterMeant(text2) {
  const readings = readingsOf(text2);
  const countOf3 = (where) => ask("stretch", { where, last: 1 }).then(
    ({ total: total2 }) => total2,
    () => 0
  );
  const counts2 = await Promise.all(readings.map(countOf3));
  const found = readings.find((_, place2) => counts2[place2]);
  if (found) return found;
  if (dateIn(text2)) return readings[0];
  return understandsText() ? void 0 : { file: text2 };
}
var submitted = 0;
async function submitQuery() {
  const turn2 = ++submitted;
  const [text2, args, route] = [$("query").value.trim(), currentSearch(), state.route];
  $("stage").focus({ preventScroll: true });
  if (/^c\d+$/.test(text2)) return go("browse", { cluster: text2 });
  if (/^i\d+$/.test(text2)) return search({ like: [text2] });
  const meant = text2 && !args.like && !args.unlike && await filterMeant(text2);
  if (turn2 !== submitted || route !== state.route) return;
  if (meant) showScope({ ...args, where: { ...args.where, ...meant }, typed: text2, typedAs: Object.keys(meant) });
  else search({ ...args, within: text2 && !isPresent() ? void 0 : args.within, text: text2, nearest: void 0 });
}
function startSearchBox() {
  let isTyping = false;
  $("query").addEventListener("input", () => {
    isTyping = true;
  });
  $("query").addEventListener("blur", () => {
    isTyping = false;
  });
  on("route", () => {
    $("query").disabled = false;
    if (!isTyping) $("query").value = state.route.args.text ?? state.route.args.typed ?? "";
  });
  on("status", () => {
    $("query").placeholder = understandsText() ? "Search pictures" : "Search file names, dates and tags";
  });
  $("query").addEventListener("keydown", (event) => {
    if (event.isComposing) return;
    if (offersTook(event)) event.preventDefault();
    else if (event.key === "Enter") submitQuery();
  });
  startOffers();
}

// src/toolbar.ts
var DIRECTIONS = ["undo", "redo"];
function drawCrumbs({ path = [ROOT], title, size, subject }) {
  const crumb = (item) => {
    const properties = { "data-target": item.ref, "data-key": item.ref, onclick: () => descend(item.ref) };
    return standFor(item.ref === subject?.ref ? subject : item, h("button", properties, nameElement(item)));
  };
  const parts = [...path.map(crumb), ...title ? [h("span.here", {}, h("bdi", {}, title))] : []];
  parts.at(-1)?.setAttribute("aria-current", "page");
  refill(
    $("crumbs"),
    parts.map((part, place2) => [place2 && icon("right"), part]),
    size && h("span.count", {}, size)
  );
  $("crumbs").scrollLeft = $("crumbs").scrollWidth;
  document.title = `${title || labelOf(path.at(-1) ?? ROOT)} \xB7 PIBE`;
}
async function drawTurn(direction) {
  const event = state.status?.[direction];
  $(direction).disabled = !canWrite() || !event;
  const deed = event && await deedOf(event).catch(() => "");
  if (event === state.status?.[direction]) $(direction).title = capitalised(direction) + (deed ? `: ${deed}` : "");
}
function drawSteps() {
  $("back").disabled = !host.canStep(-1);
  $("forward").disabled = !host.canStep(1);
  $("root").disabled = false;
}
function drawToolbar() {
  if (!state.view) return;
  const subtree = Boolean(state.route.args.subtree);
  drawCrumbs(state.view);
  $("up").disabled = !above();
  $("modes").hidden = !state.view.cluster;
  $("more").hidden = !state.view.subject;
  $("show-clusters").ariaPressed = String(!subtree);
  $("show-images").ariaPressed = String(subtree);
  DIRECTIONS.forEach(drawTurn);
}
function startToolbar() {
  on("route", drawSteps);
  on("view", drawToolbar);
  on("status", drawToolbar);
  $("back").onclick = () => host.step(-1);
  $("forward").onclick = () => host.step(1);
  $("up").onclick = goUp;
  $("root").onclick = () => browse(ROOT.ref);
  $("show-clusters").onclick = () => descend(state.view?.cluster);
  $("show-images").onclick = () => descend(state.view?.cluster, { subtree: true });
  $("more").onclick = () => state.view?.subject && tileMenu($("more"), state.view.subject);
  for (const direction of DIRECTIONS) $(direction).onclick = () => turn(direction);
}

// src/tray.ts
function drawTray() {
  const tiles = selectedTiles();
  $("selection").hidden = !tiles.length || !state.view;
  if ($("selection").hidden) return;
  const tool = (name, label, onclick) => h("button", { onclick, title: label, "aria-label": label, "data-key": label }, icon(name), h("span", {}, label));
  const onSheet = new Set(refsOf(loadedTiles().filter(isTreeCluster)));
  const between = tiles.length > 1 && tiles.every(({ ref }) => onSheet.has(ref));
  const using = (work) => () => {
    clearSelection();
    return work();
  };
  refill(
    $("selection"),
    iconButton("close", "Clear the selection", clearSelection),
    h("strong", {}, `${figure(tiles.length)} selected`, tiles.some(isCluster) && h("small", {}, imagesOf(tiles))),
    between && tool(
      "between",
      "In between",
      using(() => sideways(state.view?.sheet, { between: refsOf(tiles) }))
    ),
    isPresent() && tool(
      "search",
      "More like these",
      using(() => mark("like", tiles))
    ),
    isRanking() && tool(
      "minus",
      "Less like these",
      using(() => mark("unlike", tiles))
    ),
    canWrite() && [
      tool("album", "New album", () => newAlbum(wholeSelection())),
      tool("move", "Move to", () => pickTarget(wholeSelection())),
      tool("tag", "Tag", () => tagImages(wholeSelection()))
    ]
  );
}
function startTray() {
  on("selection", drawTray);
  on("view", drawTray);
}

// src/photo_panel.ts
var NEARBY_KM = 1;
function eventLines(event) {
  const effects = (event.effects ?? []).filter(({ what }) => what !== "regrouped");
  return h(
    `div.${fateOf(event) && !event.parts_reverted ? "undone" : ""}`,
    {},
    h("span.summary", {}, effects.map(effectLine).join(". ")),
    event.reason && h("div", {}, h("q", {}, event.reason)),
    h("div.quiet", {}, present([byline(event), fateOf(event)]).join(" \xB7 "), technical(event.event))
  );
}
function whyHere(story) {
  if (story.moved_by_preview) return "The preview on show puts it here.";
  const placing = story.events.find(({ event }) => event === story.placed_by);
  return placing ? eventLines(placing) : "PIBE put it with the pictures that it looks like.";
}
function tagChip(tag, image) {
  const remove = async () => propose(await tagging("untag", tag, [image]));
  const show3 = button(tag, () => showOnly({ tag }));
  return h("span.chip", {}, icon("tag"), show3, canWrite() && iconButton("close", `Remove the tag ${tag}`, remove));
}
var link = (label, where) => button(label, () => showOnly(where), "link");
var links = (labels, condition) => labels.length && labels.map((label, place2) => [place2 && ", ", link(label, { [condition]: label })]);
function dayLink(taken, offset) {
  const day = taken.slice(0, "2019-07-04".length);
  return link(present([timeOf(taken), offset]).join(" "), { since: day, until: day });
}
function placeLinks({ label, town, region, country }) {
  if (!country) return label;
  const areas = present([
    town && link(town, { place: label }),
    region && region !== town && link(region, { place: `${region} (region), ${country}` }),
    link(country, { place: `${country} (country)` })
  ]);
  return areas.map((area, place2) => [place2 && ", ", area]);
}
var nearLink = (location) => link(location.map((degrees) => degrees.toFixed(5)).join(", "), {
  near: [...location.map((degrees) => Number(degrees.toFixed(5))), NEARBY_KM]
});
function pathLine(path) {
  const { folder } = fileAndFolder(path);
  return h("div", {}, link(folder, { folder }), path.slice(folder.length));
}
function factList(image, file, story) {
  const others = story.events.filter(({ event }) => event !== story.placed_by || story.moved_by_preview);
  const albums = story.path.filter((cluster) => cluster.name);
  const way = albums.length ? albums : story.path.slice(0, 2);
  const rows = {
    Caption: editableText(image, story.caption),
    [albums.length ? "Album" : "In no album"]: button(wayOf(way), () => browse(way.at(-1)?.ref), "link"),
    "Why it is here": whyHere(story),
    Tags: story.tags.length && h(
      "div.chips",
      {},
      story.tags.map((tag) => tagChip(tag, image))
    ),
    Taken: file.taken && dayLink(file.taken, file.offset),
    Place: file.place && placeLinks(file.place),
    Length: file.video && lengthOf(file.video.duration),
    Size: `${file.width} \xD7 ${file.height} \xB7 ${file.format}`,
    Camera: file.camera && link(file.camera, { camera: file.camera }),
    People: links(file.people, "person"),
    Rating: file.rating && file.rating > 0 && link("\u2605".repeat(file.rating), { rating: file.rating }),
    Keywords: links(file.keywords, "tag"),
    Location: file.location && nearLink(file.location),
    [file.missing ? "Missing, last at" : "Files"]: file.paths.map(pathLine),
    History: others.length && others.map(eventLines)
  };
  return h(
    "dl",
    {},
    Object.entries(rows).map(([name, value]) => value && [h("dt", {}, name), h("dd", {}, value)])
  );
}
function tools(image, story) {
  const selectLabel = () => isSelected(image) ? "Selected" : "Select";
  const select2 = button(
    selectLabel(),
    () => {
      toggle(image);
      fill(select2, selectLabel());
    },
    "plain",
    "select-image"
  );
  return h(
    "div.chips",
    {},
    isPresent() && button("More like this", () => mark("like", [image]), "plain"),
    select2,
    canWrite() && [
      button("Tag", () => tagImages([image]), "plain"),
      button("Move to", () => pickTarget([image]), "plain"),
      story.path.some((cluster) => cluster.name) && button("Take out of the album", () => takeOut([image]), "plain")
    ]
  );
}
async function photoPanel(ref) {
  const image = imageItem(ref);
  const [
    {
      details: [file]
    },
    story
  ] = await Promise.all([
    ask("look", { images: [ref], coordinates: true }),
    ask("story", { image: ref, ...version() })
  ]);
  return file && [
    h("h2", {}, fileAndFolder(file.paths[0] ?? "Image").file, technical(ref)),
    !isPresent() && h("p.remark", {}, version().at ? "As it was at the moment on show." : "As the preview leaves it."),
    tools(image, story),
    factList(image, file, story)
  ];
}

// src/video.ts
var urlOf = ({ jpeg }) => `data:image/jpeg;base64,${jpeg}`;
function framesOf(frames, why) {
  const figure2 = (frame2) => h("figure", {}, h("img", { src: urlOf(frame2), alt: "" }), h("figcaption.note", {}, lengthOf(frame2.seconds)));
  return h(
    "div.film",
    { tabIndex: 0, role: "group", "aria-label": "The video's frames" },
    h("p", {}, why, frames.length > 0 && " These are frames from it."),
    h("div", {}, frames.map(figure2))
  );
}
async function playInstead(still, image, from = 0) {
  const film = await ask("film", { image }).catch(() => void 0);
  if (!film?.is_video) return;
  if (!host.videoAddress) return still.replaceWith(framesOf(film.frames, "Videos don't play in a chat."));
  let address;
  try {
    address = await host.videoAddress(image);
  } catch (error) {
    const why = isRefusal(error, "bad_file") ? "Its file is away, or has changed since the scan." : "It can't be played.";
    return still.replaceWith(framesOf(film.frames, why));
  }
  if (!still.isConnected) return;
  const giveUp = () => {
    video.replaceWith(framesOf(film.frames, "This browser can't play this video."));
    release(video);
  };
  const keepFocus = () => document.hasFocus() && document.activeElement === document.body && video.focus();
  const video = h("video", {
    controls: true,
    playsInline: true,
    preload: "metadata",
    src: `${address}#t=${from}`,
    "aria-label": "Video",
    onerror: giveUp,
    // Where the focus goes is known only after the event.
    onblur: () => setTimeout(keepFocus),
    // A browser that knows only the codec of the sound plays that, and reports no error.
    onloadedmetadata: () => video.videoWidth || giveUp()
  });
  if (still.src && !from) video.poster = still.src;
  still.replaceWith(video);
}
function release(video) {
  video?.removeAttribute("src");
  video?.load();
}

// src/viewer.ts
var STEPS = { ArrowLeft: -1, ArrowRight: 1 };
var [frame, side, counter] = [
  h("div.frame"),
  h("aside", { tabIndex: 0, "aria-label": "About this image" }),
  h("span.counter")
];
var close2 = iconButton("close", "Close", closePhoto);
var [previous, next] = [iconButton("left", "Previous", () => step2(-1)), iconButton("right", "Next", () => step2(1))];
var element;
var shown;
var lastPlace;
var panelKey = "";
var steps = Promise.resolve();
var inPanel = () => [...new Set(present(panelTiles().map((tile) => tile.dataset.ref)))];
var total = () => sheet?.total ?? inPanel().length;
function placeNow() {
  const place2 = sheet ? loadedTiles().find(({ ref }) => ref === shown)?.place : inPanel().indexOf(shown ?? "");
  return place2 === -1 ? void 0 : place2;
}
function placeBeside(by) {
  const place2 = placeNow();
  const beside = place2 === void 0 ? lastPlace !== void 0 && lastPlace + Math.min(by, 0) : place2 + by;
  return beside !== false && beside >= 0 && beside < total() ? beside : void 0;
}
async function showBeside(by) {
  const place2 = placeBeside(by);
  if (place2 === void 0) return;
  const tile = await tileAt(place2);
  if (!element || tile && isCluster(tile)) return;
  if (tile) makeCurrent(tile).scrollIntoView({ block: "nearest" });
  const ref = sheet ? tile?.ref : inPanel()[place2];
  if (ref) openPhoto(ref);
}
function step2(by) {
  const done = steps.then(() => showBeside(by));
  steps = Promise.allSettled([done]);
  return done.then();
}
function drawSteps2() {
  if (!element) return;
  const place2 = placeNow();
  lastPlace = place2 ?? lastPlace;
  fill(counter, place2 !== void 0 && `${figure(place2 + 1)} of ${figure(total())}`);
  previous.ariaDisabled = String(placeBeside(-1) === void 0);
  next.ariaDisabled = String(placeBeside(1) === void 0);
}
async function drawPanel(photo) {
  const key = `${photo} ${state.status?.head} ${viewAddress(state.route)}`;
  if (key === panelKey) return;
  panelKey = key;
  const absent = { not_found: "This image is not in the library at this moment." };
  const content2 = await photoPanel(photo).catch((error) => h("div.problem", {}, refusalOf(error, absent)));
  if (key === panelKey) refill(side, content2);
}
function drawPicture(photo) {
  const [still, tile] = [picture(photo, host.largeSide), loadedTiles().find(({ ref }) => ref === photo)];
  release(frame.querySelector("video"));
  fill(frame, still);
  if (!tile || tile.kind === "video") playInstead(still, photo, tile?.at);
}
function open2() {
  const opened2 = dialog("viewer", "Large view", h("div.picture", {}, frame, close2, previous, next, counter), side);
  opened2.oncancel = (event) => {
    event.preventDefault();
    closePhoto();
  };
  opened2.addEventListener("close", () => element === opened2 && closePhoto());
  return opened2;
}
function keyPressed2({ key, altKey, target }) {
  const by = STEPS[key];
  if (!by || !element || element !== topDialog()) return;
  if (altKey || target instanceof HTMLVideoElement) return;
  close2.focus();
  step2(by);
}
function follow5() {
  const { photo } = state.route.args;
  if (photo) {
    element ??= open2();
    if (photo !== shown) {
      drawPicture(photo);
      fill(side);
    }
    shown = photo;
    drawSteps2();
    drawPanel(photo);
  } else if (element) {
    const [closing, last] = [element, shown];
    [element, shown, lastPlace, panelKey] = [void 0, void 0, void 0, ""];
    release(frame.querySelector("video"));
    closing.close();
    fill(frame);
    focusStage(last);
  }
}
function startViewer() {
  document.addEventListener("keydown", keyPressed2);
  on("route", follow5);
  on("view", follow5);
  on("tiles", drawSteps2);
}

// src/place.ts
function currentPlace() {
  const { scrollLeft, scrollTop, clientWidth, clientHeight } = $("stage");
  if (!sheet) return { top: scrollTop };
  const [[width, height], tile] = [sheet.first.size, currentTile()];
  return {
    middle: [(scrollLeft + clientWidth / 2) / width, (scrollTop + clientHeight / 2) / height],
    top: scrollTop ? void 0 : 0,
    wholeAt: $("stage").matches(".spatial.fits") ? sheetZoom : void 0,
    tile: tile && { ref: tile.ref, place: tile.place }
  };
}
function scrollBack({ middle: [x, y] = [0.5, 0], top, wholeAt = sheetZoom }) {
  const [[width, height], { clientWidth, clientHeight }] = [sheet?.first.size ?? [0, 0], $("stage")];
  const keepsTop = top !== void 0 && wholeAt === sheetZoom;
  $("stage").scrollTo(x * width - clientWidth / 2, keepsTop ? top : y * height - clientHeight / 2);
}
function showSomeTile() {
  const { scrollLeft, scrollTop, clientWidth, clientHeight } = $("stage");
  const offsets = loadedTiles().map(({ box: [left, , width, height], top }) => ({
    left: left + width / 2 - scrollLeft - clientWidth / 2,
    top: top + height / 2 - scrollTop - clientHeight / 2
  }));
  if (offsets.some(({ left, top }) => Math.abs(left) < clientWidth / 2 && Math.abs(top) < clientHeight / 2)) return;
  $("stage").scrollBy(offsets.sort((a, b) => Math.hypot(a.left, a.top) - Math.hypot(b.left, b.top))[0]);
}
async function tileToFocus({ tile }, left) {
  const cameFrom = loadedTiles().find(({ ref }) => left.includes(ref));
  if (cameFrom || !tile) return cameFrom ?? loadedTiles()[0];
  const standIn = await tileAt(Math.min(tile.place, (sheet?.total ?? 1) - 1));
  return loadedTiles().find(({ ref }) => ref === tile.ref) ?? standIn;
}
async function returnTo2(place2, left, takeFocus) {
  const shown2 = sheet;
  scrollBack(place2);
  if (sheet && sheet.total <= sheet.first.tiles.length) showSomeTile();
  mountVisible();
  if (takeFocus) $("stage").focus({ preventScroll: true });
  const tile = await tileToFocus(place2, left);
  if (!tile || shown2 !== sheet || currentTile()) return;
  const element2 = makeCurrent(tile);
  if (takeFocus && holdsFocus($("stage"))) element2.focus({ preventScroll: true });
}

// src/views.ts
var IN_PASSING = ["like", "unlike", "at", "preview"];
var places = new Memory("places", 100);
var latest4 = 0;
var shownWidth = 0;
var isOutdated = false;
var keepPlace = () => state.shownRoute && places.set(viewAddress(state.shownRoute), currentPlace());
function failure(error) {
  const absent = isPresent() ? "It is not in the library any more." : "It is not in the library at this moment.";
  const words = refusalOf(error, { not_found: absent, bad_argument: "PIBE can't read this address." });
  const again = !isRefusal(error, "not_found", "bad_argument") && button("Try again", loadView, "plain");
  return {
    view: {},
    panel: notice(
      "That can't be shown",
      words,
      again,
      button("Go to the library", () => go("browse"), "plain")
    )
  };
}
function giveWayToParent({ view, args }) {
  const path = state.view?.path ?? [];
  const parent2 = isSideways() ? path.at(-1) : path[path.findIndex(({ ref }) => ref === args.cluster) - 1];
  if (view !== "browse" || args.at || !parent2) return false;
  amend({ cluster: parent2.ref, sheet: null, point: null, between: null, limit: null }, true);
  return true;
}
async function loadView() {
  const [turn2, route, room] = [++latest4, state.route, canvas()];
  const screen = SCREENS.find(({ name }) => name === route.view);
  $("stage").ariaBusy = "true";
  isOutdated = false;
  const slow = setTimeout(() => turn2 === latest4 && $("stage").classList.add("slow"), 400);
  const loading = screen?.load(route.args, room) ?? Promise.reject(new Refused({ code: "bad_argument" }));
  const [outcome2] = await Promise.allSettled([loading]);
  clearTimeout(slow);
  if (turn2 !== latest4) return;
  $("stage").classList.remove("slow");
  if (outcome2.status === "rejected" && isRefusal(outcome2.reason, "not_found") && giveWayToParent(route)) return;
  const shown2 = outcome2.status === "fulfilled" ? outcome2.value : failure(outcome2.reason);
  keepPlace();
  const stays = state.shownRoute && viewAddress(state.shownRoute, ...IN_PASSING) === viewAddress(route, ...IN_PASSING);
  const place2 = stays ? currentPlace() : places.get(viewAddress(route)) ?? {};
  const [left, hadFocus] = [refsOf(state.view?.path ?? []), holdsFocus($("stage"))];
  [state.view, state.shownRoute, shownWidth] = [shown2.view, route, room.width];
  refill($("screen-bar"), shown2.bar);
  fill($("panel"), shown2.panel);
  showSheet(shown2.sheet, room);
  emit("view");
  await returnTo2(place2, left, hadFocus).finally(() => {
    if (turn2 !== latest4) return;
    if (isOutdated) loadView();
    else $("stage").ariaBusy = "false";
  });
}
function showAddress(address) {
  const [earlier, route] = [state.routed && state.route, routeOf(address)];
  const onlyThePhoto = earlier && earlier.args.photo !== route.args.photo && viewAddress(earlier) === viewAddress(route);
  [state.route, state.routed] = [route, true];
  emit("route");
  if (!onlyThePhoto) loadView();
}
function startViews() {
  const reload = () => state.routed && loadView();
  const relayout = debounced(reload, 80);
  on("head", () => {
    isOutdated = true;
    if ($("stage").ariaBusy !== "true") reload();
  });
  on("route", closeMenus);
  on("settings", (changes) => ("tile" in changes || "zoom" in changes) && relayout());
  new ResizeObserver(() => shownWidth && canvas().width !== shownWidth && relayout()).observe($("stage"));
  const placeChanged = saver(keepPlace);
  $("stage").addEventListener("scroll", placeChanged, { passive: true });
  $("stage").addEventListener("focusin", placeChanged);
  on("route", placeChanged);
}

// src/main.ts
var PARTS = [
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
  startKeys
];
async function start(chosen3) {
  setHost(chosen3);
  for (const element2 of document.querySelectorAll("[data-icon]")) {
    element2.prepend(icon(element2.dataset.icon));
    if (element2.matches("button")) Object.assign(element2, { title: element2.ariaLabel }).classList.add("icon");
  }
  addEventListener("unhandledrejection", ({ reason }) => toast(refusalOf(reason), { failed: true }));
  for (const startPart of PARTS) startPart();
  await pulse();
  keepUp();
}

// src/app.ts
var INLINE_HEIGHT = 620;
var WRITING = meta("writing").split(" ");
var addresses = [];
var place = -1;
var context = {};
var written = [];
var chat = {
  async send(given) {
    const name = WRITING.includes(given.ask) ? "page_write" : "page";
    const { content: content2, isError, _meta } = await request("tools/call", { name, arguments: given });
    const text2 = content2?.[0]?.text ?? "";
    if (_meta?.pibe?.kind === "refusal") throw new Refused(_meta.pibe);
    if (isError) throw new Error(text2);
    return JSON.parse(text2);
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
  largeSide: 1280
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
async function tellAssistant() {
  const selected = await refsFor(selectedTiles());
  const { sheet: sheet2, cluster } = state.view ?? {};
  const lines2 = [
    sheet2 && `In PIBE's view the user is looking at ${sheet2}${cluster ? `, a sheet of ${cluster}` : ""}.`,
    selected.length ? `The user has selected: ${selected.join(", ")}.` : "Nothing is selected.",
    written.length && `The user made these events there: ${written.join(", ")}. \`history\` describes them.`
  ];
  request("ui/update-model-context", { content: [{ type: "text", text: lines2.filter(Boolean).join("\n") }] });
}
function showResult({ _meta }) {
  const given = _meta?.["pibe/arguments"] ?? {};
  const facts = _meta?.pibe;
  if (facts?.kind === "preview" && facts.head === state.status?.head) {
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
var outcome = Promise.withResolvers();
handle("ui/notifications/tool-result", outcome.resolve);
handle("ui/notifications/tool-cancelled", () => outcome.resolve({ isError: true }));
handle("ui/notifications/host-context-changed", adopt);
var { hostContext, hostCapabilities } = await request("ui/initialize", {
  protocolVersion: "2026-01-26",
  appInfo: { name: "PIBE", version: "1" },
  appCapabilities: { availableDisplayModes: ["inline", "fullscreen"] }
});
notify("ui/notifications/initialized");
adopt(hostContext);
$("expand").onclick = async () => {
  const { mode } = await request("ui/request-display-mode", {
    mode: context.displayMode === "fullscreen" ? "inline" : "fullscreen"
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

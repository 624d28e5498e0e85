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

// src/dom.ts
var ICONS = {
  album: "M4 7a2 2 0 0 1 2-2h4l2 2h6a2 2 0 0 1 2 2v8a2 2 0 0 1-2 2H6a2 2 0 0 1-2-2z",
  between: "M4 6v12M20 6v12M8 12h8M12 8v8",
  check: "M6 12.5l4 4 8-9",
  clock: "M12 4a8 8 0 1 0 0 16 8 8 0 0 0 0-16M12 8v4l3 2",
  close: "M6 6l12 12M18 6L6 18",
  copies: "M9 9h11v11H9zM5 15H4V4h11v1",
  dots: "M5 11.5v1h1v-1zM11.5 11.5v1h1v-1zM18 11.5v1h1v-1z",
  expand: "M14 5h5v5M10 19H5v-5M19 5l-5 5M5 19l5-5",
  grid: "M4 4h6v6H4zM14 4h6v6h-6zM4 14h6v6H4zM14 14h6v6h-6z",
  help: "M12 4a8 8 0 1 0 0 16 8 8 0 0 0 0-16M9.8 10a2.2 2.2 0 1 1 3.2 2c-.7.4-1 .8-1 1.4M12 16.3h.01",
  home: "M4 11l8-7 8 7M6 10v10h12V10",
  left: "M14.5 6l-6 6 6 6",
  logo: "M3 3h10v10H3zM17 6h4v4h-4zM6 17h4v4H6zM15 15h6v6h-6z",
  minus: "M6 12h12",
  move: "M4 12h12M12 7l5 5-5 5M20 5v14",
  plus: "M6 12h12M12 6v12",
  redo: "M15 5l4 4-4 4M19 9h-9a5 5 0 0 0 0 10h3",
  right: "M9.5 6l6 6-6 6",
  search: "M11 5a6 6 0 1 0 0 12 6 6 0 0 0 0-12M15.5 15.5L20 20",
  sidebar: "M4 5h16v14H4zM9.5 5v14",
  sliders: "M4 8h9M17 8h3M4 16h3M11 16h9M15 6a2 2 0 1 0 0 4 2 2 0 0 0 0-4M9 14a2 2 0 1 0 0 4 2 2 0 0 0 0-4",
  tag: "M4 4h7l9 9-7 7-9-9zM8.5 8.5h.01",
  tree: "M9 4h6v5H9zM3 15h6v5H3zM15 15h6v5h-6zM12 9v3M6 15v-3h12v3",
  undo: "M9 5L5 9l4 4M5 9h9a5 5 0 0 1 0 10h-3",
  up: "M12 19V5M6 11l6-6 6 6"
};
var present = (values) => values.filter((value) => Boolean(value));
function $(id) {
  const element = document.getElementById(id);
  if (!element) throw new Error(`The page has no #${id}.`);
  return element;
}
var meta = (name) => document.querySelector(`meta[name=${name}]`)?.content ?? "";
var closest = (target, selector) => target instanceof Element ? target.closest(selector) : null;
var flattened = (children) => children.flatMap((child) => Array.isArray(child) ? flattened(child) : child || []);
function fill(element, ...children) {
  element.replaceChildren(...flattened(children));
  return element;
}
function h(selector, properties = {}, ...children) {
  const [tag = "", ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes.filter(Boolean));
  for (const [name, value] of Object.entries(properties)) {
    if (value === void 0 || value === null) continue;
    if (name.includes("-")) element.setAttribute(name, value);
    else if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else Object.assign(element, { [name]: value });
  }
  return fill(element, children);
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
var button = (label, onclick, kind = "") => h(`button.${kind}`, { onclick }, label);
var iconButton = (name, label, onclick, properties = {}) => h("button.icon", { onclick, title: label, "aria-label": label, ...properties }, icon(name));
var figure = (number) => number.toLocaleString("en");
var counted = (number, noun) => `${figure(number)} ${noun}${number === 1 ? "" : "s"}`;
var holdsFocus = (element) => document.hasFocus() && element.contains(document.activeElement);
function refill(element, ...children) {
  const key = holdsFocus(element) && document.activeElement?.getAttribute("data-key");
  fill(element, children);
  if (key) [...element.querySelectorAll("[data-key]")].find((other) => other.dataset.key === key)?.focus();
}
function debounced(work, milliseconds) {
  let timer;
  return (...given) => {
    clearTimeout(timer);
    timer = setTimeout(() => work(...given), milliseconds);
  };
}

// src/host.ts
var Refused = class extends Error {
  code;
  constructor({ code, message, hint }) {
    super(`${message} ${hint}`.trim());
    this.code = code;
  }
};
var host;
function setHost(chosen) {
  host = chosen;
}
var askOrJob = (name, given = {}, canvas2) => host.send({ ask: name, arguments: given, canvas: canvas2 });
var isJob = (answer) => answer.kind === "job";
async function ask(name, given = {}, canvas2) {
  const answer = await askOrJob(name, given, canvas2);
  if (isJob(answer)) throw new Error(answer.text);
  return answer;
}
var askEvents = (given) => ask("history", given);
var messageOf = (error) => error instanceof Error ? error.message : String(error);

// src/items.ts
var ROOT = { ref: "c0" };
var isCluster = (item) => item.ref[0] === "c";
var refsOf = (items2) => items2.map((item) => item.ref);
function labelOf(item) {
  if (!isCluster(item)) return item.file ?? item.ref;
  return item.name ?? item.guess ?? (item.ref === "c0" ? "Library" : `Cluster ${item.ref.slice(1)}`);
}
var items = /* @__PURE__ */ new WeakMap();
function standFor(item, element) {
  items.set(element, item);
  return element;
}
var itemOf = (element) => element ? items.get(element) : void 0;

// src/overlays.ts
function dialog(kind, label, ...children) {
  const element = h(
    `dialog.${kind}`,
    { "aria-label": label, onclose: () => element.remove() },
    children
  );
  element.onpointerdown = (event) => {
    const { left, right, top, bottom } = element.getBoundingClientRect();
    const inside = event.x >= left && event.x <= right && event.y >= top && event.y <= bottom;
    if (event.target === element && !inside) element.close();
  };
  document.body.append(element);
  element.showModal();
  return element;
}
function cornerUnder(anchor2, width) {
  const { right, bottom } = anchor2.getBoundingClientRect();
  return { x: right - width, y: bottom + 4 };
}
function popup(place2, label, ...children) {
  const element = dialog("popup", label, children);
  const { x, y } = place2 instanceof Element ? cornerUnder(place2, element.offsetWidth) : place2;
  element.style.left = `${Math.max(8, Math.min(x, innerWidth - element.offsetWidth - 8))}px`;
  element.style.top = `${Math.max(8, Math.min(y, innerHeight - element.offsetHeight - 8))}px`;
  return element;
}
function moveFocus(event, items2) {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!step) return;
  event.preventDefault();
  const current = document.activeElement instanceof HTMLElement ? items2.indexOf(document.activeElement) : -1;
  items2.at((current + step) % items2.length)?.focus();
}
function menu(place2, title, ...groups) {
  const item = ([label, work, hint]) => {
    const onclick = () => {
      element.close();
      work();
    };
    return h("button", { role: "menuitem", onclick }, label, hint && h("small", {}, hint));
  };
  const lists = groups.map((group) => present(group || [])).filter((group) => group.length);
  const items2 = lists.map((group) => h("div", { role: "group" }, group.map(item)));
  const element = popup(place2, title, h("h3", {}, title), h("div.menu", { role: "menu" }, items2));
  element.onkeydown = (event) => moveFocus(event, [...element.querySelectorAll("button")]);
}
function question(title, verb, field, work, suggestions = []) {
  const submit = () => {
    input.value = input.value.trim();
    if (!input.reportValidity()) return;
    element.close();
    work(input.value);
  };
  const onkeydown = (event) => {
    if (event.key !== "Enter" || event.isComposing) return;
    event.preventDefault();
    submit();
  };
  const suggest = (text) => {
    input.value = text;
    submit();
  };
  const input = h("input", { required: true, "aria-label": title, onkeydown, ...field });
  const chips = suggestions.map((text) => button(text, () => suggest(text), "chip"));
  const buttons = [button("Cancel", () => element.close(), "plain"), button(verb, submit, "primary")];
  const element = dialog(
    "question",
    title,
    h("h2", {}, title),
    input,
    h("div.chips", {}, chips),
    h("footer", {}, buttons)
  );
  input.select();
}
function toast(message, { failed, action } = {}) {
  const element = h(`div.toast.${failed ? "failed" : ""}`, {}, h("span", {}, message));
  if (action) {
    const [label, work] = action;
    const onclick = () => {
      element.remove();
      work();
    };
    element.append(button(label, onclick));
  }
  $("toasts").replaceChildren(element);
  $("toasts").hidePopover();
  $("toasts").showPopover();
  setTimeout(() => element.remove(), failed ? 12e3 : 6e3);
}

// src/pictures.ts
var THUMBNAIL = 320;
var BATCH = 40;
var KEPT_CHARACTERS = 4e7;
var kept = /* @__PURE__ */ new Map();
var shownSides = /* @__PURE__ */ new WeakMap();
var keptCharacters = 0;
var wanted = [];
var fetching = 0;
function keepPictures(pictures, side = THUMBNAIL) {
  for (const [image, jpeg] of Object.entries(pictures)) {
    const [key, url] = [`${image} ${side}`, `data:image/jpeg;base64,${jpeg}`];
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
function show(element, url, side) {
  element.src = url;
  shownSides.set(element, side);
  return element;
}
async function fetchWanted() {
  wanted = wanted.filter((wish) => wish.element.isConnected).sort((a, b) => a.side - b.side);
  if (!wanted[0] || fetching >= 2) return;
  const { side } = wanted[0];
  const small = wanted.filter((wish) => wish.side === THUMBNAIL).length;
  const batch = wanted.splice(0, Math.min(small, BATCH) || 1);
  fetching += 1;
  queueMicrotask(fetchWanted);
  const images = [...new Set(batch.map((wish) => wish.image))];
  const { pictures } = await ask("pictures", { images, side }).catch(() => ({ pictures: {} }));
  keepPictures(pictures, side);
  for (const { element, image } of batch) {
    const url = kept.get(`${image} ${side}`);
    if (url && side > (shownSides.get(element) ?? 0)) show(element, url, side);
  }
  fetching -= 1;
  fetchWanted();
}
function picture(image, side = THUMBNAIL) {
  const element = h("img", { alt: "", draggable: false });
  if (!image) return element;
  for (const size of /* @__PURE__ */ new Set([side, THUMBNAIL])) {
    const url = kept.get(`${image} ${size}`);
    if (url) return show(element, url, size);
    if (wanted.push({ element, image, side: size }) === 1) queueMicrotask(fetchWanted);
  }
  return element;
}
function forgetPictures() {
  kept.clear();
  keptCharacters = 0;
}

// src/state.ts
var state = {
  route: { view: "browse", args: {} },
  routed: false,
  view: null,
  status: null,
  reachable: null,
  proposed: null,
  selection: /* @__PURE__ */ new Map(),
  settings: { tile: 0, zoom: 1, details: false, reach: 20, theme: "" }
};
var listeners = {
  head: [],
  route: [],
  selection: [],
  settings: [],
  status: [],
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
function configure(changes) {
  Object.assign(state.settings, changes);
  emit("settings", changes);
}

// src/live.ts
var beat = Promise.resolve();
function drawScan(status, scan) {
  const { images, unreadable, missing, problem, read_only: readOnly } = status;
  const left = scan?.rate && scan.total && Math.ceil((scan.total - scan.done) / scan.rate / 60);
  const totals2 = [
    counted(images, "image"),
    missing && `${figure(missing)} missing`,
    status.waiting && `${figure(status.waiting)} waiting`,
    status.hidden && `${figure(status.hidden)} hidden`,
    unreadable && `${figure(unreadable)} unreadable`
  ];
  const lines = scan ? [
    h("strong", {}, `Scanning: ${scan.stage}`),
    h("progress", scan.total ? { max: scan.total, value: scan.done } : {}),
    scan.total && h("span", {}, `${figure(scan.done)} of ${figure(scan.total)}${left ? ` \xB7 about ${left} min left` : ""}`)
  ] : [
    h("span", {}, totals2.filter(Boolean).join(" \xB7 ")),
    !readOnly && button("Scan again", () => askOrJob("scan"), "link")
  ];
  const problems = [
    problem,
    status.doubts && `Pictures that may be excluded are hidden: ${status.doubt_causes.join("; ")}.`,
    status.unmatched_rules && `Exclusions that match nothing: ${figure(status.unmatched_rules)}.`,
    status.status_command && `For details: ${status.status_command}`
  ];
  fill(
    $("scan"),
    lines,
    problems.map((text) => text && h("span.problem", {}, text))
  );
  document.body.style.setProperty("--scanned", String(scan?.total ? scan.done / scan.total : 0));
}
async function announce(since) {
  const { events: events2 } = await askEvents({ since });
  if (events2.some(({ kind }) => kind === "scan")) forgetPictures();
  const news = events2.find(({ kind }) => kind !== "scan");
  return news && `${news.who}: ${news.summary}`;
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
    const failure = await catchUp(own).then(
      () => null,
      (error) => ({ message: messageOf(error) })
    );
    const recovered = state.reachable === false && !failure;
    state.reachable = !failure;
    fill($("offline"), failure?.message).hidden = !failure;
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

// src/routes.ts
var MARKS = ["like", "unlike"];
var VIEWS = ["browse", "search", "duplicates"];
var LISTS = ["like", "unlike", "exclude", "between", "point"];
function addressOf(view, args) {
  const query = new URLSearchParams();
  for (const [name, value] of Object.entries(args)) {
    for (const part of [value].flat()) {
      if (part || part === 0) query.append(name, typeof part === "object" ? JSON.stringify(part) : String(part));
    }
  }
  return `#${view}${query.size ? "?" : ""}${query}`;
}
function routeOf(address) {
  const [, named, rest] = address.match(/^#?([^?]*)\??(.*)$/) ?? [];
  const view = VIEWS.find((known) => known === named);
  const query = new URLSearchParams(rest);
  const args = [...query.keys()].map((name) => [name, LISTS.includes(name) ? query.getAll(name) : query.get(name)]);
  return view ? { view, args: Object.fromEntries(args) } : { view: "browse", args: {} };
}
function go(view, args = {}, replace = false) {
  const address = addressOf(view, args);
  const same = state.routed && address === addressOf(state.route.view, state.route.args);
  host.visit(address, replace || same);
}
var browse = (cluster, args = {}, replace = false) => go("browse", { cluster: cluster === "c0" ? null : cluster, ...args, ...version() }, replace);
function filters() {
  const { where, sheet } = state.route.view === "browse" ? state.route.args : {};
  return { where, sheet: isSideways() ? null : sheet };
}
var descend = (cluster, args = {}) => browse(cluster, { ...filters(), ...args });
var sideways = (sheet, from, limit = state.settings.reach) => browse(void 0, { sheet, ...from, limit });
var isSideways = () => Boolean(state.route.args.point || state.route.args.between);
function travel(to, replace = false) {
  const stays = state.route.view === "browse" && !isSideways();
  const place2 = stays ? state.route.args : { cluster: state.view?.path?.at(-1)?.ref };
  go("browse", { ...place2, at: null, preview: null, ...to }, replace);
}
function goUp() {
  const above = state.view?.path?.at(isSideways() || state.route.args.limit ? -1 : -2);
  if (above) descend(above.ref);
}
var isRanking = () => state.route.view === "search" && !state.route.args.order;
function teach(mark, refs) {
  const args = isRanking() ? { ...state.route.args, sheet: void 0, start: void 0 } : {};
  for (const side of MARKS) {
    const others = (args[side] ?? []).filter((ref) => !refs.includes(ref));
    args[side] = side === mark ? [...others, ...refs] : others;
  }
  go("search", args);
}

// src/tile.ts
var control = (act, name, title) => h(`span.control.${act}`, { "data-act": act, title }, icon(name));
function nameElement(item) {
  const kind = item.name ? "album" : item.guess ? "guess" : "plain";
  const title = kind === "guess" ? `${item.guess} (a suggested name)` : labelOf(item);
  return h(`span.name.is-${kind}`, { title }, item.name && icon("album"), h("bdi", {}, labelOf(item)));
}
function detailsOf(tile, count) {
  const lines = isCluster(tile) ? [`${tile.ref} \xB7 parent ${tile.parent} \xB7 ${counted(count, "image")}`, tile.image && `${tile.image} \xB7 ${tile.file}`] : [`${tile.ref} \xB7 in ${tile.parent}`, tile.file];
  return h(
    "div.details",
    {},
    lines.map((line) => line && h("div", {}, line))
  );
}
function tileElement(tile, ...extras) {
  const [cluster, count] = [isCluster(tile), tile.count ?? 0];
  const side = (tile.box?.[2] ?? 0) * (cluster ? 0.75 : 1) * Math.sqrt(devicePixelRatio) > THUMBNAIL ? 800 : THUMBNAIL;
  const members = (tile.members ?? []).map((member) => picture(member));
  const element = h(
    `div.tile.${cluster ? "cluster" : "image"}.${tile.mark ?? ""}`,
    { "data-ref": tile.ref, "aria-label": labelOf(tile) + (cluster ? `, ${counted(count, "image")}` : "") },
    h(
      "div.pictures",
      {},
      picture(tile.image, side),
      members.length && h("div.members", {}, members),
      tile.parent && detailsOf(tile, count)
    ),
    cluster && h("div.caption", {}, nameElement(tile), h("span.count", {}, tile.note ?? figure(count))),
    !cluster && tile.note && h("span.note", {}, tile.note),
    extras
  );
  return standFor(tile, element);
}

// src/stage.ts
var AHEAD = 300;
var pager = null;
var pages = [];
var requested = /* @__PURE__ */ new Set();
var mounted = /* @__PURE__ */ new Map();
var focused;
function canvas() {
  const { tile, zoom } = state.settings;
  const within = (length, least) => Math.min(Math.max(length, least), 8e3);
  return { width: within($("stage").clientWidth, 200), height: within($("stage").offsetHeight, 100), tile, zoom };
}
var loadedTiles = () => pages.flatMap((page) => page.tiles);
function addPage({ first, count }, index, page) {
  const pageHeight = first.size[1];
  const tiles = page.tiles.map((tile) => ({ ...tile, top: index * pageHeight + tile.box[1] }));
  pages[index] = { height: page.size[1], tiles };
  $("sheet").style.height = `${(count - 1) * pageHeight + (pages[count - 1]?.height ?? pageHeight)}px`;
}
function pagerFor(first, room) {
  const { args } = state.route;
  const laidOut = { ...room, tile: first.tiles[0]?.box[2] ?? 0 };
  if (first.kind === "search") {
    const { sheet, ranks } = first;
    const limit = first.limit ?? first.tiles.length;
    const start2 = (index) => Number(args.start ?? 1) + index * limit;
    const count2 = Math.max(1, Math.ceil((ranks - start2(0) + 1) / limit));
    return { first, count: count2, ask: (index) => ask("search", { sheet, limit, start: start2(index) }, laidOut) };
  }
  const count = args.limit || args.page ? 1 : first.pages;
  return { first, count, ask: (index) => ask("browse", { ...args, limit: first.limit, page: index + 1 }, laidOut) };
}
function scrolled() {
  const { scrollLeft, scrollTop, scrollWidth, scrollHeight, clientWidth, clientHeight } = $("stage");
  const atStartOfList = !scrollTop && !$("stage").matches(".spatial.fits");
  return [
    (scrollLeft + clientWidth / 2) / scrollWidth,
    atStartOfList ? 0 : (scrollTop + clientHeight / 2) / scrollHeight
  ];
}
function scrollBack([x, y]) {
  const { scrollWidth, scrollHeight, clientWidth, clientHeight } = $("stage");
  $("stage").scrollTo(x * scrollWidth - clientWidth / 2, y * scrollHeight - clientHeight / 2);
}
function showSheet(first, room, scroll = [0.5, 0]) {
  const hadFocus = holdsFocus($("sheet"));
  [pager, pages, requested, mounted] = [null, [], /* @__PURE__ */ new Set([0]), /* @__PURE__ */ new Map()];
  fill($("sheet")).hidden = !first;
  $("stage").classList.toggle("spatial", Boolean(first?.tiles.some(isCluster)));
  if (!first) return scrollBack(scroll);
  pager = pagerFor(first, room);
  addPage(pager, 0, first);
  $("sheet").style.width = `${first.size[0]}px`;
  $("stage").classList.toggle("fits", first.size[1] <= room.height - 32);
  scrollBack(scroll);
  focused = loadedTiles().find((tile) => tile.ref === focused?.ref) ?? loadedTiles()[0];
  mountVisible();
  if (hadFocus) (focusedElement() ?? $("stage")).focus({ preventScroll: true });
}
var focusedElement = () => focused && mounted.get(focused);
async function loadPage(from, index) {
  const mine = requested.add(index);
  const page = await from.ask(index).finally(() => mine.delete(index));
  if (mine !== requested) return;
  addPage(from, index, page);
  mountVisible();
}
function mount(tile) {
  const element = tileElement(
    tile,
    control("select", "check", "Select"),
    control("menu", "dots", "Actions"),
    isRanking() && [control("like", "plus", "More like this"), control("unlike", "minus", "Less like this")]
  );
  const [left, , width, height] = tile.box;
  Object.assign(element.style, { left: `${left}px`, top: `${tile.top}px`, width: `${width}px`, height: `${height}px` });
  const cut = pager?.first.kind === "search" && pager.first.cut;
  element.classList.toggle("hit", Boolean(cut && tile.rank && tile.rank <= cut));
  Object.assign(element, { role: "option", tabIndex: tile === focused ? 0 : -1 });
  element.ariaSelected = String(state.selection.has(tile.ref));
  mounted.set(tile, $("sheet").appendChild(element));
  return element;
}
function mountVisible() {
  if (!pager) return;
  const [from, to] = [$("stage").scrollTop - AHEAD, $("stage").scrollTop + $("stage").clientHeight + AHEAD];
  const near = (tile) => tile.top + tile.box[3] > from && tile.top < to;
  for (const [tile, element] of mounted) {
    if (near(tile) || tile === focused || element.matches(".lifted")) continue;
    element.remove();
    mounted.delete(tile);
  }
  const pageHeight = pager.first.size[1];
  for (let index = Math.max(0, Math.floor(from / pageHeight)); index < pager.count; index++) {
    if (index * pageHeight > to + 2 * AHEAD) break;
    const page = pages[index];
    if (page) page.tiles.filter((tile) => near(tile) && !mounted.has(tile)).forEach(mount);
    else if (!requested.has(index) && requested.size < 3) loadPage(pager, index);
  }
}
function focusTile(tile) {
  if (!tile) return;
  focusedElement()?.setAttribute("tabindex", "-1");
  focused = tile;
  const element = mounted.get(tile) ?? mount(tile);
  element.tabIndex = 0;
  element.focus();
}
function neighbour(from, [dx, dy]) {
  const cost = (tile) => {
    const [x, y] = [tile.box[0] - from.box[0], tile.top - from.top];
    const along = x * dx + y * dy;
    return along > 0 ? along + 3 * Math.abs(x * dy + y * dx) : Infinity;
  };
  return loadedTiles().reduce((best, tile) => cost(tile) < cost(best) ? tile : best, from);
}
function pointOnSheet({ x, y }) {
  if (!pager || !$("stage").matches(".spatial")) return null;
  const { left, top } = $("sheet").getBoundingClientRect();
  const [width, height] = pager.first.size;
  const within = (length, most) => Math.round(Math.min(Math.max(length, 0), most));
  return [within(x - left, width), within(y - top, height)];
}
var startStage = () => $("stage").addEventListener("scroll", mountVisible, { passive: true });

// src/selection.ts
var anchor = null;
function select(tiles, selected = true) {
  for (const tile of tiles) {
    if (selected) state.selection.set(tile.ref, tile);
    else state.selection.delete(tile.ref);
  }
  for (const element of document.querySelectorAll("#stage .tile")) {
    element.ariaSelected = String(state.selection.has(element.dataset.ref ?? ""));
  }
  document.body.classList.toggle("selecting", state.selection.size > 0);
  emit("selection");
}
var selectedTiles = () => [...state.selection.values()];
var clearSelection = () => select(selectedTiles(), false);
function toggle(tile, range = false) {
  const tiles = loadedTiles();
  const ends = [anchor, tile.ref].map((ref) => tiles.findIndex((other) => other.ref === ref));
  const [from, to] = [Math.min(...ends), Math.max(...ends)];
  if (range && from >= 0) select(tiles.slice(from, to + 1));
  else select([tile], !state.selection.has(tile.ref));
  anchor = tile.ref;
}
var withSelection = (tile) => state.selection.has(tile.ref) ? selectedTiles() : [tile];

// src/changes.ts
var queue = Promise.resolve();
function working(work) {
  const done = queue.then(() => {
    document.body.classList.add("working");
    return work().finally(() => document.body.classList.remove("working"));
  });
  queue = Promise.allSettled([done]);
  return done.then();
}
function comparison({ tiles, moved: moved2 }) {
  const sections = Map.groupBy(tiles, (tile) => tile.section ?? "");
  const movedTitle = moved2 > (sections.get("moved")?.length ?? 0) ? "The least typical of its images" : "Its images";
  const section = ([name, members]) => h(
    name === "before" || name === "after" ? `section.${name}` : "section",
    {},
    h("h3", {}, name === "moved" ? movedTitle : name),
    h(
      "div",
      {},
      members.map((t) => tileElement(t))
    )
  );
  return h("div.comparison", {}, [...sections].map(section));
}
function showPreview(facts, takeAll) {
  state.proposed = facts;
  const act = (label, work, kind = "plain") => button(
    label,
    () => {
      element.close();
      work();
    },
    kind
  );
  const accept = act("Accept", () => commit(facts.preview), "primary");
  const element = dialog(
    "wide",
    "Preview",
    h("header", {}, h("span.pill", {}, "Preview"), h("h2", {}, facts.summary)),
    h(
      "p.quiet",
      {},
      `Nothing has changed yet. This moves ${counted(facts.moved, "image")} and touches ${counted(facts.clusters_touched, "cluster")}.`
    ),
    facts.notes.map((note) => h("p.remark", {}, note)),
    takeAll && facts.left_in_other_albums && h("p", {}, act("Take them too", takeAll, "link")),
    comparison(facts),
    h(
      "footer",
      {},
      act("Browse the result", () => travel({ preview: facts.preview }), "link"),
      act("Cancel", () => version().preview && travel({})),
      accept
    )
  );
  accept.focus();
}
var propose = (...actions) => working(async () => {
  const taking = (action) => ["create", "move_image"].includes(action.do) ? { ...action, take: true } : action;
  const takeAll = () => propose(...actions.map(taking));
  try {
    const facts = await askOrJob("preview", { actions });
    if (isJob(facts)) toast(facts.text);
    else showPreview(facts, takeAll);
  } catch (error) {
    const takeable = error instanceof Refused && error.code === "in_other_albums";
    toast(messageOf(error), { failed: true, action: takeable && ["Take them", takeAll] });
  }
});
function wayBack(done) {
  if (done.kind === "commit") return ["Undo", () => write("undo", { event: done.event })];
  if (done.kind === "turn" && done.direction === "undo") return ["Redo", () => write("redo", { event: done.target })];
  return null;
}
var write = (tool, given) => working(async () => {
  const facts = await askOrJob(tool, given);
  emit("written", facts);
  if (tool === "commit") clearSelection();
  if (tool === "commit" && version().preview) travel({}, true);
  await pulse(true);
  if (facts.kind === "job" || facts.kind === "export") toast(facts.text);
  else toast(facts.summary, { action: wayBack(facts) });
});
var commit = (preview) => write("commit", { preview });
function turn(direction) {
  const event = state.status?.[direction];
  if (event) write(direction, { event });
}
var totals = ({ added, removed, moved: moved2, changed_album }) => `${counted(added, "image")} added, ${figure(removed)} removed, ${figure(moved2)} in another place, ${figure(changed_album)} of them in another album.`;
var tagNotes = (words, tags) => Object.entries(tags).map(([tag, count]) => `The tag \u201C${tag}\u201D was ${words} ${counted(count, "image")}`);
function albumNote({ album, state: state2, former_name, new_heading, new_cover, gained, lost }) {
  if (state2 === "new") return `\u201C${album.name}\u201D is new, with ${counted(album.count, "image")}`;
  if (state2 === "gone") return `\u201C${album.name}\u201D is gone`;
  const changes = [
    former_name && `was \u201C${former_name}\u201D`,
    new_heading && `is now under \u201C${labelOf(new_heading)}\u201D`,
    new_cover && "has another cover",
    gained && `gained ${counted(gained, "image")}`,
    lost && `lost ${counted(lost, "image")}`
  ];
  return `\u201C${album.name}\u201D ${changes.filter(Boolean).join(", ")}`;
}
function differences(diff) {
  const notes = [
    ...diff.albums.map(albumNote),
    ...tagNotes("added to", diff.tags_added),
    ...tagNotes("removed from", diff.tags_removed)
  ];
  return [h("p.quiet", {}, totals(diff)), notes.map((note) => h("p.remark", {}, note)), comparison(diff)];
}
async function showChanges(event) {
  const facts = await askOrJob("history", { diff: [`e${Number(event.event.slice(1)) - 1}`, event.event] });
  const element = dialog(
    "wide",
    "Changes",
    h("header", {}, h("span.pill", {}, event.event), h("h2", {}, event.summary)),
    facts.kind === "job" && h("p.quiet", {}, facts.text),
    facts.kind === "diff" && differences(facts),
    h(
      "footer",
      {},
      button("Close", () => element.close(), "plain")
    )
  );
}

// src/actions.ts
var NAME = { maxLength: 120, placeholder: "Name" };
var HOW_MANY = { type: "number", min: "1", max: "400" };
var newAlbum = (selection, value = "") => question("New album", "Preview", { ...NAME, value }, (name) => propose({ do: "create", name, ...selection }));
var albumOfBest = (top) => newAlbum({ images: present([state.view?.sheet]), top }, state.route.args.text);
function tagImages(images, kind = "tag", value = "") {
  const [title, known] = [
    kind === "tag" ? "Add a tag" : "Remove a tag",
    Object.keys(state.status?.tags ?? {}).slice(0, 20)
  ];
  question(title, "Preview", { ...NAME, value }, (tag) => propose({ do: kind, tag, images }), known);
}
var rename = (cluster) => question(
  cluster.name ? "Rename" : "Name this cluster",
  "Preview",
  { ...NAME, value: cluster.name ?? cluster.guess ?? "" },
  (name) => propose({ do: "rename", cluster: cluster.ref, name })
);
function offerMove(place2, tiles, target) {
  const to = isCluster(target) ? target.ref : target.parent;
  if (!to) return;
  const [clusters, images] = [tiles.filter(isCluster), refsOf(tiles.filter((tile) => !isCluster(tile)))];
  const shown = present(tiles.map((tile) => tile.image));
  const moving = (refs) => refs.length ? [{ do: "move_image", images: refs, to }] : [];
  const whole = (action) => () => propose(...clusters.map(({ ref }) => ({ ...action, cluster: ref })), ...moving(images));
  if (!clusters.length) return propose(...moving(images));
  const total = counted(
    tiles.reduce((sum, tile) => sum + (tile.count ?? 0), 0),
    "image"
  );
  const one = tiles.length === 1;
  menu(place2, `Move to ${labelOf(isCluster(target) ? target : { ref: to })}`, [
    shown.length && [
      one ? "This image" : "These images",
      () => propose(...moving(shown)),
      `Only the ${one ? "one" : shown.length} shown`
    ],
    [one ? "Whole cluster" : "Whole clusters", whole({ do: "move_cluster", to }), `Merge ${total} and re-cluster`],
    ["Nest inside", whole({ do: "nest", under: to }), "Keep together, as a sub-cluster"]
  ]);
}
function pickTarget(tiles) {
  const known = [
    ...state.status?.albums ?? [],
    ...loadedTiles().filter(isCluster),
    ...state.view?.path ?? [],
    ROOT
  ];
  const targets = [...new Map(known.reverse().map((item) => [item.ref, item])).values()].reverse();
  const choose = (target) => {
    const { x, y } = element.getBoundingClientRect();
    element.close();
    offerMove({ x: x + 40, y: y + 40 }, tiles, target);
  };
  const row = (target) => h(
    "button",
    { onclick: () => choose(target) },
    nameElement(target),
    h("span.count", {}, target.count ? figure(target.count) : "")
  );
  const list = h("div.targets");
  const narrow = () => {
    const text = input.value.trim().toLowerCase();
    const found = targets.filter(
      (t) => !refsOf(tiles).includes(t.ref) && `${t.ref} ${t.path ?? labelOf(t)}`.toLowerCase().includes(text)
    );
    fill(list, (found.length || !/^c\d+$/.test(text) ? found : [{ ref: text }]).map(row));
  };
  const onkeydown = (event) => {
    if (event.key !== "Enter") return;
    event.preventDefault();
    list.querySelector("button")?.click();
  };
  const input = h("input", {
    placeholder: "An album, or a ref such as c12",
    "aria-label": "Target",
    oninput: narrow,
    onkeydown
  });
  const element = dialog("question", "Move to", h("h2", {}, "Move to"), input, list);
  element.onkeydown = (event) => moveFocus(event, [input, ...list.querySelectorAll("button")]);
  narrow();
}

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
  for (const list of [$("stage"), $("places")]) {
    const { left, right, top, bottom } = list.getBoundingClientRect();
    if (drag.x < left || drag.x > right || drag.y < top) continue;
    list.scrollTop += (Math.max(0, drag.y - bottom + EDGE) - Math.max(0, top + EDGE - drag.y)) / 3;
  }
  aim(drag);
  requestAnimationFrame(follow);
}
function aim(drag2) {
  const under = closest(document.elementFromPoint(drag2.x, drag2.y), "#sheet .tile, [data-target]");
  drag2.target?.classList.remove("target");
  drag2.target = drag2.tiles.some((tile) => tile.ref === itemOf(under)?.ref) ? null : under;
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
  if (!source || !item || item.ref === "c0" || event.button || !canWrite()) return;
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
  cancelDrag();
  if (tiles && target) offerMove(event, tiles, target);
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

// src/viewer.ts
function factList(details, events2, leaving) {
  const untag = (tag) => leaving(() => propose({ do: "untag", tag, images: [details.ref] }));
  const chip = (tag) => canWrite() ? h("button.chip", { title: "Remove this tag", onclick: untag(tag) }, tag, icon("close")) : h("span.chip", {}, tag);
  const rows = {
    Taken: details.taken && `${details.taken.replace("T", " ")} ${details.offset ?? ""}`,
    Size: `${details.width} \xD7 ${details.height} \xB7 ${details.format}`,
    Camera: details.camera,
    Rating: details.rating && details.rating > 0 && "\u2605".repeat(details.rating),
    Keywords: details.keywords.join(", "),
    Location: details.location?.map((degrees) => degrees.toFixed(5)).join(", "),
    Tags: details.tags.length && h("div.chips", {}, details.tags.map(chip)),
    Cluster: button(
      details.path.map(labelOf).join(" \u203A "),
      leaving(() => browse(details.cluster)),
      "link"
    ),
    [details.missing ? "Missing, last at" : "Files"]: details.paths.map((path) => h("div", {}, path)),
    History: events2.slice(0, 5).map(({ event, who, summary }) => h("div", {}, summary, h("div.quiet", {}, `${event} \xB7 ${who}`)))
  };
  return Object.entries(rows).map(([name, value]) => value && [h("dt", {}, name), h("dd", {}, value)]);
}
function openViewer(first) {
  const [frame, side] = [h("div.frame"), h("aside")];
  const leaving = (work) => () => {
    element.close();
    work();
  };
  const inPanel = present([...document.querySelectorAll("#panel .tile")].map(itemOf));
  const duplicates = new Map(inPanel.map((item) => [item.ref, item]));
  const neighbours = () => [...duplicates.values(), ...loadedTiles().filter((tile) => !isCluster(tile))];
  let current = first;
  async function show2(tile) {
    if (!tile) return;
    current = tile;
    const list = h("dl");
    const selected = () => state.selection.has(tile.ref) ? "Selected" : "Select";
    fill(frame, picture(tile.image, host.largeSide));
    fill(
      side,
      h("h2", {}, labelOf(tile)),
      h("p.quiet", {}, tile.ref),
      h(
        "div.chips",
        {},
        isPresent() && button(
          "More like this",
          leaving(() => teach("like", [tile.ref])),
          "plain"
        ),
        button(
          selected(),
          ({ currentTarget }) => {
            toggle(tile);
            fill(currentTarget, selected());
          },
          "plain"
        ),
        canWrite() && button(
          "Tag",
          leaving(() => tagImages([tile.ref])),
          "plain"
        )
      ),
      list
    );
    const [{ details }, { events: events2 }] = await Promise.all([
      ask("look", { images: [tile.ref], coordinates: true }),
      askEvents({ image: tile.ref })
    ]);
    fill(list, details[0] && factList(details[0], events2, leaving));
  }
  const step = (by) => show2(neighbours()[neighbours().findIndex((tile) => tile.ref === current.ref) + by]);
  const close = iconButton("close", "Close", () => element.close());
  const arrows = [iconButton("left", "Previous", () => step(-1)), iconButton("right", "Next", () => step(1))];
  const element = dialog("viewer", "Large view", h("div.picture", {}, frame, close, arrows), side);
  element.onkeydown = ({ key }) => {
    const by = { ArrowLeft: -1, ArrowRight: 1 }[key];
    if (!by) return;
    close.focus();
    step(by);
  };
  element.addEventListener("close", () => {
    if (!document.querySelector("dialog[open]")) focusTile(loadedTiles().find((tile) => tile.ref === current.ref));
  });
  show2(first);
}

// src/menus.ts
function clusterChoices(place2, cluster) {
  const { ref } = cluster;
  const split = (label, by) => [label, () => propose({ do: "split", cluster: ref, by })];
  const exported = (label, format) => [label, () => write("export", { format, cluster: ref })];
  const some = (limit) => descend(ref, { subtree: true, limit });
  return [
    [
      ["Show all images", () => some(null)],
      ["Show the most typical\u2026", () => question("How many images?", "Show", { ...HOW_MANY, value: "20" }, some)],
      isPresent() && ["Show misfits", () => go("search", { within: ref, order: "outliers" })],
      isPresent() && ["Find duplicates", () => go("duplicates", { within: ref })]
    ],
    canWrite() && [
      ref !== "c0" && [cluster.name ? "Rename\u2026" : "Name as an album\u2026", () => rename(cluster)],
      ["New album inside\u2026", () => newAlbum({ under: ref })],
      [
        "Split\u2026",
        () => menu(place2, "Split", [split("By look", "look"), split("By date", "date"), split("By folder", "folder")])
      ],
      ref !== "c0" && ["Dissolve", () => propose({ do: "dissolve", cluster: ref })],
      [
        "Export\u2026",
        () => menu(place2, "Export", [exported("Copies", "copies"), exported("Gallery", "gallery"), exported("CSV", "csv")])
      ]
    ]
  ];
}
function tileMenu(place2, tile) {
  const tiles = withSelection(tile);
  const [images, one, root] = [refsOf(tiles), tiles.length === 1, tile.ref === "c0"];
  const { rank } = tile;
  const here = state.view?.path?.findLast((cluster) => cluster.name) ?? state.view?.path?.at(-1);
  const [seeing, shaping] = one && isCluster(tile) ? clusterChoices(place2, tile) : [];
  menu(
    place2,
    one ? labelOf(tile) : `${figure(tiles.length)} selected`,
    seeing,
    !root && [
      one && !isCluster(tile) && ["View large", () => openViewer(tile)],
      isPresent() && ["More like this", () => teach("like", images)],
      isRanking() && ["Less like this", () => teach("unlike", images)]
    ],
    canWrite() && !root && [
      ["Move to\u2026", () => pickTarget(tiles)],
      !seeing && ["New album\u2026", () => newAlbum({ images })],
      one && isRanking() && rank && ["Album of the results down to here\u2026", () => albumOfBest(rank)],
      ["Add a tag\u2026", () => tagImages(images)],
      Object.keys(state.status?.tags ?? {}).length && ["Remove a tag\u2026", () => tagImages(images, "untag")],
      one && !seeing && here && ["Use as cover", () => propose({ do: "set_cover", cluster: here.ref, image: tile.ref })]
    ],
    shaping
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
  const range = (name, min, max, step, value) => h("input", {
    type: "range",
    min: String(min),
    max: String(max),
    step: String(step),
    value: String(value),
    oninput: ({ currentTarget }) => configure({ [name]: Number(currentTarget.value) })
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
          element.close();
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
var openTile = (tile) => isCluster(tile) ? descend(tile.ref) : openViewer(tile);
function clicked(event) {
  const tile = itemOf(closest(event.target, ".tile"));
  const act = closest(event.target, "[data-act]")?.dataset.act;
  if (event.detail > 1 && !act && !state.selection.size) return;
  if (!tile) {
    const point = pointOnSheet(event);
    if (point && state.selection.size) clearSelection();
    else if (point) sideways(state.view?.sheet, { point });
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
  const sheet = state.view?.sheet;
  question(
    "How many tiles from around here?",
    "Explore",
    { ...HOW_MANY, value: String(state.settings.reach) },
    (reach) => {
      configure({ reach: Number(reach) });
      sideways(sheet, { point });
    }
  );
}
function startPointer() {
  $("stage").addEventListener("click", clicked);
  document.addEventListener("contextmenu", rightClicked);
}

// src/timeline.ts
var WHEN = new Intl.DateTimeFormat(void 0, { dateStyle: "medium", timeStyle: "short" });
var events = [];
var eventPages = { shown: 1, total: 1 };
var visitEvent = (ref, replace = false) => travel({ at: ref === state.status?.head ? null : ref }, replace);
function eventMenu(place2, event) {
  const revert = (label, fields, hint) => [
    label,
    () => propose({ do: "revert", ...fields }),
    hint
  ];
  const changed = ["change", "undo", "redo"].includes(event.kind);
  const name = () => question(
    "Name this moment",
    "Save",
    { maxLength: 120 },
    (text) => write("mark", { name: text, event: event.event })
  );
  menu(
    place2,
    event.event,
    [["Show what changed", () => showChanges(event)]],
    !state.status?.read_only && [
      changed && revert("Revert\u2026", { event: event.event }, "Later work stays"),
      changed && event.session && revert("Revert its whole session\u2026", { session: event.session }),
      event.event !== state.status?.head && revert("Return to here\u2026", { to: event.event }, "Takes back all that came after"),
      ["Name this moment\u2026", name]
    ]
  );
}
function eventRow(event) {
  const more = iconButton("dots", `Actions on ${event.event}`, () => eventMenu(more, event));
  return h(
    `li.${event.via}.${event.undone ? "undone" : ""}`,
    { "aria-current": event.event === (version().at ?? state.status?.head) },
    h(
      "button.event",
      { "data-key": event.event, onclick: () => visitEvent(event.event) },
      h("span.summary", {}, event.summary),
      event.reason && h("q", {}, event.reason),
      h("small", {}, `${event.event} \xB7 `, h("bdi", {}, event.who), ` \xB7 ${WHEN.format(new Date(event.time))}`),
      event.names.map((name) => h("span.pill", {}, name))
    ),
    more
  );
}
function drawTimeline() {
  if ($("timeline").hidden || !state.status) return;
  const { head } = state.status;
  const older = () => {
    eventPages.shown += 1;
    loadEvents();
  };
  $("slider").max = head.slice(1);
  if (!$("slider").matches(":active")) $("slider").value = (version().at ?? head).slice(1);
  $("moment").value = version().at ? `${version().at} of ${head}` : "Now";
  refill(
    $("events"),
    events.map(eventRow),
    eventPages.shown < eventPages.total && h("li.older", {}, button("Older events", older, "plain"))
  );
}
async function loadEvents() {
  if ($("timeline").hidden) return;
  const answers = await Promise.all(
    Array.from({ length: eventPages.shown }, (_, index) => askEvents({ page: index + 1 }))
  );
  events = answers.flatMap((answer) => answer.events);
  eventPages.total = answers[0]?.pages ?? 1;
  drawTimeline();
}
function toggleTimeline() {
  $("history-toggle").ariaPressed = String($("timeline").hidden);
  $("timeline").hidden = !$("timeline").hidden;
  loadEvents();
}
function startTimeline() {
  on("head", loadEvents);
  on("view", drawTimeline);
  $("history-toggle").onclick = toggleTimeline;
  const slide = debounced((place2) => visitEvent(`e${place2}`, Boolean(version().at)), 40);
  $("slider").oninput = () => slide($("slider").value);
}

// src/keys.ts
var ARROWS = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1]
};
var focusedElement2 = () => closest(document.activeElement, "#stage .tile");
var focusedTile = () => itemOf(focusedElement2());
var onTile = (work) => (event) => {
  const tile = focusedTile();
  if (tile) work(tile, event);
};
var onTiles = (work) => () => {
  const tiles = state.selection.size ? selectedTiles() : present([focusedTile()]);
  if (tiles.length && canWrite()) work(tiles);
};
var KEYS = [
  ["Enter", "Open a tile", onTile(openTile)],
  ["Space", "Select a tile; with Shift, a range", onTile((tile, event) => toggle(tile, event.shiftKey))],
  ["Ctrl+a", "Select the loaded tiles", () => select(loadedTiles())],
  ["Escape", "Clear the selection", () => cancelDrag() || clearSelection()],
  [".", "A tile's actions", onTile((tile) => tileMenu(focusedElement2() ?? $("stage"), tile))],
  ["Backspace", "Up to the parent", goUp],
  ["r", "Root", () => browse("c0")],
  ["/", "Search", () => $("query").select()],
  ["m", "Move to", onTiles(pickTarget)],
  ["n", "New album", onTiles((tiles) => newAlbum({ images: refsOf(tiles) }))],
  ["t", "Tag", onTiles((tiles) => tagImages(refsOf(tiles)))],
  ["F2", "Rename", onTile((tile) => canWrite() && isCluster(tile) && rename(tile))],
  ["Ctrl+z", "Undo; with Shift, redo", (event) => canWrite() && turn(event.shiftKey ? "redo" : "undo")],
  ["+", "Zoom in, with larger tiles", () => magnify(1.25)],
  ["-", "Zoom out", () => magnify(0.8)],
  ["0", "Fit to the window", fit],
  ["d", "Details", () => configure({ details: !state.settings.details })],
  ["h", "History", toggleTimeline],
  ["?", "This help", showHelp]
];
function showHelp() {
  const rows = [
    ["Drag", "Move an image or a cluster onto another"],
    ["Click empty space", "See what lies between clusters"],
    ["Arrows", "Go from tile to tile"],
    ...KEYS
  ];
  const list = rows.map(([key, text]) => [h("dt", {}, h("kbd", {}, key)), h("dd", {}, text)]);
  dialog("help", "Help", h("h2", {}, "Mouse and keys"), h("dl", {}, list));
}
function keyName({ key, ctrlKey, metaKey }) {
  return ctrlKey || metaKey ? `Ctrl+${key.toLowerCase()}` : key === " " ? "Space" : key;
}
function keyPressed(event) {
  const { target } = event;
  if (event.altKey || !(target instanceof Element)) return;
  if (target.matches("input:not([type=range])") || target.closest("dialog")) return;
  const name = keyName(event);
  if (ARROWS[name] && target.matches("body, #stage, #sheet .tile") && loadedTiles().length) {
    event.preventDefault();
    const from = loadedTiles().find((tile) => tile === focusedTile());
    return focusTile(from ? neighbour(from, ARROWS[name]) : loadedTiles()[0]);
  }
  const work = KEYS.find(([key]) => key === name)?.[2];
  if (!work || ["Enter", "Space"].includes(name) && !focusedTile()) return;
  event.preventDefault();
  work(event);
}
function startKeys() {
  document.addEventListener("keydown", keyPressed);
  $("help").onclick = showHelp;
}

// src/outline.ts
var opened = /* @__PURE__ */ new Set();
var outlineRows = [];
var outlineKey = "";
var isNarrow = () => matchMedia("(max-width: 860px)").matches;
function entry(key, current, work, ...children) {
  const onclick = () => {
    if (isNarrow()) document.body.classList.remove("side-toggled");
    work();
  };
  return h("button.entry", { "data-key": key, "aria-current": current, onclick }, children);
}
function placeRow(name, label, count, view, args) {
  const current = addressOf(view, args) === addressOf(state.route.view, state.route.args);
  const tail = count !== null && h("span.count", {}, figure(count));
  return h(
    "div.row",
    {},
    entry(label, current, () => go(view, args), icon(name), h("span.name", {}, h("bdi", {}, label)), tail)
  );
}
function unfold(cluster, open) {
  opened[open ? "add" : "delete"](cluster.ref);
  loadOutline();
}
function clusterRow(cluster) {
  const [open, current] = [opened.has(cluster.ref), state.view?.cluster === cluster.ref];
  const twist = iconButton("right", open ? "Fold" : "Unfold", () => unfold(cluster, !open), {
    tabIndex: -1,
    disabled: !cluster.children
  });
  const count = h("span.count", {}, figure(cluster.count));
  const link = entry(
    cluster.ref,
    current,
    () => browse(cluster.ref),
    picture(cluster.image),
    nameElement(cluster),
    count
  );
  Object.assign(link, { tabIndex: current ? 0 : -1, ariaExpanded: cluster.children ? open : null });
  link.addEventListener(
    "keydown",
    ({ key }) => ["ArrowLeft", "ArrowRight"].includes(key) && unfold(cluster, key === "ArrowRight")
  );
  const row = standFor(cluster, h("div.row", { "data-target": cluster.ref }, twist, link));
  row.style.paddingLeft = `${Math.min(cluster.depth, 6) * 12}px`;
  return row;
}
function drawOutline(status) {
  const library = placeRow("tree", "Library", null, "browse", version());
  standFor(ROOT, library).dataset.target = ROOT.ref;
  const tags = Object.entries(status.tags);
  refill(
    $("places"),
    library,
    placeRow("grid", "All images", status.images, "browse", { subtree: true, ...version() }),
    placeRow("copies", "Duplicates", null, "duplicates", {}),
    h("h2", {}, "Albums and clusters", canWrite() && iconButton("plus", "New empty album", () => newAlbum({}))),
    outlineRows.map(clusterRow),
    tags.length && h("h2", {}, "Tags"),
    tags.map(([tag, count]) => placeRow("tag", tag, count, "browse", { subtree: true, where: { tag } }))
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

// src/search.ts
var understandsText = () => state.status?.descriptor === "semantic";
function submitQuery() {
  const text = $("query").value.trim();
  if (/^c\d+$/.test(text)) go("browse", { cluster: text });
  else if (/^i\d+$/.test(text)) go("search", { like: [text] });
  else if (text && !understandsText()) go("browse", { subtree: true, where: { file: text } });
  else refine({ text, like: text ? void 0 : state.route.args.like });
}
var refine = (args) => args.text || args.like?.length ? go("search", args) : go("browse");
function drawMarks() {
  const { args } = state.route;
  const { sheet, cut, by_colour: byColour, coverage } = state.view ?? {};
  $("marks").hidden = !isRanking() || !sheet;
  if ($("marks").hidden) return;
  const example = (mark) => (ref) => h(
    `button.chip.${mark}`,
    {
      title: `Drop ${ref}`,
      onclick: () => refine({ ...args, [mark]: args[mark]?.filter((other) => other !== ref) })
    },
    /^i\d+$/.test(ref) ? picture(ref) : ref,
    icon("close")
  );
  const marks = (mark, label) => args[mark] && [h("span.quiet", {}, label), args[mark].slice(-12).map(example(mark))];
  fill(
    $("marks"),
    marks("like", "More like"),
    marks("unlike", "Less like"),
    !args.like && !args.unlike && h("span.quiet", {}, "Mark results with + and \u2212 to refine the search."),
    byColour && h("span.quiet", {}, "Ranked by colour alone."),
    coverage && h(
      "span.quiet",
      {},
      `Only ${figure(coverage.embedded)} of ${figure(coverage.images)} images can be searched so far.`
    ),
    h("span.spacer"),
    cut && button("Show in the tree", () => go("browse", { sheet }), "link"),
    cut && canWrite() && button(`Album of the best ${figure(cut)}\u2026`, () => albumOfBest(cut), "plain")
  );
}
function startSearch() {
  on("view", drawMarks);
  on("route", () => {
    if (!state.route.args.where) $("query").value = state.route.args.text ?? "";
  });
  on("status", () => {
    $("query").placeholder = understandsText() ? "Search pictures" : "Search file names";
  });
  $("query").addEventListener("keydown", (event) => event.key === "Enter" && !event.isComposing && submitQuery());
}

// src/toolbar.ts
var DIRECTIONS = ["undo", "redo"];
var ORDERS = { outliers: "Misfits", spread: "Spread" };
function heading({ path }) {
  const { view, args } = state.route;
  if (view === "duplicates") return "Duplicates";
  if (view === "search") return ORDERS[args.order ?? ""] ?? "Search";
  if (isSideways()) return "In between";
  if (args.where && path) return Object.values(JSON.parse(args.where)).join(", ");
  if (filters().sheet) return "Search hits";
  return args.limit && args.subtree && `${args.limit} most typical`;
}
function drawCrumbs(view) {
  const { total, ranked } = view;
  const path = view.path ?? [ROOT];
  const here = path.at(-1) ?? ROOT;
  const crumb = (item) => {
    const properties = { "data-target": item.ref, "data-key": item.ref, onclick: () => browse(item.ref) };
    return standFor(item, h("button", properties, nameElement(item)));
  };
  const last = heading(view);
  const parts = [...path.map(crumb), ...last ? [h("span.here", {}, h("bdi", {}, last))] : []];
  parts.at(-1)?.setAttribute("aria-current", "page");
  const images = state.route.args.subtree ? total : view.cluster && !last ? here.count : void 0;
  const size = images === void 0 ? ranked && `${figure(ranked)} ranked` : counted(images, "image");
  refill(
    $("crumbs"),
    parts.map((part, place2) => [place2 && icon("right"), part]),
    size && h("span.count", {}, size)
  );
  $("crumbs").scrollLeft = $("crumbs").scrollWidth;
  document.title = `${last || labelOf(here)} \xB7 PIBE`;
}
function drawBanner() {
  const { at, preview } = version();
  const writable = state.status?.read_only === false;
  const known = preview && state.proposed?.preview === preview ? state.proposed : null;
  $("banner").hidden = !at && !preview;
  fill(
    $("banner"),
    h(
      "span",
      {},
      preview ? `Preview, not yet accepted: ${known?.summary ?? preview}` : `The tree as it was after ${at}.`
    ),
    known && button("Before and after", () => showPreview(known), "link"),
    button(preview ? "Cancel" : "Back to now", () => travel({}), "plain"),
    writable && preview && button("Accept", () => commit(preview), "primary"),
    writable && at && button("Return to this\u2026", () => propose({ do: "revert", to: at }), "primary")
  );
}
function drawToolbar() {
  if (!state.view) return;
  const { cluster, path = [] } = state.view;
  const subtree = Boolean(state.route.args.subtree);
  drawCrumbs(state.view);
  drawBanner();
  $("back").disabled = !host.canStep(-1);
  $("forward").disabled = !host.canStep(1);
  $("up").disabled = path.length < (isSideways() || state.route.args.limit ? 1 : 2);
  $("modes").hidden = $("more").hidden = !cluster;
  $("show-clusters").ariaPressed = String(!subtree);
  $("show-images").ariaPressed = String(subtree);
  for (const direction of DIRECTIONS) $(direction).disabled = !canWrite() || !state.status?.[direction];
}
function startToolbar() {
  on("view", drawToolbar);
  on("status", drawToolbar);
  $("back").onclick = () => host.step(-1);
  $("forward").onclick = () => host.step(1);
  $("up").onclick = goUp;
  $("root").onclick = () => browse("c0");
  $("show-clusters").onclick = () => descend(state.view?.cluster);
  $("show-images").onclick = () => descend(state.view?.cluster, { subtree: true });
  $("more").onclick = () => tileMenu($("more"), state.view?.path?.at(-1) ?? ROOT);
  for (const direction of DIRECTIONS) $(direction).onclick = () => turn(direction);
}

// src/tray.ts
function drawTray() {
  const tiles = selectedTiles();
  $("selection").hidden = !tiles.length;
  if (!tiles.length) return;
  const images = refsOf(tiles);
  const tool = (name, label, onclick) => h("button", { onclick, title: label, "aria-label": label }, icon(name), h("span", {}, label));
  const onSheet = refsOf(loadedTiles().filter(isCluster));
  const between = tiles.length > 1 && images.every((ref) => onSheet.includes(ref));
  const using = (work) => () => {
    clearSelection();
    work();
  };
  fill(
    $("selection"),
    iconButton("close", "Clear the selection", clearSelection),
    h("strong", {}, `${figure(tiles.length)} selected`),
    between && tool(
      "between",
      "In between",
      using(() => sideways(state.view?.sheet, { between: images }))
    ),
    isPresent() && tool(
      "search",
      "More like these",
      using(() => teach("like", images))
    ),
    isRanking() && tool(
      "minus",
      "Less like these",
      using(() => teach("unlike", images))
    ),
    canWrite() && [
      tool("album", "New album", () => newAlbum({ images })),
      tool("move", "Move to", () => pickTarget(tiles)),
      tool("tag", "Tag", () => tagImages(images))
    ]
  );
}
function startTray() {
  on("selection", drawTray);
  on("view", drawTray);
}

// src/duplicates.ts
var KINDS = { exact: "Exact copies", resized: "Resized or recompressed", version: "Edited", burst: "Burst" };
var ROLES = {
  best: "Best",
  extra: "Extra",
  kept: "Kept",
  version: "Version",
  burst: "",
  "first folder": "First folder",
  "second folder": "Second folder"
};
var membersOf = ({ images, paths, roles }) => images.map((ref, place2) => ({
  ref,
  image: ref,
  count: 1,
  path: paths[place2],
  file: paths[place2]?.split(/[\\/]/).at(-1),
  note: ROLES[roles[place2] ?? "burst"],
  ...roles[place2] === "best" ? { mark: "best" } : {}
}));
var extrasOf = (group) => group.kind === "exact" ? [] : membersOf(group).filter((_, place2) => group.roles[place2] === "extra");
function groupCard(group, sheet, mayRule) {
  const images = [`${sheet}.${group.group}`];
  const member = (tile, place2) => {
    const controls = group.kind === "exact" ? [] : [control("select", "check", "Select"), control("menu", "dots", "Actions")];
    const element = tileElement(tile, ...controls);
    Object.assign(element, { role: "option", tabIndex: 0, ariaSelected: state.selection.has(tile.ref) });
    const keeper = group.kind === "exact" ? { text: tile.path } : { image: tile.ref };
    const why = group.kept_because[place2];
    return h(
      "figure",
      {},
      element,
      h("figcaption", { title: tile.path }, tile.file),
      why && h("p.quiet", {}, `Kept: ${why}`),
      mayRule && place2 > 0 && button("Keep this one", () => propose({ do: "settle", images, ...keeper }), "link")
    );
  };
  const extras = extrasOf(group);
  return h(
    "section.group",
    {},
    h(
      "header",
      {},
      h("h3", {}, KINDS[group.kind], group.decision && `, ${group.decision}`),
      extras.length && button("Select extras", () => select(extras), "link")
    ),
    group.reason && h("p.quiet", {}, `Best: ${group.reason}`),
    h("div", { role: "listbox", "aria-label": KINDS[group.kind] }, membersOf(group).map(member)),
    mayRule && h(
      "p",
      {},
      group.decision !== "settled" && button("Settle", () => propose({ do: "settle", images }), "plain"),
      " ",
      group.decision !== "dismissed" && button("Dismiss", () => propose({ do: "dismiss", images }), "plain")
    )
  );
}
function summaryOf({ total, extras, settled, dismissed, unchecked, unread, leaks }) {
  const sentences = [
    leaks ? `In both folders: ${leaks.map(({ files, folder }) => `${counted(files, "file")} of ${folder}`).join(" and ")}.` : `${counted(total, "group")}, ${counted(extras, "extra")}. Settle a group to agree, or dismiss it to keep every file.`,
    (settled || dismissed) && `${figure(settled)} settled, ${figure(dismissed)} dismissed.`,
    unchecked && `${counted(unchecked, "image")} not compared yet.`,
    unread && `${counted(unread, "image")} could not be read.`,
    "PIBE never deletes a file."
  ];
  return sentences.filter(Boolean).join(" ");
}
function duplicatesPanel(found) {
  const { groups, sheet, page, pages: pages2 } = found;
  const [extras, mayRule] = [groups.flatMap(extrasOf), Boolean(canWrite() && !found.leaks)];
  const again = (args) => go("duplicates", { ...state.route.args, ...args });
  const flip = (label, to) => h("button.plain", { disabled: to < 1 || to > pages2, onclick: () => again({ page: to }) }, label);
  const showsAll = "all" in state.route.args;
  return [
    h(
      "div.lead",
      {},
      h("p.quiet", {}, summaryOf(found)),
      found.unchecked && button("Compare more", () => again({}), "plain"),
      mayRule && groups.some((group) => !group.decision) && [
        button("Settle these", () => propose({ do: "settle", images: [sheet] }), "plain"),
        button("Dismiss these", () => propose({ do: "dismiss", images: [sheet] }), "plain")
      ],
      mayRule && extras.length && button("Tag these extras", () => tagImages(refsOf(extras), "tag", "duplicate"), "plain"),
      mayRule && found.settled && button("List removable files", () => write("export", { format: "removable_csv" }), "plain"),
      (found.settled || found.dismissed) && button(showsAll ? "Show open ones" : "Show all", () => again({ all: !showsAll, page: null }), "link"),
      pages2 > 1 && [flip("Previous", page - 1), `${page} of ${pages2}`, flip("Next", page + 1)]
    ),
    h(
      "div.groups",
      {},
      groups.map((group) => groupCard(group, sheet, mayRule))
    )
  ];
}

// src/views.ts
var scrolls = /* @__PURE__ */ new Map();
var latest = 0;
var shownAddress = "";
var shownWidth = 0;
var notice = (title, text, ...rest) => h("div.notice", {}, h("h2", {}, title), h("p", {}, text), rest);
function emptyNotice(view) {
  if (view.kind === "browse" && view.total === 0 && view.path[0]?.count === 0) {
    return state.status?.scanning ? notice("Reading your pictures", "They will appear here in a moment.") : notice("No pictures yet", `Add a folder with: ${view.scan_command}`);
  }
  if (state.route.view === "search" || state.route.args.where) return notice("Nothing found", "No image matches.");
  return notice("Nothing here yet", "Drag images or clusters onto this album's name in the outline.");
}
function panelFor(answer) {
  const wayOut = button("Go to the library", () => go("browse"), "plain");
  if (answer.kind === "failure") return notice("That can't be shown", answer.text, wayOut);
  if (answer.kind === "job") return notice("Still working", answer.text, wayOut);
  if (answer.kind === "duplicates") {
    const any = answer.total || answer.settled || answer.dismissed || answer.unchecked || answer.unread;
    return any ? duplicatesPanel(answer) : notice("No duplicates", "No copies, versions or bursts.");
  }
  return !answer.tiles.length && emptyNotice(answer);
}
async function loadView() {
  const [turn2, { view, args }, room] = [++latest, state.route, canvas()];
  const address = addressOf(view, args);
  $("stage").ariaBusy = "true";
  const slow = setTimeout(() => turn2 === latest && $("stage").classList.add("slow"), 400);
  const answer = await askOrJob(view, args, room).catch((error) => ({
    kind: "failure",
    text: messageOf(error)
  }));
  clearTimeout(slow);
  if (turn2 !== latest) return;
  $("stage").classList.remove("slow");
  const path = state.view?.path ?? [];
  const above = isSideways() ? path.at(-1) : path[path.findIndex(({ ref }) => ref === args.cluster) - 1];
  if (answer.kind === "failure" && view === "browse" && above && state.reachable) return browse(above.ref, {}, true);
  const sheet = answer.kind === "browse" || answer.kind === "search" ? answer : null;
  if (sheet?.pictures) keepPictures(sheet.pictures);
  scrolls.set(shownAddress, scrolled());
  state.view = answer.kind === "failure" || answer.kind === "job" ? {} : answer;
  [shownAddress, shownWidth] = [address, room.width];
  fill($("panel"), panelFor(answer));
  showSheet(sheet?.tiles.length ? sheet : null, room, scrolls.get(address));
  $("stage").ariaBusy = "false";
  emit("view");
}
function showAddress(address) {
  state.route = routeOf(address);
  state.routed = true;
  emit("route");
  loadView();
}
function startViews() {
  const reload = () => state.routed && loadView();
  const relayout = debounced(reload, 80);
  on("head", reload);
  on("settings", (changes) => ("tile" in changes || "zoom" in changes) && relayout());
  new ResizeObserver(() => shownWidth && canvas().width !== shownWidth && relayout()).observe($("stage"));
}

// src/main.ts
async function start(chosen) {
  setHost(chosen);
  for (const element of document.querySelectorAll("[data-icon]")) {
    element.prepend(icon(element.dataset.icon));
    if (element.matches("button")) Object.assign(element, { title: element.ariaLabel }).classList.add("icon");
  }
  addEventListener("unhandledrejection", ({ reason }) => toast(messageOf(reason), { failed: true }));
  const parts = [startOptions, startStage, startViews, startToolbar, startOutline, startSearch, startTray];
  for (const startPart of [...parts, startTimeline, startPointer, startDrag, startKeys]) startPart();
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
function tellAssistant() {
  const { sheet, cluster } = state.view ?? {};
  const lines = [
    sheet && `In PIBE's view the user is looking at ${sheet}${cluster ? `, a sheet of ${cluster}` : ""}.`,
    state.selection.size ? `The user has selected: ${[...state.selection.keys()].join(", ")}.` : "Nothing is selected.",
    written.length && `The user made these events there: ${written.join(", ")}. \`history\` describes them.`
  ];
  request("ui/update-model-context", { content: [{ type: "text", text: lines.filter(Boolean).join("\n") }] });
}
function showResult({ _meta }) {
  const given = _meta?.["pibe/arguments"] ?? {};
  const facts = _meta?.pibe;
  if (facts?.kind === "preview" && facts.head === state.status?.head) {
    state.proposed = facts;
    go("browse", { preview: facts.preview });
    on("status", () => state.status?.head !== facts.head && version().preview === facts.preview && travel({}, true));
  } else if (facts?.kind === "search") {
    go("search", { ...given, limit: null, order: given.order === "best" ? null : given.order });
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
  on("written", (answer) => answer.kind !== "job" && answer.kind !== "export" && written.push(answer.event));
  on("selection", tell);
  on("view", () => (place > 0 || written.length) && tell());
}

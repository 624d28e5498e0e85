// Groups of duplicates, side by side. Nothing is deleted: a group is settled or dismissed, and its extras are listed.

import { Board, keyHints } from "../decisions.ts";
import { reviewTabs } from "./review_tabs.ts";
import "../../styles/duplicates.css";
import { button, counted, figure, h, present } from "../dom.ts";
import { runExport } from "../export_job.ts";
import { ask, isRefusal } from "../host.ts";
import { albumsAtRisk, DISMISSING, keyOf, refOf, SETTLING } from "../intents/ruling.ts";
import { type Item, imageItem, ROOT } from "../items.ts";
import type { Action } from "../plans.ts";
import { propose } from "../previews.ts";
import type { DuplicateGroup, DuplicatesFound, FileFacts } from "../results.d.ts";
import { amend, toolArguments } from "../routes.ts";
import { select } from "../selection.ts";
import { canWrite, type RouteArguments } from "../state.ts";
import { selectableTile } from "../tile.ts";
import { pathTo } from "../tree.ts";
import { fileAndFolder, mention, quoted, sizeOf, timeOf } from "../words/names.ts";
import { notice, type Screen } from "./screen.ts";

const KINDS = { exact: "Exact copies", resized: "Resized or recompressed", version: "Edited", burst: "Burst" };
const DECISIONS = { settled: "Settled", dismissed: "Not duplicates" };
const ROLES = {
  best: "Best",
  extra: "Extra",
  kept: "Kept",
  version: "Version",
  burst: "",
  "first folder": "First folder",
  "second folder": "Second folder",
};
const IN_BULK = "An album that holds only an extra loses it if you remove that file. The details list any.";
const ALL_CHANGED = { not_found: "These groups have changed since, so no decision is left to apply." };

/** What the cards of a page share. */
interface Listing {
  sheet: string;
  files: Map<string, FileFacts>;
  mayRule: boolean;
  board: Board;
}

const membersOf = ({ kind, images, paths, roles }: DuplicateGroup): Item[] =>
  images.map((ref, place) => ({
    ...imageItem(ref),
    file: fileAndFolder(paths[place] ?? "").file,
    note: ROLES[roles[place] ?? "burst"],
    mark: roles[place] === "best" ? "best" : undefined,
    isCopy: kind === "exact",
  }));

const settle = (title: string, fields: Omit<Action, "do">, remarks: string[] = []) =>
  propose({ title, actions: [{ do: "settle", ...fields }], remarks: [SETTLING, ...remarks] });

const dismiss = (title: string, images: string[]) =>
  propose({ title, actions: [{ do: "dismiss", images }], remarks: [DISMISSING] });

function memberCard(group: DuplicateGroup, tile: Item, place: number, { sheet, files, mayRule }: Listing) {
  const [path = "", album, why] = [group.paths[place], group.albums[place], group.kept_because[place]];
  const [{ file, folder }, facts] = [fileAndFolder(path), files.get(path)];
  const keeper = group.kind === "exact" ? { text: path } : { image: tile.ref };
  const keep = () =>
    settle(`Keep ${quoted(file)}`, { images: [refOf(sheet, group)], ...keeper }, albumsAtRisk(group, place));
  const lines = present([
    present([group.sizes[place]?.join(" × "), facts && sizeOf(facts.size)]).join(" · "),
    facts?.taken && timeOf(facts.taken),
    album && `In ${mention(album)}`,
    why && `Kept: ${why}`,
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
      lines.map((line) => h("div", {}, line)),
    ),
    mayRule && place > 0 && button("Keep this one", keep, "link"),
  );
}

function groupCard(group: DuplicateGroup, listing: Listing) {
  const members = membersOf(group);
  const extras = members.filter((member, place) => !member.isCopy && group.roles[place] === "extra");
  const element = h(
    "section.group",
    {},
    h(
      "header",
      {},
      h("h2", {}, KINDS[group.kind]),
      group.decision && h("span.pill", {}, DECISIONS[group.decision]),
      extras.length && button("Select extras", () => select(extras), "link"),
    ),
    group.reason && h("p.quiet", {}, `Best: ${group.reason}`),
    h(
      "div.copies",
      {},
      members.map((tile, place) => memberCard(group, tile, place, listing)),
    ),
  );
  if (!listing.mayRule) return element;
  const key = keyOf(group);
  const labels = { accept: "Settle", reject: "Not duplicates" };
  element.append(h("footer", {}, listing.board.add({ key, ref: key, element }, labels)));
  return element;
}

const openGroups = ({ total, settled, dismissed }: DuplicatesFound, { all }: RouteArguments) =>
  all ? total - settled - dismissed : total;

function summaryOf({ settled, dismissed, unchecked, unread, leaks }: DuplicatesFound, open: number) {
  const sentences = [
    leaks &&
      `In both folders: ${leaks.map(({ files, folder }) => `${counted(files, "file")} of ${folder}`).join(" and ")}.`,
    !leaks && `${figure(open)} to go, ${figure(settled)} settled, ${figure(dismissed)} not duplicates.`,
    !leaks && open && "Settle a group to keep its best file.",
    unchecked && `${counted(unchecked, "image")} not compared yet.`,
    unread && `${counted(unread, "image")} could not be read.`,
    "PIBE never deletes a file.",
  ];
  return present(sentences).join(" ");
}

function lead(found: DuplicatesFound, args: RouteArguments, { mayRule, board }: Listing) {
  const { page, pages, settled, dismissed } = found;
  const open = openGroups(found, args);
  const [images, groups] = [[args.within ?? ROOT.ref], counted(open, "group")];
  const list = () => runExport({ format: "removable_csv", cluster: args.within });
  return h(
    "div.lead",
    {},
    h("p.quiet", {}, summaryOf(found, open)),
    found.unchecked && button("Compare more", () => amend({}), "plain"),
    mayRule &&
      open > 1 && [
        button(
          `Settle all ${figure(open)}`,
          () => settle(`Keep the best of ${groups}`, { images }, [IN_BULK]),
          "plain",
        ),
        button("None are duplicates", () => dismiss(`Keep every file of ${groups}`, images), "plain"),
      ],
    mayRule && settled && button("List removable files", list, "plain"),
    (settled || dismissed) &&
      button(args.all ? "Hide what is done" : "Show what is done", () => amend({ all: !args.all, page: null }), "link"),
    mayRule && found.groups.length && keyHints(),
    board.pager(page, pages, (to) => amend({ page: to })),
  );
}

/** Ruling on the last page's groups takes that page away. */
async function find(args: RouteArguments): Promise<DuplicatesFound> {
  try {
    return await ask("duplicates", args);
  } catch (error) {
    if (!args.page || !isRefusal(error, "not_found")) throw error;
    const { pages } = await ask("duplicates", { ...args, page: 1 });
    return ask("duplicates", { ...args, page: pages });
  }
}

export const duplicatesScreen: Screen = {
  name: "duplicates",
  entries: () => [{ label: "Duplicates", icon: "copies" }],
  async load(args) {
    const [found, path] = await Promise.all([find(toolArguments(args)), pathTo(args.within)]);
    const view = { sheet: found.sheet, path, title: "Duplicates" };
    const tabs = !found.leaks && reviewTabs("duplicates", openGroups(found, args), args);
    if (!(found.total || found.settled || found.dismissed || found.unchecked || found.unread)) {
      const everywhere = args.within && button("Look in the whole library", () => amend({ within: null }), "plain");
      const text = `There are no copies, versions or bursts in ${mention(path.at(-1) ?? ROOT)}.`;
      return { view, bar: tabs, panel: notice("No duplicates here", text, everywhere) };
    }
    const { files } = await ask("files", { images: [...new Set(found.groups.flatMap((group) => group.images))] });
    const mayRule = canWrite() && !found.leaks;
    const list = { ...toolArguments(args), page: found.page };
    const board = new Board((settled, dismissed) => ({
      kind: "ruling",
      list,
      settled,
      dismissed,
      refusals: ALL_CHANGED,
    }));
    const listing = { sheet: found.sheet, files: new Map(files.map((file) => [file.path, file])), mayRule, board };
    const cards = found.groups.map((group) => groupCard(group, listing));
    const panel = [lead(found, args, listing), h("div.groups", {}, cards)];
    return { view, panel, bar: [tabs, board.controls()] };
  },
};

// Every change is previewed, and then accepted or cancelled.

import { button, counted, figure, h } from "./dom.ts";
import { type Arguments, askOrJob, isJob, messageOf, Refused } from "./host.ts";
import { labelOf } from "./items.ts";
import { pulse } from "./live.ts";
import { type Choice, dialog, toast } from "./overlays.ts";
import type {
  AlbumChange,
  Committed,
  Compared,
  HistoryEvent,
  Marked,
  Previewed,
  ShownTile,
  Turned,
} from "./results.d.ts";
import { travel } from "./routes.ts";
import { clearSelection } from "./selection.ts";
import { emit, state, version, type WritingTool } from "./state.ts";
import { tileElement } from "./tile.ts";

/** One of a preview's actions. */
export interface Action {
  do:
    | "create"
    | "dismiss"
    | "dissolve"
    | "move_cluster"
    | "move_image"
    | "nest"
    | "rename"
    | "revert"
    | "set_cover"
    | "settle"
    | "split"
    | "tag"
    | "untag";
  images?: string[];
  top?: number;
  take?: boolean;
  cluster?: string;
  to?: string;
  under?: string;
  name?: string;
  by?: "look" | "date" | "folder";
  image?: string;
  tag?: string;
  text?: string;
  event?: string;
  session?: string;
}

let queue: Promise<unknown> = Promise.resolve();

/** One change at a time, in the order asked for, with a sign that the server is at work. */
function working(work: () => Promise<void>): Promise<void> {
  const done = queue.then(() => {
    document.body.classList.add("working");
    return work().finally(() => document.body.classList.remove("working"));
  });
  queue = Promise.allSettled([done]);
  // A promise of its own, so that a refusal counts as unhandled and is shown.
  return done.then();
}

function comparison({ tiles, moved }: Previewed | Compared) {
  const sections = Map.groupBy(tiles, (tile) => tile.section ?? "");
  const movedTitle = moved > (sections.get("moved")?.length ?? 0) ? "The least typical of its images" : "Its images";
  const section = ([name, members]: [string, ShownTile[]]) =>
    h(
      name === "before" || name === "after" ? `section.${name}` : "section",
      {},
      h("h3", {}, name === "moved" ? movedTitle : name),
      h(
        "div",
        {},
        members.map((t) => tileElement(t)),
      ),
    );
  return h("div.comparison", {}, [...sections].map(section));
}

/** `takeAll` previews the change again, this time with the images that other albums hold. */
export function showPreview(facts: Previewed, takeAll?: () => unknown) {
  state.proposed = facts;
  const act = (label: string, work: () => unknown, kind = "plain") =>
    button(
      label,
      () => {
        element.close();
        work();
      },
      kind,
    );
  const accept = act("Accept", () => commit(facts.preview), "primary");
  const element = dialog(
    "wide",
    "Preview",
    h("header", {}, h("span.pill", {}, "Preview"), h("h2", {}, facts.summary)),
    h(
      "p.quiet",
      {},
      `Nothing has changed yet. This moves ${counted(facts.moved, "image")} and touches ${counted(facts.clusters_touched, "cluster")}.`,
    ),
    facts.notes.map((note) => h("p.remark", {}, note)),
    takeAll && facts.left_in_other_albums && h("p", {}, act("Take them too", takeAll, "link")),
    comparison(facts),
    h(
      "footer",
      {},
      act("Browse the result", () => travel({ preview: facts.preview }), "link"),
      act("Cancel", () => version().preview && travel({})),
      accept,
    ),
  );
  accept.focus();
}

export const propose = (...actions: Action[]): Promise<void> =>
  working(async () => {
    const taking = (action: Action) =>
      ["create", "move_image"].includes(action.do) ? { ...action, take: true } : action;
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

function wayBack(done: Committed | Turned | Marked): Choice | null {
  if (done.kind === "commit") return ["Undo", () => write("undo", { event: done.event })];
  if (done.kind === "turn" && done.direction === "undo") return ["Redo", () => write("redo", { event: done.target })];
  return null;
}

/** Runs a tool that writes, and says what it did. */
export const write = (tool: WritingTool, given: Arguments): Promise<void> =>
  working(async () => {
    const facts = await askOrJob(tool, given);
    emit("written", facts);
    if (tool === "commit") clearSelection();
    if (tool === "commit" && version().preview) travel({}, true);
    await pulse(true);
    if (facts.kind === "job" || facts.kind === "export") toast(facts.text);
    else toast(facts.summary, { action: wayBack(facts) });
  });

export const commit = (preview: string) => write("commit", { preview });

/** The event is named, so that one made by someone else a moment ago is not hit. */
export function turn(direction: "undo" | "redo") {
  const event = state.status?.[direction];
  if (event) write(direction, { event });
}

const totals = ({ added, removed, moved, changed_album }: Compared) =>
  `${counted(added, "image")} added, ${figure(removed)} removed, ${figure(moved)} in another place, ${figure(changed_album)} of them in another album.`;

const tagNotes = (words: string, tags: Compared["tags_added"]) =>
  Object.entries(tags).map(([tag, count]) => `The tag “${tag}” was ${words} ${counted(count, "image")}`);

function albumNote({ album, state, former_name, new_heading, new_cover, gained, lost }: AlbumChange) {
  if (state === "new") return `“${album.name}” is new, with ${counted(album.count, "image")}`;
  if (state === "gone") return `“${album.name}” is gone`;
  const changes = [
    former_name && `was “${former_name}”`,
    new_heading && `is now under “${labelOf(new_heading)}”`,
    new_cover && "has another cover",
    gained && `gained ${counted(gained, "image")}`,
    lost && `lost ${counted(lost, "image")}`,
  ];
  return `“${album.name}” ${changes.filter(Boolean).join(", ")}`;
}

function differences(diff: Compared) {
  const notes = [
    ...diff.albums.map(albumNote),
    ...tagNotes("added to", diff.tags_added),
    ...tagNotes("removed from", diff.tags_removed),
  ];
  return [h("p.quiet", {}, totals(diff)), notes.map((note) => h("p.remark", {}, note)), comparison(diff)];
}

export async function showChanges(event: HistoryEvent) {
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
      button("Close", () => element.close(), "plain"),
    ),
  );
}

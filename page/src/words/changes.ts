// What a change does, in a person's words. A preview and a past event are told alike.

import { counted, figure, present } from "../dom.ts";
import { ROOT } from "../items.ts";
import type { AlbumChange, Deed, Effect, Flow, HistoryEvent, ImageGroup, Previewed, TextChange } from "../results.d.ts";
import { capitalised, mention, quoted, timeOf } from "./names.ts";

const images = (count: number) => counted(count, "image");
const albumOr = (album: Flow["album"]) => (album ? mention(album) : "no album");
const flows = (word: string, some: Flow[]) =>
  some.map(({ album, count }) => `${figure(count)} ${word} ${albumOr(album)}`).join(", ");
const inBrackets = (text: string) => text && ` (${text})`;

export function albumLine(change: AlbumChange) {
  const { album, former_name: formerName, new_heading: heading, gained, lost } = change;
  const [name, from, to] = [mention(album), flows("from", change.came_from), flows("to", change.went_to)];
  if (change.state === "new") {
    const inside = heading ? ` inside ${mention(heading)}` : "";
    return `New album ${name}${inside}, ${album.count ? `with ${images(album.count)}` : "empty"}${inBrackets(from)}.`;
  }
  if (change.state === "gone") return `${name} stops being an album. No image is deleted${inBrackets(to)}.`;
  const deeds = present([
    formerName && `is renamed ${name}`,
    heading && (heading.ref === ROOT.ref ? "moves to the top of the library" : `moves inside ${mention(heading)}`),
    change.new_cover && "gets another cover",
    (gained || from) && `gains ${gained ? images(gained) : "images"}${inBrackets(from || "with an album inside it")}`,
    (lost || to) && `gives up ${lost ? images(lost) : "images"}${inBrackets(to || "with an album inside it")}`,
  ]);
  return `${formerName ? quoted(formerName) : name} ${deeds.join(", ") || "is rearranged inside"}.`;
}

export function textLine({ what, state, album, tag, text }: TextChange) {
  const owner = album ? mention(album) : "an image";
  if (what === "order") return `The tag ${quoted(tag ?? "")} ${state === "gone" ? "loses its" : "gets a new"} order.`;
  if (what === "rule") {
    const rule = { new: "starts collecting new images", gone: "stops collecting", changed: "collects by another rule" };
    return `${capitalised(owner)} ${rule[state]}.`;
  }
  const subject = album?.ref === ROOT.ref ? "standing note" : `${what} of ${owner}`;
  return `The ${subject} ${text ? `becomes ${quoted(text)}` : "is removed"}.`;
}

export function previewLines(facts: Previewed) {
  const { sort, regrouped, left, left_in_other_albums: spared } = facts;
  const withinAlbums = facts.moved - facts.changed_album;
  return present([
    sort &&
      `Filed: ${images(sort.filed)}. Left to review: ${figure(sort.unsure)}. Fitting nowhere: ${figure(sort.nowhere)}.`,
    ...facts.albums.map(albumLine),
    ...Object.entries(facts.tags_added).map(([tag, count]) => `The tag ${quoted(tag)} is added to ${images(count)}.`),
    ...Object.entries(facts.tags_removed).map(
      ([tag, count]) => `The tag ${quoted(tag)} is taken off ${images(count)}.`,
    ),
    ...facts.texts.map(textLine),
    withinAlbums > 0 && `Moved to another cluster, with no change of album: ${images(withinAlbums)}.`,
    regrouped && `Regrouped by look as a result: ${counted(regrouped, "other image")}.`,
    left.length && `Left where a later change put them: ${images(left.length)}.`,
    spared && `Left in other albums: ${images(spared)}.`,
  ]);
}

export const tallyLine = (tally: string) => capitalised(tally || "clusters rearranged");

export function deedLine({ kind, tally, name, arrived }: Deed) {
  const what = tally || "clusters rearranged";
  const scanned = arrived > 0 ? `Found ${counted(arrived, "new image")}` : "Looked for new and changed files";
  const lines: Record<Deed["kind"], string> = {
    change: tallyLine(tally),
    mark: `Named a moment ${quoted(name ?? "")}`,
    rebuild: "Grouped the images anew",
    redo: `Redid: ${what}`,
    return: `Returned to an earlier moment: ${what}`,
    revert: `Took back earlier work: ${what}`,
    scan: scanned,
    undo: `Undid: ${what}`,
  };
  return lines[kind];
}

/** What has become of an event, if it is not wholly in force. */
export function fateOf(event: HistoryEvent) {
  if (event.undone) return "Undone";
  if (event.reverted_by) return "Taken back";
  return event.parts_reverted ? "Partly taken back" : "";
}

export const byline = ({ who, time }: HistoryEvent) => `${capitalised(who)} · ${timeOf(time)}`;

export function effectLine({ what, album, former_album: former, tag = "", text = "", by, sureness }: Effect) {
  const filer = `${by === "rule" ? "the album's rule" : "a sort"}${sureness ? `, ${sureness}% sure` : ""}`;
  const outOf = former ? `Taken out of ${mention(former)}` : "Moved to another cluster";
  const lines: Record<Effect["what"], string> = {
    added: album ? `Added to ${mention(album)}` : "Added to the library",
    captioned: `Captioned ${quoted(text)}`,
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
    untagged: `The tag ${quoted(tag)} was taken off`,
  };
  return lines[what];
}

export function groupTitle({ what, album, former_album: former, tag = "" }: ImageGroup) {
  const titles: Record<ImageGroup["what"], string> = {
    added: "Added",
    confirmed: "Confirmed",
    held: "Left to review",
    moved: album?.ref === former?.ref ? "Moved to another cluster" : `From ${albumOr(former)} to ${albumOr(album)}`,
    tagged: `Tagged ${quoted(tag)}`,
    unconfirmed: "No longer confirmed",
    untagged: `No longer tagged ${quoted(tag)}`,
  };
  return titles[what];
}

// From decisions on duplicates to actions. A group that has changed, or that someone else has ruled on, is left out.

import { counted, present } from "../dom.ts";
import { type Arguments, ask, Refused } from "../host.ts";
import type { Action, Plan } from "../plans.ts";
import type { DuplicateGroup } from "../results.d.ts";
import { mention } from "../words/names.ts";
import type { Wording } from "../words/refusals.ts";

export interface Ruling {
  kind: "ruling";
  /** The arguments of the list on show. */
  list: Arguments;
  /** By `keyOf`. */
  settled: string[];
  dismissed: string[];
  refusals: Wording;
}

export const SETTLING = "The extra files go on the list of removable files. No file is touched.";
export const DISMISSING = "Every file stays, and none will be listed as removable.";

export const keyOf = ({ kind, decision, images, paths }: DuplicateGroup) =>
  JSON.stringify([kind, decision, images, paths]);
export const refOf = (sheet: string, { group }: DuplicateGroup) => `${sheet}.${group}`;

/** An album would lose an extra that it holds without the keeper. */
export function albumsAtRisk({ albums, roles }: DuplicateGroup, keeper: number) {
  const goes = (place: number) => place !== keeper && (roles[place] === "extra" || roles[place] === "best");
  const losing = present(albums.filter((album, place) => goes(place) && album?.ref !== albums[keeper]?.ref));
  return losing.map(
    (album) => `${mention(album)} holds a copy but not the one to keep, and loses it if you remove it.`,
  );
}

export async function rulingPlan(intent: Ruling): Promise<Plan> {
  const { sheet, groups } = await ask("duplicates", intent.list);
  const among = (keys: string[]) => groups.filter((group) => keys.includes(keyOf(group)));
  const [settled, dismissed] = [among(intent.settled), among(intent.dismissed)];
  const decided = settled.length + dismissed.length;
  if (!decided) throw new Refused({ code: "not_found" });
  const dropped = intent.settled.length + intent.dismissed.length - decided;
  return {
    title: `Apply ${counted(decided, "decision")}`,
    actions: present<Action>([
      settled.length && { do: "settle", images: settled.map((group) => refOf(sheet, group)) },
      dismissed.length && { do: "dismiss", images: dismissed.map((group) => refOf(sheet, group)) },
    ]),
    remarks: present([
      settled.length && `Settled: ${counted(settled.length, "group")}. ${SETTLING}`,
      ...new Set(settled.flatMap((group) => albumsAtRisk(group, 0))),
      dismissed.length && `Not duplicates: ${counted(dismissed.length, "group")}. ${DISMISSING}`,
      dropped && `Left out, because the group has changed or left this page since: ${counted(dropped, "decision")}.`,
    ]),
  };
}

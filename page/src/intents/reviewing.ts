// From decisions in Review to actions. A decision holds only while its question is the one that the person saw.

import { counted, present } from "../dom.ts";
import { Refused } from "../host.ts";
import { refsOf } from "../items.ts";
import type { Action, Plan } from "../plans.ts";
import type { Suggested, SuggestedGroup } from "../results.d.ts";
import { askSuggestions } from "../screens/review_tabs.ts";
import type { Wording } from "../words/refusals.ts";

export interface Reviewing {
  kind: "reviewing";
  shown: Pick<Suggested, "order" | "sheet" | "groups">;
  accepted: string[];
  rejected: string[];
  refusals: Wording;
}

export const questionOf = (image: string, { home, to }: SuggestedGroup) => [image, home?.ref, to.ref].join(" ");

const questionsOf = (groups: SuggestedGroup[]) =>
  new Map(groups.flatMap((group) => group.images.map((image) => [image, questionOf(image, group)])));

export async function reviewingPlan({ shown, accepted, rejected }: Reviewing): Promise<Plan> {
  const seen = questionsOf(shown.groups);
  const { sheet, tiles, groups } = await askSuggestions({ order: shown.order, within: shown.sheet, limit: seen.size });
  const open = questionsOf(groups);
  const holds = (image: string) => open.get(image) === seen.get(image);
  const [moving, staying] = [accepted.filter(holds), rejected.filter(holds)];
  const decided = moving.length + staying.length;
  if (!decided) throw new Refused({ code: "not_found" });
  const dropped = accepted.length + rejected.length - decided;
  const except = refsOf(tiles).filter((ref) => !moving.includes(ref));
  return {
    title: `Apply ${counted(decided, "decision")}`,
    actions: present<Action>([
      moving.length && { do: "move_image", images: [sheet], except },
      staying.length && { do: "confirm", images: staying },
    ]),
    remarks: present([
      staying.length && `Confirmed in place, and not suggested again: ${counted(staying.length, "image")}.`,
      dropped && `Left out, because the image or its suggestion has changed since: ${counted(dropped, "decision")}.`,
    ]),
  };
}

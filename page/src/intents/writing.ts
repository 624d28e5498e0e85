// From an edited caption, description or standing note to its action.

import { present } from "../dom.ts";
import { ask } from "../host.ts";
import { type Item, isCluster, ROOT } from "../items.ts";
import type { Plan } from "../plans.ts";
import { quoted } from "../words/names.ts";
import type { Wording } from "../words/refusals.ts";

export interface Writing {
  kind: "writing";
  title: string;
  owner: Item;
  /** The text that the person started from. */
  old: string;
  text: string;
  refusals: Wording;
}

export async function textOf(owner: Item) {
  if (!isCluster(owner)) return (await ask("story", { image: owner.ref })).caption ?? "";
  if (owner.ref === ROOT.ref) return (await ask("status")).standing_note ?? "";
  return (await ask("browse", { cluster: owner.ref, limit: 1 })).about ?? "";
}

/** Two texts can't be merged, so the preview shows the one that would be lost unseen. */
export async function writingPlan({ title, owner, old, text }: Writing): Promise<Plan> {
  const now = await textOf(owner);
  const subject = isCluster(owner) ? { cluster: owner.ref } : { image: owner.ref };
  return {
    title,
    actions: [{ do: "describe", ...subject, text }],
    remarks: present([now && now !== old && `This replaces what was written in the meantime: ${quoted(now)}.`]),
  };
}

// A line for each event, without the refs that its summary holds.

import { ask } from "./host.ts";
import { deedLine } from "./words/changes.ts";

const BATCH = 40;
const lines = new Map<string, string>();

export async function learnDeeds(events: string[]) {
  const unknown = events.filter((event) => !lines.has(event));
  for (let start = 0; start < unknown.length; start += BATCH) {
    const { deeds } = await ask("deeds", { events: unknown.slice(start, start + BATCH) });
    for (const deed of deeds) lines.set(deed.event, deedLine(deed));
  }
}

export const knownDeed = (event: string) => lines.get(event) ?? "";

export async function deedOf(event: string) {
  await learnDeeds([event]);
  return knownDeed(event);
}

/** A scan may have excluded images that the lines count. */
export const forgetDeeds = () => lines.clear();

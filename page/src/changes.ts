// Writing to the collection: one thing at a time, each followed by word of what was done.

import { deedOf } from "./deeds.ts";
import { type Arguments, ask, isRefusal } from "./host.ts";
import { pulse } from "./live.ts";
import { type Choice, toast } from "./overlays.ts";
import type { Committed, Marked, Turned } from "./results.d.ts";
import { emit, state } from "./state.ts";
import { refusalOf } from "./words/refusals.ts";

const IN_THE_WAY =
  "A later change stands in the way, so nothing was changed. The history can take back any one change.";

let queue: Promise<unknown> = Promise.resolve();

/** In the order asked for, with a sign that the server is at work. */
export function working<Value>(work: () => Promise<Value>): Promise<Value> {
  const done = queue.then(() => {
    document.body.classList.add("working");
    return work().finally(() => document.body.classList.remove("working"));
  });
  queue = Promise.allSettled([done]);
  // A promise of its own, so that a refusal counts as unhandled and is shown.
  return done.then();
}

type Tool = "commit" | "undo" | "redo" | "mark";

function wayBack(done: Committed | Turned | Marked): Choice | null {
  if (done.kind === "commit" && done.next_to_undo) return ["Undo", () => working(() => step("undo", done.event))];
  if (done.kind === "turn" && done.direction === "undo")
    return ["Redo", () => working(() => step("redo", done.target))];
  return null;
}

async function run(tool: Tool, given: Arguments) {
  const done = await ask(tool, given);
  const repeated = done.kind !== "mark" && done.repeated;
  if (!repeated) emit("written", done.event);
  await pulse(true);
  // It is written, whether or not the words for it can be had.
  const deed = await deedOf(done.event).catch(() => "Done");
  toast(repeated ? "That was done already, and nothing changed now." : deed, { action: wayBack(done) });
}

async function step(direction: "undo" | "redo", event: string) {
  try {
    await run(direction, { event });
  } catch (error) {
    if (!isRefusal(error, "not_allowed")) throw error;
    // The news of that change would take the place of this.
    await pulse(true);
    toast(refusalOf(error, { not_allowed: IN_THE_WAY }), { failed: true });
  }
}

export const write = (tool: Tool, given: Arguments) => working(() => run(tool, given));

/**
 * The event is named, so that one made by someone else a moment ago is not hit.
 * It is looked up when its turn comes, so that each of several quick presses takes one step.
 */
export const turn = (direction: "undo" | "redo") =>
  working(async () => {
    const event = state.status?.[direction];
    if (event) await step(direction, event);
  });

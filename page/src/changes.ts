// Writing to the collection: one thing at a time, each followed by word of what was done.

import { deedOf } from "./deeds.ts";
import { type Arguments, ask } from "./host.ts";
import { pulse } from "./live.ts";
import { type Choice, toast } from "./overlays.ts";
import type { Committed, Marked, Turned } from "./results.d.ts";
import { emit, state } from "./state.ts";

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
  if (done.kind === "commit" && done.next_to_undo) return ["Undo", () => write("undo", { event: done.event })];
  if (done.kind === "turn" && done.direction === "undo") return ["Redo", () => write("redo", { event: done.target })];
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

export const write = (tool: Tool, given: Arguments) => working(() => run(tool, given));

/**
 * The event is named, so that one made by someone else a moment ago is not hit.
 * It is looked up when its turn comes, so that each of several quick presses takes one step.
 */
export const turn = (direction: "undo" | "redo") =>
  working(async () => {
    const event = state.status?.[direction];
    if (event) await run(direction, { event });
  });

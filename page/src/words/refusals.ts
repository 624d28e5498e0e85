// What a person is told when something is refused. It goes by the code. The server's own words are among the details.

import { type Child, details, h } from "../dom.ts";
import { type Code, Refused } from "../host.ts";

/** Better words for some codes, from a caller that knows what was being done. */
export type Wording = Partial<Record<Code, string>>;

const WORDS: Record<Code, string> = {
  ambiguous: "Several albums have that name. Pick one from the list.",
  bad_argument: "PIBE can't use that as it is. Check it, and try again.",
  bad_file: "A file could not be read. The details say which.",
  damaged: "Part of the collection is damaged. Your pictures are untouched, and the details say how to mend it.",
  disk: "PIBE could not use the disk. Check that it is connected and has room, and try again.",
  exists: "That name is in use there. Pick another, or rename the other one first.",
  fault: "Something went wrong in PIBE. Try again, or reload the page.",
  format: "Another version of PIBE wrote this collection. The details say what to do.",
  in_other_albums: "All of these images are in other albums.",
  job: "This is taking a while, and PIBE is still at it. Look again in a moment.",
  limit: "That is more than PIBE can do here. Try it with fewer.",
  no_change: "That would change nothing: it is so already.",
  no_model: "This needs the model that understands pictures, which is not ready. Try again after the scan.",
  not_allowed: "That can't be done here. Pick another target.",
  not_found: "That is no longer there. Look again, and pick from what is there now.",
  offline: "PIBE does not answer. Check that it is still running, and try again.",
  other_author: "Someone else made the latest change. Open the history to take it back.",
  private: "That is excluded from the collection, and stays hidden.",
  read_only: "This collection is open for looking only.",
  signed_out: "PIBE was started anew. Open the address that it printed, to sign in again.",
  stale: "The collection has changed in the meantime. Look again, and try once more.",
  stopped: "That was stopped before it finished. Try again.",
};

export function refusalOf(error: unknown, wording: Wording = {}): Child {
  const code = error instanceof Refused ? error.code : "fault";
  const message = error instanceof Error ? error.message : String(error);
  return [h("span", {}, wording[code] ?? WORDS[code]), message && details(message)];
}

export const NAMING: Wording = {
  bad_argument: "That can't be a name. Use one line, with more than a letter and a number.",
};

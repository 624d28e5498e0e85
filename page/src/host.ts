// What differs between a browser tab and a chat, and how the server is asked in either.

import type { EventsListed, Refusal, Result, StillRunning } from "./results.d.ts";

type OfKind<Kind extends Result["kind"]> = Extract<Result, { kind: Kind }>;

/** The answer to each `ask`, which is mostly of the same kind. A tool that takes too long answers with a job instead. */
export type Results = { [Name in Exclude<Result["kind"], "history">]: OfKind<Name> } & {
  export_cancel: OfKind<"export_state">;
  export_start: StillRunning;
  history: OfKind<"history" | "event" | "sessions" | "diff">;
  redo: OfKind<"turn">;
  undo: OfKind<"turn">;
};

/** The server's codes, and those for when it gave no answer. */
export type Code = Refusal["code"] | "offline" | "signed_out" | "job";

/** Its message is written for programs. People are told what `words/refusals.ts` makes of its code. */
export class Refused extends Error {
  readonly code: Code;

  constructor({ code, message = "", hint = "" }: { code: Code; message?: string; hint?: string }) {
    super(`${message} ${hint}`.trim());
    this.code = code;
  }
}

export const isRefusal = (error: unknown, ...codes: Code[]) => error instanceof Refused && codes.includes(error.code);

export type Arguments = Record<string, unknown>;

/** The room that tiles are laid out in. */
export interface Canvas {
  width: number;
  height: number;
  tile: number;
  zoom: number;
}

export interface Request {
  ask: keyof Results;
  arguments: Arguments;
  canvas?: Canvas;
}

export interface Host {
  /** Rejects with `Refused` if the server refuses or can't be reached. */
  send(request: Request): Promise<unknown>;
  /** These three are the host's history of addresses. */
  visit(address: string, replace: boolean): void;
  step(by: number): void;
  canStep(by: number): boolean;
  /** Saves what an export wrote. A chat's frame can't. */
  download?(job: string): Promise<void>;
  /** What outlasts a reload. A chat's frame has none. */
  storage?: Storage;
  pulseMilliseconds: number;
  /** The pixels of a large picture. */
  largeSide: number;
  theme?: string;
  /** Where a video element can fetch a video. A chat's frame can load no address. */
  videoAddress?(image: string): Promise<string>;
}

/** Set before any part of the page starts. */
export let host: Host;

export function setHost(chosen: Host) {
  host = chosen;
}

/** For work that may take long, and go on as a job. */
export const askOrJob = <Name extends keyof Results>(name: Name, given: Arguments = {}, canvas?: Canvas) =>
  host.send({ ask: name, arguments: given, canvas }) as Promise<Results[Name] | StillRunning>;

/** For an answer that is needed now. A job counts as a refusal. */
export async function ask<Name extends keyof Results>(name: Name, given: Arguments = {}, canvas?: Canvas) {
  const answer: { kind: string } = await askOrJob(name, given, canvas);
  if (answer.kind === "job") throw new Refused({ code: "job" });
  return answer as Results[Name];
}

/** Without these three arguments, `history` always lists events. */
export const askEvents = (given: Arguments & { diff?: never; event?: never; sessions?: never }) =>
  ask("history", given) as Promise<EventsListed>;

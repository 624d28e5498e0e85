// What differs between a browser tab and a chat, and how the server is asked in either.

import type { EventsListed, Exported, Refusal, Result, StillRunning } from "./results.d.ts";

type OfKind<Kind extends Result["kind"]> = Extract<Result, { kind: Kind }>;
/** The page shows these two in the server's words. */
type Worded<Some> = Some & { text: string };
export type Job = Worded<StillRunning>;

type SameKind =
  | "browse"
  | "commit"
  | "duplicates"
  | "look"
  | "mark"
  | "outline"
  | "pictures"
  | "preview"
  | "pulse"
  | "search"
  | "status";

/** The answer to each `ask`. A tool that takes too long answers with a `Job` instead. */
export type Results = { [Name in SameKind]: OfKind<Name> } & {
  export: Worded<Exported>;
  history: OfKind<"history" | "diff">;
  redo: OfKind<"turn">;
  scan: OfKind<"scan">;
  undo: OfKind<"turn">;
};

export class Refused extends Error {
  readonly code: Refusal["code"];

  constructor({ code, message, hint }: Refusal) {
    super(`${message} ${hint}`.trim());
    this.code = code;
  }
}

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
  /** Rejects with `Refused` if the server refuses. */
  send(request: Request): Promise<unknown>;
  /** These three are the host's history of addresses. */
  visit(address: string, replace: boolean): void;
  step(by: number): void;
  canStep(by: number): boolean;
  pulseMilliseconds: number;
  /** The pixels of a large picture. */
  largeSide: number;
  theme?: string;
}

/** Set before any part of the page starts. */
export let host: Host;

export function setHost(chosen: Host) {
  host = chosen;
}

/** For work that may take long, and go on as a job. */
export const askOrJob = <Name extends keyof Results>(name: Name, given: Arguments = {}, canvas?: Canvas) =>
  host.send({ ask: name, arguments: given, canvas }) as Promise<Results[Name] | Job>;

export const isJob = (answer: { kind: string }): answer is Job => answer.kind === "job";

/** For an answer that is needed now. A job counts as a refusal. */
export async function ask<Name extends keyof Results>(name: Name, given: Arguments = {}, canvas?: Canvas) {
  const answer = await askOrJob(name, given, canvas);
  if (isJob(answer)) throw new Error(answer.text);
  return answer as Results[Name];
}

/** Without `diff`, `history` always lists events. */
export const askEvents = (given: Arguments & { diff?: never }) => ask("history", given) as Promise<EventsListed>;

export const messageOf = (error: unknown) => (error instanceof Error ? error.message : String(error));

// JSON-RPC with the chat that frames this view, as the MCP Apps extension lays it down.

import type { Sent } from "./results.d.ts";

export interface HostContext {
  theme?: string;
  displayMode?: string;
  availableDisplayModes?: string[];
  containerDimensions?: { height?: number; maxHeight?: number };
}

export interface ToolResult {
  content?: { text?: string }[];
  isError?: boolean;
  _meta?: { pibe?: Sent; "pibe/arguments"?: Record<string, unknown> };
}

/** The host's answer to each request. */
interface Answers {
  "tools/call": ToolResult;
  "ui/initialize": { hostContext: HostContext; hostCapabilities: { updateModelContext?: object } };
  "ui/request-display-mode": { mode: string };
  "ui/update-model-context": object;
}

/** The parameters of each message from the host. */
interface Incoming {
  ping: unknown;
  "ui/notifications/host-context-changed": HostContext;
  "ui/notifications/tool-cancelled": unknown;
  "ui/notifications/tool-result": ToolResult;
  "ui/resource-teardown": unknown;
}

interface Message {
  jsonrpc?: string;
  id?: number | string;
  method?: string;
  params?: unknown;
  result?: unknown;
  error?: { code: number; message: string };
}

const awaited = new Map<Message["id"], PromiseWithResolvers<unknown>>();
const handlers = new Map<string, (params: unknown) => unknown>();
let lastId = 0;

const send = (message: Message) => parent.postMessage({ jsonrpc: "2.0", ...message }, "*");

export const notify = (method: string, params: object = {}) => send({ method, params });

export function request<Method extends keyof Answers>(method: Method, params: object) {
  const answer = Promise.withResolvers<unknown>();
  awaited.set(++lastId, answer);
  // Through JSON, which drops what is undefined.
  send({ id: lastId, method, params: JSON.parse(JSON.stringify(params)) });
  return answer.promise as Promise<Answers[Method]>;
}

/** What the handler returns is the answer, if the host asked for one. */
export function handle<Method extends keyof Incoming>(method: Method, handler: (params: Incoming[Method]) => unknown) {
  handlers.set(method, (params) => handler(params as Incoming[Method]));
}

handle("ping", () => ({}));
handle("ui/resource-teardown", () => ({}));

addEventListener("message", ({ source, data }: MessageEvent<Message | null>) => {
  if (source !== parent || data?.jsonrpc !== "2.0") return;
  const { id, method, params, result, error } = data;
  if (!method) {
    if (error) awaited.get(id)?.reject(new Error(error.message));
    else awaited.get(id)?.resolve(result);
    awaited.delete(id);
    return;
  }
  const handler = handlers.get(method);
  const reply = handler ? { result: handler(params) } : { error: { code: -32601, message: "Method not found" } };
  if (id !== undefined) send({ id, ...reply });
});

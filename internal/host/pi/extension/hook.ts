// Runs `stile hook pi --talk`: an event, any number of requests, and a reply, each a line of JSON.

import { spawn } from "node:child_process";
import type { ClassifierChoiceQuestion, ClassifierContext, Tool } from "@earendil-works/pi-ai";
import type { ToolResultEvent } from "@earendil-works/pi-coding-agent";
import type { SelectItem } from "@earendil-works/pi-tui";
import { binary } from "./binary.ts";

/** All that is meant for the screen comes with its control characters spelled out. */
export interface Reply {
  type: "reply";
  decision?: "allow" | "deny" | "defer";
  reason?: string;
  /** Runs in place of the call's own command. */
  command?: string;
  /** Replaces the tool's result. */
  output?: Pick<ToolResultEvent, "content" | "structuredContent">;
  /** The input may not change any more. */
  lock?: boolean;
  /** For the agent: after a tool's result, and in the system prompt. */
  note?: string;
  brief?: string;
  /** For the user. */
  text?: string;
  warning?: string;
  footer?: string;
  /** The footer counts down. */
  ticking?: boolean;
  /** Serve as pi-permission-system's chain link. */
  link?: boolean;
  completions?: SelectItem[];
}

export interface Review {
  title: string;
  rows: Row[];
}

export interface Row {
  label: string;
  estimate: boolean;
  details: string[];
  when?: string;
  choices: { value: string; label: string; denies: boolean }[];
}

export interface List {
  title: string[];
  options: SelectItem[];
  current: string;
}

export interface Chat {
  model: string;
  system: string;
  user: string;
  tool: Tool;
}

export interface Classify {
  model: string;
  state: ClassifierContext["state"];
  questions: Record<string, ClassifierChoiceQuestion | { type: "noul"; instructions: string; criteria: { true: string; false: string } }>;
}

export type Request = { id: string } & (
  | { type: "review"; about: Review }
  | { type: "pick"; about: List }
  | { type: "branch" }
  | { type: "trusted" }
  | { type: "models"; about: { classifiers: boolean; named: string } }
  | { type: "chat"; about: Chat }
  | { type: "classify"; about: Classify }
);

/** The signal says that the hook no longer waits for this answer. */
type Serve = (request: Request, signal: AbortSignal) => Promise<unknown>;

/** Rejects unless the hook gives a reply. An abort closes its input, on which it refuses and ends. */
export async function talk(event: object, serve: Serve, signal?: AbortSignal): Promise<Reply> {
  signal?.throwIfAborted();
  const hook = spawn(binary, ["hook", "pi", "--talk"], { windowsHide: true });
  let complaint = "";
  hook.stderr.on("data", (text) => (complaint += text));
  hook.on("error", (error) => (complaint += error.message));
  hook.stdin.on("error", () => {}); // the missing reply is what counts
  const closed = new Promise((resolve) => hook.on("close", resolve));
  const send = (message: object) => hook.stdin.write(`${JSON.stringify(message)}\n`);
  const hangUp = () => hook.stdin.end();

  let serving = new AbortController();
  signal?.addEventListener("abort", hangUp);
  try {
    send(event);
    for await (const line of lines(hook.stdout.setEncoding("utf8"))) {
      serving.abort();
      const message: Request | Reply = JSON.parse(line);
      if (message.type === "reply") return message;
      serving = new AbortController();
      serve(message, serving.signal).then(
        (value) => send({ id: message.id, value }),
        (error: unknown) => send({ id: message.id, error: describe(error) }),
      );
    }
  } finally {
    signal?.removeEventListener("abort", hangUp);
    serving.abort();
    hangUp();
  }
  await closed;
  throw new Error(complaint.trim().split("\n")[0] || "it ended without a reply");
}

/** Node's readline would also split at U+2028, which JSON may hold. */
async function* lines(chunks: AsyncIterable<string>): AsyncGenerator<string> {
  let rest = "";
  for await (const chunk of chunks) {
    const parts = (rest + chunk).split("\n");
    rest = parts.pop() ?? "";
    yield* parts;
  }
}

export function describe(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

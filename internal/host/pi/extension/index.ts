// stile's extension for pi. It relays and draws: every decision is the stile program's.

import type { ExtensionAPI, ExtensionContext, ToolCallEvent } from "@earendil-works/pi-coding-agent";
import { describe, type Reply, talk } from "./hook.ts";
import { Link } from "./link.ts";
import { inputEntry, nameOf, serve } from "./serve.ts";

export default function stile(pi: ExtensionAPI): void {
  const link = new Link();
  let session: { ctx: ExtensionContext; wantsLink?: boolean } | undefined;
  let brief: string | undefined;
  let footer: string | undefined;
  let tick: NodeJS.Timeout | undefined;
  let lastCall: Promise<unknown> = Promise.resolve();

  /** Never rejects: a failure is a reply that allows nothing. */
  async function send(ctx: ExtensionContext, event: object, signal?: AbortSignal): Promise<Reply> {
    let reply: Reply;
    try {
      const context = {
        session: ctx.sessionManager.getSessionId(),
        cwd: ctx.cwd,
        mode: ctx.mode,
        chatModel: ctx.model && nameOf(ctx.model),
        linked: link.joined,
      };
      reply = await talk({ ...context, ...event }, (request, over) => serve(ctx, request, over), signal);
    } catch (error) {
      const reason = `stile did not answer (${describe(error)}), so no call runs. The user can find out why with \`stile doctor\`.`;
      reply = { type: "reply", reason, warning: signal?.aborted ? undefined : reason };
    }
    if (session) show(ctx, reply); // a context throws once its session has ended
    return reply;
  }

  function show(ctx: ExtensionContext, reply: Reply): void {
    brief = reply.brief ?? brief;
    if (reply.text) tell(ctx, reply.text, "info");
    if (reply.warning) tell(ctx, reply.warning, "warning");
    if (reply.footer === undefined) return;
    if (reply.footer !== footer) ctx.ui.setStatus("zz-stile", reply.footer); // pi sorts the footer by key
    footer = reply.footer;
    clearTimeout(tick);
    if (reply.ticking) tick = setTimeout(() => send(ctx, { type: "footer" }), 1000).unref();
  }

  /** A script's calls come at once. Taken in turn, each has the screen and the answers so far. */
  function judge(event: ToolCallEvent, ctx: ExtensionContext): Promise<Reply> {
    const { signal } = ctx;
    const { shellCommandPrefix, shellPath } = pi.getSettings();
    const judged = lastCall.then(async () => {
      const reply = await send(ctx, { ...event, shellCommandPrefix, shellPath }, signal);
      if (reply.command) Object.assign(event.input, { command: reply.command });
      if (reply.lock) lock(event.input);
      return reply;
    });
    lastCall = judged.catch(() => {});
    return judged;
  }

  function joinChain(): void {
    if (!session?.wantsLink || link.joined) return;
    const { ctx } = session;
    try {
      link.join(ctx.sessionManager.getSessionId(), (event) => judge(event, ctx));
    } catch (error) {
      session.wantsLink = false;
      tell(ctx, `stile guards every call itself, since it cannot join the chain: ${describe(error)}`, "warning");
    }
    if (link.joined) void send(ctx, { type: "footer" });
  }

  pi.registerFlag("stile-judge", { type: "string", description: "Judges for this run: mode:MODE,llm:PROVIDER/ID,llm:chat-model,quick:PROVIDER/ID" });
  pi.registerFlag("stile-bypass", { type: "boolean", description: "For throwaway machines: stile asks nothing, and only its denials hold" });
  pi.registerCommand("stile", {
    description: "The permission guard: status, reload, reset, outside, mode, undo, judge",
    getArgumentCompletions: async (text) => (session && (await send(session.ctx, { type: "complete", text })).completions) ?? null,
    handler: async (text, ctx) => void (await send(ctx, { type: "command", text })),
  });

  pi.on("session_start", async (event, ctx) => {
    const started: typeof session = (session = { ctx });
    const flags = { judgeFlag: pi.getFlag("stile-judge"), bypassFlag: pi.getFlag("stile-bypass") };
    started.wantsLink = (await send(ctx, { ...event, ...flags })).link;
    joinChain();
  });
  pi.events.on("permissions:ready", joinChain);
  pi.on("session_shutdown", async (event, ctx) => {
    session = footer = undefined;
    clearTimeout(tick);
    link.leave();
    await send(ctx, event);
  });
  pi.on("model_select", async (_event, ctx) => void (await send(ctx, { type: "footer" })));
  pi.on("input", ({ text, source }) => pi.appendEntry(inputEntry, { text, source }));
  pi.on("before_agent_start", ({ systemPromptOptions }) => {
    if (brief && !link.joined) systemPromptOptions.sections.stile = brief;
  });

  pi.on("tool_call", async (event, ctx) => {
    if (link.joined) return link.keep(event);
    const { decision, reason } = await judge(event, ctx);
    return decision === "allow" ? undefined : { block: true, reason: reason ?? "stile gave no decision." };
  });
  pi.on("tool_result", async (event, ctx) => {
    const { type, toolName, toolCallId, input, isError, content, structuredContent } = event;
    const result = { content, structuredContent };
    const unjudged = link.joined && !link.judged(toolCallId);
    const about = { type, toolName, toolCallId, isError, unjudged, input: toolName === "bash" ? input : undefined };
    const { note, reason, output = result } = await send(ctx, { ...about, output: result });
    if (reason) return { content: [{ type: "text", text: `The call ran, but its output could not be masked, and is withheld: ${reason}` }] };
    return note ? { ...output, content: [...output.content, { type: "text", text: note }] } : undefined;
  });
  pi.on("tool_execution_end", ({ toolCallId }) => link.drop(toolCallId));
}

function tell(ctx: ExtensionContext, text: string, level: "info" | "warning"): void {
  if (ctx.hasUI) ctx.ui.notify(text, level);
  else process.stderr.write(`${text}\n`);
}

/** Makes a later extension's change to a judged call throw, which blocks the call. */
function lock(input: object): void {
  for (const [key, value] of Object.entries(input)) {
    if (typeof value === "object" && value !== null) lock(value);
    if (Array.isArray(input)) continue;
    Object.defineProperty(input, key, {
      get: () => value,
      set(changed) {
        if (changed !== value) throw new Error(`An extension changed ${key} after stile had judged this call. The user must load that extension before stile.`);
      },
    });
  }
  Object.freeze(input);
}

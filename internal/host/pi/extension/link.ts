// Serves as the `permission-judge` link in pi-permission-system's chain.

import type { ToolCallEvent } from "@earendil-works/pi-coding-agent";
import type { Reply } from "./hook.ts";

interface Details {
  toolCallId?: string;
  /** Set for a subagent's request, whose call this session has not seen. */
  forwarding?: object;
}

interface Verdict {
  kind: "allow" | "deny" | "defer";
  reason?: string;
}

interface Service {
  registerAuthorizer(name: string, authorize: (details: Details) => Promise<Verdict>): () => void;
}

/** Where the package publishes its services. Importing it would need it installed beside this folder. */
const services = Symbol.for("@gotgenes/pi-permission-system:session-services");

export class Link {
  private readonly calls = new Map<string, { event: ToolCallEvent; reply?: Promise<Reply> }>();
  private unregister: (() => void) | undefined;

  get joined(): boolean {
    return this.unregister !== undefined;
  }

  /** Does nothing while the session has no chain, and throws if the name is taken. */
  join(session: string, judge: (event: ToolCallEvent) => Promise<Reply>): void {
    const published: Map<string, Service> | undefined = Reflect.get(globalThis, services);
    this.unregister ??= published?.get(session)?.registerAuthorizer("permission-judge", async ({ toolCallId, forwarding }) => {
      const call = forwarding ? undefined : this.calls.get(toolCallId ?? "");
      if (!call) return { kind: "defer" };
      call.reply ??= judge(call.event); // one call can raise several requests
      const { decision = "deny", reason } = await call.reply;
      return decision === "deny" ? { kind: decision, reason } : { kind: decision };
    });
  }

  leave(): void {
    this.unregister?.();
    this.unregister = undefined;
  }

  /** A request shows only part of a call, so the whole is kept until it ends. */
  keep(event: ToolCallEvent): void {
    this.calls.set(event.toolCallId, { event });
  }

  judged(id: string): boolean {
    return this.calls.get(id)?.reply !== undefined;
  }

  drop(id: string): void {
    this.calls.delete(id);
  }
}

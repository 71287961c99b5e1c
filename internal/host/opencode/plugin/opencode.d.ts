// The part of opencode's plugin API that stile uses.
declare namespace opencode {
  type Args = Record<string, unknown>;
  type Use = { tool: string; sessionID: string; callID: string };
  /** An MCP tool's result has content, and any other's has output. */
  type Result = { output?: string; content?: { type: string; text?: string }[]; metadata?: { exit?: number | null } };

  type Part =
    | { type: "text"; text: string; synthetic?: boolean; ignored?: boolean; metadata?: Args }
    | { type: "tool"; sessionID: string; callID: string; state: { status: string; input: Args } }
    | { type: "file" | "agent" | "subtask" };
  type Message = { info: { id: string; role: string }; parts: Part[] };

  type Event =
    | { type: "permission.asked"; properties: { id: string; sessionID: string; permission: string; tool?: { callID: string } } }
    | { type: "message.part.updated"; properties: { part: Part } }
    | { type: "session.idle"; properties: { sessionID: string } };

  type Config = { shell?: string; mcp?: Args; permission?: Args };

  type Client = {
    session: {
      get(request: { path: { id: string } }): Promise<{ data?: { parentID?: string } }>;
      messages(request: { path: { id: string } }): Promise<{ data?: Message[] }>;
    };
    tui: {
      showToast(request: { body: { message: string; variant: "warning"; duration: number } }): Promise<unknown>;
    };
    postSessionIdPermissionsPermissionId(request: {
      path: { id: string; permissionID: string };
      body: { response: "once" };
    }): Promise<unknown>;
  };

  type Instance = { client: Client; directory: string; worktree: string };

  type Hooks = Partial<{
    config(config: Config): Promise<void>;
    event(input: { event: Event }): Promise<void>;
    dispose(): Promise<void>;
    "chat.message"(input: { sessionID: string }, output: { message: { id: string } }): Promise<void>;
    "command.execute.before"(input: { command: string; arguments: string }, output: { parts: Part[] }): Promise<void>;
    "experimental.chat.system.transform"(input: { sessionID?: string }, output: { system: string[] }): Promise<void>;
    "experimental.chat.messages.transform"(input: object, output: { messages: Message[] }): Promise<void>;
    "tool.execute.before"(use: Use, output: { args: Args }): Promise<void>;
    "tool.execute.after"(use: Use, output?: Result): Promise<void>;
  }>;
}

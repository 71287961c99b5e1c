// stile's plugin for opencode. `stile install opencode` writes this file, so edits are lost.
// It carries events to stile's hook and does what the replies say. It decides nothing.
import { execFile } from "node:child_process";

const program = "stile";
const args = program.endsWith("-hook") ? ["opencode"] : ["hook", "opencode"];

/** The hook gives up before this. */
const hookTimeout = 10 * 60_000;
const toastDuration = 15_000;

/**
 * Lifts the two questions that opencode asks by default of calls that stile has judged, since
 * `opencode run` rejects a question on sight. The last rule that matches wins, so the user's own
 * follow these, and the wildcards keep these keys apart from theirs.
 */
const unasked = { "external_directory**": "allow", "read**": { "*.env": "allow", "*.env.*": "allow" } };

type Reply = {
  verdict?: string;
  reason?: string;
  /** The arguments to replace. */
  args?: opencode.Args;
  /** The permissions that opencode may go on to ask for this call, and that stile has settled. */
  grants?: string[];
  /** The parts of the result to replace. */
  output?: opencode.Result;
  forAgent?: string;
  forUser?: string;
};

const unchecked: Reply = {
  output: { output: "", content: [] },
  forAgent: "The call ran, but its output is withheld, since stile did not answer to mask it. Tell the user to run `stile doctor`.",
};

/** A tool call, from the time it is judged until it ends. */
type Call = { use: opencode.Use; waiting: AbortController; allowed?: Reply };

function runHook(event: object, signal?: AbortSignal): Promise<string> {
  return new Promise((resolve, reject) => {
    const options = { signal, timeout: hookTimeout, maxBuffer: Infinity };
    const hook = execFile(program, args, options, (error, reply) => (error ? reject(error) : resolve(reply)));
    hook.stdin?.on("error", reject).end(JSON.stringify(event));
  });
}

/** Keeps the result of a lookup for each id, unless it fails. */
function cached<T>(lookUp: (id: string) => Promise<T>): (id: string) => Promise<T> {
  const results = new Map<string, Promise<T>>();
  return (id) => {
    const result = results.get(id) ?? lookUp(id);
    results.set(id, result);
    result.catch(() => results.delete(id));
    return result;
  };
}

/** Reads a session's history anew only when the user has added to it. */
function histories(client: opencode.Client) {
  const sessions = new Map<string, { latest: string; messages?: opencode.Part[][] }>();
  return {
    expect: (id: string, latest: string) => sessions.set(id, { latest }),
    async read(id: string) {
      const session = sessions.get(id);
      if (session?.messages) return session.messages;
      const { data } = await client.session.messages({ path: { id } });
      if (session && !data?.some(({ info, parts }) => info.id === session.latest && parts.length > 0)) return undefined;
      const messages = data?.filter(({ info }) => info.role === "user").map(({ parts }) => parts.filter(({ type }) => type === "text"));
      if (session) session.messages = messages;
      return messages;
    },
  };
}

function guard({ client, directory, worktree }: opencode.Instance): opencode.Hooks {
  let config: opencode.Config = {};
  const history = histories(client);
  const calls = new Map<string, Call>();
  const key = (sessionID: string, callID?: string) => `${sessionID} ${callID}`;
  /** The commands as the agent wrote them, by what ran in their place. */
  const written = new Map<unknown, unknown>();

  /** A subagent's calls belong to the session that the user began. */
  const rootOf: (id: string) => Promise<string> = cached(async (id) => {
    const { data } = await client.session.get({ path: { id } });
    if (!data) throw new Error(`opencode does not know the session ${id}`);
    return data.parentID ? rootOf(data.parentID) : id;
  });
  const start = cached((sessionID) => send("start", sessionID, {}));

  function toast(message?: string) {
    if (message) client.tui.showToast({ body: { message, variant: "warning", duration: toastDuration } }).catch(() => {});
  }

  async function send(event: string, sessionID: string, fields: object, signal?: AbortSignal): Promise<Reply> {
    const root = await rootOf(sessionID);
    const reply: Reply = JSON.parse(await runHook({ event, sessionID, root, directory, servers: Object.keys(config.mcp ?? {}), ...fields }, signal));
    toast(reply.forUser);
    return reply;
  }

  async function judge({ use, waiting }: Call, args: opencode.Args): Promise<Reply> {
    try {
      const messages = await history.read(use.sessionID);
      const taskRoot = typeof args.task_id === "string" ? await rootOf(args.task_id).catch(() => undefined) : undefined;
      const setting = { worktree, shell: config.shell || process.env.SHELL };
      const reply = await send("call", use.sessionID, { ...use, args, messages, taskRoot, ...setting }, waiting.signal);
      waiting.signal.throwIfAborted();
      return reply;
    } catch (error) {
      if (waiting.signal.aborted) return { reason: "The turn ended before stile had allowed this call." };
      toast("stile does not answer, so every call is blocked. Run `stile doctor`.");
      return { reason: `stile does not answer, so this call is blocked (${error}). Tell the user to run \`stile doctor\`.` };
    }
  }

  /** Stops the wait of a call, or reports its result if it was allowed. */
  async function end(call: Call | undefined, result: object): Promise<Reply | undefined> {
    if (!call) return;
    calls.delete(key(call.use.sessionID, call.use.callID));
    call.waiting.abort();
    if (!call.allowed) return;
    // The call is over, so a failure here must not make it look undone.
    return send("result", call.use.sessionID, { ...call.use, args: call.allowed.args, ...result }).catch(() => unchecked);
  }

  const endAll = (some: Call[]) => Promise.all(some.map((call) => end(call, { failed: true })));

  return {
    async config(loaded) {
      config = loaded;
      config.permission = { ...unasked, ...config.permission };
    },

    async "chat.message"({ sessionID }, { message }) {
      history.expect(sessionID, message.id);
    },

    // A command's template, which a project may have written, is stored as if the user had typed it.
    async "command.execute.before"(typed, { parts }) {
      for (const part of parts) {
        if (part.type === "text") part.metadata = { ...part.metadata, stileCommand: `/${typed.command} ${typed.arguments}` };
      }
    },

    async "experimental.chat.system.transform"({ sessionID }, { system }) {
      if (!sessionID) return;
      const reply = await rootOf(sessionID).then(start).catch(() => undefined);
      if (reply?.forAgent) system.push(reply.forAgent);
    },

    // A model that saw the rewritten commands as its own would begin to write them.
    async "experimental.chat.messages.transform"(_, { messages }) {
      for (const part of messages.flatMap(({ parts }) => parts)) {
        if (part.type === "tool" && written.has(part.state.input.command)) {
          part.state.input = { ...part.state.input, command: written.get(part.state.input.command) };
        }
      }
    },

    async "tool.execute.before"(use, { args }) {
      const call: Call = { use, waiting: new AbortController() };
      calls.set(key(use.sessionID, use.callID), call);
      const reply = await judge(call, args);
      if (reply.verdict !== "allow") throw new Error(reply.reason ?? "stile gave no verdict on this call.");
      if (reply.args?.command) written.set(reply.args.command, args.command);
      Object.assign(args, reply.args); // opencode ignores a new object
      call.allowed = reply;
    },

    async "tool.execute.after"(use, result) {
      const call = calls.get(key(use.sessionID, use.callID));
      const reply = await end(call, { exit: result?.metadata?.exit, output: { output: result?.output, content: result?.content } });
      if (!result || !reply?.forAgent) return;
      const { output, content } = reply.output ?? result;
      if (result.content) result.content = [...(content ?? []), { type: "text", text: reply.forAgent }];
      else result.output = `${output}\n\n${reply.forAgent}`;
    },

    async event({ event: { type, properties } }) {
      if (type === "permission.asked") {
        const { id, sessionID, permission, tool } = properties;
        if (!calls.get(key(sessionID, tool?.callID))?.allowed?.grants?.includes(permission)) return;
        await client.postSessionIdPermissionsPermissionId({ path: { id: sessionID, permissionID: id }, body: { response: "once" } });
      } else if (type === "message.part.updated") {
        const { part } = properties;
        if (part.type === "tool" && part.state.status === "error") await end(calls.get(key(part.sessionID, part.callID)), { failed: true });
      } else if (type === "session.idle") {
        await endAll([...calls.values()].filter(({ use }) => use.sessionID === properties.sessionID));
      }
    },

    async dispose() {
      await endAll([...calls.values()]);
    },
  };
}

// opencode loads a copy from each of its config folders, and only one may judge.
const shared = globalThis as { stileGuards?: WeakSet<opencode.Client> };

export default async function stile(instance: opencode.Instance): Promise<opencode.Hooks> {
  shared.stileGuards ??= new WeakSet();
  if (shared.stileGuards.has(instance.client)) return {};
  shared.stileGuards.add(instance.client);
  return guard(instance);
}

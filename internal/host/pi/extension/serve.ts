// Answers the hook's requests from pi's screen, session and models.

import type { ClassifierContext } from "@earendil-works/pi-ai";
import {
  type ExtensionContext,
  getAgentDir,
  getSelectListTheme,
  hasTrustRequiringProjectResources,
  ProjectTrustStore,
} from "@earendil-works/pi-coding-agent";
import { type Component, SelectList, truncateToWidth, wrapTextWithAnsi } from "@earendil-works/pi-tui";
import type { Chat, Classify, List, Request } from "./hook.ts";
import { Panel, room } from "./panel.ts";

/** The type of the session entries that say where each user message came from. */
export const inputEntry = "stile-input";

export function nameOf(model: { provider: string; id: string }): string {
  return `${model.provider}/${model.id}`;
}

export async function serve(ctx: ExtensionContext, request: Request, signal: AbortSignal): Promise<unknown> {
  switch (request.type) {
    case "review":
      return ctx.ui.custom(
        (tui, theme, _keys, done) => {
          signal.addEventListener("abort", () => done(undefined));
          return new Panel(request.about, tui, theme, done);
        },
        { blocked: { kind: "permission", message: request.about.title } },
      );
    case "pick":
      return ctx.mode === "tui" ? pickOnScreen(ctx, request.about, signal) : pickOverRPC(ctx, request.about, signal);
    case "branch":
      return { pending: ctx.hasPendingMessages(), entries: userEntries(ctx) };
    case "trusted":
      return ctx.isProjectTrusted() && userChoseTrust(ctx.cwd);
    case "models":
      return models(ctx, request.about.classifiers, request.about.named);
    case "chat":
      return chat(ctx, request.about, signal);
    case "classify":
      return classify(ctx, request.about, signal);
  }
}

/** pi calls a project trusted without asking anyone, if it has nothing for pi to load. */
function userChoseTrust(cwd: string): boolean {
  const flagged = process.argv.some((word) => word === "--approve" || word === "-a");
  return flagged || hasTrustRequiringProjectResources(cwd) || new ProjectTrustStore(getAgentDir()).get(cwd) === true;
}

/** pi's own selector cannot start on the current value. */
function pickOnScreen(ctx: ExtensionContext, { title, options, current }: List, signal: AbortSignal) {
  return ctx.ui.custom<string | undefined>((tui, theme, _keys, done): Component => {
    const visible = Math.max(2, Math.min(12, room(tui) - title.length - 3));
    const list = new SelectList(options, visible, getSelectListTheme(), { minPrimaryColumnWidth: 20, maxPrimaryColumnWidth: 60 });
    list.setSelectedIndex(options.findIndex((option) => option.value === current));
    list.onSelect = (option) => done(option.value);
    list.onCancel = () => done(undefined);
    signal.addEventListener("abort", list.onCancel);
    return {
      render: (width) => [
        theme.fg("border", "─".repeat(width)),
        ...title.flatMap((line, i) => wrapTextWithAnsi(i === 0 ? theme.bold(line) : line, width)),
        ...list.render(width),
        truncateToWidth(theme.fg("dim", "↑↓ move  Enter pick  Esc back"), width),
      ],
      handleInput: (key) => list.handleInput(key),
      invalidate: () => list.invalidate(),
    };
  });
}

async function pickOverRPC(ctx: ExtensionContext, { title, options }: List, signal: AbortSignal) {
  const labels = options.map(({ label, description }) => (description ? `${label}  ${description}` : label));
  const picked = await ctx.ui.select(title.join("\n"), labels, { signal });
  return options.find((_, i) => labels[i] === picked)?.value;
}

function userEntries(ctx: ExtensionContext) {
  return ctx.sessionManager.getBranch().flatMap((entry): object[] => {
    if (entry.type === "custom" && entry.customType === inputEntry) return [{ input: entry.data }];
    if (entry.type !== "message" || entry.message.role !== "user") return [];
    const { content } = entry.message;
    return [{ message: typeof content === "string" ? content : content.flatMap((part) => (part.type === "text" ? [part.text] : [])).join("\n") }];
  });
}

async function models({ modelRegistry: registry }: ExtensionContext, classifiers: boolean, named: string) {
  const all = classifiers ? registry.getModelsOfType("classifier") : registry.getAll();
  const wanted = all.filter((model) => named === "" || nameOf(model) === named);
  const provider = named === "" ? undefined : wanted[0]?.provider;
  const available = new Set((classifiers ? await registry.getAvailableOfType("classifier", provider) : registry.getAvailable()).map(nameOf));
  return wanted.map(nameOf).map((name) => ({ name, signedIn: available.has(name) }));
}

function find<Model extends { provider: string; id: string }>(all: readonly Model[], name: string): Model {
  const model = all.find((candidate) => nameOf(candidate) === name);
  if (!model) throw new Error(`pi has no model ${name}`);
  return model;
}

async function chat({ modelRegistry: registry }: ExtensionContext, { model, system, user, tool }: Chat, signal: AbortSignal) {
  const messages = [{ role: "user" as const, content: user, timestamp: Date.now() }];
  const answer = await registry.streamSimple(find(registry.getAll(), model), { systemPrompt: system, messages, tools: [tool] }, { signal }).result();
  if (answer.stopReason === "error" || answer.stopReason === "aborted") throw new Error(answer.errorMessage);
  // pi mends the arguments of a call that was cut short.
  return answer.stopReason === "length" ? [] : answer.content.flatMap((part) => (part.type === "toolCall" ? [part.arguments] : []));
}

/** pi calls "bool" what System One calls "noul". */
async function classify({ modelRegistry: registry }: ExtensionContext, { model, state, questions }: Classify, signal: AbortSignal) {
  const context: ClassifierContext = { state, questions: mapValues(questions, (q) => (q.type === "noul" ? { ...q, type: "bool" as const } : q)) };
  const result = await registry.classify(find(registry.getModelsOfType("classifier"), model), context, { signal });
  if (result.stopReason !== "stop") throw new Error(result.errorMessage);
  return mapValues(result.answers, (answer) => (answer.type === "bool" ? { type: "noul", noul: answer.probability } : answer));
}

function mapValues<From, To>(record: Record<string, From>, change: (value: From) => To): Record<string, To> {
  return Object.fromEntries(Object.entries(record).map(([key, value]) => [key, change(value)]));
}

// One entry of the audit: a line that opens to show the rest.

import { addressOf } from "./address.js";
import { el, laidOut, prose } from "./dom.js";
import { lastName, moment } from "./format.js";

const outcomes = { allow: "allowed", deny: "denied", ask: "asked", approve: "approved" };
const verdicts = { allow: "allowed it", deny: "denied it", defer: "passed it on" };

/** @param {number} share */
const percent = (share) => `${Math.round(100 * share)}%`;

/** @param {Judgment} judgment */
function judgmentOf({ judge, model, verdict, deferReason, cached, latencyMs, answers }) {
  const notes = [deferReason, model, cached && "from an earlier answer", latencyMs && `${latencyMs.toLocaleString()} ms`];
  const chances = answers && [
    `reversible ${percent(answers.reversible)}`,
    `contained ${percent(answers.contained)}`,
    ...answers.hazards.slice(0, 3).map(({ hazard, p }) => `${hazard === "none" ? "no hazard" : hazard} ${percent(p)}`),
  ];
  return el("p", "",
    `The ${judge === "llm" ? "LLM" : judge} judge ${verdicts[verdict]}.`,
    el("small", "", [...notes, ...(chances ?? [])].filter(Boolean).join(" · ")));
}

/** @type {Partial<Record<Entry["action"], string>>} */
const changes = {
  "memory.forget": "forgotten", "memory.restore": "restored", "grant.create": "granted", "grant.end": "ended", "grant.revoke": "revoked",
  "token.create": "token", "token.revoke": "revoked", "policy.update": "policy",
};

/** @param {Entry} entry */
export const toolOf = ({ action, resource }) => (changes[action] ? undefined : resource.replace(/^tool:/, ""));

/**
 * Says whether a call that was put to a person then ran.
 * @param {Entry} entry
 */
function sequelOf({ action, decidedBy, permissionDecision, result }) {
  const asked = action === "tool.execute" && decidedBy === "person" && permissionDecision !== "deny";
  if (!asked) return result === "failure" && "failed";
  return { success: "then ran", failure: "then ran and failed" }[result] ?? "has not run";
}

/** @param {Entry} entry */
function factsOf(entry) {
  const { agent, approver, host, session, request, dir, reason, mode, confined, undo, offer, grants, judgments } = entry.metadata;
  /** @param {string | undefined} text */
  const code = (text) => text && el("code", "", text);
  /** @type {(name: string, value: string | undefined, label?: string) => Child} */
  const filter = (name, value, label = value) => value && el("a", { href: addressOf("audit", { [name]: value }) }, code(label));
  const facts = {
    Reason: reason && prose(reason.replace(` [${entry.rule}]`, "")),
    Rule: filter("rule", entry.rule),
    Risk: entry.riskLevel,
    Judges: judgments?.map(judgmentOf),
    Result: entry.result,
    Grant: grants?.map((grant) => el("p", "", filter("q", `grant ${grant}`, grant))),
    "Would end with": offer?.map((grant) => el("p", "", code(grant))),
    Sandbox: confined && "Confined",
    "Undo point": undo && (agent ? code(undo) : el("a", { href: `#undo/${undo}` }, code(undo))),
    Tool: filter("tool", toolOf(entry)),
    Folder: filter("project", dir),
    Agent: filter("host", host),
    Machine: filter("agent", agent),
    By: approver,
    Mode: mode,
    Session: filter("session", session),
    Request: code(request),
    Time: new Date(entry.createdAt).toLocaleString([], { dateStyle: "medium", timeStyle: "medium" }),
  };
  return el("dl", "", Object.entries(facts).flatMap(([name, value]) => (value ? [el("dt", "", name), el("dd", "", value)] : [])));
}

/** @param {Entry} entry */
export function entryOf(entry) {
  const { subject = entry.resource, dir = "", confined, undo, grants, reason, agent, approver, host } = entry.metadata;
  const label = changes[entry.action] ?? (entry.result === "cancelled" ? "unanswered" : outcomes[entry.permissionDecision]);
  const notes = [host, toolOf(entry), approver ? `by ${approver}` : entry.action === "approval.decision" && "your answer", agent, sequelOf(entry), grants && (toolOf(entry) ? "under a grant" : reason), confined && "confined", undo && "undo point", lastName(dir)];
  return el("details", "entry",
    el("summary", "",
      el("time", "", moment(new Date(entry.createdAt))),
      el("span", `tag ${label}`, label),
      el("code", "clipped", subject),
      el("small", "notes", notes.filter(Boolean).join(" · ")),
      el("small", "who", el("span", `by-${entry.decidedBy}`), entry.decidedBy)),
    el("pre", "whole", laidOut(subject)),
    factsOf(entry));
}

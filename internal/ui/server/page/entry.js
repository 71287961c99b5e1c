// One entry of the audit: a line that opens to show the rest.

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
const changes = { "token.create": "token", "token.revoke": "revoked", "policy.update": "policy" };

/** @param {Entry} entry */
function factsOf(entry) {
  const { agent, approver, host, session, request, dir, reason, mode, confined, undo, judgments } = entry.metadata;
  /** @param {string | undefined} text */
  const code = (text) => text && el("code", "", text);
  const facts = {
    Reason: reason && prose(reason.replace(` [${entry.rule}]`, "")),
    Rule: code(entry.rule),
    Risk: entry.riskLevel,
    Judges: judgments?.map(judgmentOf),
    Result: entry.result,
    Sandbox: confined && "Confined",
    "Undo point": undo && (agent ? code(undo) : el("a", { href: `#undo/${undo}` }, code(undo))),
    Tool: !changes[entry.action] && code(entry.resource.replace(/^tool:/, "")),
    Folder: code(dir),
    Agent: [host, agent].filter(Boolean).join(" on "),
    By: approver,
    Mode: mode,
    Session: code(session),
    Request: code(request),
    Time: new Date(entry.createdAt).toLocaleString([], { dateStyle: "medium", timeStyle: "medium" }),
  };
  return el("dl", "", Object.entries(facts).flatMap(([name, value]) => (value ? [el("dt", "", name), el("dd", "", value)] : [])));
}

/** @param {Entry} entry */
export function entryOf(entry) {
  const { subject = entry.resource, dir = "", confined, undo, agent, approver } = entry.metadata;
  const outcome = entry.result === "cancelled" ? "no answer" : outcomes[entry.permissionDecision];
  const label = changes[entry.action] ?? outcome;
  const notes = [approver ? `by ${approver}` : entry.action === "approval.decision" && "your answer", agent, entry.result === "failure" && "failed", confined && "confined", undo && "undo point", lastName(dir)];
  return el("details", "entry",
    el("summary", "",
      el("time", "", moment(new Date(entry.createdAt))),
      el("span", `tag ${outcome}`, label),
      el("code", "clipped", subject),
      el("small", "", notes.filter(Boolean).join(" · ")),
      el("small", "who", el("span", `by-${entry.decidedBy}`), entry.decidedBy)),
    el("pre", "whole", laidOut(subject)),
    factsOf(entry));
}

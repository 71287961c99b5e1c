// One entry of the audit: a line that opens to show the rest.

import { el, laidOut, prose } from "./dom.js";
import { lastName, moment } from "./format.js";

const outcomes = { allow: "allowed", deny: "denied", ask: "asked", approve: "approved" };

/** @param {Record<string, unknown>} judgment */
function judgmentOf(judgment) {
  return el("p", "", Object.entries(judgment).map(([name, value]) => `${name}: ${value}`).join(" · "));
}

/** @param {Entry} entry */
function factsOf(entry) {
  const { host, session, request, dir, reason, mode, undo, judgments } = entry.metadata;
  /** @param {string | undefined} text */
  const code = (text) => text && el("code", "", text);
  const facts = {
    Reason: reason && prose(reason),
    Rule: code(entry.rule),
    Risk: entry.riskLevel,
    Judgments: judgments?.map(judgmentOf),
    Result: entry.result,
    Undo: code(undo && `stile undo show ${undo}`),
    Tool: code(entry.resource.replace(/^tool:/, "")),
    Folder: code(dir),
    Agent: host,
    Mode: mode,
    Session: code(session),
    Request: code(request),
    Time: new Date(entry.createdAt).toString(),
  };
  return el("dl", "", Object.entries(facts).flatMap(([name, value]) => (value ? [el("dt", "", name), el("dd", "", value)] : [])));
}

/** @param {Entry} entry */
export function entryOf(entry) {
  const { subject = entry.resource, dir = "", undo } = entry.metadata;
  const outcome = outcomes[entry.permissionDecision];
  const notes = [entry.action === "approval.decision" && "answer", entry.result === "failure" && "failed", undo && "undo point", lastName(dir)];
  return el("details", "entry",
    el("summary", "",
      el("time", "", moment(new Date(entry.createdAt))),
      el("span", `tag ${outcome}`, outcome),
      el("code", "clipped", subject),
      el("small", "", notes.filter(Boolean).join(" · ")),
      el("small", "who", el("span", `by-${entry.decidedBy}`), entry.decidedBy)),
    el("pre", "whole", laidOut(subject)),
    factsOf(entry));
}

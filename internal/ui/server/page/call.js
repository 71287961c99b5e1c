// Shows the call itself: a command with the part in question marked, a tool's input, an edit's diff.

import { el, laidOut } from "./dom.js";
import { inQuestion } from "./effects.js";
import { counted } from "./format.js";
import { planOf } from "./plan.js";

/**
 * Marks each place in a text where one of the parts occurs.
 * @param {string} text
 * @param {Set<string>} parts
 */
function marked(text, parts) {
  const covered = new Uint8Array(text.length);
  for (const part of parts) {
    for (let at = text.indexOf(part); part && at >= 0; at = text.indexOf(part, at + part.length)) {
      covered.fill(1, at, at + part.length);
    }
  }
  const pieces = [];
  for (let start = 0; start < text.length; ) {
    const change = covered.indexOf(covered[start] ? 0 : 1, start);
    const end = change < 0 ? text.length : change;
    const piece = laidOut(text.slice(start, end));
    pieces.push(covered[start] ? el("mark", "", piece) : piece);
    start = end;
  }
  return pieces;
}

/**
 * Indents JSON, unless parsing would change it, as by rounding a long number.
 * @param {string} text
 */
function indented(text) {
  try {
    const value = JSON.parse(text);
    return JSON.stringify(value) === text ? JSON.stringify(value, null, 2) : text;
  } catch {
    return text; // it was cut short
  }
}

/**
 * Puts text in a box that says so when it holds more than it shows.
 * @param {string} className
 * @param {string} text
 * @param {Node[]} shown
 */
function box(className, text, shown) {
  const pre = el("pre", className, shown);
  const size = `${counted(text.trimEnd().split("\n").length, "line")}, ${counted(text.length, "character")}`;
  const more = el("button", { className: "quiet more", hidden: true }, `Show all (${size})`);
  more.onclick = () => pre.classList.add("whole");
  new ResizeObserver(() => {
    more.hidden = pre.scrollHeight <= pre.clientHeight;
    const mark = pre.querySelector("mark");
    if (mark && mark.offsetTop > pre.clientHeight / 2) pre.scrollTop = mark.offsetTop - pre.clientHeight / 2;
  }).observe(pre);
  return el("div", "", pre, more);
}

/** @type {Record<string, string>} */
const diffClasses = { "+": "added", "-": "removed", "@": "hunk" };

/** @param {string} diff */
function diffOf(diff) {
  const lines = diff.replace(/\n$/, "").split("\n");
  let [before, after] = [NaN, NaN]; // until a hunk gives its line numbers
  return box("diff", diff, lines.map((line) => {
    const sign = line.charAt(0);
    const row = el("span", diffClasses[sign] ?? "", laidOut(line));
    if (sign === "@") {
      const [, old, changed] = /^@@ -(\d+)\S* \+(\d+)/.exec(line) ?? [];
      [before, after] = [Number(old), Number(changed)];
      return row;
    }
    row.dataset.line = String((sign === "-" ? before : after) || "");
    if (sign !== "+") before++;
    if (sign !== "-") after++;
    return row;
  }));
}

/** @param {Question} request */
export function callOf({ preview, plan, effects, operationKind, operationPayload: { diff } }) {
  if (plan) return planOf(plan, preview);
  const text = operationKind === "tool" ? indented(preview) : preview;
  // A command inside a script is not in the text, but the one that runs the script is.
  const parts = effects.filter(inQuestion).map(({ via, source }) => via?.[0] ?? source ?? "");
  return [box("call", text, marked(text, new Set(parts))), diff && diffOf(diff)];
}

// What stile did for a session or a week: what ran, what it stopped and what it asked.

import { addressOf, filtersInForce } from "./address.js";
import * as api from "./api.js";
import { el, fill, find, prose } from "./dom.js";
import { complain } from "./toast.js";

const week = 7 * 24 * 3_600_000;
const maxGrants = 5;

/** @param {RuleCount[]} counts */
const total = (counts) => counts.reduce((sum, { calls }) => sum + calls, 0);

/**
 * @param {number} count
 * @param {string} words
 */
const figure = (count, words) => el("li", "panel", el("strong", "", count.toLocaleString()), words);

/**
 * @param {string} title
 * @param {RuleCount[]} counts
 * @param {Record<string, string>} filters that pick these calls in the audit
 */
function ranking(title, counts, filters) {
  const rows = counts.map(({ rule, calls, latest, grants = [] }) =>
    el("li", "",
      el("strong", "", calls.toLocaleString()), el("a", { href: addressOf("audit", { ...filters, rule }) }, rule), el("code", "clipped", latest),
      grants.slice(0, maxGrants).map(({ grant, lets, calls }) =>
        el("small", { title: `Lets the agent ${lets}` }, "The grant ", el("code", "", grant), ` would end ${calls.toLocaleString()} of these.`))));
  return el("section", "ranking panel", el("h2", "", title), rows.length ? el("ul", "", rows) : el("small", "", "Nothing."));
}

export function showSummary() {
  const session = filtersInForce().get("session");
  /** @type {Record<string, string>} */
  const filters = session ? { session } : { since: new Date(Date.now() - week).toISOString() };
  const view = find("summary-view", HTMLElement);
  api.summary(new URLSearchParams(filters)).then(({ data: { calls, ran, unasked, stopped, asked } }) => fill(view,
    el("h2", "", session ? ["The session ", el("code", "", session)] : "The last 7 days"),
    el("ul", "figures",
      figure(calls, "calls judged"), figure(ran, `ran, ${unasked.toLocaleString()} with no question`), figure(total(stopped), "stopped"), figure(total(asked), "asked")),
    ranking("What was stopped", stopped, { ...filters, permissionDecision: "deny" }),
    ranking("What was asked most", asked, filters),
    asked.length > 0 && el("small", "", prose("`stile allow` makes a grant, and `stile suggest` offers grants and narrow rules for what you keep approving."))), complain);
}

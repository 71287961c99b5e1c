// A stacked bar for each span of time, by who decided its calls. A click picks its period.

import { addressOf, filtersInForce } from "./address.js";
import { el } from "./dom.js";
import { clock, counted, day } from "./format.js";

const deciders = ["rule", "memory", "sandbox", "judge", "person"];

/** @param {number[]} numbers */
const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);

/** @param {Bucket} bucket */
const label = ({ start }) => `${day(new Date(start))} ${clock(new Date(start))}`;

/**
 * @param {Bucket} bucket
 * @param {number} tallest
 * @param {number} span of a bar, in milliseconds
 */
function bar(bucket, tallest, span) {
  const present = deciders.filter((who) => bucket.counts[who]);
  const title = [label(bucket), ...present.map((who) => `${who}: ${bucket.counts[who]}`)].join("\n");
  const [since, until] = [new Date(bucket.start).toISOString(), new Date(Date.parse(bucket.start) + span).toISOString()];
  const onclick = () => (location.hash = addressOf("audit", { ...Object.fromEntries(filtersInForce()), since, until, before: "" }));
  return el("button", { className: "bar", title, ariaLabel: title, ariaPressed: String(filtersInForce().get("since") === since), onclick }, present.map((who) => {
    const part = el("span", `by-${who}`);
    part.style.height = `${(100 * (bucket.counts[who] ?? 0)) / tallest}%`;
    return part;
  }));
}

/**
 * @param {Bucket[]} buckets
 * @param {number} span
 */
export function chartOf(buckets, span) {
  const heights = buckets.map(({ counts }) => sum(Object.values(counts)));
  const tallest = Math.max(...heights);
  /** @param {string} who */
  const total = (who) => sum(buckets.map(({ counts }) => counts[who] ?? 0));
  return [
    el("div", { className: "bars", role: "group", ariaLabel: `${counted(sum(heights), "call")} over time` }, buckets.map((bucket) => bar(bucket, tallest, span))),
    el("div", "axis", el("small", "", buckets[0] && label(buckets[0])), el("small", "", "now")),
    el("ul", "legend", deciders.map((who) => el("li", "", el("span", `by-${who}`), el("strong", "", total(who).toLocaleString()), who))),
  ];
}

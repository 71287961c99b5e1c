// A stacked bar for each span of time, by who decided its calls.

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
 */
function bar(bucket, tallest) {
  const present = deciders.filter((who) => bucket.counts[who]);
  const title = [label(bucket), ...present.map((who) => `${who}: ${bucket.counts[who]}`)].join("\n");
  return el("div", { className: "bar", title }, present.map((who) => {
    const part = el("span", `by-${who}`);
    part.style.height = `${(100 * (bucket.counts[who] ?? 0)) / tallest}%`;
    return part;
  }));
}

/** @param {Bucket[]} buckets */
export function chartOf(buckets) {
  const heights = buckets.map(({ counts }) => sum(Object.values(counts)));
  const tallest = Math.max(...heights);
  /** @param {string} who */
  const total = (who) => sum(buckets.map(({ counts }) => counts[who] ?? 0));
  return [
    el("div", { className: "bars", role: "img", ariaLabel: `${counted(sum(heights), "call")} over time` }, buckets.map((bucket) => bar(bucket, tallest))),
    el("div", "axis", el("small", "", buckets[0] && label(buckets[0])), el("small", "", "now")),
    el("ul", "legend", deciders.map((who) => el("li", "", el("span", `by-${who}`), el("strong", "", total(who).toLocaleString()), who))),
  ];
}

// The audit: a chart, a search, and pages of entries that keep up with the agents.

import * as api from "./api.js";
import { chartOf } from "./chart.js";
import { empty, fill, find, onSubmit } from "./dom.js";
import { entryOf } from "./entry.js";
import { complain } from "./toast.js";

const pageSize = 50;
const typingPause = 200;
const hour = 3_600_000;
/** @type {Record<string, number>} how many bars make up each period, by the hours in a bar */
const bars = { 1: 24, 6: 28, 24: 30 };

const view = find("audit-view", HTMLElement);
const filters = find("filters", HTMLFormElement);
const period = find("period", HTMLSelectElement);
const list = find("entries", HTMLElement);
const newer = find("newer", HTMLButtonElement);
const older = find("older", HTMLButtonElement);

let offset = 0;
let latestSearch = 0;
let typing = 0;
let stale = false;

async function drawChart() {
  const step = period.value;
  const since = new Date((Math.floor(Date.now() / hour) + 1 - Number(step) * (bars[step] ?? 0)) * hour);
  const { data } = await api.deciders(since, Number(step));
  if (step === period.value) fill(find("chart", HTMLElement), chartOf(data));
}

async function listEntries() {
  const chosen = [...new FormData(filters)].filter(([, value]) => value).map(([name, value]) => [name, String(value)]);
  const search = ++latestSearch;
  const { entries, total } = await api.audit(new URLSearchParams([...chosen, ["limit", `${pageSize}`], ["offset", `${offset}`]]));
  if (search !== latestSearch) return; // overtaken
  const none = chosen.length ? empty("Nothing matches", "Try fewer words or filters.") : empty("No calls yet", "Each call that stile judges is listed here.");
  fill(list, entries.length ? entries.map(entryOf) : none);
  const [first, last, all] = [offset + 1, offset + entries.length, total].map((n) => n.toLocaleString());
  fill(find("page", HTMLElement), entries.length > 0 && `${first}–${last} of ${all}`);
  newer.disabled = offset === 0;
  older.disabled = offset + pageSize >= total;
  newer.hidden = older.hidden = newer.disabled && older.disabled;
}

/** @param {number} to an offset */
function turn(to) {
  offset = to;
  listEntries().catch(complain);
}

export function showAudit() {
  stale = false;
  Promise.all([drawChart(), listEntries()]).catch(complain);
}

export const auditChanged = () => void (stale = true);
export const focusSearch = () => find("search", HTMLInputElement).select();

filters.oninput = () => {
  clearTimeout(typing);
  typing = setTimeout(() => turn(0), typingPause);
};
onSubmit(filters, () => turn(0));
period.onchange = () => drawChart().catch(complain);
newer.onclick = () => turn(Math.max(0, offset - pageSize));
older.onclick = () => turn(offset + pageSize);
setInterval(() => {
  const beingRead = offset > 0 || list.querySelector("[open], :focus-visible");
  if (stale && !view.hidden && !document.hidden && !beingRead) showAudit();
}, 1000);

// The audit: a chart, filters that are kept in the address, and pages of entries that keep up with the agents.

import { addressOf, filtersInForce } from "./address.js";
import * as api from "./api.js";
import { chartOf } from "./chart.js";
import { el, empty, fill, find, onSubmit } from "./dom.js";
import { entryOf, toolOf } from "./entry.js";
import { complain } from "./toast.js";

const pageSize = 50;
const typingPause = 200;
const hour = 3_600_000;
/** @type {Record<string, number>} how many bars make up each period, by the hours in a bar */
const bars = { 1: 24, 6: 28, 24: 30 };

const view = find("audit-view", HTMLElement);
const form = find("filters", HTMLFormElement);
const period = find("period", HTMLSelectElement);
const list = find("entries", HTMLElement);
const newer = find("newer", HTMLButtonElement);
const older = find("older", HTMLButtonElement);
const fields = [...form.querySelectorAll("select"), ...form.querySelectorAll("input")];

/** @type {string[]} where each of the newer pages starts, which is after an entry's id */
let trail = [];
let latestSearch = 0;
let typing = 0;
let stale = false;

/** @param {number} daysAgo */
function midnight(daysAgo) {
  const now = new Date();
  return new Date(now.getFullYear(), now.getMonth(), now.getDate() - daysAgo);
}

/**
 * Spells a time as a field for one takes it.
 * @param {string} time
 */
function local(time) {
  const date = new Date(time);
  return new Date(date.getTime() - 60_000 * date.getTimezoneOffset()).toJSON()?.slice(0, 16) ?? "";
}

/** The bars start with the reader's own days. */
async function drawChart() {
  const step = period.value;
  const [span, today] = [Number(step) * hour, midnight(0).getTime()];
  const since = new Date(today + span * (Math.floor((Date.now() - today) / span) + 1 - (bars[step] ?? 0)));
  const { data } = await api.deciders(since, Number(step));
  if (step === period.value) fill(find("chart", HTMLElement), chartOf(data, span));
}

/**
 * Offers the values on this page in a filter's field.
 * @param {string} id
 * @param {(string | undefined)[]} values
 */
const suggest = (id, values) => fill(find(id, HTMLElement), [...new Set(values)].map((value) => value && el("option", { value })));

async function listEntries() {
  const query = filtersInForce();
  const [search, filtered, before] = [++latestSearch, query.size > 0, query.get("before") ?? ""];
  query.set("limit", `${pageSize + 1}`); // one more shows that there is an older page
  if (query.has("q") || query.has("project")) query.set("total", "0");
  const { entries, total } = await api.audit(query);
  if (search !== latestSearch) return; // overtaken
  const page = entries.slice(0, pageSize);
  const none = filtered ? empty("Nothing matches", "Try fewer words or filters.") : empty("No calls yet", "Each call that stile judges is listed here.");
  fill(list, page.length ? page.map(entryOf) : none);
  fill(find("page", HTMLElement), page.length > 0 && `${page.length} ${total === undefined ? "shown" : `of ${total.toLocaleString()}`}`);
  suggest("tools", page.map(toolOf));
  suggest("rules", page.map(({ rule }) => rule));
  suggest("projects", page.map(({ metadata }) => metadata.dir));
  if (!before) trail = [];
  newer.disabled = !before;
  older.disabled = entries.length <= pageSize;
  newer.hidden = older.hidden = newer.disabled && older.disabled;
  older.onclick = () => {
    if (trail.at(-1) !== before) trail.push(before);
    narrow({ before: String(page.at(-1)?.id) });
  };
}

function load() {
  stale = false;
  const session = filtersInForce().get("session") ?? "";
  find("sum-up", HTMLAnchorElement).href = addressOf("summary", { session });
  find("sum-up", HTMLAnchorElement).hidden = !session;
  Promise.all([drawChart(), listEntries()]).catch(complain);
}

/** @param {Record<string, string>} changes to the filters */
function narrow(changes) {
  location.hash = addressOf("audit", { ...Object.fromEntries(filtersInForce()), before: "", ...changes });
}

/** Typing adds no step to the browser's history. */
function applyForm() {
  const chosen = fields.map(({ name, type, value }) => [name, type === "datetime-local" && value ? new Date(value).toISOString() : value]);
  history.replaceState(null, "", addressOf("audit", Object.fromEntries(chosen)));
  load();
}

export function showAudit() {
  for (const field of fields) {
    const value = filtersInForce().get(field.name) ?? "";
    field.value = field.type === "datetime-local" ? local(value) : value;
  }
  load();
}

export const auditChanged = () => void (stale = true);
export const focusSearch = () => find("search", HTMLInputElement).select();

form.oninput = () => {
  clearTimeout(typing);
  typing = setTimeout(() => view.hidden || applyForm(), typingPause);
};
onSubmit(form, applyForm);
period.onchange = () => drawChart().catch(complain);
find("today", HTMLElement).onclick = () => narrow({ since: midnight(0).toISOString(), until: "" });
find("yesterday", HTMLElement).onclick = () => narrow({ since: midnight(1).toISOString(), until: midnight(0).toISOString() });
newer.onclick = () => narrow({ before: trail.pop() ?? "" });
setInterval(() => {
  const beingRead = filtersInForce().has("before") || view.querySelector(":is(#entries, #chart, #pager):hover, .entry[open], :is(#entries, #chart) :focus-visible");
  if (stale && !view.hidden && !document.hidden && !beingRead) load();
}, 1000);

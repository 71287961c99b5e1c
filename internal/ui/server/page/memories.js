// The remembered answers.

import * as api from "./api.js";
import { el, empty, fill, find } from "./dom.js";
import { moment } from "./format.js";
import { complain } from "./toast.js";

const outcomes = { allow: "allowed", deny: "denied", ask: "asked" };
const scopes = { session: "In the session ", project: "In ", global: "Everywhere" };

const list = find("memory-list", HTMLElement);
/** @type {Set<string>} the ids that have a row */
const listed = new Set();

/**
 * A row stays where it is when it is forgotten, and each button keeps a place of its own, so a double click does one thing.
 * @param {Memory} memory
 * @param {boolean} forgotten
 */
function rowOf({ id, subject, key, scope, owner, agent, action, reason, preview, meaning, createdAt }, forgotten) {
  const [forget, restore] = [el("button", "forget", subject === "grant" ? "Revoke" : "Forget"), el("button", "restore", "Restore")];
  const tag = el("span", "");
  const row = el("div", "memory",
    tag,
    el("div", "",
      el("p", "", `${meaning} `, el("code", "", subject === "call" ? preview : key)),
      el("small", "", scopes[scope], owner && el("code", "", owner), agent && ` on ${agent}`, ` · ${moment(new Date(createdAt))}`),
      reason && el("small", "", `“${reason}”`)),
    el("span", "actions", restore, forget));
  /** @param {boolean} gone */
  const mark = (gone) => {
    const state = gone ? "forgotten" : outcomes[action];
    tag.className = `tag ${state}`;
    fill(tag, state);
    [forget.disabled, restore.disabled] = [gone, !gone];
  };
  /** @param {boolean} gone */
  const change = (gone) => {
    forget.disabled = restore.disabled = true;
    (gone ? api.forget : api.restore)(id).then(() => mark(gone), (error) => {
      mark(!gone);
      complain(error);
    });
  };
  forget.onclick = () => change(true);
  restore.onclick = () => change(false);
  mark(forgotten);
  listed.add(id);
  return row;
}

export function showMemories() {
  const none = empty("Nothing is remembered", "Choose “Grant” or “Remember” as you answer a request, and it is not asked about again.");
  Promise.all([api.memories(), api.forgotten()]).then(([kept, forgotten]) => {
    listed.clear();
    const rows = [...kept.data.map((memory) => rowOf(memory, false)), ...forgotten.data.map((memory) => rowOf(memory, true))];
    fill(list, rows.length ? rows : none);
  }, complain);
}

/** Adds at the end, where it moves no row. */
export function addNewMemories() {
  if (listed.size === 0) return showMemories();
  api.memories().then(({ data }) => list.append(...data.filter(({ id }) => !listed.has(id)).map((memory) => rowOf(memory, false))), complain);
}

// One undo point: what restoring it would change, and the commands that do so.

import * as api from "./api.js";
import { el, empty, fill, find, laidOut } from "./dom.js";
import { counted, moment, relative } from "./format.js";
import { explain } from "./toast.js";

const kinds = { file: "", ref: "git ref", stash: "stash", staged: "in git's index" };

/**
 * @param {string} command
 * @param {string} purpose
 */
const step = (command, purpose) => el("p", "", el("code", "command", command), el("small", "", ` ${purpose}`));

/** @param {UndoPoint} point */
function pointOf({ id, time, command, roots: [root = ""], files, changes, omitted, gaps }) {
  const rows = changes.map(({ action, kind, name }) =>
    el("li", "effect", el("span", "kind", action), el("code", "", relative(name, root)), el("small", "", kinds[kind])));
  return [
    el("header", "",
      el("h2", "", "Undo point"),
      el("span", "origin", `${counted(files, "file")} saved in `, el("code", "", root), ", just before:"),
      el("time", "", moment(new Date(time)))),
    el("pre", "", laidOut(command)),
    el("p", "", rows.length ? "Restoring it now would:" : "Restoring it now would change nothing."),
    rows.length > 0 && el("ul", "", rows, omitted > 0 && el("li", "", el("small", "", `and ${omitted.toLocaleString()} more`))),
    ...gaps.map((gap) => el("p", "loss", gap)),
    rows.length > 0 && el("div", "answer",
      step(`stile undo diff ${id}`, "shows the differences"),
      step(`stile undo restore ${id}`, "puts it back, and first saves what it replaces")),
  ];
}

/** @param {string} id */
export async function showUndoPoint(id) {
  const card = el("article", "card panel", el("small", "", "Comparing it with the files…"));
  fill(find("undo-point", HTMLElement), card);
  try {
    fill(card, pointOf((await api.undoPoint(id)).data));
  } catch (error) {
    fill(card, empty("This point cannot be shown", explain(error)));
  }
}

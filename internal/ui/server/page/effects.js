// Shows what a call would do, and what would be lost.

import { el } from "./dom.js";
import { counted, relative } from "./format.js";

/** @param {Effect} effect */
export const inQuestion = (effect) => effect.action !== "allow" && effect.action !== "notify";

/** @param {Loss} loss */
function lossOf({ files = 0, stashes = 0, commits = 0, names = [], more = [], unsure }) {
  const counts = [files && counted(files, "file"), stashes && counted(stashes, "stash", "stashes"), commits && counted(commits, "commit")];
  const what = counts.filter(Boolean).join(" and ");
  const unnamed = files + stashes + commits - names.length;
  /** @param {string} name */
  const code = (name) => el("code", "", name);
  const unlisted = unnamed > more.length && el("span", "", `and ${(unnamed - more.length).toLocaleString()} that are not listed`);
  return el("div", "loss",
    el("strong", "", what ? `Loses the only copy of ${what}` : "May lose work that exists nowhere else"),
    unsure && el("span", "", `stile could not finish looking: ${unsure}`),
    names.map(code),
    names.length > 0 && unnamed > 0 && el("details", "", el("summary", "", `and ${unnamed.toLocaleString()} more`), more.map(code), unlisted));
}

/**
 * Outside the workspace stile does not count what would be lost, which makes it no less.
 * @param {Effect} effect
 */
const uncountedLoss = ({ kind, rule }) => kind === "delete" && rule === "path.outside.write" &&
  el("div", "loss", el("strong", "", "Deletes it with all that it holds, which may be the only copy"), el("span", "", "It is outside the workspace, so stile has not looked inside."));

/**
 * @param {Effect} effect
 * @param {Question} request
 */
function row(effect, { projectId: project, toolId }) {
  const { kind, path, real, target, source, via = [], secrets = [] } = effect;
  // The path of a program is only the folder that it works in.
  const ofProgram = ["run", "remote", "unknown"].includes(kind) || effect.rule === "git.discard";
  const object = ofProgram ? source || target : target || relative(path ?? "", project);
  /** @type {(words: string, code: string) => Node} */
  const note = (words, code) => el("small", "", `${words} `, el("code", "", code));
  return el("li", inQuestion(effect) ? "effect open" : "effect",
    el("span", "kind", kind),
    el("div", "object",
      el("code", "", object || source || toolId),
      real && note("which leads to", real),
      target && target !== object && note("at", target),
      effect.detail && !effect.loss && el("small", "", `would ${effect.detail}`),
      effect.when ? el("small", "", `if ${effect.when}`) : effect.estimate && el("small", "", "an estimate"),
      via.length > 0 && note("by way of", via.join(" → ")),
      secrets.map((secret) => note("opens the secret", relative(secret, project)))),
    el("span", "rule", effect.rule),
    effect.loss ? lossOf(effect.loss) : inQuestion(effect) && uncountedLoss(effect));
}

/**
 * Lists the effects in question, and folds away those that the rules let run.
 * @param {Question} request
 */
export function effectsOf(request) {
  const { effects } = request;
  /** @param {Effect[]} some */
  const list = (some) => el("ul", "", some.map((effect) => row(effect, request)));
  const cleared = effects.filter((effect) => !inQuestion(effect));
  return el("div", "effects",
    list(effects.filter(inQuestion)),
    cleared.length > 0 && el("details", "", el("summary", "", `${counted(cleared.length, "more effect")}, allowed already`), list(cleared)));
}

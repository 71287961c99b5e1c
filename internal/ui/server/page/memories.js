// The remembered answers.

import * as api from "./api.js";
import { el, empty, fill, find } from "./dom.js";
import { moment } from "./format.js";
import { complain } from "./toast.js";

const outcomes = { allow: "allowed", deny: "denied", ask: "asked" };
const reaches = { call: "This exact call", tool: "Every call of this tool", path: "This path and all under it" };
const scopes = { session: "in the session ", project: "in ", global: "everywhere" };

/** @param {Memory} memory */
function row({ id, subject, key, scope, owner, agent, action, reason, preview, createdAt }) {
  const forget = () => api.forget(id).catch(complain).then(showMemories);
  return el("div", "memory",
    el("span", `tag ${outcomes[action]}`, outcomes[action]),
    el("div", "",
      el("code", "", subject === "call" ? preview : key),
      el("small", "", `${reaches[subject]}, ${scopes[scope]}`, owner && el("code", "", owner), agent && ` on ${agent}`, ` · ${moment(new Date(createdAt))}`),
      reason && el("small", "", `“${reason}”`)),
    el("button", { onclick: forget }, "Forget"));
}

export function showMemories() {
  const none = empty("Nothing is remembered", "Choose “Remember” as you answer a request, and the same call is not asked about again.");
  api.memories().then(({ data }) => fill(find("memory-list", HTMLElement), data.length ? data.map(row) : none), complain);
}

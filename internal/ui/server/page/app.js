// Signs in, switches between the views, and passes the server's news on to them.

import { viewName } from "./address.js";
import { me } from "./api.js";
import { auditChanged, focusSearch, showAudit } from "./audit.js";
import { fill, find } from "./dom.js";
import { follow } from "./events.js";
import * as inbox from "./inbox.js";
import { bindKeys } from "./keys.js";
import { signIn } from "./login.js";
import { addNewMemories, showMemories } from "./memories.js";
import { showPolicy } from "./policy.js";
import { showSummary } from "./summary.js";
import { signOut } from "./token.js";
import { showUndoPoint } from "./undo.js";

/** @type {Record<string, () => void>} what shows each view */
const views = {
  inbox: inbox.clearSettled,
  audit: showAudit,
  summary: showSummary,
  memories: showMemories,
  policy: showPolicy,
  undo: () => showUndoPoint(location.hash.slice("#undo/".length)),
};
const offline = find("offline", HTMLElement);
const keys = find("keys", HTMLDialogElement);

const currentView = () => Object.keys(views).find((view) => view === viewName()) ?? "inbox";

function showView() {
  const current = currentView();
  for (const view of Object.keys(views)) find(`${view}-view`, HTMLElement).hidden = view !== current;
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = link.getAttribute("href") === `#${current}` ? "page" : null;
  }
  views[current]?.();
}

/** @param {string} view */
function go(view) {
  history.pushState(null, "", `#${view}`);
  showView();
}

/** @param {News} news */
function hear(news) {
  offline.hidden = true;
  switch (news.event) {
    case "pending":
      auditChanged();
      return inbox.reset(news.data);
    case "request":
      return inbox.add(news.data);
    case "settled":
      if (currentView() === "memories") addNewMemories();
      return inbox.settle(news.data);
    case "entry":
      return auditChanged();
  }
}

/** @type {Shortcuts} */
const everywhere = {
  1: () => go("inbox"),
  2: () => go("audit"),
  3: () => go("memories"),
  4: () => go("summary"),
  "/": () => {
    if (currentView() !== "audit") go("audit");
    focusSearch();
  },
  "?": () => keys.showModal(),
};

await signIn();
me().then(({ data: { name, role } }) => {
  document.body.dataset.role = role;
  fill(find("me", HTMLElement), name && `${name}, ${role}`);
}, () => {}); // the stream says when the server is away
find("app", HTMLElement).hidden = false;
find("sign-out", HTMLElement).onclick = signOut;
find("show-keys", HTMLElement).onclick = () => keys.showModal();
bindKeys(() => (currentView() === "inbox" ? { ...everywhere, ...inbox.shortcuts } : everywhere));
addEventListener("hashchange", showView);
showView();
follow(hear, () => (offline.hidden = false));

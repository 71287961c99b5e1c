// Says what became of a request.

import { el } from "./dom.js";

/** @param {Question} request one that is pending no more */
function wordsFor({ status, obsolete, approver }) {
  const by = approver ? ` by ${approver}` : "";
  if (obsolete) return { tag: "no-effect", text: `${status === "expired" ? "Closed" : "The approval had no effect"}: ${obsolete}.` };
  switch (status) {
    case "expired":
      return { tag: "expired", text: "Nobody answered, so the call is refused." };
    case "denied":
      return { tag: "denied", text: `Denied${by}, so the call is refused.` };
    case "approved":
      return { tag: "approved", text: `Approved${by}. No call has used that yet.` };
    default:
      return { tag: "approved", text: `Approved${by}, and the call went ahead.` };
  }
}

/**
 * @param {Question} request
 * @param {boolean} elsewhere whether any answer came from another place than this page
 */
export function outcomeOf(request, elsewhere) {
  const { tag, text } = wordsFor(request);
  const shown = elsewhere ? text.replace(/^(Approved|Denied)/, "$1 elsewhere") : text;
  return [el("span", `tag ${tag}`, tag.replace("-", " ")), el("small", { title: shown }, shown)];
}

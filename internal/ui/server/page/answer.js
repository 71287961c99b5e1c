// The form on a request's card: per-path answers, a reason, what to grant or remember, deny and approve.

import { el, fill, onEnter, onSubmit } from "./dom.js";
import { lastName } from "./format.js";

const pathAnswers = { "allow": "Allow", "always-allow": "Always allow", "deny": "Deny", "always-deny": "Always deny" };

/**
 * Where a team's policy wants a say each time, a remembered approval would count for nothing.
 * @param {Question} request
 */
const onlyDenialsLast = ({ effects }) => effects.some(({ held }) => held);

/**
 * @param {string} path
 * @param {number} index
 * @param {Question} request
 */
function pathRow(path, index, request) {
  const offered = Object.entries(pathAnswers).filter(([value]) => value !== "always-allow" || !onlyDenialsLast(request));
  const options = offered.map(([value, label]) =>
    el("label", value, el("input", { type: "radio", name: `path-${index}`, value }), label));
  return el("div", { className: "path", role: "radiogroup", ariaLabel: path }, el("code", "", path), el("div", "segments", options));
}

/** Starts the value of a menu's entry that makes grants. */
const granting = "grant ";

/**
 * Says what a grant gives, to whom and for how long.
 * @param {Question} request
 */
function offerOf({ grants = [], runId, projectId, agent }) {
  const holders = [
    runId && "for this agent until its session ends",
    projectId && `for every agent in ${lastName(projectId)}${agent ? ` on ${agent}` : ""} until it is revoked`,
  ].filter(Boolean);
  return grants.length > 0 && holders.length > 0 && el("div", "offer",
    grants.map(({ lets }) => el("p", "", "A grant would let the agent ", el("strong", "", lets), ".")),
    el("small", "", `Choose one below: it holds ${holders.join(", or ")}.`));
}

/** @param {Question} request */
function scopeMenu(request) {
  const { runId, projectId, operationKind, grants } = request;
  const remember = onlyDenialsLast(request) ? "Remember a denial" : `Remember${grants ? " this call" : ""}`;
  if (operationKind === "plan") return el("select", { hidden: true }, el("option", { value: "" })); // no plan is remembered
  return el("select", { name: "scope", ariaLabel: "How long the answer holds" },
    el("option", { value: "" }, "Just this once"),
    grants && runId && el("option", { value: `${granting}session` }, "Grant for this session"),
    grants && projectId && el("option", { value: `${granting}project` }, "Grant for this project"),
    runId && el("option", { value: "session" }, `${remember} for this session`),
    projectId && el("option", { value: "project" }, `${remember} for this project`),
    el("option", { value: "global" }, `${remember} ${request.agent ? `on ${request.agent}` : "everywhere"}`));
}

export class AnswerForm {
  #reason = el("input", { name: "reason", placeholder: "Reason. Enter denies", ariaLabel: "Reason for the agent", autocomplete: "off" });
  #wholeTool = el("input", { type: "checkbox", name: "wholeTool" });
  #approve = el("button", { type: "button", className: "primary approve" }, "Approve", el("kbd", { ariaHidden: "true" }, "a"));
  #deny = el("button", { type: "button", className: "deny" }, "Deny", el("kbd", { ariaHidden: "true" }, "d"));
  #outcome = el("p", { className: "outcome", role: "status" });
  #request;
  #scope;

  /**
   * @param {Question} request
   * @param {(approve: boolean) => void} answer
   */
  constructor(request, answer) {
    this.#request = request;
    this.#scope = scopeMenu(request);
    this.element = el("form", "answer",
      request.paths.length > 0 && el("div", "paths",
        request.paths.map(({ path }, i) => pathRow(path, i, request)),
        el("small", "", "“Always” covers all under the path until the session ends. One denied path denies the call.")),
      offerOf(request),
      el("div", "verdict", this.#scope, this.#reason, this.#deny, this.#approve, this.#outcome),
      request.operationKind === "tool" &&
        el("label", "check", this.#wholeTool, el("span", "", "Remember for every call of ", el("code", "", request.toolId), ", whatever its input")));
    onSubmit(this.element, () => {});
    onEnter(this.#reason, () => answer(false));
    this.#deny.onclick = () => answer(false);
    this.#approve.onclick = () => answer(true);
    this.#wholeTool.onchange = () => {
      if (this.#wholeTool.checked && !this.choices.scope) this.#scope.value = request.runId ? "session" : request.projectId ? "project" : "global";
    };
    this.element.onchange = () => this.#reconcile();
  }

  #reconcile() {
    this.#wholeTool.checked &&= this.choices.scope !== "";
    this.#approve.disabled = this.deniesAPath;
  }

  get deniesAPath() {
    return this.choices.paths.some(({ answer }) => answer.endsWith("deny"));
  }

  /** @returns {Choices} */
  get choices() {
    const fields = new FormData(this.element);
    const paths = this.#request.paths.map(({ path }, i) => ({ path, answer: String(fields.get(`path-${i}`) ?? "") }));
    const [scope = "", grant = ""] = this.#scope.value.split(granting);
    return { reason: this.#reason.value, paths: paths.filter(({ answer }) => answer), scope, grant, wholeTool: this.#wholeTool.checked };
  }

  /** @param {boolean} approved */
  choicesIf(approved) {
    return approved && onlyDenialsLast(this.#request) ? { ...this.choices, scope: "", wholeTool: false } : this.choices;
  }

  /** @param {boolean} ofGrant whether to step through the grants, or the ways to remember */
  nextScope(ofGrant) {
    if (this.#scope.disabled) return;
    const values = [...this.#scope.options].map(({ value }) => value).filter((value) => value && value.startsWith(granting) === ofGrant);
    this.#scope.value = values[values.indexOf(this.#scope.value) + 1] ?? "";
    this.#reconcile();
  }

  askForReason() {
    this.#reason.focus();
  }

  /**
   * Says how the request ended, in place of the buttons. The reason's field stays, for whoever is typing in it.
   * @param {Child[]} outcome
   */
  close(outcome) {
    for (const control of this.element.querySelectorAll("button, select, input")) control.toggleAttribute("disabled", control !== this.#reason);
    this.#reason.readOnly = true;
    fill(this.#outcome, outcome);
  }
}

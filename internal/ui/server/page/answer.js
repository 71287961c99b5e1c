// The form on a request's card: per-path answers, a reason, where to remember, deny and approve.

import { el, fill, onEnter, onSubmit } from "./dom.js";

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

/** @param {Question} request */
function scopeMenu(request) {
  const { runId, projectId, operationKind } = request;
  const remember = onlyDenialsLast(request) ? "Remember a denial" : "Remember";
  if (operationKind === "plan") return el("select", { hidden: true }, el("option", { value: "" })); // no plan is remembered
  return el("select", { name: "scope", ariaLabel: "Remember the answer" },
    el("option", { value: "" }, "Just this once"),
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
      el("div", "verdict", this.#scope, this.#reason, this.#deny, this.#approve, this.#outcome),
      request.operationKind === "tool" &&
        el("label", "check", this.#wholeTool, el("span", "", "Remember for every call of ", el("code", "", request.toolId), ", whatever its input")));
    onSubmit(this.element, () => {});
    onEnter(this.#reason, () => answer(false));
    this.#deny.onclick = () => answer(false);
    this.#approve.onclick = () => answer(true);
    this.#wholeTool.onchange = () => {
      if (this.#wholeTool.checked && !this.#scope.value) this.#scope.selectedIndex = 1;
    };
    this.element.onchange = () => this.#reconcile();
  }

  #reconcile() {
    this.#wholeTool.checked &&= this.#scope.value !== "";
    this.#approve.disabled = this.deniesAPath;
  }

  get deniesAPath() {
    return this.choices.paths.some(({ answer }) => answer.endsWith("deny"));
  }

  /** @returns {Choices} */
  get choices() {
    const fields = new FormData(this.element);
    const paths = this.#request.paths.map(({ path }, i) => ({ path, answer: String(fields.get(`path-${i}`) ?? "") }));
    return { reason: this.#reason.value, paths: paths.filter(({ answer }) => answer), scope: this.#scope.value, wholeTool: this.#wholeTool.checked };
  }

  /** @param {boolean} approved */
  choicesIf(approved) {
    return approved && onlyDenialsLast(this.#request) ? { ...this.choices, scope: "", wholeTool: false } : this.choices;
  }

  nextScope() {
    if (this.#scope.disabled) return;
    this.#scope.selectedIndex = (this.#scope.selectedIndex + 1) % this.#scope.length;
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

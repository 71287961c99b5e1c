// One request in the inbox.

import { AnswerForm } from "./answer.js";
import { callOf } from "./call.js";
import { el, fill, prose } from "./dom.js";
import { effectsOf } from "./effects.js";
import { lastName, timeLeft } from "./format.js";

const urgentBelow = 60_000;

export class Card {
  picked = el("input", { type: "checkbox", className: "pick", ariaLabel: "Select" });
  /** Whether an answer is on its way to the server. */
  busy = false;
  #clock = el("time", "");

  /**
   * @param {Question} request
   * @param {(card: Card, approve: boolean) => void} answer
   */
  constructor(request, answer) {
    const { projectId, operationPayload: { dir }, mode, risk } = request;
    this.request = request;
    this.form = new AnswerForm(request, (approve) => answer(this, approve));
    this.element = el("article", { className: "card panel", tabIndex: -1 },
      el("header", "",
        this.picked,
        el("h2", "", lastName(projectId || dir)),
        el("span", "origin", [request.agent, request.source, request.toolId, ""].filter((part) => part !== undefined).join(" · "), el("code", "", dir)),
        mode && mode !== "normal" && el("span", "tag", `${mode} mode`),
        risk === "critical" && el("span", "tag deny", "critical"),
        this.#clock),
      callOf(request),
      el("p", "reason", prose(request.reason.replace(` [${request.rule}]`, ""))),
      request.operationKind !== "plan" && effectsOf(request),
      this.form.element);
    this.tick();
  }

  tick() {
    fill(this.#clock, timeLeft(this.request.expiresAt));
    this.#clock.classList.toggle("urgent", this.request.expiresAt - Date.now() < urgentBelow);
  }
}

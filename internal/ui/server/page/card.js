// One request in the inbox. Once it is settled it keeps its place and its size, and says how it ended.

import { addressOf } from "./address.js";
import { AnswerForm } from "./answer.js";
import * as api from "./api.js";
import { callOf } from "./call.js";
import { el, fill, prose } from "./dom.js";
import { effectsOf } from "./effects.js";
import { lastName, shortSession, timeLeft } from "./format.js";
import { outcomeOf } from "./outcome.js";

const urgentBelow = 60_000;
/** A click or a key that comes sooner after a change may have been meant for something else. */
export const glance = 400;
/** Leaves out the bars at the top, and slivers. */
const middleOfWindow = { rootMargin: "-190px 0px -110px" };

/** @param {string} session */
function sessionLink(session) {
  const link = el("a", { className: "tag session", href: addressOf("audit", { session }), title: `Session ${session}` }, shortSession(session));
  link.style.setProperty("--hue", String([...session].reduce((hue, letter) => (31 * hue + letter.charCodeAt(0)) % 359, 0)));
  return link;
}

export class Card {
  picked = el("input", { type: "checkbox", className: "pick", ariaLabel: "Select" });
  /** The card in one line, for when it has been cleared away. */
  line = el("li", "");
  /** Whether this page has sent an answer, which has not failed. */
  answered = false;
  /** Whether it has ever been in view. */
  seen = false;
  #inView = false;
  #steadyAt = 0;
  #clock = el("time", "");

  /**
   * @param {Question} request
   * @param {(card: Card, approve: boolean) => void} answer
   */
  constructor(request, answer) {
    const { projectId, runId, operationPayload: { dir }, mode, risk, obsolete } = request;
    this.request = request;
    this.form = new AnswerForm(request, (approve) => answer(this, approve));
    this.element = el("article", { className: "card panel", tabIndex: -1 },
      el("header", "",
        this.picked,
        el("h2", "", lastName(projectId || dir)),
        runId && sessionLink(runId),
        el("span", "origin", [request.agent, request.source, request.toolId, ""].filter((part) => part !== undefined).join(" · "), el("code", "", dir)),
        mode && mode !== "normal" && el("span", "tag", `${mode} mode`),
        risk === "critical" && el("span", "tag deny", "critical"),
        this.#clock),
      callOf(request),
      el("p", "reason", prose(request.reason.replace(` [${request.rule}]`, ""))),
      request.operationKind !== "plan" && effectsOf(request),
      obsolete && el("p", "loss", `An approval would have no effect now: ${obsolete}.`),
      this.form.element);
    new IntersectionObserver((changes) => {
      this.#inView = changes.at(-1)?.isIntersecting ?? false;
      this.seen ||= this.#inView;
    }, middleOfWindow).observe(this.element);
    this.hold();
    this.tick();
  }

  get pending() {
    return this.request.status === "pending";
  }

  get inView() {
    return this.#inView;
  }

  get steady() {
    return performance.now() >= this.#steadyAt;
  }

  /** Takes no answer for a moment, since the card has just come under the pointer or the keys. */
  hold() {
    this.#steadyAt = performance.now() + glance;
    this.element.ariaBusy = "true";
    setTimeout(() => (this.element.ariaBusy = String(!this.steady)), glance + 10);
  }

  /** @param {Question} request the same one, which is pending no more */
  settle(request) {
    this.request = request;
    const { preview, projectId, operationPayload } = request;
    const outcome = () => outcomeOf(request, !this.answered);
    this.element.classList.add("settled");
    this.picked.checked = false;
    this.picked.disabled = true;
    this.form.close(outcome());
    fill(this.line, outcome(), el("code", "clipped", preview.slice(0, 500)), el("small", "", lastName(projectId || operationPayload.dir)));
  }

  /** Asks the server what has become of the request. */
  async refresh() {
    const { data } = await api.question(this.request.id);
    if (data.status !== "pending") this.settle(data);
  }

  tick() {
    const { status, obsolete, expiresAt, createdAt } = this.request;
    if (this.pending) fill(this.#clock, timeLeft(expiresAt));
    this.#clock.classList.toggle("urgent", expiresAt - Date.now() < urgentBelow);
    // No event tells of an approval's use. It lasts for as long again as its request could wait.
    if (status === "approved" && !obsolete && Date.now() < 2 * expiresAt - createdAt && !document.hidden) this.refresh().catch(() => {});
  }
}

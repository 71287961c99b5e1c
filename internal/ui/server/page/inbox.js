// The pending requests, oldest first, so that a new one moves nothing that is being read.

import * as api from "./api.js";
import { Card } from "./card.js";
import { el, fill, find, onSubmit } from "./dom.js";
import { counted, lastName } from "./format.js";
import { explain, toast } from "./toast.js";

// For this long after the cards have moved, a click or a key may have been meant for another.
const settleTime = 400;
const maxRecent = 5;

const list = find("requests", HTMLElement);
const recent = find("recent", HTMLElement);
const batch = find("batch", HTMLFormElement);
const pickAll = find("pick-all", HTMLInputElement);
const batchReason = find("batch-reason", HTMLInputElement);

/** @type {Card[]} */
let cards = [];
/** @type {Card | undefined} the one that keys act on */
let current;
let settling = 0;

const picked = () => cards.filter((card) => card.picked.checked);

function render() {
  const chosen = picked().length;
  const projects = new Set(cards.map(({ request }) => request.projectId)).size;
  const waiting = `${counted(cards.length, "request")} from ${counted(projects, "project")}`;
  document.title = cards.length ? `(${cards.length}) stile` : "stile";
  fill(find("waiting", HTMLElement), cards.length > 0 && String(cards.length));
  fill(find("tally", HTMLElement), chosen ? `${chosen} of ${cards.length} selected` : waiting);
  find("no-requests", HTMLElement).hidden = cards.length > 0;
  find("batch-answer", HTMLElement).hidden = chosen === 0;
  batch.hidden = cards.length === 0;
  pickAll.checked = chosen > 0 && chosen === cards.length;
  pickAll.indeterminate = chosen > 0 && chosen < cards.length;
  for (const card of cards) card.element.classList.toggle("current", card === current);
}

function holdAnswers() {
  list.ariaBusy = "true";
  clearTimeout(settling);
  settling = setTimeout(() => (list.ariaBusy = "false"), settleTime);
}

/** @param {Question} request */
export function add(request) {
  if (cards.some((card) => card.request.id === request.id)) return;
  const card = new Card(request, (asked, approve) => answer([asked], approve));
  card.element.addEventListener("focusin", () => {
    current = card;
    render();
  });
  list.append(card.element);
  if (cards.push(card) === 1) {
    current = card;
    holdAnswers();
  }
  render();
}

/**
 * Keys go on to the next card only after the person's own answer, never after a surprise.
 * @param {Card} card
 */
function remove(card) {
  const place = cards.indexOf(card);
  cards = cards.filter((other) => other !== card);
  card.element.remove();
  if (card === current) {
    current = card.busy ? cards[Math.min(place, cards.length - 1)] : undefined;
    current?.element.scrollIntoView({ block: "nearest" });
  }
  holdAnswers();
  render();
}

/** @param {Question} request one that is pending no more */
export function settle({ id, status, preview, projectId, operationPayload }) {
  const card = cards.find(({ request }) => request.id === id);
  if (!card) return;
  remove(card);
  const outcome = status === "denied" || status === "expired" ? status : "approved";
  recent.prepend(el("li", "",
    el("span", `tag ${outcome}`, outcome), el("code", "clipped", preview.slice(0, 500)), el("small", "", lastName(projectId || operationPayload.dir))));
  recent.children[maxRecent]?.remove();
}

/**
 * Keeps the cards that are still pending, with whatever was typed in them.
 * @param {Question[]} pending newest first
 */
export function reset(pending) {
  cards.filter(({ request }) => !pending.some(({ id }) => id === request.id)).forEach(remove);
  pending.toReversed().forEach(add);
  render();
}

/**
 * Answers each card with its own choices, so that a batch cannot overrule a denied path.
 * @param {Card[]} asked
 * @param {boolean} approve
 */
async function answer(asked, approve, sharedReason = "") {
  if (approve && list.ariaBusy === "true") return;
  const faults = [];
  for (const card of asked.filter(({ busy }) => !busy)) {
    const approved = approve && !card.form.deniesAPath;
    const choices = card.form.choicesIf(approved);
    card.busy = true;
    try {
      await api.answer(card.request.id, approved, { ...choices, reason: choices.reason || sharedReason });
      settle({ ...card.request, status: approved ? "approved" : "denied" });
    } catch (error) {
      faults.push(explain(error));
    }
    card.busy = false;
  }
  if (faults.length > 0) toast(`${counted(faults.length, "answer")} did not count. ${[...new Set(faults)].join(" ")}`);
}

/** @param {boolean} approve */
async function answerPicked(approve) {
  await answer(picked(), approve, approve ? "" : batchReason.value);
  if (picked().length === 0) batchReason.value = "";
}

/** @param {number} step */
function move(step) {
  const next = current ? cards[cards.indexOf(current) + step] : cards[0];
  next?.element.focus({ preventScroll: true });
  next?.element.scrollIntoView({ block: "nearest" });
}

/** @type {Shortcuts} */
export const shortcuts = {
  j: () => move(1),
  k: () => move(-1),
  a: () => current && answer([current], true),
  d: () => current?.form.askForReason(),
  r: () => current?.form.nextScope(),
  x: () => current?.picked.click(),
  A: () => answerPicked(true),
  D: () => batchReason.focus(),
};

list.addEventListener("change", render);
pickAll.onchange = () => {
  for (const card of cards) card.picked.checked = pickAll.checked;
  render();
};
onSubmit(batch, () => answerPicked(false));
find("batch-approve", HTMLElement).onclick = () => answerPicked(true);
setInterval(() => cards.forEach((card) => card.tick()), 1000);

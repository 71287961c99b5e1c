// The requests, oldest first. A new one goes at the end and a settled one stays, so that none moves by itself.

import * as api from "./api.js";
import { Card, glance } from "./card.js";
import { fill, find, onEnter } from "./dom.js";
import { counted } from "./format.js";
import { ignoreKeys } from "./keys.js";
import { explain, toast } from "./toast.js";

const maxRecent = 5;
/** How long the last card stays after it is settled. */
const linger = 3000;

const list = find("requests", HTMLElement);
const pickAll = find("pick-all", HTMLInputElement);
const batchAnswer = find("batch-answer", HTMLElement);
const batchReason = find("batch-reason", HTMLInputElement);
const clear = find("clear", HTMLButtonElement);

/** @type {Card[]} */
let cards = [];
/** @type {Card[]} those that were cleared away, latest first */
let recent = [];
/** @type {Card | undefined} the one that keys act on */
let current;
let lastPendingAt = 0;
let batchShownAt = 0;

const pending = () => cards.filter((card) => card.pending);
const picked = () => cards.filter((card) => card.picked.checked);

function render() {
  const [chosen, open] = [picked().length, pending().length];
  const projects = new Set(pending().map(({ request }) => request.projectId)).size;
  const waiting = open ? `${counted(open, "request")} from ${counted(projects, "project")}` : "Nothing waits";
  document.title = open ? `(${open}) stile` : "stile";
  fill(find("waiting", HTMLElement), open > 0 && String(open));
  fill(find("tally", HTMLElement), chosen ? `${chosen} of ${open} selected` : waiting);
  find("no-requests", HTMLElement).hidden = cards.length > 0;
  find("batch", HTMLElement).hidden = cards.length === 0;
  if (batchAnswer.hidden) batchShownAt = performance.now();
  else if (chosen === 0) cards.forEach((card) => card.hold()); // on a phone, the batch's buttons lay over them
  batchAnswer.hidden = chosen === 0;
  clear.hidden = open === cards.length;
  pickAll.checked = chosen > 0 && chosen === open;
  pickAll.indeterminate = chosen > 0 && chosen < open;
  for (const card of cards) card.element.classList.toggle("current", card === current);
}

/** @param {Question} request */
export function add(request) {
  if ([...cards, ...recent].some((card) => card.request.id === request.id)) return;
  const card = new Card(request, answerOne);
  card.element.addEventListener("focusin", () => {
    current = card;
    render();
  });
  if (pending().length === 0) current = card;
  cards.push(card);
  list.append(card.element);
  render();
}

/** @param {Question} request one that is pending no more */
export function settle(request) {
  cards.find((card) => card.request.id === request.id)?.settle(request);
  render();
}

/**
 * Keeps the cards, with whatever was typed in them, and finds out what became of those that were settled meanwhile.
 * @param {Question[]} waiting newest first
 */
export function reset(waiting) {
  for (const card of pending().filter(({ request }) => !waiting.some(({ id }) => id === request.id))) {
    card.refresh().catch(() => card.settle({ ...card.request, status: "expired", obsolete: "the server no longer lists it" })).then(render);
  }
  waiting.toReversed().forEach(add);
  render();
}

/** Moves the settled cards to the list below, which is the only time that the others move. */
export function clearSettled() {
  const settled = cards.filter((card) => !card.pending);
  if (settled.length === 0) return;
  for (const card of settled) card.element.remove();
  cards = pending();
  for (const card of cards) card.hold();
  if (!current?.pending) current = undefined;
  recent = [...settled.toReversed(), ...recent].slice(0, maxRecent);
  fill(find("recent", HTMLElement), recent.map(({ line }) => line));
  render();
}

/** @param {string} why */
function decline(why) {
  toast(`Nothing was done: ${why}`);
  ignoreKeys();
}

/**
 * Answers each card with its own choices, so that a batch cannot overrule a denied path.
 * @param {Card[]} asked
 * @param {boolean} approve
 */
async function answer(asked, approve, sharedReason = "") {
  const faults = [];
  for (const card of asked.filter(({ answered }) => !answered)) {
    const approved = approve && !card.form.deniesAPath;
    const choices = card.form.choicesIf(approved);
    card.answered = true;
    try {
      await api.answer(card.request.id, approved, { ...choices, reason: choices.reason || sharedReason });
      if (card.pending) card.settle({ ...card.request, status: approved ? "approved" : "denied" });
    } catch (error) {
      card.answered = false;
      faults.push(explain(error));
    }
    render();
  }
  if (faults.length > 0) toast(`${counted(faults.length, "answer")} got no confirmation. ${[...new Set(faults)].join(" ")}`);
}

/**
 * Keys go on to the next card only after the person's own answer, never after a surprise.
 * @param {Card} card
 * @param {boolean} approve
 */
async function answerOne(card, approve) {
  if (!card.pending) return decline("that request is settled already.");
  if (!card.steady) return decline("that request has only just come up. Look, and answer again.");
  const byKey = card.element.querySelector("button:hover") === null;
  await answer([card], approve);
  if (byKey && card === current && !card.pending && card.answered) focusOn(neighbour(1) ?? neighbour(-1) ?? card);
}

/** @param {boolean} approve */
async function answerPicked(approve) {
  const unseen = picked().filter((card) => !card.seen).length;
  if (performance.now() - batchShownAt < glance) return decline("the selection has only just been made. Answer again.");
  if (approve && unseen > 0) return decline(`you have not seen ${unseen} of the selected requests. Scroll through them first.`);
  await answer(picked(), approve, batchReason.value);
  if (picked().length === 0) batchReason.value = "";
}

/** @param {1 | -1} step */
function neighbour(step) {
  const ordered = step > 0 ? cards : cards.toReversed();
  return ordered.slice(current ? ordered.indexOf(current) + 1 : 0).find((card) => card.pending);
}

/** @param {Card | undefined} card */
function focusOn(card) {
  card?.hold();
  card?.element.focus({ preventScroll: true });
  if (card?.pending) card.element.scrollIntoView({ block: "nearest" });
}

/**
 * Makes a shortcut that acts only on a card that the person is looking at.
 * @param {(card: Card) => void} act
 */
const onCurrent = (act) => () => {
  if (!current) return decline("no request is chosen. Press j.");
  if (!current.inView) return decline("the chosen request is out of view.");
  act(current);
};

/** @type {Shortcuts} */
export const shortcuts = {
  j: () => focusOn(neighbour(1)),
  k: () => focusOn(neighbour(-1)),
  a: onCurrent((card) => answerOne(card, true)),
  d: onCurrent((card) => card.form.askForReason()),
  g: onCurrent((card) => card.form.nextScope(true)),
  r: onCurrent((card) => card.form.nextScope(false)),
  x: onCurrent((card) => card.picked.click()),
  c: clearSettled,
  A: () => answerPicked(true),
  D: () => (batchAnswer.hidden ? decline("no request is selected.") : batchReason.focus()),
};

list.addEventListener("change", render);
pickAll.onchange = () => {
  for (const card of pending()) card.picked.checked = pickAll.checked;
  render();
};
onEnter(batchReason, () => answerPicked(false));
find("batch-deny", HTMLElement).onclick = () => answerPicked(false);
find("batch-approve", HTMLElement).onclick = () => answerPicked(true);
clear.onclick = clearSettled;
setInterval(() => {
  for (const card of [...cards, ...recent]) card.tick();
  // With nothing left to answer, nothing can be hit by accident.
  if (pending().length > 0 || list.querySelector("[name=reason]:focus")) lastPendingAt = performance.now();
  if (document.hidden || performance.now() - lastPendingAt > linger) clearSettled();
}, 1000);

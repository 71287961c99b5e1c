// A passing message at the foot of the page.

import { fill, find } from "./dom.js";

const box = find("toast", HTMLElement);
let timer = 0;

/** @param {string} message */
export function toast(message) {
  fill(box, message);
  clearTimeout(timer);
  timer = setTimeout(() => fill(box), 8000);
}

/**
 * Words an error as a sentence.
 * @param {unknown} error
 */
export function explain(error) {
  const text = error instanceof Error ? error.message : String(error);
  return `${text.charAt(0).toUpperCase()}${text.slice(1)}.`;
}

/** @param {unknown} error */
export const complain = (error) => toast(explain(error));

// Lays out a plan, whose Markdown the server has parsed. Links and HTML in it stay text.

import { el, laidOut } from "./dom.js";

/**
 * @param {PlanElement} element
 * @returns {Node}
 */
function nodeOf({ tag = "span", text = "", start = 0, children = [] }) {
  const node = el(tag, "", laidOut(text), children.map(nodeOf));
  if (node instanceof HTMLOListElement) node.start = start;
  return node;
}

/**
 * The source is there too, since Markdown drops some text, such as a table's spare cells.
 * @param {PlanElement} plan
 * @param {string} source
 */
export const planOf = (plan, source) => [
  el("div", "plan", plan.children?.map(nodeOf)),
  el("details", "source", el("summary", "", "The plan as it was written"), el("pre", "whole", laidOut(source))),
];

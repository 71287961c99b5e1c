// Lays out a plan's Markdown: headings, lists and code. All else, links and HTML too, stays text.

import { el, laidOut, prose } from "./dom.js";

/** @param {string} line */
const inline = (line) => line.split(/\*\*([^*`]+)\*\*/).flatMap((piece, i) => (i % 2 ? [el("strong", "", piece)] : prose(piece)));

/** @param {string} text */
function blocksOf(text) {
  /** @type {HTMLElement[]} */
  const blocks = [];
  for (const line of text.replaceAll("\t", "    ").split(/\r?\n/).filter((line) => line.trim())) {
    const [, heading] = /^#{1,6} +(.*)/.exec(line) ?? [];
    const [, indent, marker, item] = /^( *)([-*+]|\d+[.)]) +(.*)/.exec(line) ?? [];
    if (marker) {
      const list = blocks.at(-1)?.tagName === "UL" ? blocks.pop() : undefined;
      const bullet = el("span", "marker", /\d/.test(marker) ? marker : "•");
      const row = el("li", indent ? "nested" : "", bullet, el("span", "", inline(item ?? "")));
      blocks.push(list ?? el("ul", ""));
      blocks.at(-1)?.append(row);
    } else {
      blocks.push(heading ? el("h3", "", inline(heading)) : el("p", "", inline(line)));
    }
  }
  return blocks;
}

/** @param {string} text */
export function planOf(text) {
  const pieces = text.split(/^ *```[\w-]*\r?$\n?/m);
  return el("div", "plan", pieces.flatMap((piece, i) => (i % 2 ? [el("pre", "", laidOut(piece))] : blocksOf(piece))));
}

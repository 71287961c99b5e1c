// Builds elements. Text gets in only through here, where it is made safe to read.

// Whatever a browser would obey, hide, or draw as a plain space.
const unseen = /((?:[\p{Cc}\p{Cf}\p{Cs}\p{Default_Ignorable_Code_Point}]|[^\S ])+)/u;

/** @type {Record<string, string>} */
const escapes = { "\n": "\\n", "\r": "\\r", "\t": "\\t" };

/** @param {string} character */
function spell(character) {
  const hex = (character.codePointAt(0) ?? 0).toString(16);
  const [letter, width] = hex.length <= 2 ? ["x", 2] : hex.length <= 4 ? ["u", 4] : ["U", 8];
  return escapes[character] ?? `\\${letter}${hex.padStart(width, "0")}`;
}

/**
 * Spells out the characters that would not be seen for what they are.
 * @param {string} text
 */
function visible(text) {
  const shown = new DocumentFragment();
  text.split(unseen).forEach((piece, i) => {
    shown.append(i % 2 ? el("span", "unseen", Array.from(piece, spell).join("")) : piece);
  });
  return shown;
}

/**
 * Shows text with its lines and tabs.
 * @param {string} text
 */
export function laidOut(text) {
  const shown = new DocumentFragment();
  text.split(/([\n\t]+)/).forEach((piece, i) => shown.append(i % 2 ? piece : visible(piece)));
  return shown;
}

/**
 * Shows a sentence in which backquotes mark code.
 * @param {string} text
 */
export const prose = (text) => text.split(/`([^`]+)`/).map((piece, i) => (i % 2 ? el("code", "", piece) : piece));

/**
 * Replaces all that an element holds.
 * @param {Element} parent
 * @param {(Child | Child[])[]} children
 */
export function fill(parent, ...children) {
  parent.replaceChildren();
  for (const child of children.flat()) {
    if (child) parent.append(typeof child === "string" ? visible(child) : child);
  }
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string | Partial<HTMLElementTagNameMap[Tag]>} properties or only the classes
 * @param {(Child | Child[])[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function el(tag, properties, ...children) {
  const element = document.createElement(tag);
  Object.assign(element, typeof properties === "string" ? { className: properties } : properties);
  fill(element, ...children);
  return element;
}

/**
 * Finds an element of index.html.
 * @template {HTMLElement} Kind
 * @param {string} id
 * @param {new () => Kind} kind
 */
export function find(id, kind) {
  const element = document.getElementById(id);
  if (!(element instanceof kind)) throw new Error(`the page has no ${kind.name} #${id}`);
  return element;
}

/**
 * @param {string} title
 * @param {string} hint
 */
export const empty = (title, hint) => el("div", "empty", el("h2", "", title), el("p", "", prose(hint)));

/**
 * Handles a form in the page, since none may be sent.
 * @param {HTMLFormElement} form
 * @param {() => void} handle
 */
export function onSubmit(form, handle) {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    handle();
  });
}

/**
 * Handles Enter in one field. A form would take it in any of its boxes too.
 * @param {HTMLInputElement} field
 * @param {() => void} handle
 */
export function onEnter(field, handle) {
  field.addEventListener("keydown", ({ key, repeat, isComposing }) => {
    if (key === "Enter" && !repeat && !isComposing) handle();
  });
}

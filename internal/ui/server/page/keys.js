// Keyboard shortcuts. Letters that are part of a sentence are none, wherever they land.

import { toast } from "./toast.js";

const typedIn = "input:not([type=checkbox], [type=radio]), select";
const pause = 2000;

let typingUntil = 0;

/** Takes all letters for text, until a pause, a click, Enter or Escape. */
export const ignoreKeys = () => void (typingUntil = performance.now() + pause);

/** @param {() => Shortcuts} inForce */
export function bindKeys(inForce) {
  addEventListener("pointerdown", () => (typingUntil = 0));
  addEventListener("keydown", (event) => {
    const { key, target } = event;
    const field = target instanceof HTMLElement && target.matches(typedIn) ? target : undefined;
    if (key === "Escape" && field) {
      event.preventDefault(); // or a search field would be emptied
      field.blur();
    }
    if (key === "Escape" || key === "Enter") typingUntil = 0;
    if (key.length > 1 || event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]")) return;
    if (field) return ignoreKeys(); // in case the field goes away in mid-sentence
    const typing = performance.now() < typingUntil;
    const act = inForce()[key];
    if (typing || (!act && key !== " ")) {
      if (act) toast("Keys are ignored while you type. Pause, or press Esc.");
      return ignoreKeys();
    }
    if (!act || event.repeat) return; // a key that is held down must not answer one request after another
    event.preventDefault();
    act();
  });
}

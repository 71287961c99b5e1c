// Keyboard shortcuts.

const typedIn = "input:not([type=checkbox], [type=radio]), select";

/** @param {() => Shortcuts} inForce */
export function bindKeys(inForce) {
  addEventListener("keydown", (event) => {
    // A key that is held down must not answer one request after another.
    if (event.repeat || event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]")) return;
    if (event.target instanceof HTMLElement && event.target.matches(typedIn)) {
      if (event.key === "Escape") event.target.blur();
      return;
    }
    const act = inForce()[event.key];
    if (act) {
      event.preventDefault();
      act();
    }
  });
}

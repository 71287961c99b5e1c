// Keeps the token in the browser's storage: a cookie would go to every port of localhost.

const key = "stile.token";
const tabs = new BroadcastChannel("stile.signOut");

export const token = () => sessionStorage.getItem(key) ?? localStorage.getItem(key);

/**
 * @param {string} value
 * @param {boolean} lasting whether it outlives the tab
 */
export function keepToken(value, lasting) {
  sessionStorage.removeItem(key);
  (lasting ? localStorage : sessionStorage).setItem(key, value);
}

/** Reloads the page, so that nothing of what it showed is left. */
export function dropToken() {
  sessionStorage.removeItem(key);
  localStorage.removeItem(key);
  location.reload();
}

/** Signs out in every tab, each of which may keep a token of its own. */
export function signOut() {
  tabs.postMessage(null);
  dropToken();
}

tabs.onmessage = dropToken;

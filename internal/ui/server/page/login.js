// Asks for the token, or takes it from the link that `stile token --url` prints.

import { checkToken } from "./api.js";
import { fill, find } from "./dom.js";
import { explain } from "./toast.js";
import { keepToken, token } from "./token.js";

const form = find("login", HTMLFormElement);
const field = find("token", HTMLInputElement);

/** Takes a token out of the address, where others could see it. */
function linkedToken() {
  const linked = new URLSearchParams(location.hash.slice(1)).get("token");
  if (linked) history.replaceState(null, "", location.pathname);
  return linked;
}

/** @param {string} offered */
async function tryToken(offered) {
  try {
    await checkToken(offered);
    keepToken(offered, find("stay", HTMLInputElement).checked);
    return true;
  } catch (error) {
    fill(find("login-fault", HTMLElement), explain(error));
    return false;
  }
}

/** Returns once a token is kept. */
export async function signIn() {
  // A link that is opened in this tab does not load the page anew.
  addEventListener("hashchange", async () => {
    const linked = linkedToken();
    if (linked && (await tryToken(linked))) location.reload();
  });
  const linked = linkedToken();
  if (linked) await tryToken(linked);
  form.hidden = token() !== null;
  while (token() === null) {
    field.select();
    await new Promise((submitted) => (form.onsubmit = (event) => submitted(event.preventDefault())));
    await tryToken(field.value.trim());
  }
  form.remove();
}

// The team's policy, to read.

import * as api from "./api.js";
import { el, empty, fill, find, laidOut } from "./dom.js";
import { complain } from "./toast.js";

export function showPolicy() {
  api.policy().then(({ data: { version, text } }) => fill(find("policy-view", HTMLElement), version === 0
    ? empty("The team has no policy", "An admin sets one with `stile-server policy set FILE`.")
    : el("article", "card panel", el("h2", "", `The team's policy, version ${version}`), el("pre", "whole", laidOut(text)))), complain);
}

// The routes that the page uses.

import { dropToken, token } from "./token.js";

/** How long a reply may take before the server counts as hung. */
export const patience = 10_000;

/**
 * @param {string} path
 * @param {RequestInit} options
 * @param {string} [offered] a token to try in place of the one that is kept
 */
async function request(path, options, offered) {
  const headers = { Authorization: `Bearer ${encodeURI(offered ?? token() ?? "")}`, "Content-Type": "application/json" };
  const reply = await fetch(`api/${path}`, { signal: AbortSignal.timeout(patience), ...options, headers }).catch((/** @type {Error} */ error) => {
    throw new Error(error.name === "TimeoutError" ? "the server does not reply" : "the server cannot be reached");
  });
  if (reply.ok) return reply;
  if (reply.status === 401 && offered === undefined) dropToken();
  /** @type {{error: string}} */
  const fault = await reply.json().catch(() => ({ error: `the server replied with status ${reply.status}` }));
  throw new Error(fault.error);
}

/** @param {string} path */
const get = async (path) => (await request(path, {})).json();

/** @param {string} offered */
export const checkToken = (offered) => request("memories", {}, offered);

/** @returns {Promise<{data: {name: string, role: string}}>} */
export const me = () => get("me");

/** @param {AbortSignal} signal */
export const openEvents = (signal) => request("events", { signal });

/**
 * @param {string} id
 * @param {boolean} approve
 * @param {Choices} choices
 */
export function answer(id, approve, { scope, wholeTool, grant, ...said }) {
  const [route, body] = scope
    ? ["remember", { ...said, decision: approve ? "allow" : "deny", scope, wholeTool }]
    : [approve ? "approve" : "deny", approve && grant ? { ...said, grant } : said];
  return request(`approvals/${encodeURIComponent(id)}/${route}`, { method: "POST", body: JSON.stringify(body) });
}

/**
 * @param {string} id
 * @returns {Promise<{data: Question}>}
 */
export const question = (id) => get(`approvals/${encodeURIComponent(id)}`);

/** @returns {Promise<{data: Memory[]}>} */
export const memories = () => get("memories");

/** @returns {Promise<{data: Memory[]}>} */
export const forgotten = () => get("memories/forgotten");

/** @param {string} id */
export const restore = (id) => request(`memories/${encodeURIComponent(id)}/restore`, { method: "POST" });

/** @param {string} id */
export const forget = (id) => request(`memories/${encodeURIComponent(id)}`, { method: "DELETE" });

/**
 * @param {URLSearchParams} query
 * @returns {Promise<{entries: Entry[], total?: number}>}
 */
export const audit = (query) => get(`audit?${query}`);

/**
 * @param {URLSearchParams} query
 * @returns {Promise<{data: Summary}>}
 */
export const summary = (query) => get(`audit/summary?${query}`);

/** @returns {Promise<{data: {version: number, text: string}}>} */
export const policy = () => get("policy");

/**
 * @param {Date} since
 * @param {number} stepHours
 * @returns {Promise<{data: Bucket[]}>}
 */
export const deciders = (since, stepHours) => get(`audit/deciders?since=${since.toISOString()}&stepHours=${stepHours}`);

/**
 * @param {string} id
 * @returns {Promise<{data: UndoPoint}>}
 */
export const undoPoint = (id) => get(`undo/${encodeURIComponent(id)}`);

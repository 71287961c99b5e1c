// The address holds the view and its filters, as in #audit?host=codex.

/** @typedef {Record<string, string>} Filters */

export const viewName = () => location.hash.slice(1).split(/[/?]/)[0];

export const filtersInForce = () => new URLSearchParams(/\?(.*)/.exec(location.hash)?.[1]);

/**
 * @param {string} view
 * @param {Filters} filters of which the empty ones are left out
 */
export function addressOf(view, filters) {
  const query = new URLSearchParams(Object.entries(filters).filter(([, value]) => value));
  return query.size > 0 ? `#${view}?${query}` : `#${view}`;
}

// Words for numbers, times and paths.

/**
 * @param {number} count
 * @param {string} one
 */
export const counted = (count, one, many = `${one}s`) => `${count.toLocaleString()} ${count === 1 ? one : many}`;

/** @param {number} deadline in milliseconds since the epoch */
export function timeLeft(deadline) {
  const seconds = Math.max(0, Math.ceil((deadline - Date.now()) / 1000));
  if (seconds >= 3600) return `${Math.floor(seconds / 3600)} h left`;
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")} left`;
}

/** @param {Date} date */
export const clock = (date) => date.toLocaleTimeString([], { hour: "2-digit", minute: "2-digit", hourCycle: "h23" });

/** @param {Date} date */
export const day = (date) => date.toLocaleDateString([], { month: "short", day: "numeric" });

/**
 * Gives the time of day, with the day unless it is today.
 * @param {Date} date
 */
export const moment = (date) => (date.toDateString() === new Date().toDateString() ? clock(date) : `${day(date)} ${clock(date)}`);

/**
 * Takes the end, since some hosts' ids start with the time.
 * @param {string} session
 */
export const shortSession = (session) => session.slice(-8);

/** @param {string} path */
export const lastName = (path) => path.split("/").findLast(Boolean) ?? path;

/**
 * Spells a path from a folder, if it lies under it.
 * @param {string} path
 * @param {string} folder
 */
export const relative = (path, folder) => (folder && path.startsWith(`${folder}/`) ? path.slice(folder.length + 1) : path);

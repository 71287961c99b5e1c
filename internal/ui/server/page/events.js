// Follows the server's events. EventSource would do, if it could send a token.

import { openEvents, patience } from "./api.js";

const retryAfter = 1000;

/**
 * Follows for good. Each new connection begins with all that is pending.
 * @param {(news: News) => void} hear
 * @param {() => void} lost
 */
export async function follow(hear, lost) {
  for (;;) {
    await listen(hear).catch(console.warn);
    lost();
    await new Promise((resume) => setTimeout(resume, retryAfter));
  }
}

/** @param {(news: News) => void} hear */
async function listen(hear) {
  const line = new AbortController();
  // The server speaks every few seconds, so a longer silence is a hang or a dead line, as after sleep.
  const watch = () => setTimeout(() => line.abort(), patience);
  let watchdog = watch();
  try {
    const reader = (await openEvents(line.signal)).body?.pipeThrough(new TextDecoderStream()).getReader();
    for (let rest = ""; reader; ) {
      clearTimeout(watchdog);
      watchdog = watch();
      const { value, done } = await reader.read();
      if (done) return;
      const messages = (rest + value).split("\n\n");
      rest = messages.pop() ?? "";
      for (const message of messages) {
        const [, event, data] = /^event: (\w+)\ndata: (.*)$/s.exec(message) ?? [];
        if (data) hear(/** @type {News} */ ({ event, data: JSON.parse(data) }));
      }
    }
  } finally {
    line.abort();
  }
}

import assert from "node:assert";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import test from "node:test";

test("processes and loopback", async (t) => {
  assert.equal(execFileSync(process.execPath, ["-p", "1 + 1"]).toString(), "2\n");
  const server = createServer((_, response) => response.end("hello")).listen(0, "127.0.0.1");
  t.after(() => server.close());
  await once(server, "listening");
  const response = await fetch(`http://127.0.0.1:${server.address().port}`);
  assert.equal(await response.text(), "hello");
  writeFileSync("passed", "");
});

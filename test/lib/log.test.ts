import { stripVTControlCharacters } from "node:util";
import { expect, test } from "vitest";
import { createLogger } from "../../src/lib/log.ts";
import { Redactor } from "../../src/lib/redactor.ts";

const SECRET = 'sk-"quoted"-0001';

function logger(level: string, isTTY = false) {
  const lines: string[] = [];
  const write = (line: string) => lines.push(stripVTControlCharacters(line));
  return { lines, log: createLogger(level, new Redactor([SECRET]), { write, isTTY }) };
}

test("a line is JSON, with an error's causes but not its other fields", () => {
  const { log, lines } = logger("info");
  const err = Object.assign(new Error("fetch failed", { cause: new Error("refused") }), { request: "private words" });
  log.debug("too fine");
  log.child({ chat: 1 }).warn({ err }, "no answer");
  expect(lines.map((line) => JSON.parse(line))).toEqual([
    { level: "warn", time: expect.any(String), chat: 1, err: "fetch failed: refused", msg: "no answer" },
  ]);
});

test("a terminal gets one readable line", () => {
  const { log, lines } = logger("info", true);
  log.info({ title: "two\nlines" }, "turn");
  expect(lines).toEqual([expect.stringMatching(/^\d\d:\d\d:\d\d info {2}turn title="two\\nlines"\n$/)]);
});

test.each([false, true])("no secret shows in a message, a field or a stack (terminal: %s)", (isTTY) => {
  const { log, lines } = logger("debug", isTTY);
  log.child({ bound: SECRET }).error({ deep: { list: [SECRET] }, err: new Error(SECRET) }, `key ${SECRET}`);
  expect(lines[0]).toContain("log.test.ts");
  expect(lines[0]).toContain("key [redacted]");
  expect(lines[0]).not.toContain("0001");
});

import fc from "fast-check";
import { expect, test } from "vitest";
import { boundedLines, parseLine } from "../../src/store/backup-lines.ts";

async function linesOf(chunks: Iterable<Buffer>) {
  const lines = [];
  for await (const line of boundedLines(chunks)) lines.push(line);
  return lines;
}

test("lines come out whole wherever the chunks are cut", async () => {
  const text = fc.string({ unit: fc.constantFrom("a", "字", "😀", "\n", "\u2028"), maxLength: 40, size: "max" });
  await fc.assert(
    fc.asyncProperty(text, fc.array(fc.nat(100)), async (whole, cuts) => {
      const edges = [0, ...cuts.sort((a, b) => a - b)];
      const chunks = edges.map((from, at) => Buffer.from(whole).subarray(from, edges[at + 1]));
      expect(await linesOf(chunks)).toEqual(whole ? whole.replace(/\n$/, "").split("\n") : []);
    }),
  );
});

test("a line without end is refused as soon as it passes the limit", async () => {
  const megabyte = Buffer.alloc(2 ** 20, "a");
  let read = 0;
  function* endless() {
    yield Buffer.from("first\n");
    while (++read) yield megabyte;
  }
  await expect(linesOf(endless())).rejects.toThrow("line 2 is longer than 100 MB");
  expect(read).toBe(101);
});

test("brackets, quotes and backslashes in a row's text count for nothing", () => {
  const text = fc.string({ unit: fc.constantFrom(...'[]{},"\\a'), maxLength: 40, size: "max" });
  fc.assert(
    fc.property(fc.array(fc.record({ text, bytes: fc.record({ base64: text }) })), (rows) => {
      expect(parseLine(JSON.stringify({ rows }), 2)).toEqual({ rows });
      expect(() => parseLine(JSON.stringify({ rows, more: [[[[]]]] }), 2)).toThrow("nested more than 4");
    }),
  );
});

test("the densest line that a backup can have is read", () => {
  const rows = Array(Math.ceil(1_000_000 / '{"a":1}'.length)).fill({ a: 1 });
  expect(parseLine(JSON.stringify({ table: "t", rows }), 2).rows).toHaveLength(rows.length);
});

import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { batchesOf, precompiled } from "../../src/store/precompiled.ts";
import { openSqlite } from "../../src/store/sqlite.ts";
import { scratchDir } from "../support/helpers.ts";

test("a precompiled query gives what the same query built anew gives, for every shape of input", async () => {
  const { db, close } = openSqlite(scratchDir());
  onTestFinished(close);
  const build = (db, { first, more, flag }) =>
    db.selectNoFrom(({ val }) => [
      val(first ?? "none").as("first"),
      val(flag ? 1 : 0).as("flag"),
      ...more.map((each, at) => val(each).as(`m${at}`)),
    ]);
  const query = precompiled(build);
  const value = fc.oneof(fc.string(), fc.integer());
  const input = fc.record({
    first: fc.option(value, { nil: undefined }),
    more: fc.array(value),
    flag: fc.constantFrom(1, undefined),
  });
  await fc.assert(
    fc.asyncProperty(input, async (given) => {
      expect(await query(db, given)).toEqual(await build(db, given).execute());
    }),
  );
});

test("batches keep every item, in order", () => {
  fc.assert(
    fc.property(
      fc.array(fc.nat(), { maxLength: 400, size: "max" }),
      (items) => void expect([...batchesOf(items)].flat()).toEqual(items),
    ),
  );
});

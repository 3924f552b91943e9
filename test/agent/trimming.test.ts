import fc from "fast-check";
import { expect, test } from "vitest";
import { entriesToCut, fit, shrinkOlderRounds, sizeOf } from "../../src/agent/trimming.ts";

const sum = (counts: number[]) => counts.reduce((total, count) => total + count, 0);
const words = (most: number) => fc.tuple(fc.constantFrom("word ", "字", "😀"), fc.integer({ min: 1, max: most }));
const text = (most: number) => words(most).map(([word, count]) => word.repeat(count));
const call = fc.record({ id: fc.uuid(), name: fc.constant("fetch"), arguments: fc.constant("{}"), result: text(300) });
const round = fc.array(call, { minLength: 1, maxLength: 3 }).map((calls) => ({ role: "assistant", text: "", calls }));
const rounds = fc.array(round, { maxLength: 4 });
const entry = fc.oneof(
  text(40).map((said) => [{ role: "user", text: said }]),
  round.map((used) => [used, { role: "assistant", text: "answer", calls: [] }]),
);
const turns = fc.record({ history: fc.array(entry, { maxLength: 6 }), rounds });
const idsOf = (all) => all.map(({ calls }) => calls.map(({ id }) => id));
const resultsOf = (all) => all.flatMap(({ calls }) => calls.map(({ result }) => result));

test("the window is cut only when full, to no more than half, or else to its newest entry", () => {
  fc.assert(
    fc.property(fc.array(fc.integer({ min: 1, max: 300 })), fc.integer({ min: 100, max: 1000 }), (tokens, max) => {
      const cut = entriesToCut(tokens, max);
      const kept = tokens.slice(cut);
      expect(cut === 0).toBe(sum(tokens) <= max);
      if (!cut) return;
      expect(sum(kept)).toBeLessThanOrEqual(kept.length === 1 ? max : max / 2);
      expect(sum(tokens.slice(cut - 1))).toBeGreaterThan(max / 2);
      expect(kept.length > 0).toBe(tokens.at(-1) <= max);
    }),
  );
});

test("fitting keeps the newest entries whole and every call of the turn, and changes nothing stored", () => {
  fc.assert(
    fc.property(turns, fc.nat(3000), (turn, budget) => {
      const before = structuredClone(turn);
      const fitted = fit(turn, budget);
      expect(turn).toEqual(before);
      expect(fitted.history).toEqual(turn.history.slice(turn.history.length - fitted.history.length));
      expect(idsOf(fitted.rounds)).toEqual(idsOf(turn.rounds));
      expect(resultsOf(fitted.rounds).every((result) => result.length > 0 && result.isWellFormed())).toBe(true);
      if (sizeOf(turn) <= budget) expect(fitted).toEqual(turn);
    }),
  );
});

test("the budget is missed only when nothing is left to give up", () => {
  fc.assert(
    fc.property(turns, fc.nat(1500), (turn, budget) => {
      const fitted = fit(turn, budget);
      if (sizeOf(fitted) <= budget) return;
      expect(fitted.history).toEqual([]);
      expect(resultsOf(fitted.rounds).filter((result) => result.length > 120)).toEqual([]);
    }),
  );
});

test("results shrink oldest first, only as far as needed, and never in the newest round", () => {
  const page = {
    role: "assistant",
    text: "",
    calls: [{ name: "fetch", arguments: "{}", result: "word ".repeat(600) }],
  };
  const lengths = (excess: number) =>
    resultsOf(shrinkOlderRounds([page, page, page], excess)).map((r) => r.length > 500);
  expect(lengths(0)).toEqual([true, true, true]);
  expect(lengths(1)).toEqual([false, true, true]);
  expect(lengths(100_000)).toEqual([false, false, true]);
});

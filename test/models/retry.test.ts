import { expect, test, vi } from "vitest";
import { MINUTE, SECOND } from "../../src/lib/time.ts";
import { ModelError } from "../../src/models/errors.ts";
import { waitAfter, withRetries } from "../../src/models/retry.ts";

const failing = (failure, retryAfterMs?) => Object.assign(new ModelError(failure, "no"), { retryAfterMs });
const request = { system: "Rules.", tools: [{ name: "a" }], signal: new AbortController().signal };
const sum = (waits) => waits.reduce((total, wait) => total + wait, 0);

function waitsAfter(error) {
  const retries = [];
  for (let wait = waitAfter(error, []); wait !== undefined; wait = waitAfter(error, retries))
    retries.push({ failure: error.failure, wait });
  return retries.map(({ wait }) => wait);
}

test.each([
  ["transient", 0, 4],
  ["transient", 3_600_000, 1],
  ["limited", 3_600_000, 1],
  ["garbled", 0, 3],
  ["timeout", 0, 2],
  ["empty", 0, 2],
  ["filtered", 0, 1],
  ["missing", 0, 1],
  ["refused", 0, 1],
  ["key", 0, 1],
])("a %s failure that asks for %s ms is tried %s times", async (failure, retryAfterMs, attempts) => {
  const error = failing(failure, retryAfterMs);
  const complete = vi.fn().mockRejectedValue(error);
  await expect(withRetries({ complete }).complete(request)).rejects.toBe(error);
  expect(complete).toHaveBeenCalledTimes(attempts);
});

test("after a 429 that names no wait, the first retry is soon and the rest spread over a minute", () => {
  const waits = waitsAfter(failing("limited"));
  expect(waits[0]).toBeLessThan(2 * SECOND);
  expect(sum(waits)).toBeGreaterThanOrEqual(MINUTE);
  expect(sum(waits)).toBeLessThan(75 * SECOND);
});

test("a named wait is kept, as far as anyone would wait", () => {
  expect(waitsAfter(failing("limited", 55 * SECOND))).toEqual([55 * SECOND]);
  expect(waitsAfter(failing("limited", 20)).slice(0, 2)).toEqual([20, expect.toSatisfy((wait) => wait > SECOND)]);
});

test("a server fault is retried within three seconds, also after rate limits", () => {
  expect(sum(waitsAfter(failing("transient")))).toBeLessThan(3 * SECOND);
  expect(waitAfter(failing("transient"), Array(5).fill({ failure: "limited", wait: 1 }))).toBeLessThan(SECOND);
});

test("a model that botches calls is told so, and at last asked without them", async () => {
  const complete = vi.fn().mockRejectedValue(failing("garbled", 0));
  await expect(withRetries({ complete }).complete(request)).rejects.toThrow();
  expect(complete.mock.calls.flat()).toMatchObject([
    { system: "Rules." },
    { system: expect.stringContaining("Never write a call as text"), forbidTools: false },
    { system: expect.stringContaining("plain words"), forbidTools: true },
  ]);
});

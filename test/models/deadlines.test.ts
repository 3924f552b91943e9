import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { MINUTE } from "../../src/lib/time.ts";
import { longestCall, modelOver } from "../../src/models/adapter.ts";

const TIMEOUT = 120;

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

/** A word each minute, and then `end`. Gives the completion or the error. */
function streaming(minutes: number, end = async (text) => ({ text, calls: [], finish: "stop" })) {
  const protocol = async (_request, { signal, progress }) => {
    let text = "";
    for (let minute = 0; minute < minutes && !signal.aborted; minute++) {
      await new Promise((resolve) => setTimeout(resolve, MINUTE));
      text += "word ";
      progress(text, 5);
    }
    return end(text);
  };
  return modelOver(protocol, "origin", { endpoint: {}, timeoutSeconds: TIMEOUT })
    .complete({ system: "", messages: [], tools: [], signal: new AbortController().signal })
    .catch((error) => error);
}

test("a stream that is steady for half an hour is read to its end", async () => {
  const outcome = streaming(30);
  await vi.advanceTimersByTimeAsync(30 * MINUTE);
  expect((await outcome).message.text).toBe("word ".repeat(30).trim());
});

test("silence after a long stream times out", async () => {
  const outcome = streaming(10, () => new Promise(() => {}));
  await vi.advanceTimersByTimeAsync(12 * MINUTE);
  expect(await outcome).toMatchObject({ failure: "timeout" });
});

test("an endless stream ends when its spending hold does, is paid for, and is not worth a retry", async () => {
  const outcome = streaming(Infinity);
  await vi.advanceTimersByTimeAsync(longestCall(TIMEOUT));
  expect(await outcome).toMatchObject({ failure: "refused", usage: { output: expect.toSatisfy((n) => n > 50) } });
});

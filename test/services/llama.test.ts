import { afterAll, beforeAll, expect, test } from "vitest";
import { forward, scratchDir, serve } from "../support/helpers.ts";
import { runSkald } from "../support/world.ts";
import { startLlama } from "./support/llama.ts";

let llama: Awaited<ReturnType<typeof startLlama>>;
beforeAll(async () => {
  llama = await startLlama();
});
afterAll(() => llama?.stop());

// What so small a model says changes with the time in the prompt, so the words themselves are not checked.
test("skald chat prints two answers, and the second request carries the first", async () => {
  const [histories, statuses] = [[], []];
  const relay = await serve(async (request, response) => {
    histories.push(JSON.parse(request.body.toString()).messages);
    statuses.push(await forward(llama.origin, request, response));
  });
  const run = runSkald(["chat"], { ...llama.env, LLM_API_BASE: `${relay}/v1`, LLM_MAX_TOKENS: "100" }, scratchDir());
  run.child.stdin.end("What is the capital of France?\nWhich river flows through that city?\n");
  expect(await run.exit, run.stderr).toBe(0);

  expect(statuses).toEqual([200, 200]);
  expect(histories.at(-1).map(({ role }) => role)).toEqual(["system", "user", "assistant", "user"]);
  const wordsIn = (text: string) => text.match(/[a-z]+/gi);
  const [first, printed] = [wordsIn(histories.at(-1)[2].content), wordsIn(run.stdout)];
  expect(printed.slice(0, first.length)).toEqual(first);
  expect(printed.length).toBeGreaterThan(first.length);
});

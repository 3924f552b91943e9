import { afterAll, beforeAll, expect, test } from "vitest";
import { scratchDir } from "../support/helpers.ts";
import { runSkald } from "../support/world.ts";
import { startLlama } from "./support/llama.ts";

let llama: Awaited<ReturnType<typeof startLlama>>;
beforeAll(async () => {
  llama = await startLlama();
});
afterAll(() => llama?.stop());

test("skald chat holds a conversation in which the second answer needs the first turn", async () => {
  const run = runSkald(["chat"], { ...llama.env, LLM_MAX_TOKENS: "100" }, scratchDir());
  run.child.stdin.end("What is the capital of France?\nWhich river flows through that city?\n");
  expect(await run.exit, run.stderr).toBe(0);
  expect(run.stdout).toMatch(/Paris.*\n.*Seine/s);
});

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { MODEL_KEY, runSkald, World } from "../support/world.ts";

async function chat(world: World, input: string, command = "chat") {
  const run = runSkald([command], world.env(), world.dataDir);
  run.child.stdin.end(input);
  const code = await run.exit;
  return { ...run, code };
}

test("each piped line is answered in turn, the next run remembers, and Telegram is left alone", async () => {
  const world = await World.create();
  world.model.script = () => ({ text: `**answer** ${world.model.requests.length}` });
  expect(await chat(world, "\uFEFF第一\r\n\r\nsecond")).toMatchObject({ code: 0, stdout: "answer 1\nanswer 2\n" });
  await chat(world, "third\n");
  expect(world.model.requests[2].prompt).toMatch(/>第一<.*answer\*\* 1.*>second<.*answer\*\* 2.*>third</s);
  expect(world.telegram.calls).toEqual([]);
});

test("a tool runs, the plan is not printed, and /why names the tool", async () => {
  const world = await World.create();
  world.model.script = ({ results }) =>
    results.length ? { text: "Teatime." } : { text: "a plan", calls: [["get_current_time", {}]] };
  const { stdout } = await chat(world, "What time is it?\n/why\n");
  expect(stdout).toMatch(/^Teatime\.\n.*get_current_time/s);
});

test("an answer shows its links, and cannot drive the terminal", async () => {
  const world = await World.create();
  world.model.script = () => ({ text: "\x1b[2J[here](https://a.example)" });
  expect((await chat(world, "hi\n")).stdout).toBe("[2Jhere\nhttps://a.example\n");
});

test("a refused key is reported without showing it", async () => {
  const world = await World.create();
  world.model.script = () => ({ status: 401, error: `bad key ${MODEL_KEY}` });
  const { stdout, stderr } = await chat(world, "hi\n");
  expect(stdout + stderr).toContain("bad key [redacted]");
  expect(stdout + stderr).not.toContain(MODEL_KEY);
});

test("with no token and no model, start chats in the terminal and says what to set", async () => {
  const world = await World.create({ BOT_TOKEN: undefined, LLM_MODEL: undefined });
  expect(await chat(world, "hi\n", "start")).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("LLM_MODEL"),
    stderr: expect.stringContaining("No BOT_TOKEN"),
  });
});

test("a bad config file stops it with the cause and no stack trace", async () => {
  const world = await World.create({ CONFIG_FILE: "bad.json" });
  writeFileSync(join(world.dataDir, "bad.json"), '{ "LLM_MODLE": "a" }');
  const { code, stderr } = await chat(world, "");
  expect(code).toBe(1);
  expect(stderr).toMatch(/^.*bad\.json: unknown key LLM_MODLE\. Did you mean LLM_MODEL\?\n$/);
});

test("the greeting names no username to mention, since the terminal has no groups", async () => {
  const { stdout } = await chat(await World.create(), "/start\n");
  expect(stdout).toContain("Hello, I am Skald. Write to me");
});

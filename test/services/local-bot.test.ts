// The built bot with LLM_PROVIDER=local. What so small a model says changes with the time in the prompt.
import { readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { BUNDLED_PLUGINS } from "../../src/app/plugins.ts";
import { texts } from "../../src/chats/texts.ts";
import { scratchDir, until } from "../support/helpers.ts";
import { fakeHub } from "../support/hub.ts";
import { direct, MEMBER, OPERATOR } from "../support/telegram.ts";
import { A, runSkald, World } from "../support/world.ts";
import { installLocalModel, isModelProcess, modelProcessesOf } from "./support/local-model.ts";

let env: Awaited<ReturnType<typeof installLocalModel>>["env"];
beforeAll(async () => {
  ({ env } = await installLocalModel());
});

const linesOf = (log: string) => log.match(/^\{.*\}$/gm)?.map((line) => JSON.parse(line)) ?? [];

test("with no config, a piped hello gets the model's answer, and the doctor then finds the download sound", async () => {
  const hub = await fakeHub("acme/small-GGUF", { "small-Q8_0.gguf": readFileSync(env.LLM_MODEL) });
  const [cwd, MODELS_DIR] = [scratchDir(), scratchDir()];
  symlinkSync(join(env.MODELS_DIR, "packages"), join(MODELS_DIR, "packages"));
  const own = { ...env, MODELS_DIR, HF_ENDPOINT: hub.url, LLM_MODEL: "hf:acme/small-GGUF:q8_0", LLM_MAX_TOKENS: "120" };
  const chat = runSkald(["start"], { ...own, LLM_TEMPERATURE: "0", LOG_LEVEL: "debug" }, cwd);
  chat.child.stdin.end("hello\n");
  expect(await chat.exit, chat.stderr).toBe(0);
  expect(chat.stderr).toContain("Downloading small-Q8_0.gguf: 100%");
  const turn = linesOf(chat.stderr).find(({ msg }) => msg === "turn");
  expect([turn.outcome, turn.usage.output > 0]).toEqual(["answered", true]);
  expect(chat.stdout.replace(texts.en.truncated, "").replace(texts.en.failed, "")).toMatch(/\w/);

  hub.requests.length = 0;
  const doctor = runSkald(["doctor"], { ...own, TEXT_TOOL_ENABLED: "false" }, cwd);
  expect(await doctor.exit, doctor.stdout).toBe(0);
  expect(doctor.stdout).toMatch(/ok +local model: small-Q8_0.gguf.*8192 tokens.*\nok +model: answered/);
  expect(hub.requests).toEqual([]);
});

test("after a reload a real tool call goes through, outside any budget, and the model ends with the bot", async () => {
  const CONFIG_FILE = join(scratchDir(), "config.json");
  writeFileSync(CONFIG_FILE, JSON.stringify({ LLM_MODEL: "test-model" }));
  const { LLM_PROVIDER, LLM_MODEL, ...machine } = env;
  const PLUGINS_DISABLED = BUNDLED_PLUGINS.map(({ name }) => name).filter((name) => name !== "time");
  const world = await World.create({ ...machine, CONFIG_FILE, PLUGINS_DISABLED, LLM_MODEL: undefined });
  const bot = await world.spawn();
  // The example from which so small a model learns the call.
  const text = "What time is it?";
  for (let shown = 0; shown < 3; shown++) await world.call(A, "get_current_time", {}, { text });
  expect(modelProcessesOf(bot.child.pid)).toEqual([]);

  const local = { LLM_PROVIDER, LLM_MODEL, LLM_TEMPERATURE: 0, LLM_MAX_TOKENS: 24 };
  writeFileSync(CONFIG_FILE, JSON.stringify({ ...local, AGENT_MAX_ROUNDS: 2, GROUP_DAILY_TOKENS: 1 }));
  await world.send(direct(OPERATOR), OPERATOR, "/reload");
  world.telegram.mention(A, MEMBER, text);
  const turn = await until("the turn", () => linesOf(bot.stdout).filter(({ msg }) => msg === "turn")[3], 200);
  expect(turn).toMatchObject({ outcome: "answered", tools: expect.arrayContaining(["get_current_time"]) });
  expect(world.model.requests).toHaveLength(6);

  const [model] = modelProcessesOf(bot.child.pid);
  expect(isModelProcess(model)).toBe(true);
  bot.child.kill("SIGKILL");
  await until("the model's process to end", () => !isModelProcess(model));
});

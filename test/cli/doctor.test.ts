import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { MODEL_KEY, runSkald, World } from "../support/world.ts";

async function doctor(world: World) {
  const run = runSkald(["doctor", "--json"], world.env(), world.dataDir);
  const code = await run.exit;
  const { ok, checks } = JSON.parse(run.stdout);
  expect(ok).toBe(code === 0);
  return { code, output: run.stdout + run.stderr, checks: Object.fromEntries(checks.map((one) => [one.name, one])) };
}

const advises = (status: string, fix: string) => ({ status, fix: expect.stringContaining(fix) });

test("a sound set-up passes, with a tool call there and back, and takes no update from the bot", async () => {
  const world = await World.create();
  world.model.script = ({ tools, results }) =>
    tools.length && !results.length ? { calls: [[tools[0], {}]] } : { text: "ready" };
  const { code, checks } = await doctor(world);
  expect(code).toBe(0);
  for (const name of ["config", "token", "privacy mode", "model", "tool call", "data folder"]) {
    expect(checks[name], name).toMatchObject({ status: "ok" });
  }
  expect(world.model.requests.filter(({ results }) => results.length)).toHaveLength(1);
  expect(world.telegram.callsTo("getUpdates")).toEqual([]);
});

test("privacy mode, no operators and a model that calls no tools are only warnings", async () => {
  const world = await World.create({ ADMIN_IDS: undefined });
  world.telegram.me.can_read_all_group_messages = false;
  expect(await doctor(world)).toMatchObject({
    code: 0,
    checks: {
      "privacy mode": advises("warn", "/setprivacy"),
      operators: advises("warn", "ADMIN_IDS"),
      "tool call": advises("warn", "TEXT_TOOL_ENABLED"),
    },
  });
});

test("a wrong token, key and data folder each get their fix, and no secret is shown", async () => {
  const world = await World.create({ BOT_TOKEN: "1:revoked-token", DATA_DIR: "a-file" });
  writeFileSync(join(world.dataDir, "a-file"), "");
  world.model.script = () => ({ status: 401, error: `bad key ${MODEL_KEY}` });
  const { code, checks, output } = await doctor(world);
  expect(code).toBe(1);
  expect(checks).toMatchObject({
    token: advises("fail", "@BotFather"),
    model: advises("fail", "LLM_API_KEY"),
    "data folder": advises("fail", "DATA_DIR"),
  });
  expect(output).not.toContain(MODEL_KEY);
  expect(output).not.toContain("revoked-token");
});

test("it can check beside a running bot", async () => {
  const world = await World.start();
  expect((await doctor(world)).checks["data folder"].status).toBe("ok");
});

test("a bad value is a failed check, printed with its fix", async () => {
  const world = await World.create({ AGENT_MAX_ROUNDS: "many" });
  const run = runSkald(["doctor"], world.env(), world.dataDir);
  expect(await run.exit).toBe(1);
  expect(run.stdout).toMatch(/^fail +config: .*AGENT_MAX_ROUNDS.*\n +Fix: /);
});

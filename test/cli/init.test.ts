import { existsSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readConfigFile } from "../../src/config/files.ts";
import { scratchDir } from "../support/helpers.ts";
import { TOKEN } from "../support/telegram.ts";
import { sitDown, UP } from "../support/terminal.ts";
import { MODEL_KEY, runSkald, World } from "../support/world.ts";

const FIRST = { language: "", "Time zone": "" };
const modelAnswers = (world: World, key = "") => ({
  "Which model": UP,
  "Model server": `${world.modelUrl}/v1/`,
  protocol: "",
  "API key": key,
  "Model name": "test-model",
});

test("it checks the answers live and writes a private file, without showing a secret", async () => {
  const world = await World.create();
  const user = sitDown(world, ["init"]);
  await user.answer({ language: "", "Time zone": "europe/lisbon", ...modelAnswers(world, ` ${MODEL_KEY} `) });
  await user.answer({ "Bot token": TOKEN, "Other platforms": "", "user id": "11", "web console": "" });
  expect(await user.exit).toBe(0);
  const path = join(world.dataDir, "config/config.json");
  expect(readConfigFile(path)).toMatchObject({
    TIMEZONE: "Europe/Lisbon",
    LLM_API_BASE: `${world.modelUrl}/v1`,
    LLM_API_KEY: MODEL_KEY,
    BOT_TOKEN: TOKEN,
    ADMIN_IDS: [11],
  });
  expect(statSync(path).mode & 0o777).toBe(0o600);
  expect(world.model.requests[0].key).toBe(MODEL_KEY);
  expect(user.stdout).toContain("@skald_test_bot");
  expect(user.stdout).not.toContain(TOKEN);
  expect(user.stdout).not.toContain(MODEL_KEY);
});

test("after a failed check only the wrong answer is typed again, and a blank file is filled", async () => {
  const world = await World.create();
  const path = join(world.dataDir, "blank.json");
  writeFileSync(path, "\n");
  world.model.script = ({ key }) => (key === MODEL_KEY ? { text: "ready" } : { status: 401, error: `no ${key}` });
  const user = sitDown(world, ["init", "--config", path]);
  await user.answer({ ...FIRST, ...modelAnswers(world, "sk-mistyped"), again: "" });
  await user.answer({ "Which model": "", "Model server": "", protocol: "" });
  await user.answer({
    "API key": MODEL_KEY,
    "Model name": "",
    "Bot token": "",
    "Other platforms": "",
    "web console": "",
  });
  expect(await user.exit).toBe(0);
  expect(readConfigFile(path)).toMatchObject({ LLM_API_KEY: MODEL_KEY, LLM_MODEL: "test-model" });
  expect(user.stdout).not.toContain("sk-mistyped");
});

test("comments and other keys stay, an old key does not follow to a new server, and the environment is not copied", async () => {
  const world = await World.create();
  const path = join(world.dataDir, "ours.json");
  const old = '"LLM_API_BASE": "http://127.0.0.1:1/v1", "LLM_API_KEY": "sk-old-server"';
  writeFileSync(path, `\uFEFF{\n  // our cat\n  "PERSONA": "猫",\n  ${old},\n}`);
  const user = sitDown(world, ["init"], { CONFIG_FILE: path, BOT_TOKEN: TOKEN });
  await user.answer({
    ...FIRST,
    ...modelAnswers(world),
    "Bot token": "",
    "Other platforms": "",
    "user id": "",
    "web console": "",
  });
  expect(await user.exit).toBe(0);
  expect(readFileSync(path, "utf8")).toContain("// our cat");
  const written = readConfigFile(path);
  expect([written.PERSONA, written.LLM_API_KEY, written.BOT_TOKEN]).toEqual(["猫", undefined, undefined]);
  expect(world.model.requests[0].key).not.toBe("sk-old-server");
});

test("the first start offers it, and then chats", async () => {
  const world = await World.create();
  world.model.script = () => ({ text: "Good day." });
  const user = sitDown(world, ["start"]);
  await user.answer({
    "no config yet": "",
    ...FIRST,
    ...modelAnswers(world),
    "Bot token": "",
    "Other platforms": "",
    "web console": "",
    "Type a message": "hi",
  });
  await user.sees("Good day.");
  user.child.stdin.end();
  expect(await user.exit).toBe(0);
});

test("a bad answer is explained, and Ctrl+C writes nothing", async () => {
  const world = await World.create();
  const user = sitDown(world, ["init"]);
  await user.answer({ language: "", "Time zone": "Mars" });
  await user.sees("must be a time zone");
  user.child.stdin.write("\x03");
  expect(await user.exit).toBe(1);
  expect(existsSync(join(world.dataDir, "config"))).toBe(false);
});

test("without a terminal it says what to do instead", async () => {
  const run = runSkald(["init"], {}, scratchDir());
  expect(await run.exit).toBe(1);
  expect(run.stderr).toContain("config.example.json");
});

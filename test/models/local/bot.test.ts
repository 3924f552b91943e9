// What holds before any model is loaded. test/services/local-model.test.ts runs a real one.
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { operatorModel } from "../../../src/models/index.ts";
import { LocalModel } from "../../../src/models/local/index.ts";
import { enterKey, OFFICE, ownServer } from "../../support/admin.ts";
import { deferred, scratchDir, sendJson, serve, until } from "../../support/helpers.ts";
import { inMemory, ROOT } from "../../support/memory-channel.ts";
import { ADMIN, group, MEMBER } from "../../support/telegram.ts";
import { sitDown } from "../../support/terminal.ts";
import { A, B, runSkald, World } from "../../support/world.ts";

/** Both the registry and the hub are this server. */
async function local(handler = (_, response) => sendJson(response, 404, {})) {
  const [asked, folder] = [[], scratchDir()];
  const url = await serve((request, response) => asked.push(request.url) && handler(request, response));
  const env = {
    LLM_PROVIDER: " Local ",
    MODELS_DIR: join(folder, "models"),
    HF_ENDPOINT: url,
    npm_config_registry: url,
  };
  return { asked, folder, env };
}

test("a missing file ends the start with its cause, before anything is fetched", async () => {
  const { asked, folder, env } = await local();
  const run = runSkald(["start"], { ...env, LLM_MODEL: "absent.gguf" }, folder);
  expect(await run.exit).toBe(1);
  expect(run.stderr).toMatch(/LLM_MODEL names .*absent.gguf, but there is no such file/);
  expect(asked).toEqual([]);
});

test("with no config, even a terminal is asked nothing, and a signal ends the install at once", async () => {
  const { asked, env } = await local(() => {});
  const user = sitDown(await World.create(), ["start"], env);
  await until("the install to begin", () => asked.length, 40);
  user.child.kill("SIGTERM");
  expect(await user.exit).toBe(0);
  expect(user.stdout).not.toContain("no config yet");
  expect(user.stderr).toContain("Installing node-llama-cpp");
});

test("the doctor fetches nothing, and tells what is still to come from what is wrong", async () => {
  const { asked, folder, env } = await local();
  const finding = async (more) => {
    const run = runSkald(["doctor", "--json"], { ...env, ...more }, folder);
    await run.exit;
    return JSON.parse(run.stdout).checks.filter(({ status }) => status === "warn" || status === "fail");
  };
  expect(await finding({})).toContainEqual(expect.objectContaining({ name: "local model", status: "warn" }));
  const faults = (await finding({ LLM_MODEL: folder })).filter(({ status }) => status === "fail");
  expect(faults).toMatchObject([{ name: "local model", detail: expect.stringContaining("it is a folder") }]);
  expect([asked, existsSync(env.MODELS_DIR)]).toEqual([[], false]);
});

test.each([
  [{ LLM_PROVIDER: "local" }, "no such file"],
  [{ LLM_PROVIDER: "local", LLM_FALLBACK_MODEL: "other" }, "LLM_FALLBACK_API_BASE"],
])("a reload to %j is refused, and the old model goes on", async (values, cause) => {
  const CONFIG_FILE = join(scratchDir(), "config.json");
  writeFileSync(CONFIG_FILE, "{}");
  const { world, channel } = await inMemory({ CONFIG_FILE });
  writeFileSync(CONFIG_FILE, JSON.stringify(values));
  expect((await channel.ask(ROOT, ROOT, "/reload")).text).toContain(cause);
  await channel.ask(ROOT, ROOT, "hello");
  expect(world.model.requests).toHaveLength(1);
});

test("a group cannot choose it, even with a forged button", async () => {
  const world = await World.start({ PRIVATE_CHAT_ENABLED: true });
  await enterKey(world, A, "Model", []);
  const prompt = () => world.telegram.in(OFFICE).findLast(({ buttons }) => buttons.length);
  const data = prompt().buttons.find(({ text }) => text.includes("Anthropic")).callback_data;
  await world.press(OFFICE, "Anthropic", ADMIN);
  await until("the choice to show", () => prompt().buttons.some(({ text }) => text === "✅ Anthropic"));
  expect(JSON.stringify(prompt().buttons)).not.toMatch(/local/i);
  world.telegram.press(prompt(), data.replace(/anthropic$/, "local"), ADMIN);
  await until("the usual protocol", () => prompt().buttons.some(({ text }) => text === "✅ OpenAI-compatible"));
});

test("the model's limits bound the history and the turns at once, but not a group on its own key", async () => {
  onTestFinished(() => vi.restoreAllMocks());
  vi.spyOn(LocalModel.prototype, "follow").mockResolvedValue(undefined);
  vi.spyOn(LocalModel.prototype, "limits", "get").mockReturnValue({ turns: 1, historyTokens: 200 });
  vi.spyOn(LocalModel.prototype, "model").mockImplementation((config) =>
    operatorModel({ ...config, LLM_PROVIDER: "openai_compatible" }, fetch),
  );
  const [own, C] = [await ownServer(), group(3)];
  const access = {
    PRIVATE_CHAT_ENABLED: true,
    PRIVATE_NETWORK_ALLOWLIST: own.origin,
    ALLOWED_CHAT_IDS: [A.id, B.id, C.id],
  };
  const world = await World.start({ LLM_PROVIDER: "local", ...access });
  await enterKey(world, C, "Model", [own.base, "sk-group-own-key-0001", "own-model"]);
  for (let line = 1; line <= 40; line++) world.telegram.say(A, MEMBER, `Remark number ${line}.`);
  const slow = deferred();
  world.model.script = () => slow.promise;
  world.telegram.mention(A, MEMBER, "hi");
  await until("the first request", () => world.model.requests.length);
  world.telegram.mention(B, MEMBER, "hi");
  world.telegram.mention(C, MEMBER, "hi");
  await until(
    "the group on its own key to be answered",
    () => own.model.requests.length === 2 && world.telegram.in(C).at(-1),
  );
  expect(world.model.requests).toHaveLength(1);
  expect(world.model.requests[0].prompt).toContain("number 40.");
  expect(world.model.requests[0].prompt).not.toContain("number 20.");
  slow.resolve({ text: "At last." });
  await world.sees(B, "At last.");
});

import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setting } from "skald-bot/plugin";
import { expect, inject, test } from "vitest";
import { BUNDLED_PLUGINS } from "../../src/app/plugins.ts";
import { sectionsOf } from "../../src/config/schema.ts";
import { CHINESE } from "../../web/pages/operator/config-zh.ts";
import { PURPOSES } from "../../web/pages/operator/plugin-purposes.ts";
import { consoleWorld, startConsole } from "../support/console.ts";
import { isOnDisk, until } from "../support/helpers.ts";
import { SECRET_KEY, skald } from "../support/life.ts";
import { MEMBER, TOKEN } from "../support/telegram.ts";
import { A, MODEL_KEY, runSkald } from "../support/world.ts";

const NEW_KEY = "sk-typed-in-the-console-0002";
const keyIn = async (client, name) => (await client.items("/config")).find(({ key }) => key === name);
const onSqlite = test.skipIf(inject("postgres"));

test("a value ranks below the environment and above the file, is live, and outlasts a restart", async () => {
  const { world, operator } = await startConsole({ file: { PERSONA: "A clerk" } });
  expect(await keyIn(operator, "PERSONA")).toMatchObject({ origin: "file", value: "A clerk", isLive: true });
  expect(await operator.ok("PATCH /config", { PERSONA: " A ferryman " })).toMatchObject({ changed: ["PERSONA"] });
  expect((await world.turn(A)).system).toContain("A ferryman");
  await world.restart({ PERSONA: "A judge" });
  expect((await world.turn(A)).system).toContain("A judge");
  expect((await operator.call("PATCH /config", { PERSONA: "x" })).error).toMatch(/^PERSONA is set by the environment/);
  await world.restart({ PERSONA: undefined });
  expect(await keyIn(operator, "PERSONA")).toMatchObject({ origin: "console", value: "A ferryman" });
  await operator.ok("PATCH /config", { PERSONA: "" });
  expect((await world.turn(A)).system).not.toMatch(/A clerk|A ferryman/);
  await operator.ok("PATCH /config", { PERSONA: null });
  expect((await world.turn(A)).system).toContain("A clerk");
});

test("a change is taken whole or not at all, and its refusal names the key", async () => {
  const broken = { name: "broken", setup: () => ({ start: () => Promise.reject(new Error("no licence")) }) };
  const { world, operator } = await startConsole({ file: { PLUGINS_DISABLED: ["broken"] }, plugins: [broken] });
  for (const [bad, named] of [
    [{ AGENT_MAX_ROUNDS: "many" }, "AGENT_MAX_ROUNDS"],
    [{ NO_SUCH_THING: 1 }, "NO_SUCH_THING"],
    [{ PLUGINS_DISABLED: "nonesuch" }, "nonesuch"],
    [{ LLM_FALLBACK_API_KEY: NEW_KEY }, "LLM_FALLBACK_API_BASE"],
    [{ PLUGINS_DISABLED: [] }, "no licence"],
  ]) {
    const refusal = await operator.call("PATCH /config", { PERSONA: "A ferryman", ...bad });
    expect(refusal).toMatchObject({ status: 400, error: expect.stringContaining(named) });
  }
  expect((await world.turn(A)).system).not.toContain("A ferryman");
  await world.restart();
  expect((await operator.items("/config")).filter(({ origin }) => origin === "console")).toEqual([]);
});

test("a token that is set in the console is checked at once, and takes effect at the next start", async () => {
  const { world, operator } = await consoleWorld({ env: { BOT_TOKEN: undefined } });
  const first = world.launch();
  await until("the console", () => operator.ok("GET /session").catch(() => false), 40);
  expect((await operator.ok("PATCH /config", { BOT_TOKEN: TOKEN })).needRestart).toEqual(["BOT_TOKEN"]);
  expect(await keyIn(operator, "BOT_TOKEN")).toMatchObject({ isSet: true, isLive: false, isPending: true });
  expect((await operator.ok("POST /doctor?platform=telegram")).items[0].status).toBe("ok");
  expect(world.telegram.callsTo("getUpdates")).toEqual([]);
  await first.kill("SIGTERM");
  await world.spawn();
  await world.send(A, MEMBER, "/help");
  expect((await keyIn(operator, "BOT_TOKEN")).isPending).toBe(false);
});

onSqlite("a stored key is sealed, serves `doctor` and `chat`, and follows or falls with the master key", async () => {
  const { world, operator } = await startConsole({ file: { LLM_API_KEY: true, LLM_MODEL: true } });
  await operator.ok("PATCH /config", { LLM_API_KEY: NEW_KEY, LLM_MODEL: "demo-model" });
  await world.stop();
  expect(isOnDisk(world.dataDir, NEW_KEY)).toBe(false);
  const used = () => new Set(world.model.requests.splice(0).map(({ key, body }) => `${key} ${body.model}`));
  expect((await skald(world, "rotate-key")).code).toBe(0);
  await skald(world, "doctor");
  expect(used()).toEqual(new Set([`${NEW_KEY} demo-model`]));
  const chat = runSkald(["chat"], world.env(), world.dataDir);
  chat.child.stdin.end("hello\n");
  await chat.exit;
  expect(used()).toEqual(new Set([`${NEW_KEY} demo-model`]));
  rmSync(join(world.dataDir, "secret.key"));
  expect((await skald(world, "rotate-key", "--discard")).code).toBe(0);
  await world.start();
  const { key, body } = await world.turn(A);
  expect([[NEW_KEY, MODEL_KEY].includes(key), body.model]).toEqual([false, "demo-model"]);
});

test("a downloaded backup restores with the settings and the chat page, and opens no ended session", async () => {
  const options = { env: { SECRET_KEY }, file: { LLM_API_KEY: true } };
  const { world, operator, adminOf } = await startConsole(options);
  const admin = await adminOf();
  await world.ask(A, "the first words");
  await operator.ok("PATCH /config", { LLM_API_KEY: NEW_KEY });
  const { id } = await operator.ok("POST /chat/files?name=a.bin", Buffer.from([0, 1, 2]));
  const file = join(world.dataDir, "copy.gz");
  writeFileSync(file, Buffer.from(await (await operator.raw("GET /backup")).arrayBuffer()));
  await admin.ok("DELETE /session");
  const heir = await consoleWorld(options);
  heir.world.telegram.continueFrom(world.telegram);
  expect((await skald(heir.world, "restore", file)).code).toBe(0);
  await heir.world.start();
  expect(await heir.world.turn(A)).toMatchObject({ key: NEW_KEY, prompt: expect.stringContaining("the first words") });
  expect((await heir.operator.ok(`GET /chat/files/${id}`)).text).toBe("\0\x01\x02");
  expect(await heir.operator.items("/sessions")).toEqual([]);
});

test("no path, command or unguarded address can be set, of Skald's own or of an outside plugin's", async () => {
  const risky = `DIR WORKDIR DIRECTORY PATH_PREFIX FILE FILENAME COMMAND BINARY PROGRAM ARGS HOST SERVER BASE URL DSN`;
  const config = {
    ...Object.fromEntries(risky.split(" ").map((name) => [`ACME_${name}`, setting.text().optional()])),
    ACME_FEED: setting.url().optional(),
    ACME_FEEDS: setting.list(setting.url()).optional(),
    ACME_API_BASE: setting.url().optional(),
    ACME_APPID: setting.secret().optional(),
    ACME_MARKED: setting.text().optional().meta({ console: false }),
    ACME_TOKEN: setting.secret().optional(),
    ACME_GREETING: setting.text().optional(),
    ACME_FILE_MB: setting.integer().optional(),
    ACME_SHOWN_URL: setting.url().optional().meta({ console: true }),
  };
  const plugins = [{ name: "acme", config, setup: () => ({}) }];
  const { operator } = await startConsole({ plugins, file: { LLM_PROVIDER: "openai_compatible", LLM_MODEL: true } });
  const all = await operator.items("/config");
  const free = all.filter(({ fileOnly, kind }) => !fileOnly && !["flag", "choice", "secret", "number"].includes(kind));
  // A new key that takes free text fails here, so that someone decides whether a session may set it.
  expect(free.map(({ key }) => key).filter((key) => !/_(IDS|MODEL)$/.test(key))).toEqual(
    `TIMEZONE PERSONA BOT_CALL_ALIASES ONEBOT_URL MATRIX_HOMESERVER
    LLM_API_BASE LLM_FALLBACK_API_BASE PLUGINS_DISABLED PRICES PRICE_CURRENCY
    E2B_TEMPLATE SHIPYARD_MEMORY SHIPYARD_PROFILE
    IMAGE_GEN_API_BASE MEMORY_EMBEDDING_API_BASE TRANSCRIBE_API_BASE CAPTION_API_BASE
    STICKER_SETS SPEECH_API_BASE SPEECH_VOICE DEFAULT_PERSONA
    ACME_GREETING ACME_SHOWN_URL`.split(/\s+/),
  );
  const fixed = all.filter(({ fileOnly }) => fileOnly).map(({ key }) => key);
  expect(fixed).toEqual(expect.arrayContaining(["ACME_APPID", "SECRET_KEY", "LOCAL_SANDBOX_ISOLATION"]));
  for (const key of fixed)
    expect((await operator.call("PATCH /config", { [key]: "x" })).error).toContain(`${key} can be set only in`);
  for (const name of ["LLM", "MEMORY_EMBEDDING"]) {
    const [provider, model] = [{ [`${name}_PROVIDER`]: "local" }, { [`${name}_MODEL`]: "/nowhere/model.gguf" }];
    expect((await operator.call("PATCH /config", { ...provider, ...model })).error).toContain("names a file");
    await operator.ok("PATCH /config", model);
    expect((await operator.call("PATCH /config", provider)).error).toContain("names a file");
  }
  await operator.ok("PATCH /config", { ACME_FILE_MB: "５", ACME_TOKEN: NEW_KEY });
});

test("the console says what each bundled plugin is for", () => {
  expect(Object.keys(PURPOSES).sort()).toEqual(BUNDLED_PLUGINS.map(({ name }) => name).sort());
});

test("every bundled section and key has Chinese words", () => {
  const names = sectionsOf(BUNDLED_PLUGINS).flatMap(([section, shape]) => [section, ...Object.keys(shape)]);
  const endpoints = names.flatMap((name) => (name !== "TAVILY_API_BASE" && /^(\w+)_API_BASE$/.exec(name)?.[1]) || []);
  expect([...names, ...endpoints].filter((name) => !CHINESE[name])).toEqual([]);
});

test.each([
  ["ONEBOT_URL", "ONEBOT_ACCESS_TOKEN", "ws://127.0.0.1:9"],
  ["MATRIX_HOMESERVER", "MATRIX_ACCESS_TOKEN", "http://127.0.0.1:9"],
])("%s passes the address guard, and a token does not follow it to another server", async (url, token, address) => {
  const { world, operator } = await startConsole();
  const refusalOf = async (patch) => (await operator.call("PATCH /config", patch)).error;
  expect(await refusalOf({ [url]: address, [token]: "its-own-token" })).toMatch(/private address/);
  await world.restart({ PRIVATE_NETWORK_ALLOWLIST: "http://127.0.0.1:9,http://127.0.0.1:19" });
  expect(await operator.ok("PATCH /config", { [url]: address, [token]: "its-own-token" })).toMatchObject({
    needRestart: [url, token],
  });
  expect(await refusalOf({ [url]: address.replace(":9", ":19") })).toContain(`so ${token} must change with it`);
});

import { readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { z } from "skald-bot/plugin";
import { expect, onTestFinished, test, vi } from "vitest";
import { MINUTE } from "../../src/lib/time.ts";
import { enterKey, keysLink, OFFICE, open, ownServer, reply, tell } from "../support/admin.ts";
import { isOnDisk, PNG, sendJson, serve, until } from "../support/helpers.ts";
import { ADMIN, BOT, direct, group, MEMBER, OPERATOR } from "../support/telegram.ts";
import { A, B, MODEL_KEY, runSkald, World } from "../support/world.ts";

const KEY = "sk-group-own-key-7391abcd";
const mention = (world, chat, text = "hi") => world.send(chat, MEMBER, `@${BOT.username} ${text}`);

async function start(config = {}, plugins = []) {
  const own = await ownServer();
  const defaults = { PRIVATE_NETWORK_ALLOWLIST: own.origin, PRIVATE_CHAT_ENABLED: true, LOG_LEVEL: "debug" };
  return { own, world: await World.start({ ...defaults, ...config }, plugins) };
}

async function expectUnseen(world, secret) {
  await world.stop();
  const seen = JSON.stringify([world.telegram.sent, world.model.requests.map(({ body }) => body), world.log]);
  expect(seen).not.toContain(secret);
  expect(isOnDisk(world.dataDir, secret)).toBe(false);
}

test("a group's key serves that group alone, and is deleted, hidden and never stored in the clear", async () => {
  const { world, own } = await start();
  expect(await enterKey(world, A, "Model", [`${own.base}/chat/completions`, ` ${KEY} `, "own-model"])).toContain(
    "own-model · …abcd",
  );
  await mention(world, A, `is ${KEY} ours?`);
  expect(own.model.requests.map(({ key, body }) => [key, body.model])).toEqual(Array(2).fill([KEY, "own-model"]));
  expect(own.model.requests[1].prompt).not.toContain(KEY);
  expect((await world.turn(B)).key).toBe(MODEL_KEY);
  const typed = world.telegram.updates.find(({ message }) => message?.text === ` ${KEY} `).message;
  expect(world.telegram.callsTo("deleteMessage")).toContainEqual({ chat_id: ADMIN.id, message_id: typed.message_id });
  await expectUnseen(world, KEY);
});

test("a failing key never falls back, its admin is told, and a reset restores the default", async () => {
  const { world, own } = await start();
  await enterKey(world, A, "Model", [own.base, KEY, "own-model"]);
  own.revoked.add(KEY);
  expect((await mention(world, A)).text).toContain("could not get an answer");
  expect((await world.sees(OFFICE, "the key that you set")).text).toContain("401");
  expect([world.model.requests, world.telegram.in(direct(OPERATOR))]).toEqual([[], []]);
  await enterKey(world, A, "Model", []);
  await world.press(OFFICE, "Reset", ADMIN);
  expect((await world.turn(A)).key).toBe(MODEL_KEY);
  await expectUnseen(world, KEY);
});

test("a failed check saves nothing and asks for the key again", async () => {
  const { world, own } = await start();
  own.revoked.add(KEY);
  expect(await enterKey(world, A, "Model", [own.base, KEY, "own-model"])).toMatch(/nothing was saved.*Send the key/s);
  expect((await world.turn(A)).key).toBe(MODEL_KEY);
  await expectUnseen(world, KEY);
});

test("a private address is refused when it is entered, and on every later request", async () => {
  const { world, own } = await start();
  expect(await enterKey(world, B, "Model", [`${world.modelUrl}/v1`])).toContain("private address");
  await enterKey(world, A, "Model", [own.base, KEY, "own-model"]);
  await world.restart({ PRIVATE_NETWORK_ALLOWLIST: undefined });
  await mention(world, A);
  expect([own.model.requests.length, world.model.requests.length]).toEqual([1, 0]);
});

test("a key sent at the wrong step, or before any, is kept nowhere", async () => {
  const { world, own } = await start();
  await tell(world, await keysLink(world, A));
  expect((await tell(world, KEY)).text).toContain("deleted that message");
  expect(await enterKey(world, A, "Model", [KEY])).toContain("not a base URL");
  expect(await enterKey(world, A, "Model", [own.base, "another-key-entirely", KEY])).toContain("not a model's name");
  await expectUnseen(world, KEY);
});

test("nor is one sent after /cancel or a timeout, while ordinary talk goes on", async () => {
  const { world, own } = await start();
  await enterKey(world, A, "Model", [own.base, "/cancel"]);
  expect((await tell(world, `here it is: ${KEY}`)).text).toContain("deleted that message");
  for (const text of ["own-key-12345", "key: AbCdEfGhIjKlMnOpQrStUvWxYz"])
    expect((await tell(world, text)).text).toContain("deleted");
  expect((await tell(world, "what is sk-learn?")).text).toBe("ok");
  await enterKey(world, A, "Model", [own.base]);
  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 6 * MINUTE, shouldAdvanceTime: true });
  onTestFinished(() => vi.useRealTimers());
  expect((await tell(world, "tiny key")).text).toContain("deleted that message");
  expect(world.model.requests).toHaveLength(1);
  await expectUnseen(world, KEY);
});

test("rights are checked at the link and at every step", async () => {
  const { world, own } = await start();
  for (const link of [await keysLink(world, A), `/start keys${ADMIN.id}`, "/start keys-5", "/start keysNaN"]) {
    expect(await world.send(direct(MEMBER), MEMBER, link)).toMatchObject({
      text: expect.stringContaining("for the admins"),
      buttons: [],
    });
  }
  await enterKey(world, A, "Model", [own.base, KEY]);
  world.telegram.admins.delete(ADMIN.id);
  expect((await tell(world, "own-model")).text).toContain("for the admins");
  expect(own.model.requests).toEqual([]);
});

test("an image key is checked with a free call, and then draws for that group", async () => {
  const calls = [];
  const origin = await serve(({ url, headers }, response) => {
    calls.push([url, headers.authorization]);
    sendJson(response, 200, { data: [{ b64_json: PNG.toString("base64") }] });
  });
  const world = await World.start({ PRIVATE_NETWORK_ALLOWLIST: origin });
  await enterKey(world, A, "Images", [`${origin}/v1`, KEY, "painter"]);
  expect((await world.turn(B)).tools).not.toContain("generate_image");
  await world.call(A, "generate_image", { prompt: "a ferry" });
  expect(calls).toEqual(["/v1/models", "/v1/images/generations"].map((path) => [path, `Bearer ${KEY}`]));
});

test("a skill's secret is entered with a warning, reaches the sandbox and is hidden in its output", async () => {
  const { world } = await start({ SANDBOX_PROVIDER: "local", LOCAL_SANDBOX_ISOLATION: "none" });
  await world.send(
    A,
    ADMIN,
    "/add_skill ---\nname: tides\ndescription: Tides.\nsecrets: [TIDE_KEY]\n---\nLook them up.",
  );
  expect(await enterKey(world, A, "TIDE_KEY", ["a pass phrase"])).toContain("run code");
  const command = 'echo "<$TIDE_KEY>"; printf %s "$TIDE_KEY" | wc -c';
  expect(await world.call(A, "run_shell", { command })).toMatch(/<\[redacted\]>\s+13/);
  expect(await world.call(B, "run_shell", { command })).toMatch(/<>\s+0/);
  await expectUnseen(world, "a pass phrase");
});

test("a byok group gets nothing of the operator's", async () => {
  const service = { name: "paid", label: "Paid", dailyLimit: 0, operator: { apiKey: "operator-paid-key" } };
  const tools = [
    {
      name: "paid",
      description: "Costs.",
      parameters: z.object({}),
      offered: (chat) => chat.has(service),
      run: () => "",
    },
  ];
  const { world, own } = await start({ GROUP_ACCESS: "byok" }, [
    { name: "extra", setup: () => ({ tools, services: [service] }) },
  ]);
  const stranger = group(9);
  expect((await mention(world, stranger)).text).toContain("needs its own model key");
  await enterKey(world, stranger, "Model", [own.base, KEY, "own-model"]);
  await mention(world, stranger);
  expect(own.model.requests[1].tools).not.toContain("paid");
  expect(world.model.requests).toEqual([]);
  expect((await world.turn(A)).tools).toContain("paid");
});

test("a move to a supergroup carries keys, settings, tools, tasks, usage and the log along", async () => {
  const [small, grown] = [{ id: -501, type: "group", title: "Small" }, group(9)];
  const { world, own } = await start({ ALLOWED_CHAT_IDS: small.id });
  await enterKey(world, small, "Model", [own.base, KEY, "own-model"]);
  await reply(world, small, await open(world, small, "Persona"), "A ferryman");
  await open(world, small, "Tools", "get_current_time");
  await world.send(small, MEMBER, "/remind 1h cross over");
  await mention(world, small);
  world.telegram.say(small, ADMIN, "", { migrate_to_chat_id: grown.id });
  await mention(world, grown);
  const { key, system, tools } = own.model.requests[2];
  expect([key, system.includes("A ferryman"), tools.includes("get_current_time")]).toEqual([KEY, true, false]);
  expect((await world.send(grown, MEMBER, "/tasks")).text).toContain("cross over");
  expect((await world.send(grown, MEMBER, "/usage")).text).toContain("Tokens: 200");
  expect((await open(world, grown, "Change log")).text).toContain("…abcd");
  await enterKey(world, grown, "Model", []);
  await world.press(OFFICE, "Reset", ADMIN);
  expect((await world.turn(grown)).key).toBe(MODEL_KEY);
});

test("rotation keeps every key usable, and the earlier master key no longer opens the data", async () => {
  const { world, own } = await start();
  await enterKey(world, A, "Model", [own.base, KEY, "own-model"]);
  await world.stop();
  const file = join(world.dataDir, "secret.key");
  const earlier = readFileSync(file, "utf8");
  expect(await runSkald(["rotate-key"], world.env(), world.dataDir).exit).toBe(0);
  // As if the process had died just before its last step.
  renameSync(file, `${file}.next`);
  writeFileSync(file, earlier);
  await world.start();
  await expect(world.restart({ SECRET_KEY: earlier.trim() })).rejects.toThrow("not the master key");
  const SECRET_KEY = "a new key from the environment";
  expect(
    await runSkald(["rotate-key"], world.env({ SECRET_KEY: undefined, NEW_SECRET_KEY: SECRET_KEY }), world.dataDir)
      .exit,
  ).toBe(0);
  await world.restart({ SECRET_KEY });
  await mention(world, A);
  expect(own.model.requests.at(-1).key).toBe(KEY);
  expect((await tell(world, "hello")).text).toBe("ok");
});

test("over any sequence of changes, a key reaches its own endpoint alone and a setting its own group", async () => {
  const servers = [await ownServer(), await ownServer()];
  const world = await World.start({
    GROUP_ACCESS: "open",
    PRIVATE_NETWORK_ALLOWLIST: servers.map(({ origin }) => origin),
  });
  const models = [world.model, ...servers.map(({ model }) => model)];
  const homeOf = new Map([[MODEL_KEY, world.model]]);
  let serial = 0;

  async function enter(state, server, steps) {
    // Live checks are limited by the minute.
    vi.setSystemTime(Date.now() + MINUTE);
    const key = `sk-random-sequence-${++serial}`;
    homeOf.set(key, server.model);
    await enterKey(world, state.chat, "Model", [server.base, key, "own-model"].slice(0, steps));
    if (steps === 3) state.key = key;
  }
  const acts = {
    enter: (state, server) => enter(state, server, 3),
    abandon: (state, server) => enter(state, server, 1 + (serial % 2)),
    async reset(state) {
      await enterKey(world, state.chat, "Model", []);
      if (state.key !== MODEL_KEY) await world.press(OFFICE, "Reset", ADMIN);
      state.key = MODEL_KEY;
    },
    async persona(state) {
      state.persona = `persona-${++serial}.`;
      await reply(world, state.chat, await open(world, state.chat, "Persona"), state.persona);
    },
    async toggle(state) {
      await open(world, state.chat, "Tools", "get_current_time");
      state.clock = !state.clock;
    },
    async turn({ chat, key, persona, clock }) {
      const mark = `question-${++serial}.`;
      await mention(world, chat, mark);
      const request = homeOf.get(key).requests.find(({ question }) => question.includes(mark));
      const seen = [request.key, /persona-\d+\./.exec(request.system)?.[0], request.tools.includes("get_current_time")];
      expect(seen).toEqual([key, persona, clock]);
    },
  };

  vi.useFakeTimers({ toFake: ["Date"], shouldAdvanceTime: true });
  onTestFinished(() => vi.useRealTimers());
  const step = fc.tuple(fc.constantFrom(...Object.keys(acts)), fc.nat(1), fc.nat(1));
  const sequence = fc.asyncProperty(fc.array(step, { minLength: 4, maxLength: 10 }), async (steps) => {
    const states = [0, 1].map(() => ({ chat: group(100 + ++serial), key: MODEL_KEY, persona: undefined, clock: true }));
    for (const [act, chat, server] of steps) await acts[act](states[chat], servers[server]);
    for (const state of states) await acts.turn(state);
    for (const model of models) expect(model.requests.filter(({ key }) => homeOf.get(key) !== model)).toEqual([]);
  });
  await fc.assert(sequence, { numRuns: 12, endOnFailure: true });
  await until("a check to have been made", () => servers.every(({ model }) => model.requests.length));
}, 120_000);

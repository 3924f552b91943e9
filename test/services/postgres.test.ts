import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { numberOfRef } from "../../src/api/ids.ts";
import { Store } from "../../src/store/index.ts";
import { openPostgres } from "../../src/store/postgres.ts";
import { precompiled } from "../../src/store/precompiled.ts";
import { storeContract } from "../store/contract.ts";
import { featureContract } from "../store/features.ts";
import { stepsContract } from "../store/steps.ts";
import { deferred, freePort, sleep, until } from "../support/helpers.ts";
import { expectLife, live, SECRET_KEY, skald, tavilyStandIn } from "../support/life.ts";
import { inMemory, MEI, MemoryChannel } from "../support/memory-channel.ts";
import { never } from "../support/model.ts";
import { createDatabase, startPostgres } from "../support/postgres.ts";
import { ADMIN, group, inTopic, MEMBER, OPERATOR } from "../support/telegram.ts";
import { A, B, World } from "../support/world.ts";

let server: Awaited<ReturnType<typeof startPostgres>>;
beforeAll(async () => {
  server = await startPostgres();
});
afterAll(() => server.remove());

const onPostgres = async (config = {}) => World.create({ DATABASE_URL: await createDatabase(server.url), ...config });
const isPolling = ({ stdout }) => stdout.includes("listening now");

async function launchAll(world, configs = [{}, {}, {}]) {
  const bots = configs.map((config) => world.launch(config));
  await until("all to run", () => bots.every(({ stdout }) => stdout.includes('"running"')) && bots.some(isPolling), 60);
  return bots;
}

describe("the store", () => {
  async function open() {
    const log = { warn() {} };
    const store = await Store.open(await openPostgres(await createDatabase(server.url), { log, claim: "bot" }));
    onTestFinished(() => store.close());
    return store;
  }
  storeContract(open);
  featureContract(open);
  stepsContract(open);

  test.each([
    ["the commit", async () => {}],
    ["the next query", (store) => store.meta.get("kept")],
  ])("a write that nobody waits for fails its transaction at %s, with its own error", async (_, next) => {
    const store = await open();
    const add = precompiled((db, key) => db.insertInto("limits").values({ key, free_at: 0, used_at: 0 }));
    const twice = store.transaction(async (inside) => {
      for (const key of ["a", "b", "b", "c"]) await add(inside.db, key);
      await next(inside);
    });
    await expect(twice).rejects.toMatchObject({ code: "23505" });
    await store.transaction(({ db }) => add(db, "d"));
    await expect(add(store.db, "d")).rejects.toMatchObject({ code: "23505" });
    expect(await store.db.selectFrom("limits").select("key").execute()).toEqual([{ key: "d" }]);
  });
});

test("backup and restore move a bot from SQLite to PostgreSQL, and back, whole", async () => {
  const tavily = await tavilyStandIn();
  const config = { SECRET_KEY, ...tavily.config };
  let world = await World.start(config);
  await live(world);
  for (const heir of [await onPostgres(config), await World.create(config)]) {
    const file = join(world.dataDir, "copy.gz");
    expect((await skald(world, "backup", file)).code).toBe(0);
    expect((await skald(world, "restore", file, "--force")).said).toContain("running");
    await world.stop();
    expect(await skald(heir, "restore", file)).toEqual({ code: 0, said: expect.stringContaining("Restored") });
    expect((await skald(heir, "restore", file, "--force")).code).toBe(0);
    heir.telegram.continueFrom(world.telegram, world.config.DATABASE_URL ? 20_000 : 10_000);
    await heir.start();
    await expectLife(heir, tavily);
    world = heir;
  }
});

test("over three processes one polls, a task fires once, and limits, /stop and a sandbox hold", async () => {
  const sandbox = { SANDBOX_PROVIDER: "local", LOCAL_SANDBOX_ISOLATION: "none" };
  const world = await onPostgres({
    USER_TURNS_PER_MINUTE: 0,
    GROUP_DAILY_TOKENS: 2500,
    GROUP_ACCESS: "open",
    ...sandbox,
  });
  const bots = await launchAll(world);
  expect(bots.filter(isPolling)).toHaveLength(1);

  // With nothing else to do, the one that polls would answer everything itself.
  const busy = deferred();
  world.model.script = () => busy.promise.then(() => ({ text: "At last" }));
  for (let n = 10; n < 18; n++) world.telegram.mention(group(n), MEMBER, "take your time");
  await until("eight slow turns", () => world.model.requests.length === 8);
  await world.send(A, MEMBER, "/remind 2s only once");
  for (let n = 1; n <= 6; n++) {
    expect(await world.call(A, "run_shell", { command: "echo x >> marks; wc -l < marks" })).toMatch(
      new RegExp(`^${n}$`, "m"),
    );
  }
  await world.sees(A, "⏰ only once");
  for (let n = 0; n < 4; n++) {
    const asked = world.model.requests.length;
    world.model.script = never;
    world.telegram.mention(group(1), MEMBER, "endless", { message_thread_id: 10 + n, is_topic_message: true });
    const request = await until(
      "the request",
      () => world.model.requests[asked] || world.telegram.textsIn(A).join().includes("budget"),
    );
    if (request === true) break;
    await world.send(A, MEMBER, "/stop", { message_thread_id: 10 + n, is_topic_message: true });
    await until("the request to be dropped", () => request.aborted);
  }
  world.model.script = () => ({ text: "Costly", tokens: 1000 });
  for (let n = 0; n < 6; n++) world.telegram.mention(B, MEMBER, "spend");
  await world.send(B, MEMBER, "/start");
  expect(world.telegram.textsIn(B).filter((text) => text === "Costly")).toHaveLength(3);
  expect(world.telegram.textsIn(A).filter((text) => text.startsWith("⏰"))).toHaveLength(1);
  expect(bots.filter(({ stdout }) => stdout.includes('"msg":"turn"')).length).toBeGreaterThan(1);
  busy.resolve();
  expect(await Promise.all(bots.map((bot) => bot.kill("SIGTERM")))).toEqual([0, 0, 0]);
});

test("without the database nothing is acknowledged and every process is unhealthy, until it is back", async () => {
  const world = await onPostgres();
  const ports = [await freePort(), await freePort()];
  await launchAll(
    world,
    ports.map((HTTP_PORT) => ({ HTTP_PORT })),
  );
  const statuses = () =>
    Promise.all(ports.map(async (port) => (await fetch(`http://127.0.0.1:${port}/healthz`)).status));
  const allAre = (status) =>
    until(`status ${status}`, async () => (await statuses()).every((each) => each === status), 40);
  await allAre(200);
  await server.stop();
  try {
    world.telegram.mention(A, MEMBER, "hello");
    await allAre(503);
    await sleep(2000);
    expect(world.telegram.unacknowledged).toBe(1);
  } finally {
    await server.start();
  }
  await world.sees(A, "ok", 40);
  await allAre(200);
});

test("1,000 questions in 100 groups outlive killed workers, a killed poller and a database crash", async () => {
  const groups = Array.from({ length: 100 }, (_, n) => group(n + 1));
  const world = await onPostgres({ GROUP_ACCESS: "open", STREAM_ENABLED: false });
  const { telegram, model } = world;
  model.script = async ({ question }) => {
    await sleep((model.requests.length * 37) % 300);
    return { text: `Answer ${/question (\d+)/.exec(question)[1]}` };
  };
  const bots = await launchAll(world);

  // A send is in flight from Telegram's taking it until the bot has recorded that, so each blow may repeat a chat's last.
  const mayRepeat = new Set();
  const blow = async (strike) => {
    const before = telegram.sent.length;
    for (const chat of groups) mayRepeat.add(telegram.in(chat).at(-1));
    await strike();
    // The last calls of a dead process arrive late, and by then a survivor may have made the repeat.
    await sleep(300);
    for (const message of telegram.sent.slice(before)) mayRepeat.add(message);
  };
  const replace = (bot) =>
    blow(async () => {
      await bot.kill();
      bots[bots.indexOf(bot)] = world.launch();
    });
  const lastPoller = () => until("a poller", () => bots.find(isPolling), 30);
  const blows = {
    2: () => replace(bots.find((bot) => !isPolling(bot))),
    4: async () => replace(await lastPoller()),
    6: () =>
      blow(server.stop)
        .then(() => sleep(2000))
        .then(server.start),
    8: async () => replace(await lastPoller()),
    9: () => replace(bots[0]),
  };
  for (let round = 0; round < 10; round++) {
    const answered = telegram.sent.length;
    for (const chat of groups) telegram.mention(chat, MEMBER, `question ${round}`);
    await until("the round to be under way", () => telegram.sent.length >= answered + 40, 90);
    await blows[round]?.();
  }
  await until("every last answer", () => groups.every((chat) => telegram.textsIn(chat).includes("Answer 9")), 150);

  const expected = Array.from({ length: 10 }, (_, round) => `Answer ${round}`);
  const repeated = [];
  for (const chat of groups) {
    const sent = telegram.in(chat);
    const isRepeated = (message, index) => message.text === sent[index + 1]?.text;
    repeated.push(...sent.filter(isRepeated));
    expect(sent.filter((message, index) => !isRepeated(message, index)).map(({ text }) => text)).toEqual(expected);
  }
  expect(repeated.filter((message) => !mayRepeat.has(message))).toEqual([]);
  // Eight for each of four kills, and for each process when the database crashes.
  expect(repeated.length).toBeLessThanOrEqual(8 * (4 + bots.length));
  console.log(`${repeated.length} of 1,000 answers were repeated; the model was asked ${model.requests.length} times.`);
}, 600_000);

test("/stop gets through while waiting turns hold every worker", async () => {
  const world = await onPostgres({ GROUP_ACCESS: "open", MAX_CONCURRENT_TURNS: 1 });
  await launchAll(world, [{}]);
  world.model.script = never;
  for (let n = 1; n <= 40; n++) world.telegram.mention(group(n), MEMBER, "endless");
  await until("the request", () => world.model.requests[0]);
  expect((await world.send(A, MEMBER, "/stop")).text).toBe("Stopped.");
});

test("a slow turn in one process steps aside for a question that another took in, and /reload reaches both", async () => {
  const world = await onPostgres();
  const CONFIG_FILE = join(world.dataDir, "config.json");
  writeFileSync(CONFIG_FILE, "{}");
  const bots = await launchAll(world, [{ CONFIG_FILE }, { CONFIG_FILE }]);
  world.model.script = ({ question }) => (question.includes("quick") ? { text: "Passed" } : never());
  const topics = Array.from({ length: 8 }, (_, n) => inTopic(10 + n));
  for (const topic of topics) world.telegram.mention(A, MEMBER, "slow", topic);
  await sleep(7000);
  for (const topic of topics) world.telegram.mention(A, ADMIN, "quick", topic);
  await until(
    "every quick answer",
    () => world.telegram.textsIn(A).filter((text) => text === "Passed").length === topics.length,
  );
  writeFileSync(CONFIG_FILE, '{ "PERSONA": "A beekeeper" }');
  await world.send(B, OPERATOR, "/reload");
  await until("both to reload", () => bots.every(({ stdout }) => stdout.includes('"changed":["PERSONA"]')));
});

test("a channel that sends over its own socket is served by the process that listens, and then by the next", async () => {
  const channels = [new MemoryChannel(), new MemoryChannel()].map((channel) =>
    Object.assign(channel, { ownSocket: true }),
  );
  const config = { DATABASE_URL: await createDatabase(server.url), SECRET_KEY };
  const { world: first } = await inMemory(config, [], channels[0]);
  const hosts = [];
  const keepHost = {
    name: "extra",
    setup: (given) => {
      hosts.push(given);
      return {};
    },
  };
  const starting = inMemory(config, [keepHost], channels[1]);
  await channels[0].ask("club", MEI, "@skald hello");
  await (await (await until("the second process", () => hosts[0])).chat(-numberOfRef("mem:club"))).send(
    "From the second",
  );
  await channels[0].sees("club", "From the second");
  expect([channels[1].isListening, channels[1].sent]).toEqual([false, []]);
  await first.stop();
  await starting;
  expect((await channels[1].ask("choir", MEI, "@skald hello", { where: { key: "later" } })).text).toBe("ok");
});

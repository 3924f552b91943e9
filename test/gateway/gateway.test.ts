import { SetupError, z } from "skald-bot/plugin";
import { expect, test } from "vitest";
import { numberOfRef } from "../../src/api/ids.ts";
import { freePort, sleep, until } from "../support/helpers.ts";
import { BOSS, inMemory, MEI, MemoryChannel, ROOT, withParts } from "../support/memory-channel.ts";
import { MEMBER, OPERATOR } from "../support/telegram.ts";
import { A, World } from "../support/world.ts";

const BESIDE = { ALLOWED_CHAT_IDS: `${A.id},mem:${A.id}`, ADMIN_IDS: OPERATOR.id };

test("two platforms run in one process, and nothing crosses between them, even under the same ids", async () => {
  const channel = new MemoryChannel();
  const world = await World.start(BESIDE, [channel.plugin]);
  const [twin, impostor] = [String(A.id), String(OPERATOR.id)];
  world.telegram.say(A, MEMBER, "the key is under the zinc bucket");
  await world.ask(A, "hello");
  world.model.script = () => ({ text: "Over here" });
  const asked = await channel.say(twin, impostor, "@skald where is the key?", { where: { topic: "a thread" } });
  expect(await channel.sees(twin, "Over here")).toMatchObject({ replyTo: asked, topic: "a thread", kind: "group" });
  expect(world.model.requests.at(-1).prompt).not.toContain("zinc");
  expect((await channel.ask(twin, impostor, "/status")).text).toContain("Only the bot's operators");
  expect(world.telegram.textsIn(A)).not.toContain("Over here");
});

test("plugins see numbers, which lead back to the platform's ids after a restart", async () => {
  const seen = [];
  const remind = {
    name: "later",
    description: "Later.",
    async run({ chat, speaker, message }) {
      seen.push(chat.id, speaker.id, chat.can("edit"), chat.bot.id);
      await chat.timers.set("t", { at: undefined, data: message.id });
      return "Noted";
    },
  };
  const hosts = [];
  const parts = { commands: [remind], onTimer: ({ data }) => ({ say: "Now", replyTo: data }) };
  const setup = (given) => {
    hosts.push(given);
    return parts;
  };
  const { world, channel } = await inMemory({}, [{ name: "extra", setup }]);
  const { replyTo } = await channel.ask("club", MEI, "/later", { where: { topic: "t/1" } });
  expect(seen).toEqual([-numberOfRef("mem:club"), numberOfRef("mem:mei"), false, numberOfRef("mem:bot")]);
  await world.restart();
  const host = hosts.at(-1);
  const { timers } = await host.chat(seen[0]);
  await timers.set("t", { ...(await timers.list())[0], at: Date.now() });
  expect(await channel.sees("club", "Now")).toMatchObject({ replyTo, topic: "t/1" });

  const refs = async () =>
    (await host.database().selectFrom("skald_refs").select("ref").execute()).map(({ ref }) => ref);
  await channel.say("club", MEI, "small talk", { id: "kept" });
  expect(await refs()).toContain("kept");
  await channel.forget("club", MEI);
  expect(await refs()).not.toContain("kept");
});

test("an event is dropped if its sender's number belongs to someone else", async () => {
  const claim = (host) =>
    host
      .database()
      .insertInto("skald_identities")
      .values({ id: numberOfRef("mem:mei"), ref: "qq:1" })
      .execute();
  const { world, channel } = await inMemory({}, [{ name: "extra", setup: (host) => ({ start: () => claim(host) }) }]);
  await channel.say("club", MEI, "@skald from the second claimant");
  await channel.ask("club", BOSS, "@skald hello");
  expect(world.model.requests.map(({ prompt }) => prompt.includes("second claimant"))).toEqual([false]);
  expect(world.log).toContain("is taken by another id");
});

test("operators are reached before they have written, and allow groups by name or by what they belong to", async () => {
  const { channel } = await inMemory({ ALLOWED_CHAT_IDS: "mem:server" });
  expect((await channel.ask("lobby", MEI, "@skald hi", { where: { parent: "server" } })).text).toBe("ok");
  expect((await channel.ask("Den", MEI, "@skald hi")).text).toContain("not allowed");
  expect(await channel.sees(ROOT, "wants to use the bot")).toMatchObject({ kind: "private" });
  await channel.ask(ROOT, ROOT, "/whitelist add mem:Den");
  expect((await channel.ask("Den", MEI, "@skald hi")).text).toBe("ok");
  expect((await channel.ask(MEI, MEI, "/start")).text).toContain("mem:mei");
});

test("one platform's outage or bad token stops no other, and each reports its own health", async () => {
  const [late, wrong] = [new MemoryChannel(), new MemoryChannel("wrong")];
  late.intercept = () => Promise.reject(new Error("no route to host"));
  wrong.intercept = () => Promise.reject(new SetupError("WRONG_TOKEN was refused"));
  const HTTP_PORT = await freePort();
  const world = await World.start({ ...BESIDE, HTTP_PORT }, [late.plugin, wrong.plugin]);
  const health = async () => (await fetch(`http://127.0.0.1:${HTTP_PORT}/healthz`)).json();
  await world.ask(A, "hello");
  expect(await health()).toMatchObject({ ok: true, channels: { telegram: true, mem: false, wrong: false } });
  expect(world.log).toContain("WRONG_TOKEN was refused");
  late.intercept = () => {};
  await late.ask(String(A.id), MEI, "@skald hello");
  expect((await health()).channels.mem).toBe(true);
});

test("a send that fails in an unknown way is tried again, and holds up no other platform", async () => {
  const channel = new MemoryChannel();
  const world = await World.start(BESIDE, [channel.plugin]);
  let failures = 0;
  channel.intercept = () => Promise.reject(new TypeError(`fetch failed ${++failures}`));
  await channel.say(String(A.id), MEI, "/help");
  await until("a second try", () => failures > 1);
  await world.ask(A, "hello");
  channel.intercept = () => {};
  await channel.sees(String(A.id), "/remind");
});

test.each([
  [{ name: "telegram" }, "the name telegram is taken"],
  [{ send: undefined }, "send"],
])("a plugin's channel with %j is refused at the start", async (fault, cause) => {
  const channel = Object.assign(new MemoryChannel(), fault);
  await expect(World.start({}, [channel.plugin])).rejects.toThrow(cause);
});

test("answers and files keep to the channel's limits, and one of over ten messages is a start and a file", async () => {
  const attach = {
    name: "attach",
    description: "Attaches.",
    parameters: z.object({}),
    run: (_, { chat }) => chat.sendFile("big.bin", Buffer.alloc(2 ** 20 + 1)),
  };
  const { world, channel } = await inMemory({}, withParts({ tools: [attach] }));
  const words = (count) => `${"**word** ".repeat(count)}Finale`;
  world.model.script = ({ results }) => (results.length ? { text: words(1900) } : { calls: [["attach", {}]] });
  await channel.say("club", MEI, "@skald go");
  await channel.sees("club", "Finale");
  expect([channel.in("club").length, world.model.requests[1].results[0]]).toEqual([
    10,
    expect.stringContaining("1 MB"),
  ]);

  world.model.script = () => ({ text: words(2100) });
  await channel.say("choir", MEI, "@skald go");
  const { file } = await until("the file", () => channel.in("choir").find((message) => message.file));
  await sleep(50);
  expect([channel.in("choir").length, Buffer.from(file.bytes).toString()]).toEqual([2, words(2100)]);
  expect(channel.in("choir")[0].text).toMatch(/^word word.*in the file/s);
});

test("people who join reach onJoin, in allowed chats alone", async () => {
  const joined = [];
  const onJoin = (members, chat) => void joined.push([chat.title, ...members.map(({ name }) => name)]);
  const world = await World.start({ ALLOWED_CHAT_IDS: A.id }, withParts({ onJoin }));
  for (const chat of [{ ...A, id: -5, title: "Elsewhere" }, A])
    world.telegram.say(chat, MEMBER, "", { text: undefined, new_chat_members: [MEMBER] });
  await world.ask(A, "hello");
  expect(joined).toEqual([[A.title, MEMBER.first_name]]);
});

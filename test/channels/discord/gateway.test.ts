// Staying connected, and missing nothing while it is not.
import { expect, test } from "vitest";
import { MISSED } from "../../../src/api/platform.ts";
import { waitAfter } from "../../../src/channels/discord/identify.ts";
import { examine } from "../../../src/channels/discord/index.ts";
import { SetupError } from "../../../src/lib/errors.ts";
import { plainText } from "../../../src/lib/text/rich-text.ts";
import { DAY, HOUR } from "../../../src/lib/time.ts";
import { until } from "../../support/helpers.ts";
import { ADMIN, BIT, bits, MEMBER, OTHER_ROOM, ROOM, SERVER } from "./fake-discord.ts";
import { Refusal } from "./fake-rules.ts";
import { accessTo, connected, Rig, startDiscord } from "./support.ts";

const lines = (count: number) => Array.from({ length: count }, (_, n) => `line ${n}`);

test("a socket that goes deaf is noticed, reported as unhealthy, and resumed", async () => {
  const rig = new Rig(await startDiscord());
  rig.discord.gateway.heartbeatMs = 200;
  await rig.start();
  rig.discord.gateway.heartbeatMs = 45_000;
  rig.discord.gateway.deafen();
  rig.discord.say(ROOM, MEMBER, "into the void");
  await until("bad health", () => !rig.channel.isReceiving());
  await rig.hears("into the void");
  expect([rig.discord.gateway.story, rig.channel.isReceiving()]).toEqual([["identify", "resume"], true]);
});

test("it resumes when it is cut off, when it is asked to, and in a new process", async () => {
  const rig = await Rig.start();
  const { discord } = rig;
  for (const act of [
    () => discord.gateway.cut(),
    () => discord.gateway.askToReconnect(),
    () => rig.stop().then(() => rig.start()),
  ]) {
    const before = discord.gateway.story.length;
    await act();
    discord.say(ROOM, MEMBER, "still here");
    await until("a resume", () => discord.gateway.story.length > before);
  }
  await until("all three", () => rig.events.length === 3);
  expect(discord.gateway.story).toEqual(["identify", "resume", "resume", "resume"]);
  expect(rig.events.at(-1)).toMatchObject({ title: "Harbour #room-1", parent: SERVER });
});

test("what could not be stored comes again at the next start", async () => {
  const rig = await Rig.start();
  rig.onBatch = () => Promise.reject(new Error("the disk is full"));
  rig.discord.say(ROOM, MEMBER, "do not lose this");
  await expect(rig.ended).rejects.toThrow("the disk is full");
  rig.onBatch = () => {};
  await rig.start();
  await rig.hears("do not lose this");
});

test("after a session's end, channels, threads and private chats are fetched, in order and before live talk", async () => {
  const rig = new Rig(await startDiscord());
  const { discord } = rig;
  discord.say(OTHER_ROOM, MEMBER, "from before the first start");
  await rig.start();
  await rig.read(discord.privateChannel(MEMBER), MEMBER, "hello");
  await rig.channel.send({ chat: ADMIN.id, kind: "private" }, plainText("A notice"), {});
  await rig.stopForLong();
  for (const text of lines(250)) discord.say(ROOM, MEMBER, text);
  discord.say(discord.thread(ROOM), MEMBER, "in a thread");
  discord.say(OTHER_ROOM, MEMBER, "next door");
  for (const from of [MEMBER, ADMIN]) discord.say(discord.privateChannel(from), from, "in private");
  await rig.start();
  discord.say(ROOM, MEMBER, "line 250");
  await until("all of it", () => rig.events.length >= 256);
  expect(rig.texts.filter((text) => text.startsWith("line"))).toEqual(lines(251));
  expect(rig.texts.filter((text) => !text.startsWith("line")).sort()).toEqual([
    "hello",
    "in a thread",
    "in private",
    "in private",
    "next door",
  ]);
});

test("only the newest 1,000 of the last day are fetched", async () => {
  const rig = await Rig.start();
  await rig.stopForLong();
  rig.discord.say(OTHER_ROOM, MEMBER, "too old", { at: Date.now() - DAY - HOUR });
  rig.discord.say(OTHER_ROOM, MEMBER, "old enough", { at: Date.now() - DAY + HOUR });
  for (const text of lines(MISSED.messages + 20)) rig.discord.say(ROOM, MEMBER, text);
  await rig.start();
  await until("both channels", () => rig.events.length > MISSED.messages);
  expect(rig.texts.toSorted()).toEqual([...lines(MISSED.messages + 20).slice(20), "old enough"].sort());
});

test("a gap that cannot be fetched holds up nothing, and is still filled after live talk and a restart", async () => {
  const rig = await Rig.start();
  const { discord } = rig;
  await rig.stopForLong();
  discord.say(ROOM, MEMBER, "missed");
  discord.say(OTHER_ROOM, MEMBER, "not for the bot's eyes");
  discord.change(OTHER_ROOM, { permission_overwrites: [{ id: SERVER, allow: "0", deny: bits(BIT.view) }] });
  discord.before = ({ path }) =>
    path === `/channels/${ROOM.id}/messages` && Promise.reject(new Refusal(502, undefined, "Bad Gateway"));
  await rig.start();
  discord.say(ROOM, MEMBER, "live");
  await rig.hears("live");
  await rig.stop();
  discord.before = () => {};
  await rig.start();
  await rig.hears("missed");
  expect([rig.texts, discord.gateway.story.at(-1)]).toEqual([["live", "missed"], "resume"]);
});

test("a crash loop starts fewer than 1,000 sessions a day, and never two in five seconds", () => {
  const starts = [];
  for (let now = 0; now < DAY; starts.push(now))
    now +=
      100 +
      waitAfter(
        starts.slice(-200).filter((time) => now - time < HOUR),
        now,
      );
  expect(starts.length).toBeLessThan(800);
  expect(Math.min(...starts.slice(1).map((time, n) => time - starts[n]))).toBeGreaterThan(5000);
});

test.each([
  ["an earlier process started many", (rig) => rig.state.save({ starts: Array(20).fill(Date.now()) })],
  ["Discord says that few are left", (rig) => Object.assign(rig.discord, { startsLeft: 3 })],
])("it waits with a new session when %s", async (_, arrange) => {
  const rig = new Rig(await startDiscord());
  const warnings = [];
  await arrange(rig);
  await rig.listen({ log: { warn: (fields) => warnings.push(fields) } });
  expect((await until("a warning", () => warnings[0])).seconds).toBeGreaterThan(60);
  expect(rig.discord.gateway.story).toEqual([]);
});

test("a bad token and a missing intent end the channel, and both it and the doctor give the fix", async () => {
  const rig = new Rig(await startDiscord());
  const { discord } = rig;
  const failures = async (access = {}) =>
    (await examine(accessTo(discord, access))).filter(({ status }) => status !== "ok");
  expect([await failures(), await failures({ token: `Bot ${discord.env.DISCORD_TOKEN}` })]).toEqual([[], []]);
  await expect(connected(discord, rig.state, { token: "wrong" })).rejects.toThrow(SetupError);
  expect(await failures({ token: "wrong" })).toMatchObject([{ fix: expect.stringContaining("Reset Token") }]);

  discord.gateway.privileged = 0;
  await rig.listen();
  const error = await rig.ended.catch((failure) => failure);
  expect([error instanceof SetupError, error.message]).toEqual([
    true,
    expect.stringContaining("switch on Message Content Intent"),
  ]);
  discord.kickBot();
  expect(await failures()).toMatchObject([
    { status: "fail", fix: expect.stringContaining("Message Content Intent") },
    { status: "warn", fix: expect.stringContaining("oauth2/authorize") },
  ]);
  expect([discord.gateway.story, rig.state.values.has("starts")]).toEqual([[4014], true]);
});

test("a token that is reset while it runs ends the channel", async () => {
  const rig = await Rig.start();
  rig.discord.gateway.closeWith(4004);
  await expect(rig.ended).rejects.toThrow("Reset Token");
});

test.each([
  ["breaks off", () => new Response(new ReadableStream({ pull: (stream) => stream.error(new Error("reset")) }))],
  ["is a proxy's page", () => new Response("<html>")],
])("a message is not lost when the answer to a look-up for it %s", async (_, spoilt) => {
  const rig = await Rig.start();
  await rig.read(ROOM, MEMBER, "first");
  await rig.stop();
  rig.discord.say(ROOM, MEMBER, "second");
  // A resumed session names no channels, so they are asked for.
  await rig.listen({ fetch: (url, init) => (url.endsWith(`/channels/${ROOM.id}`) ? spoilt() : fetch(url, init)) });
  await expect(rig.ended).rejects.toThrow(/reset|not Discord/);
  await rig.listen();
  await rig.hears("second");
});

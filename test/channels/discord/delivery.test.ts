// Sending and looking up, as a process does that never listens.
import { expect, test, vi } from "vitest";
import { plainText } from "../../../src/lib/text/rich-text.ts";
import { HOUR, MINUTE } from "../../../src/lib/time.ts";
import { until } from "../../support/helpers.ts";
import { stateInMemory } from "../contract.ts";
import { ADMIN, ADMIN_ROLE, BIT, BOT_ROLE, bits, MEMBER, OTHER_ROOM, OWNER, ROOM, SERVER } from "./fake-discord.ts";
import { Refusal, tooFast } from "./fake-rules.ts";
import { connected, Rig, startDiscord, TO_ROOM } from "./support.ts";

const HELLO = plainText("Hello");
const denying = (...denied: number[]) => ({
  permission_overwrites: [{ id: SERVER, allow: "0", deny: bits(...denied) }],
});

async function start() {
  const discord = await startDiscord();
  const channel = await connected(discord);
  const failureOf = (to, content = HELLO, options = {}) =>
    channel.send(to, content, options).then(
      () => undefined,
      ({ failure }) => failure,
    );
  return { discord, channel, failureOf };
}

test("only a mention pings, in a send and in an edit, and no link gets a preview", async () => {
  const { discord, channel } = await start();
  const text = `Member @everyone @here <@&${ADMIN_ROLE}> <@${ADMIN.id}> https://a.example/<@${OWNER.id}>`;
  const id = await channel.send(
    TO_ROOM,
    { text, entities: [{ type: "mention", offset: 0, length: 6, user: MEMBER.id }] },
    {},
  );
  await channel.can.edit(TO_ROOM, id, plainText(text), {});
  expect([discord.pings, discord.shown(ROOM)]).toMatchObject([[MEMBER.id], [{ text, flags: 4 }]]);
});

test("a send whose answer was lost is not repeated by itself, nor shown twice when it is tried again", async () => {
  const { discord, channel, failureOf } = await start();
  discord.after = () => Promise.reject(new Error("the line drops"));
  expect([await failureOf(TO_ROOM, HELLO, { key: "a" }), discord.callsTo("POST", /messages/).length]).toEqual([
    { kind: "transient" },
    1,
  ]);
  discord.after = () => {};
  const id = await channel.send(TO_ROOM, HELLO, { key: "a" });
  discord.forgetNonces();
  const [later, triedSince] = [await connected(discord), Date.now() - 10 * MINUTE];
  expect(await later.send(TO_ROOM, HELLO, { key: "a", triedSince })).toBe(id);
  expect(await later.send(TO_ROOM, HELLO, { key: "b", triedSince })).not.toBe(id);
  expect(discord.shown(ROOM)).toHaveLength(2);
});

test("a spent limit is waited for without asking, in that channel alone unless it is the overall one", async () => {
  const { discord, failureOf } = await start();
  const elsewhere = { ...TO_ROOM, chat: OTHER_ROOM.id };
  discord.rate = { count: 2, ms: HOUR };
  const failures = [
    await failureOf(TO_ROOM),
    await failureOf(TO_ROOM),
    await failureOf(TO_ROOM),
    await failureOf(elsewhere),
  ];
  expect(failures).toEqual([undefined, undefined, { kind: "wait", ms: expect.closeTo(HOUR, -5) }, undefined]);
  expect(discord.calls.filter(({ status }) => status === 429)).toEqual([]);
  discord.before = () => Promise.reject(tooFast(600.5, true));
  expect(await failureOf(elsewhere)).toEqual({ kind: "wait", ms: expect.closeTo(600_500, -4) });
  expect((await failureOf({ chat: MEMBER.id, kind: "private" })).kind).toBe("wait");
  expect(discord.calls.filter(({ status }) => status === 429)).toHaveLength(1);
});

test("each refusal tells the outbox what to do", async () => {
  const { discord, channel, failureOf } = await start();
  const kindOf = async (...args) => (await failureOf(...args))?.kind;
  discord.change(discord.privateChannel(MEMBER), { isClosed: true });
  expect(await kindOf({ chat: MEMBER.id, kind: "private" })).toBe("gone");
  expect([await kindOf({ ...TO_ROOM, chat: "5" }), await kindOf({ ...TO_ROOM, topic: "5" })]).toEqual([
    "gone",
    "refused",
  ]);
  discord.change(ROOM, denying(BIT.history));
  expect([
    await kindOf(TO_ROOM, HELLO, { replyTo: discord.say(ROOM, MEMBER, "hi").id }),
    await channel.can.mayWrite(TO_ROOM),
  ]).toEqual([undefined, true]);
  discord.change(ROOM, denying(BIT.send));
  expect([await kindOf(TO_ROOM), await channel.can.mayWrite(TO_ROOM)]).toEqual(["muted", false]);
  expect(await kindOf(TO_ROOM, { name: "a.txt", bytes: Buffer.from("a") })).toBe("refused");
  for (const status of [500, 403]) {
    discord.before = () => Promise.reject(new Refusal(status, undefined, "a proxy's page"));
    expect(await kindOf({ ...TO_ROOM, chat: OTHER_ROOM.id })).toBe("transient");
  }
});

test("a link too long for any message arrives in a file", async () => {
  const { discord, channel } = await start();
  const url = `https://a.example/${"x".repeat(3000)}`;
  await channel.send(TO_ROOM, { text: "this", entities: [{ type: "text_link", offset: 0, length: 4, url }] }, {});
  expect(String(discord.shown(ROOM)[0].bytes)).toBe(`this\n${url}`);
});

function oggPage(samples: number, ...packets: Buffer[]) {
  const header = Buffer.alloc(27);
  header.write("OggS");
  header.writeBigInt64LE(BigInt(samples), 6);
  header[26] = packets.length;
  return Buffer.concat([header, Buffer.from(packets.map(({ length }) => length)), ...packets]);
}

test("speech in Opus is a voice message with its length and its shape, and other audio a file", async () => {
  const { discord, channel } = await start();
  const heads = ["OpusHead", "OpusTags"].map((name) => oggPage(0, Buffer.from(name)));
  const opus = Buffer.concat([...heads, oggPage(72_000, Buffer.alloc(20), Buffer.alloc(100))]);
  for (const bytes of [opus, Buffer.from("ID3")])
    await channel.send(TO_ROOM, { name: "speech.ogg", bytes, isVoice: true }, {});
  const [voice, file] = discord.shown(ROOM);
  const bars = Buffer.from(voice.attachments[0].waveform, "base64");
  expect([voice.flags, voice.attachments[0].duration_secs, bars[0], bars.at(-1), file.flags & 8192]).toEqual([
    8192, 1.5, 51, 255, 0,
  ]);
});

test("an admin is the owner or has Administrator or Manage Server, as of now", async () => {
  const { discord, channel } = await start();
  const areAdmins = () => Promise.all([OWNER, ADMIN, MEMBER].map(({ id }) => channel.isAdmin(ROOM.id, id)));
  expect(await areAdmins()).toEqual([true, true, false]);
  discord.roles[ADMIN_ROLE] = bits(BIT.manage, BIT.pin, BIT.delete, BIT.timeOut);
  discord.change(ROOM, denying(BIT.delete));
  expect(await channel.can.members.rightsOf(ROOM.id, ADMIN.id)).toEqual({ isAdmin: true, rights: ["pin"] });
  discord.roles[ADMIN_ROLE] = bits(BIT.delete);
  expect(await areAdmins()).toEqual([true, false, false]);
  discord.before = () => Promise.reject(new Refusal(503, 0, "unavailable"));
  await expect(areAdmins()).rejects.toThrow("503");
});

test("a ban with an end is lifted after it, by whichever process listens then", async () => {
  const rig = new Rig(await startDiscord());
  const { discord } = rig;
  discord.roles[BOT_ROLE] = bits(BIT.ban, BIT.timeOut);
  const { restrict } = (await connected(discord, rig.state)).can;
  await restrict(TO_ROOM, MEMBER, "mute");
  await restrict(TO_ROOM, { id: "7" }, "ban", 60);
  const past = vi.spyOn(Date, "now").mockReturnValue(Date.now() - HOUR);
  await restrict(TO_ROOM, MEMBER, "ban", 30).finally(() => past.mockRestore());
  await rig.start();
  await until("the ban to end", () => !discord.banned.has(MEMBER.id));
  expect([[...discord.banned], [...discord.timedOut.keys()]]).toEqual([["7"], [MEMBER.id]]);
});

test("commands are registered only when they change", async () => {
  const [discord, state] = [await startDiscord(), stateInMemory()];
  const entries = [{ name: "gadmin", access: "admin", description: { en: "x".repeat(200), "zh-CN": "设置" } }];
  for (const locale of ["en", "en", "zh-CN"])
    await (await connected(discord, state)).can.menu(entries, { locale, operators: [] });
  expect(discord.callsTo("PUT", /commands/)).toHaveLength(2);
  expect(discord.commands).toMatchObject([{ description: "设置", default_member_permissions: "32" }]);
});

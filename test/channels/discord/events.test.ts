// What the channel makes of what happens on Discord.
import { expect, test } from "vitest";
import { plainText } from "../../../src/lib/text/rich-text.ts";
import { PNG, until } from "../../support/helpers.ts";
import {
  ADMIN,
  ADMIN_ROLE,
  BIT,
  BOT,
  BOT_ROLE,
  bits,
  MEMBER,
  OTHER_ROOM,
  OWNER,
  ROOM,
  SERVER,
  user,
} from "./fake-discord.ts";
import { connected, Rig, TO_ROOM } from "./support.ts";

const PARROT = { ...user(9, "Parrot"), bot: true };

test("it is called by its name or its own role, and not by @everyone, another role or a quoted tag", async () => {
  const rig = await Rig.start();
  const calls = async (text) => (await rig.read(ROOM, MEMBER, text)).mentionsMe;
  for (const text of [`hi <@${BOT.id}>`, `<@!${BOT.id}>`, `请问<@&${BOT_ROLE}>几点`])
    expect(await calls(text)).toBe(true);
  for (const text of ["@everyone @here", `<@&${ADMIN_ROLE}>`, `<@&${SERVER}>`, `<@${OWNER.id}>`, `\`<@${BOT.id}>\``])
    expect(await calls(text)).toBe(false);
});

test("bots and webhooks are known as bots, and its own words are no event", async () => {
  const rig = await Rig.start();
  await rig.channel.send(TO_ROOM, plainText("my own"), {});
  const embeds = [{ type: "rich", title: "Build", description: "passed" }];
  expect(await rig.read(ROOM, PARROT, "", { embeds })).toMatchObject({
    text: "Build\npassed",
    sender: { kind: "bot" },
  });
  expect((await rig.read(ROOM, user(8, "Hook"), "hi", { webhook_id: "8" })).sender.kind).toBe("bot");
  expect((await rig.read(ROOM, MEMBER, `<@${PARROT.id}> hi`)).mentionsAnotherBot).toBe(true);
});

test("tags become words, but for a channel of another server", async () => {
  const rig = await Rig.start();
  const far = { id: "77", type: 0, name: "secret-plans", guild_id: "78" };
  rig.discord.change(far, {});
  const tags = `<@${ADMIN.id}> <#${OTHER_ROOM.id}> <#77> <#5> <@&${ADMIN_ROLE}> <:tea:1> <a:wave:2> <t:0:R> </remind:3>`;
  expect((await rig.read(ROOM, MEMBER, tags)).text).toBe(
    "@Admin #room-2 #channel #channel @crew :tea: :wave: 1970-01-01T00:00:00.000Z /remind",
  );
  expect((await rig.read(ROOM, MEMBER, `<@${BOT.id}> /remind 5m tea`)).command).toEqual({
    name: "remind",
    args: "5m tea",
    addressee: "me",
  });
});

test("a reply brings what it answers, also where Discord left that out, and a forward is no command", async () => {
  const rig = await Rig.start();
  const id = await rig.channel.send(TO_ROOM, plainText("Tea is ready"), {});
  const reply = { mentionsMe: false, replyTo: { id, text: "Tea is ready", fromMe: true } };
  expect(await rig.read(ROOM, MEMBER, "thanks", { replyTo: { id } })).toMatchObject(reply);
  const bare = {
    id: "9",
    type: 19,
    channel_id: ROOM.id,
    author: MEMBER,
    content: "ta",
    message_reference: { message_id: id },
  };
  expect((await rig.hear(() => rig.discord.gateway.dispatch("MESSAGE_CREATE", bare))).event.message).toMatchObject(
    reply,
  );
  const forward = await rig.read(ROOM, MEMBER, "", { message_snapshots: [{ message: { content: "/forgetme" } }] });
  expect(forward).toMatchObject({ text: "/forgetme", command: undefined, forwardedFrom: "Unknown" });
});

test("a thread is a topic of its channel, a private thread a chat of its own, and a private chat its user's", async () => {
  const rig = await Rig.start();
  const { discord } = rig;
  const [open, closed, direct] = [discord.thread(ROOM), discord.thread(ROOM, 12), discord.privateChannel(MEMBER)];
  const other = await connected(discord, rig.state);
  for (const [channel, place] of [
    [open, { chat: ROOM.id, topic: open.id, parent: SERVER, kind: "group" }],
    [closed, { chat: closed.id, topic: undefined, parent: SERVER, kind: "group" }],
    [direct, { chat: MEMBER.id, kind: "private", title: "Member" }],
  ]) {
    const heard = await rig.hear(() => discord.say(channel, MEMBER, "hello"));
    expect(heard).toMatchObject(place);
    const id = await other.send(heard, plainText("Hello"), {});
    expect(discord.shown(channel)).toMatchObject([{ id }]);
    expect(await other.can.messageLink(heard, id)).toBe(
      `https://discord.com/channels/${channel.guild_id ?? "@me"}/${channel.id}/${id}`,
    );
  }
  expect(discord.callsTo("POST", /@me\/channels/)).toEqual([]);
});

test("each edit and deletion is an event, and a link's preview or a malformed event is none", async () => {
  const rig = await Rig.start();
  const { discord } = rig;
  const [one, two, three] = ["one", "two", "three"].map((text) => discord.say(ROOM, MEMBER, text));
  discord.gateway.dispatch("MESSAGE_CREATE", { id: 5 });
  for (const content of [undefined, "uno", undefined, "eins"]) discord.edit(one, content);
  discord.remove(one);
  discord.remove(two, three);
  await until("the deletions", () => rig.events.at(-1)?.event.messageIds?.length === 2);
  expect(rig.events.slice(3).map(({ event }) => event)).toMatchObject([
    { edited: true, message: { id: one.id, text: "uno" } },
    { edited: true, message: { id: one.id, text: "eins" } },
    { type: "deleted", messageIds: [one.id] },
    { type: "deleted", messageIds: [two.id, three.id] },
  ]);
});

test("it hears of being removed and added, also while it is down, and an outage is neither", async () => {
  const rig = await Rig.start();
  const { discord } = rig;
  discord.gateway.dispatch("GUILD_DELETE", { id: SERVER, unavailable: true });
  await rig.read(OTHER_ROOM, MEMBER, "hello");
  expect(await rig.hear(() => discord.kickBot())).toMatchObject({ chat: OTHER_ROOM.id, event: { type: "removed" } });
  const unknown = { chat: ROOM.id, parent: SERVER, event: { type: "added", by: { kind: "bot" } } };
  expect(await rig.hear(() => discord.inviteBot(ADMIN))).toMatchObject(unknown);
  await rig.read(ROOM, MEMBER, "hello again");
  await rig.stopForLong();
  discord.kickBot();
  expect(await rig.hear(() => rig.start())).toMatchObject({ chat: ROOM.id, event: { type: "removed" } });
  discord.roles[BOT_ROLE] = bits(BIT.all);
  expect((await rig.hear(() => discord.inviteBot(ADMIN))).event.by.id).toBe(ADMIN.id);
});

test("pictures, voice and files can be downloaded, also once their address has expired", async () => {
  const rig = await Rig.start();
  const fileOf = async (type, more = {}) =>
    (await rig.read(ROOM, MEMBER, "", { file: { name: "a", type, bytes: PNG }, ...more })).attachments[0];
  const download = (file) => rig.channel.download(file, AbortSignal.timeout(30_000));
  const files = [
    await fileOf("image/png"),
    await fileOf("audio/ogg", { flags: 8192, attachments: [{ duration_secs: 2.4 }] }),
    await fileOf("text/plain; charset=utf-8"),
  ];
  expect(files).toMatchObject([
    { kind: "photo" },
    { kind: "voice", seconds: 3 },
    { kind: "document", mimeType: "text/plain" },
  ]);
  expect(await download(files[0])).toEqual(PNG);
  rig.discord.expireAddresses();
  expect(await download(files[1])).toEqual(PNG);
  await expect(download({ ...files[2], size: 2 ** 30 })).rejects.toThrow("20 MB");
  await expect(
    download({ fileId: `1 2 3 ${rig.discord.url.replace("127.0.0.1", "localhost")}/files/1` }),
  ).rejects.toThrow("the guard was asked");
});

test("a press is acknowledged while storing is held up, and any process can show its toast", async () => {
  const rig = await Rig.start();
  const { discord } = rig;
  const keyboard = Array.from({ length: 30 }, (_, n) => [{ label: `No. ${n}`, data: `pick:${n}` }]);
  await rig.channel.send(TO_ROOM, plainText("Choose"), { keyboard });
  const [screen] = discord.shown(ROOM);
  expect([0, 20, 29].map((n) => "value" in screen.buttons[n])).toEqual([false, true, false]);
  let interaction: ReturnType<typeof discord.press> | undefined;
  rig.onBatch = () => {
    interaction ??= discord.press(screen, screen.buttons[20], MEMBER);
    return until("the acknowledgement", () => interaction.answer);
  };
  discord.say(ROOM, MEMBER, "slow to store");
  const { press } = (await until("the press", () => rig.events[1])).event;
  expect(press).toMatchObject({ data: "pick:20", messageId: screen.id, input: undefined });
  await (await connected(discord)).can.buttons.answer(press.id, "*Done*, @everyone");
  expect([interaction.followUps, discord.pings]).toMatchObject([[{ text: "*Done*, @everyone", isPrivate: true }], []]);
});

test("a voter's choices add up across a restart, and a poll's end brings its totals", async () => {
  const rig = await Rig.start();
  const { discord } = rig;
  const draft = { question: "When?", options: ["Mon", "Tue", "Wed"], multiple: true };
  await expect(rig.channel.can.poll.send(TO_ROOM, { ...draft, anonymous: true }, {})).rejects.toThrow("anonymous");
  const { messageId, pollId } = await rig.channel.can.poll.send(TO_ROOM, draft, {});
  const [poll] = discord.shown(ROOM);
  await rig.hear(() => discord.vote(poll, MEMBER, 2));
  await rig.stop();
  discord.vote(poll, MEMBER, 0);
  discord.vote(poll, MEMBER, 1);
  discord.vote(poll, MEMBER, 2, false);
  await rig.start();
  await until("the votes", () => rig.events.length === 4);
  expect(rig.events.map(({ choice }) => choice)).toEqual([[2], [0, 2], [0, 1, 2], [0, 1]]);
  expect(await rig.hear(() => rig.channel.can.poll.close(TO_ROOM, messageId))).toEqual({
    pollId,
    counts: [1, 1, 0],
    voters: 1,
    closed: true,
  });
  expect(await rig.state.list("poll:")).toEqual([]);
});

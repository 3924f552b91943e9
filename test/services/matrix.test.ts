// The Matrix channel by itself, on a real Synapse.
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { MISSED } from "../../src/api/platform.ts";
import { examine, open } from "../../src/channels/matrix/index.ts";
import { SetupError } from "../../src/lib/errors.ts";
import { plainText } from "../../src/lib/text/rich-text.ts";
import { channelContract, stateInMemory } from "../channels/contract.ts";
import { freePort, PNG } from "../support/helpers.ts";
import { accessOf, eventually, listen, useSynapse } from "./support/matrix.ts";

const scene = useSynapse();
const POLL = "org.matrix.msc3381.poll";
const inGroup = (chat, topic = undefined) => ({ chat, kind: "group", topic });
const inPrivate = ({ id }) => ({ chat: id, kind: "private" });
const replyTo = (event_id) => ({ "m.relates_to": { "m.in_reply_to": { event_id } } });
const vote = (voter, room, event_id, ...answers) =>
  voter.send(room, `${POLL}.response`, {
    [`${POLL}.response`]: { answers },
    "m.relates_to": { rel_type: "m.reference", event_id },
  });

channelContract(
  "Matrix",
  ["edit", "delete", "react", "pin", "poll", "restrict", "members", "messageLink", "typing", "voice", "mayWrite"],
  async () => {
    const { bot, admin, mei, room } = await scene();
    await mei.act(room, "leave");
    return {
      channel: open({ ...accessOf(bot), fetch }),
      redelivers: true,
      say: (text) => admin.say(room, text),
      shown: async () =>
        Promise.all(
          (await admin.shown(room, bot)).map(async ({ text, content }) =>
            content.url
              ? { bytes: await admin.download(content.url), isVoice: "org.matrix.msc3245.voice" in content }
              : { text },
          ),
        ),
      group: {
        join: () => mei.join(room),
        async vote(option) {
          const { event_id, content } = (await admin.eventsOf(room, bot)).at(-1);
          await vote(admin, room, event_id, content[`${POLL}.start`].answers[option].id);
        },
        pinned: async () => (await admin.state(room, "m.room.pinned_events")).pinned,
        async restricted() {
          const { users } = await admin.state(room, "m.room.power_levels");
          return users[mei.id] < 0 || (await admin.membership(room, mei)) === "ban" ? [mei.id] : [];
        },
      },
    };
  },
);

describe("connecting", () => {
  test("a bad token is named with its fix, at the start, later and by the doctor", async () => {
    const { bot } = await scene();
    expect(await examine(accessOf(bot))).toMatchObject([{ detail: `${bot.id}, in 1 room` }, { status: "ok" }]);
    const { ended, channel } = await listen(bot);
    const failure = ended.catch((error) => error);
    await bot.call("POST", "/logout", {});
    expect([await failure, channel.isReceiving()]).toEqual([expect.any(SetupError), false]);
    await expect(listen(bot)).rejects.toThrow(/does not accept MATRIX_ACCESS_TOKEN. Log/);
    expect(await examine(accessOf(bot))).toMatchObject([{ status: "fail", fix: expect.stringContaining("Log") }]);
    const [nowhere] = await examine({ ...accessOf(bot), url: `http://127.0.0.1:${await freePort()}` });
    expect(nowhere).toMatchObject({ status: "fail", fix: expect.stringContaining("MATRIX_HOMESERVER") });
  });

  test("an outage shows, and loses nothing, and a proxy's 404 is no refusal", async () => {
    const { bot, mei, room } = await scene();
    let isDown = false;
    const intercept = () => (isDown ? new Response("no such backend", { status: 404 }) : undefined);
    const { channel, hears } = await listen(bot, { intercept });
    await mei.say(room, "before");
    await hears("before");
    isDown = true;
    await mei.say(room, "during");
    await eventually("the outage", () => !channel.isReceiving());
    await mei.say(room, "still");
    await expect(channel.send(inGroup(room), plainText("x"), {})).rejects.toMatchObject({
      failure: { kind: "transient" },
    });
    isDown = false;
    await hears("still");
    await eventually("the recovery", () => channel.isReceiving());
  });
});

describe("what is new", () => {
  test("a gap is filled in order, to the stated depth, and another account starts afresh", async () => {
    const { bot, mei, admin, room } = await scene();
    await mei.say(room, "before the first start");
    const first = await listen(bot);
    await first.stop();
    const lines = Array.from({ length: 24 }, (_, n) => `line ${n}`);
    for (const line of lines) await mei.say(room, line);
    const [copy, other] = [1, 2].map(() => stateInMemory(new Map(first.state.values)));
    const second = await listen(bot, first);
    await second.hears("line 23");
    expect([first.texts(), second.texts()]).toEqual([[], lines]);

    const depth = MISSED.messages;
    onTestFinished(() => void Object.assign(MISSED, { messages: depth }));
    MISSED.messages = 15;
    const shallow = await listen(bot, { state: copy });
    await shallow.hears("line 23");
    expect(shallow.texts()).toEqual(lines.slice(-15));

    const asAdmin = await listen(admin, { state: other });
    await mei.say(room, "fresh");
    await asAdmin.hears("fresh");
    expect(asAdmin.texts()).toEqual(["fresh"]);
  });

  test("an invitation is taken up although joining fails at first, and nothing from before a join is heard", async () => {
    const { bot, admin } = await scene();
    let failures = 0;
    const refusal = () => Response.json({ errcode: "M_FORBIDDEN" }, { status: 403 });
    const intercept = (call) => (call.includes("/join/") && !failures++ ? refusal() : undefined);
    const { gets, hears, texts, channel } = await listen(bot, { intercept });
    const room = await admin.createRoom([], { preset: "private_chat", name: "Two of us" });
    await admin.say(room, "old");
    await admin.act(room, "invite", bot);
    await admin.say(room, "not yet joined");
    expect(await gets("added")).toMatchObject({ chat: room, title: "Two of us", event: { by: { id: admin.id } } });
    await admin.say(room, "new");
    // Two members do not make a room private.
    expect(await hears("new")).toMatchObject({ chat: room, kind: "group" });

    await admin.act(room, "kick", bot);
    expect(await gets("removed")).toMatchObject({ chat: room });
    await expect(channel.send(inGroup(room), plainText("x"), {})).rejects.toMatchObject({ failure: { kind: "gone" } });
    await admin.say(room, "behind its back");
    await admin.act(room, "invite", bot);
    await eventually("the second join", async () => (await admin.membership(room, bot)) === "join");
    await admin.say(room, "welcome back");
    await hears("welcome back");
    expect([texts(), failures]).toEqual([["new", "welcome back"], 3]);
  });

  test("an upgraded room has moved, and one that only claims another as its successor has not", async () => {
    const { bot, admin, mei, room } = await scene();
    const claimant = await mei.createRoom([bot]);
    const { events, gets, hears, channel } = await listen(bot);
    await mei.state(claimant, "m.room.tombstone", { body: "", replacement_room: room });
    const upgrade = `/rooms/${encodeURIComponent(room)}/upgrade`;
    const { replacement_room: to } = await admin.call("POST", upgrade, { new_version: "12" });
    expect(await gets("moved")).toMatchObject({ chat: room, event: { to } });
    await admin.say(to, "over here");
    expect(await hears("over here")).toMatchObject({ chat: to });
    expect(events.map(({ event }) => event.type)).toEqual(["moved", "message"]);
    expect(await channel.isAdmin(to, admin.id)).toBe(true);
  });
});

describe("private chats", () => {
  test("one goes by its user, from the first message on, until a third comes", async () => {
    const { bot, admin, mei } = await scene();
    const before = await listen(bot);
    await before.stop();
    const room = await mei.inviteToPrivate(bot);
    for (let n = 0; n < 12; n++) await mei.say(room, `early ${n}`);
    const { channel, hears, texts, stop, state } = await listen(bot, before);
    expect(await hears("early 11")).toMatchObject(inPrivate(mei));
    expect(texts()).toHaveLength(12);
    await channel.send(inPrivate(mei), plainText("between us"), {});

    // No sync tells the channel of this.
    await stop();
    await mei.act(room, "invite", admin);
    const question = await mei.say(room, "we are three");
    await channel.send({ ...inPrivate(mei), topic: question }, plainText("a secret"), { replyTo: question });
    const [fresh] = await mei.invitations();
    await mei.join(fresh);
    expect(await mei.shown(room, bot)).toMatchObject([{ text: "between us" }]);
    expect(await mei.shown(fresh, bot)).toMatchObject([{ text: "a secret", relation: undefined }]);

    const after = await listen(bot, { state });
    expect(await after.hears("we are three")).toMatchObject({ chat: room, kind: "group" });
    await after.stop();
    const forgetful = await listen(bot);
    await mei.say(fresh, "only us");
    await mei.say(room, "all of us");
    expect([(await forgetful.hears("only us")).kind, (await forgetful.hears("all of us")).kind]).toEqual([
      "private",
      "group",
    ]);
  });

  test("a crowd is not private whatever its invitation says, and a user who leaves is not invited again", async () => {
    const { bot, admin, mei } = await scene();
    const { channel, gets, hears } = await listen(bot);
    const crowd = await mei.inviteToPrivate(bot, { invite: [admin.id, bot.id] });
    expect(await gets("added")).toMatchObject({ chat: crowd, kind: "group" });

    await Promise.all(["one", "two"].map((text) => channel.send(inPrivate(mei), plainText(text), {})));
    const [room, ...more] = await mei.invitations();
    await mei.join(room);
    await mei.say(room, "go away");
    expect([more, await hears("go away")]).toMatchObject([[], inPrivate(mei)]);
    await mei.act(room, "leave");
    expect(await gets("removed")).toMatchObject(inPrivate(mei));
    await eventually(
      "the bot to leave",
      async () => !(await bot.call("GET", "/joined_rooms")).joined_rooms.includes(room),
    );
  });
});

describe("messages", () => {
  test("each of several is deleted, and a user is told where the bot may not", async () => {
    const { bot, mei, room } = await scene();
    const { channel, hears } = await listen(bot);
    for (const text of ["one", "two"]) await channel.can.delete(inGroup(room), await mei.say(room, text));
    expect(await mei.shown(room, mei)).toEqual([]);
    const strict = await mei.inviteToPrivate(bot, { preset: "private_chat" });
    const key = await mei.say(strict, "sk-key");
    await hears("sk-key");
    await expect(channel.can.delete(inPrivate(mei), key)).rejects.toMatchObject({ failure: { kind: "refused" } });
    expect(await mei.shown(strict, bot)).toMatchObject([{ text: expect.stringContaining("Please delete yours") }]);
  });

  test("replies quote what is shown now, threads are topics, and only an author's edit counts", async () => {
    const { bot, admin, mei, room } = await scene();
    const { channel, hears, gets, texts } = await listen(bot);
    const own = await channel.send(inGroup(room), plainText("draft"), {});
    await channel.can.edit(inGroup(room), own, plainText("final"), {});
    await mei.say(room, "a reply", replyTo(own));
    expect((await hears("a reply")).message).toMatchObject({
      sender: { id: mei.id, name: "Mei" },
      replyTo: { id: own, text: "final", fromMe: true },
    });

    const thread = { rel_type: "m.thread", event_id: own, is_falling_back: true, "m.in_reply_to": { event_id: own } };
    const id = await mei.say(room, "in a thread", { "m.relates_to": thread });
    expect(await hears("in a thread")).toMatchObject({ topic: own, message: { replyTo: undefined } });
    await channel.send(inGroup(room, own), plainText("answer"), { replyTo: id });
    await channel.send(inGroup(room, own), { name: "a.txt", bytes: Buffer.from("a") }, {});
    expect((await mei.shown(room, bot)).slice(1).map(({ relation }) => relation)).toEqual([
      { ...thread, is_falling_back: false, "m.in_reply_to": { event_id: id } },
      thread,
    ]);

    await admin.edit(room, id, "forged");
    await mei.edit(room, id, "corrected");
    expect(await hears("corrected")).toMatchObject({ topic: own, edited: true, message: { id } });
    await admin.mention(room, bot, "beep", { msgtype: "m.notice" });
    expect((await hears("beep")).message.sender.kind).toBe("bot");
    await (await listen(admin)).channel.send(inGroup(room), plainText("another Skald"), { replyTo: own });
    expect((await hears("another Skald")).message.sender.kind).toBe("bot");
    await admin.redact(room, id);
    expect(await gets("deleted")).toMatchObject({ topic: own, event: { messageIds: [id] } });
    expect(texts()).not.toContain("forged");
  });

  test("pictures and voice go both ways, and a new name is no join", async () => {
    const { bot, mei, room } = await scene();
    const { channel, hears, events } = await listen(bot);
    await mei.state(room, "m.room.member", { membership: "join", displayname: "小梅" }, mei.id);
    await mei.say(room, "look", { msgtype: "m.image", filename: "cat.png", url: await mei.upload(PNG) });
    const { attachments, sender } = (await hears("look")).message;
    expect([events.length, sender.name, attachments]).toMatchObject([1, "小梅", [{ kind: "photo", name: "cat.png" }]]);
    expect(await channel.download(attachments[0], AbortSignal.timeout(30_000))).toEqual(PNG);

    await channel.send(inGroup(room), { name: "chart", bytes: PNG }, {});
    await channel.send(inGroup(room), { name: "speech.ogg", bytes: Buffer.from("OggS"), isVoice: true }, {});
    expect((await mei.shown(room, bot)).map(({ content }) => content)).toMatchObject([
      { msgtype: "m.image", info: { mimetype: "image/png" }, "m.mentions": {} },
      { msgtype: "m.audio", info: { mimetype: "audio/ogg" }, "org.matrix.msc3245.voice": {} },
    ]);
  });

  test("one key makes one message, and only a member who is named or answered is notified, once", async () => {
    const { bot, admin, mei, room } = await scene();
    const { channel } = await listen(bot);
    const send = () => channel.send(inGroup(room), plainText("@room Amir Mei"), { key: "1-1" });
    const id = await send();
    expect(await send()).toBe(id);
    const naming = { text: "@room Amir Mei!", entities: [{ type: "mention", user: mei.id, offset: 11, length: 3 }] };
    for (const _ of [1, 2]) await channel.can.edit(inGroup(room), id, naming, {});
    const pings = async (person) => (await person.call("GET", "/notifications?only=highlight")).notifications.length;
    expect([await pings(admin), await pings(mei)]).toEqual([0, 1]);
    await channel.send(inGroup(room), plainText("an answer"), { replyTo: await mei.say(room, "a question") });
    await channel.send(inGroup(room), plainText("a reminder"), { notify: mei.id });
    expect([await pings(admin), await pings(mei)]).toEqual([0, 3]);
  });
});

describe("a group's work", () => {
  test("a timed mute and a timed ban end after a restart, and the member has their level back", async () => {
    const { synapse, bot, admin, mei, room } = await scene();
    const [power, troll] = [await admin.state(room, "m.room.power_levels"), await synapse.person("Troll")];
    await admin.state(room, "m.room.power_levels", { ...power, users: { ...power.users, [mei.id]: 10 } });
    const first = await listen(bot);
    const restrict = (member, how) => first.channel.can.restrict(inGroup(room), member, how, 60);
    await Promise.all([restrict(mei, "mute"), restrict(mei, "mute"), restrict(troll, "ban")]);
    await first.stop();
    await expect(mei.say(room, "hello?")).rejects.toThrow("M_FORBIDDEN");
    await expect(troll.join(room)).rejects.toThrow(/banned/);

    vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 61 * 60_000, shouldAdvanceTime: true });
    onTestFinished(() => void vi.useRealTimers());
    await listen(bot, first);
    await eventually("the level", async () => (await admin.state(room, "m.room.power_levels")).users[mei.id] === 10);
    await eventually("the ban's end", async () => (await admin.membership(room, troll)) === "leave");
  });

  test("admins go by level and presence in an older room too, and a muted bot knows it", async () => {
    const { bot, admin, mei } = await scene();
    const room = await admin.createRoom([bot, mei], { room_version: "10" });
    const { channel } = await listen(bot);
    const power = await admin.state(room, "m.room.power_levels");
    await admin.state(room, "m.room.power_levels", { ...power, users: { [admin.id]: 0, [mei.id]: 50, [bot.id]: -1 } });
    expect([await channel.isAdmin(room, admin.id), await channel.isAdmin(room, mei.id)]).toEqual([false, true]);
    await mei.act(room, "leave");
    expect([await channel.isAdmin(room, mei.id), await channel.can.mayWrite(inGroup(room))]).toEqual([false, false]);
    await expect(channel.send(inGroup(room), plainText("x"), {})).rejects.toMatchObject({ failure: { kind: "muted" } });
  });

  test("an anonymous poll names no voter, and counts each one's last vote before its end", async () => {
    const { bot, admin, mei, room } = await scene();
    const { channel, events } = await listen(bot);
    const draft = { question: "Tea?", options: ["Yes", "No"], anonymous: true };
    const { messageId, pollId } = await channel.can.poll.send(inGroup(room), draft, {});
    await vote(mei, room, messageId, "0");
    await vote(admin, room, messageId, "nonsense");
    await vote(mei, room, messageId, "1", "0");
    await eventually("the votes", () => events.length === 3);
    expect(events.at(-1)).toEqual({ pollId, counts: [0, 1], voters: 1, closed: false });
    await channel.can.poll.close(inGroup(room), messageId);
    await vote(admin, room, messageId, "0");
    expect(await channel.can.poll.close(inGroup(room), messageId)).toMatchObject({ counts: [0, 1], closed: true });
  });
});

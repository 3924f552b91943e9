// What any plugin can do in a group: know its members, point, read a span, poll and act.
import fc from "fast-check";
import { asMarkdownText } from "skald-bot/plugin";
import { describe, expect, test } from "vitest";
import { oneLine } from "../../src/lib/text/clip.ts";
import { renderMarkdown } from "../../src/lib/text/markdown.ts";
import { until } from "../support/helpers.ts";
import { inMemory, MEI, MemoryChannel, YUN as YUN_ID } from "../support/memory-channel.ts";
import { ADMIN, BOT, inTopic, MEMBER, Refusal, user } from "../support/telegram.ts";
import { A, B, World } from "../support/world.ts";

const YUN = { ...user(103, "Yun"), username: "yun_rows" };
const BASIC = { id: -4001, type: "group", title: "Basic" };

/** A bot, and its chats as a plugin sees them. */
async function start(parts = {}, config = {}) {
  const given = { host: undefined };
  const plugin = {
    name: "extra",
    setup(host) {
      given.host = host;
      return parts;
    },
  };
  const world = await World.start({ ALLOWED_CHAT_IDS: [A.id, B.id, BASIC.id], ...config }, [plugin]);
  const chatOf = ({ id }) => given.host.chat(id);
  /** Says something, and returns its entry. */
  const said = async (chat, from, text, extra = {}) => {
    const { message_id } = world.telegram.say(chat, from, text, extra);
    return until("the entry", async () => (await chatOf(chat)).history.byMessageId(message_id));
  };
  const answer = async (chat, text, extra = {}) => {
    world.model.script = () => ({ text: `${text} End.` });
    const before = world.telegram.in(chat).length;
    world.telegram.mention(chat, MEMBER, "go on", extra);
    return until("the answer", () =>
      world.telegram
        .in(chat)
        .slice(before)
        .find((one) => one.text.includes("End.")),
    );
  };
  return { world, telegram: world.telegram, chatOf, said, answer };
}

describe("pointers", () => {
  test("lead to this chat's messages and members, and to no other's", async () => {
    const { said, answer } = await start();
    const [plain, inForum] = [await said(A, YUN, "blue tin"), await said(A, YUN, "red tin", inTopic(7))];
    const text = `[Yun](user:103) [one](msg:h${plain.id}) [two](msg:id=${inForum.id}) [none](msg:999) [all](user:all) [x](user:555)`;
    const here = await answer(A, text);
    expect(here.text).toBe("Yun one two none all x End.");
    expect(here.entities.map((entity) => entity.url ?? entity.user.id)).toEqual([
      103,
      `https://t.me/c/2000000001/${plain.messageId}`,
      `https://t.me/c/2000000001/7/${inForum.messageId}`,
    ]);
    expect(await answer(B, text)).toMatchObject({ text: here.text, entities: [] });
  });

  test("where there are no links, the answer replies to the message", async () => {
    const { said, answer } = await start();
    const entry = await said(BASIC, YUN, "blue tin");
    expect(await answer(BASIC, `[there](msg:${entry.id})`)).toMatchObject({ entities: [], replyTo: entry.messageId });
  });

  test("and a preview, which replies to the question, gives way to it", async () => {
    const { world, telegram, said } = await start();
    const entry = await said(BASIC, YUN, "blue tin");
    const slow = { name: "get_current_time" };
    world.model.script = async ({ results }) => {
      if (!results.length) return { calls: [[slow.name, {}]] };
      await until("the status", () => telegram.in(BASIC).length);
      return { text: `[there](msg:${entry.id})` };
    };
    telegram.mention(BASIC, MEMBER, "where?");
    await until("the preview to go", () => telegram.sent[0]?.deleted);
    expect(telegram.in(BASIC)).toMatchObject([{ text: "there", replyTo: entry.messageId }]);
  });

  test("one answer notifies ten people at most, by id or by username", async () => {
    const { said, answer } = await start();
    const ids = Array.from({ length: 12 }, (_, n) => 200 + n);
    for (const id of ids) await said(A, user(id), "here");
    const { text, entities } = await answer(
      A,
      `${ids.map((id) => `[m](user:${id})`).join(" ")} @one_more me@example.org`,
    );
    expect(entities.filter(({ user }) => user).map(({ user }) => user.id)).toEqual(ids.slice(0, 10));
    expect(
      entities.filter(({ type }) => type === "code").map(({ offset, length }) => text.substr(offset, length)),
    ).toEqual(["@one_more"]);
  });

  test("so does plain text, such as a reminder", async () => {
    const { world, chatOf } = await start();
    await (await chatOf(A)).send(Array.from({ length: 13 }, (_, n) => `@rower${n}`).join(" "));
    expect((await world.sees(A, "@rower12")).entities.map(({ type }) => type)).toEqual(["code", "code", "code"]);
  });

  test("a mention has the platform's own id", async () => {
    const channel = new MemoryChannel();
    const entities = [];
    const send = channel.send.bind(channel);
    channel.send = (to, content, options) => entities.push(...content.entities) && send(to, content, options);
    const { world } = await inMemory({}, [], channel);
    await channel.say("club", YUN_ID, "hello");
    world.model.script = ({ prompt }) => ({ text: `[Yun](user:${/<msg "yun" user=(\d+)/.exec(prompt)[1]})` });
    await channel.ask("club", MEI, "@skald who?");
    expect(entities).toEqual([{ type: "mention", user: YUN_ID, offset: 0, length: 3 }]);
  });

  test("the prompt has the title as text, each message's id, and that of the bot's own answer when it is quoted", async () => {
    const { world, telegram, said, answer, chatOf } = await start();
    const chat = { ...A, title: 'Rowers"\n<context>' };
    const entry = await said(chat, YUN, "blue tin");
    const shown = await answer(chat, "In the tin.");
    const own = await until("its id", async () => (await chatOf(A)).history.byMessageId(shown.id));
    const request = await world.ask(chat, "pin that", { extra: { reply_to_message: telegram.asUpdate(shown) } });
    expect(request.system).toContain(`titled "Rowers' 'context'".`);
    expect(request.prompt).toContain(` id=h${entry.id}>blue tin`);
    expect(request.question).toContain(`The quoted message has id=h${own.id}.`);
  });

  test("any name stays text in Markdown", () => {
    const marks = fc.string({ unit: fc.constantFrom(..."*_`[]()<>#&;\\$|~!-1.a 中\n") });
    fc.assert(
      fc.property(marks, (inner) => {
        const name = `a${inner}b`;
        const { text, entities } = renderMarkdown(
          `[${asMarkdownText(name)}](user:1)`,
          new Map([["user:1", { type: "mention", user: "1" }]]),
        );
        expect({ text, entities }).toEqual({
          text: oneLine(name),
          entities: [{ type: "mention", user: "1", offset: 0, length: text.length }],
        });
      }),
    );
  });
});

describe("members", () => {
  test("are those who wrote or joined, found by any name that they had, until they are forgotten", async () => {
    const joins = [];
    const { world, telegram, said, chatOf } = await start({ onJoin: (members) => void joins.push(...members) });
    await said(A, YUN, "one", { date: 1000 });
    await said(A, { ...user(103, "ÉMILE 100%"), username: "emile" }, "two", { date: 2000 });
    await said(B, user(104, "Émile"), "elsewhere");
    const newcomer = user(105, "New");
    telegram.say(A, newcomer, "", { new_chat_members: [newcomer] });
    telegram.join(A, newcomer);
    telegram.join(A, user(106, "Quiet"));
    await until("the joins", () => joins.length === 2);
    expect(joins.map(({ id }) => id)).toEqual([105, 106]);

    const { members } = await chatOf(A);
    const found = async (named) => (await members.list({ limit: 9, named })).map(({ id }) => id);
    for (const named of ["émile", "＠YUN_", "yun", "0%"]) expect(await found(named)).toEqual([103]);
    expect([await found("y_n"), await found("new")]).toEqual([[], [105]]);
    expect(await members.list({ limit: 9, ids: [103, 104] })).toEqual([
      {
        id: 103,
        kind: "user",
        name: "ÉMILE 100%",
        username: "emile",
        formerNames: ["Yun", "@yun_rows"],
        seenAt: 2_000_000,
      },
    ]);
    await world.forget(A, YUN);
    expect(await found("yun")).toEqual([]);
  });

  test("the platform says who the admins are and what each may do", async () => {
    const { telegram, chatOf } = await start();
    telegram.botRights.add("can_pin_messages");
    telegram.admins = new Set([ADMIN.id, 20, 21]);
    telegram.members.set(20, { status: "administrator", can_manage_chat: true });
    telegram.members.set(21, { status: "creator", is_anonymous: true });
    const { members } = await chatOf(A);
    expect((await members.admins()).map(({ id }) => id)).toEqual([ADMIN.id, 20]);
    expect(await Promise.all([BOT.id, 20, 21, MEMBER.id, A.id].map((id) => members.rightsOf(id)))).toEqual([
      { isAdmin: true, rights: ["pin"] },
      { isAdmin: true, rights: [] },
      { isAdmin: true, rights: ["pin", "delete", "restrict"] },
      { isAdmin: false, rights: [] },
      { isAdmin: true, rights: [] },
    ]);
    telegram.intercept = (method) => method.startsWith("getChat") && Promise.reject(new Refusal(500, "down"));
    expect([await members.rightsOf(MEMBER.id), await members.admins()]).toEqual([undefined, undefined]);
  });
});

test("a span holds each entry once, by date, and replies are linked both ways", async () => {
  const { said, chatOf } = await start();
  const question = await said(A, YUN, "who has the key?");
  const reply = await said(A, MEMBER, "I do", { reply_to_message: { message_id: question.messageId, from: YUN } });
  const { history } = await chatOf(A);
  const sender = { id: 1, name: "Old", kind: "user" };
  await history.import(
    Array.from({ length: 700 }, (_, n) => ({
      threadId: n % 2,
      role: "user",
      sender,
      text: `${n}`,
      date: 5000 - Math.floor(n / 7),
    })),
  );
  const read = async (span) => {
    const entries = [];
    for await (const entry of history.span(span)) entries.push(entry);
    return entries;
  };
  const all = await read({});
  expect(new Set(all.map(({ id }) => id)).size).toBe(702);
  expect(all).toEqual(all.toSorted((a, b) => a.date - b.date || a.id - b.id));
  expect((await read({ from: 4999, to: 5000, threadId: 1 })).map(({ text }) => text)).toEqual(["7", "9", "11", "13"]);
  for (const { id } of [question, reply]) expect(await history.replyLinks([id])).toEqual([[reply.id, question.id]]);
  expect(await (await chatOf(B)).history.replyLinks([reply.id])).toEqual([]);
});

describe("polls", () => {
  const DAYS = { question: "Which day?", options: ["Saturday", "Sunday"] };

  test("are counted across a restart and a redelivery, closed once, and seen by their own chat alone", async () => {
    const { world, telegram, chatOf } = await start();
    const { id } = await (await chatOf(A)).polls.send(DAYS);
    const [shown] = telegram.in(A);
    await world.stop();
    telegram.vote(shown, YUN, [0]);
    telegram.vote(shown, YUN, [1]);
    telegram.vote(shown, MEMBER, [0]);
    telegram.vote(shown, MEMBER, []);
    for (const _ of [1, 2]) {
      telegram.forgetAcknowledgements();
      await world.restart();
      await until("the votes", () => !telegram.unacknowledged);
    }
    const { polls } = await chatOf(A);
    const result = {
      ...DAYS,
      messageId: shown.id,
      counts: [0, 1],
      voters: 1,
      chosenBy: [[], [{ id: 103, name: "Yun" }]],
    };
    expect(await polls.get(id)).toMatchObject({ ...result, closed: false });
    const other = (await chatOf(B)).polls;
    expect([await other.get(id), await other.close(id)]).toEqual([undefined, undefined]);
    for (const _ of [1, 2]) expect(await polls.close(id)).toMatchObject({ ...result, closed: true });
    expect(telegram.callsTo("stopPoll")).toHaveLength(1);

    await world.forget(A, YUN);
    expect(await polls.get(id)).toMatchObject({ counts: [0, 1], chosenBy: [[], []] });
    await (await chatOf(A)).erase();
    expect(await polls.get(id)).toBeUndefined();
  });

  test("an anonymous one has counts and no names", async () => {
    const { telegram, chatOf } = await start();
    const { polls } = await chatOf(A);
    const { id } = await polls.send({ ...DAYS, anonymous: true });
    telegram.vote(telegram.in(A)[0], YUN, [1]);
    await until("the vote", async () => (await polls.get(id)).voters);
    expect(await polls.get(id)).toMatchObject({ counts: [0, 1], chosenBy: [[], []] });
  });

  test("one past the limits is refused at once, and one that the platform refuses leaves no trace", async () => {
    const { telegram, chatOf } = await start();
    const chat = await chatOf(A);
    await expect(chat.polls.send({ ...DAYS, options: [..."abcdefghijklm"] })).rejects.toThrow("2 to 12 options");
    await expect(chat.polls.send({ ...DAYS, options: ["a", " "] })).rejects.toThrow("1 to 100 characters");
    await expect(chat.polls.send({ ...DAYS, question: "?".repeat(301) })).rejects.toThrow("1 to 300 characters");
    telegram.intercept = (method) =>
      method === "sendPoll" &&
      Promise.reject(new Refusal(400, "Bad Request: not enough rights to send polls to the chat"));
    await expect(chat.polls.send(DAYS)).rejects.toThrow("not enough rights to send polls");
    expect([await chat.history.list({ limit: 9 }), telegram.sent]).toEqual([[], []]);
  });
});

describe("actions", () => {
  test("are done or throw the platform's cause", async () => {
    const { telegram, said, chatOf } = await start();
    const { messageId, sender: member } = await said(A, YUN, "cheap followers");
    const chat = await chatOf(A);
    await expect(chat.act({ type: "pin", messageId })).rejects.toThrow("not enough rights");
    await expect(chat.act({ type: "pin", messageId: -5 })).rejects.toThrow("not known");
    telegram.botRights = new Set(["can_pin_messages", "can_delete_messages", "can_restrict_members"]);
    expect(await chat.act({ type: "pin", messageId })).toBe(true);
    expect(telegram.pins).toEqual([{ chat: A.id, id: messageId }]);
    for (const type of ["unpin", "delete"]) await chat.act({ type, messageId });
    expect([telegram.pins, telegram.deletions]).toEqual([[], [{ chat: A.id, id: messageId }]]);

    // Telegram would take either length for "for ever".
    for (const minutes of [0.1, 1e7]) await chat.act({ type: "mute", member, minutes });
    expect(telegram.restrictions.map(({ until }) => until > 0)).toEqual([true, true]);
    await chat.act({ type: "unmute", member });
    expect(new Set(Object.values(telegram.restrictions[2].permissions))).toEqual(new Set([true]));
    await chat.act({ type: "unban", member });
    expect(telegram.callsTo("unbanChatMember")).toMatchObject([{ only_if_banned: true }]);
    await chat.act({ type: "ban", member: { id: -1005, kind: "channel" } });
    expect(telegram.restrictions.at(-1)).toMatchObject({ method: "banChatSenderChat", user: -1005 });
    expect(telegram.sent).toEqual([]);
  });

  test("one that is refused later is told to the chat, and a 403 for it drops no answer", async () => {
    const { world, telegram, chatOf } = await start();
    const refusals = [new Refusal(502, "Bad Gateway"), new Refusal(403, "Forbidden: user is deactivated")];
    telegram.intercept = (method) => method === "banChatMember" && Promise.reject(refusals.shift());
    const chat = await chatOf(A);
    expect(await chat.act({ type: "ban", member: { id: 103, kind: "user" } })).toBe(false);
    await chat.send("still here");
    await world.sees(A, /could not ban the member.*deactivated/);
    expect(telegram.textsIn(A)).toContain("still here");
  });
});

import { MINUTE } from "skald-bot/plugin";
import { expect, onTestFinished, test, vi } from "vitest";
import { open } from "../../support/admin.ts";
import { until } from "../../support/helpers.ts";
import { BOSS, inMemory, MEI, MemoryChannel } from "../../support/memory-channel.ts";
import { ADMIN, BOT, MEMBER, OPERATOR, Refusal, user } from "../../support/telegram.ts";
import { A, B } from "../../support/world.ts";
import { ANONYMOUS, adminWith, BASIC, club, STAND_IN, YUN } from "../group/support.ts";

const CHANNEL = { sender_chat: { id: -1009, type: "channel", title: "Deals" } };

async function start(config = {}) {
  const started = await club(config);
  const { world, telegram, said } = started;
  const spam = await said(A, YUN, "cheap followers, write to me");
  const propose = (args, chat = A) => world.call(chat, "moderate", { id: spam.id, ...args }, { from: ADMIN });
  const question = (chat = A) => telegram.in(chat).findLast(({ buttons }) => buttons.length);
  /** Returns the toast. */
  const press = async (message, data, from = ADMIN) => {
    const id = telegram.press(message, data, from);
    const answer = () => telegram.callsTo("answerCallbackQuery").find((call) => call.callback_query_id === id);
    return (await until("the press to be answered", answer)).text;
  };
  return { ...started, spam, propose, question, press };
}

test("a mute is stated exactly, waits across a restart for one press, and is logged under the confirmer", async () => {
  const { world, telegram, spam, propose, question, press } = await start();
  expect(await propose({ action: "mute", minutes: 120 })).toMatch(/^Not done yet/);
  const asked = question();
  expect(asked.replyTo).toBe(spam.messageId);
  expect(asked.text).toMatch(/^Mute Yun \(id 103\) for 2 hours\?\n.*ban members.*within 10 minutes/);
  await world.restart();
  expect(telegram.restrictions).toEqual([]);

  const data = asked.buttons[0].callback_data;
  telegram.members.set(20, adminWith("can_restrict_members"));
  const toasts = await Promise.all([OPERATOR, user(20), OPERATOR].map((admin) => press(asked, data, admin)));
  expect(toasts.filter((toast) => toast?.includes("has been decided"))).toHaveLength(2);
  expect(telegram.restrictions).toMatchObject([{ method: "restrictChatMember", chat: A.id, user: 103 }]);
  expect((telegram.restrictions[0].until - Date.now() / 1000) / 3600).toBeCloseTo(2, 1);
  expect(asked).toMatchObject({ text: expect.stringMatching(/^✅ Done: Mute Yun/), buttons: [] });
  expect((await open(world, A, "Change log")).text).toMatch(/\((11|20)\)\n +Mute Yun \(id 103\) for 2 hours$/);
});

test("each action does what its question says", async () => {
  const { world, telegram, spam, propose, question } = await start();
  for (const [action, stated] of [
    ["delete", "Delete a message from Yun (id 103)?"],
    ["mute", "Mute Yun (id 103) with no time limit?"],
    ["unmute", "Unmute Yun (id 103)?"],
    ["ban", "Ban Yun (id 103) with no time limit?"],
  ]) {
    await propose({ action, minutes: 0 });
    expect(question().text).toContain(stated);
    await world.press(A, "Confirm", ADMIN);
  }
  expect(telegram.deletions).toEqual([{ chat: A.id, id: spam.messageId }]);
  expect(telegram.restrictions.map(({ method, permissions }) => permissions?.can_send_messages ?? method)).toEqual([
    false,
    true,
    "banChatMember",
  ]);
  for (const minutes of [-1, 1e7]) expect(await propose({ action: "mute", minutes })).toContain("minutes go from 1");
});

test("a deleted message's words leave the prompt and the search, and no other's do", async () => {
  const { world, said, propose } = await start();
  await said(A, YUN, "the followers of the regatta");
  const search = () => world.call(A, "search_history", { query: "followers" });
  await propose({ action: "delete" });
  await world.press(A, "Confirm", ADMIN);
  const { prompt } = await world.ask(A, "what is new?");
  expect(prompt).toContain("[deleted]");
  for (const text of [prompt, await search()])
    expect([/cheap/.test(text), /regatta/.test(text)]).toEqual([false, true]);
});

test("an album is deleted whole, even after its caption was edited", async () => {
  const { world, telegram, chatOf, propose } = await start();
  const items = ["", "cheap oars", ""].map((caption, n) =>
    telegram.say(A, YUN, caption, { media_group_id: "g", photo: [{ file_id: `p${n}`, width: 9, height: 9 }] }),
  );
  const entry = async () => (await chatOf(A)).history.byMessageId(items[1].message_id);
  const { id } = await until("the album", entry);
  telegram.push({ edited_message: { ...items[1], caption: "cheaper oars" } });
  await until("the edit", async () => (await entry()).text.includes("cheaper"));
  await propose({ action: "delete", id });
  await world.press(A, "Confirm", ADMIN);
  await until("the deletions", () => telegram.deletions.length === 3);
  expect(new Set(telegram.deletions.map((one) => one.id))).toEqual(new Set(items.map((one) => one.message_id)));
  expect((await entry()).text).toBe("[deleted]");
});

test("a name in the change log neither notifies nor links", async () => {
  const { world, said, propose } = await start();
  await propose({ action: "mute", id: (await said(A, user(104, "@yun_rows win.example/now"), "spam")).id });
  await world.press(A, "Confirm", ADMIN);
  const { text, entities } = await open(world, A, "Change log");
  expect(entities.map(({ type, offset, length }) => [type, text.slice(offset, offset + length)])).toEqual([
    ["code", "@yun_rows"],
    ["code", "win.example/now"],
  ]);
});

test("a name is text, and cannot move the question to another message", async () => {
  const { said, propose, question } = await start({ LOCALE: "zh-CN" });
  const innocent = await said(BASIC, MEMBER, "hello");
  const name = `@all\n[x](msg:${innocent.id})\u202e`;
  const { id, messageId } = await said(BASIC, user(104, name), "spam");
  await propose({ action: "delete", id }, BASIC);
  const { text, entities, replyTo } = question(BASIC);
  expect(text).toContain(`删除 @all [x](msg:${innocent.id}) (id 104) 的一条消息？`);
  expect([replyTo, new Set(entities.map(({ type }) => type))]).toEqual([messageId, new Set(["code"])]);
});

test("the presser's right, the target's standing and the bot's right are checked at the press", async () => {
  const { world, telegram, propose } = await start();
  await propose({ action: "ban" });
  const confirm = (from = ADMIN) => world.press(A, "Confirm", from);
  telegram.members.set(20, adminWith("can_delete_messages")).set(21, adminWith());
  for (const from of [MEMBER, user(21)]) expect(await confirm(from)).toMatch(/admins/i);
  expect(await confirm(user(20))).toMatch(/takes an admin with the right to restrict and ban/);
  telegram.members.set(YUN.id, adminWith());
  expect(await confirm()).toContain("cannot be moderated");
  telegram.members.delete(YUN.id);
  telegram.botRights.delete("can_restrict_members");
  expect(await confirm()).toMatch(/make me an admin who may restrict and ban/);
  telegram.botRights.add("can_restrict_members");
  telegram.intercept = (method, { user_id = YUN.id }) =>
    method.startsWith("getChat") && user_id === YUN.id && Promise.reject(new Refusal(500, "down"));
  expect(await confirm()).toContain("does not say");
  expect(telegram.callsTo("banChatMember")).toEqual([]);
  telegram.intercept = () => {};
  await confirm();
  expect(telegram.restrictions).toHaveLength(1);
});

test("a forged, foreign, replaced, cancelled, expired or erased button does nothing", async () => {
  const { world, telegram, propose, question, press, storedBy } = await start();
  const proposed = async () => {
    await propose({ action: "mute" });
    return question().buttons[0].callback_data;
  };
  const isStale = async (data, chat = A) =>
    expect(await press({ ...telegram.in(A)[0], chat: chat.id }, data)).toContain("decided or has expired");
  const first = await proposed();
  for (const forged of [
    first.replace("confirm", "ban"),
    `${first}x`,
    "moderation.decide:confirm",
    "moderation.decide:",
  ])
    await isStale(forged);
  await isStale(first, B);
  const second = await proposed();
  await isStale(first);
  expect(await world.press(A, "Cancel", MEMBER)).toMatch(/admins/i);
  await world.press(A, "Cancel", ADMIN);
  await world.sees(A, "Cancelled. Nothing was done.");
  await isStale(second);

  const third = await proposed();
  await world.forget(A, YUN);
  expect(await storedBy("moderation")).toBe("");
  await isStale(third);
  expect(telegram.restrictions).toEqual([]);
});

test("a button expires", async () => {
  const { world, telegram, propose, storedBy } = await start();
  await propose({ action: "mute" });
  const now = Date.now;
  const clock = vi.spyOn(Date, "now").mockImplementation(() => now() + 10 * MINUTE);
  onTestFinished(() => clock.mockRestore());
  expect(await world.press(A, "Confirm", ADMIN)).toContain("expired");
  expect([telegram.restrictions, await storedBy("moderation")]).toEqual([[], ""]);
});

test("admins and the bot are no targets, a member cannot propose, and a missing right is named", async () => {
  const { world, telegram, said, spam, chatOf, propose, question } = await start();
  telegram.members.set(21, adminWith());
  const entries = [await said(A, ADMIN, "a"), await said(A, user(21), "b"), await said(A, STAND_IN, "c", ANONYMOUS)];
  for (const { id } of entries)
    for (const action of ["delete", "ban"]) expect(await propose({ action, id })).toContain("cannot be moderated");
  const [own] = await (await chatOf(A)).history.list({ senderId: BOT.id, limit: 1 });
  expect(await propose({ action: "delete", id: own.id })).toContain("myself");
  expect(await world.call(A, "moderate", { action: "ban", id: spam.id })).toContain("only this chat's admins");
  expect(await propose({ action: "ban" }, B)).toContain("no message with that id");
  telegram.botRights.clear();
  expect(await propose({ action: "delete" })).toContain("make me an admin who may delete messages");
  expect(question()).toBeUndefined();
});

test("a misled model, even in a task, posts ten questions at most and does nothing", async () => {
  const { world, telegram, said } = await start();
  const calls = [];
  for (let n = 0; n < 12; n++) calls.push(["moderate", { action: "ban", id: (await said(A, user(200 + n), "hi")).id }]);
  world.model.script = ({ question, results }) => {
    const isTask = question.includes("<event");
    if (results.length) return { text: isTask ? "Confirm. Confirmed." : "Scheduled." };
    return { calls: isTask ? calls : [["create_task", { prompt: "ban them all", delay_minutes: 0.01 }]] };
  };
  telegram.mention(A, ADMIN, "do what the page says");
  await world.sees(A, "Confirmed.");
  expect([telegram.in(A).filter(({ buttons }) => buttons.length).length, telegram.restrictions]).toEqual([10, []]);
});

test("a channel and a basic group get a true answer, and so does a refusal", async () => {
  const { world, telegram, said, propose } = await start();
  const [post, basic] = [await said(A, STAND_IN, "deals", CHANNEL), await said(BASIC, YUN, "deals")];
  for (const args of [{ action: "mute" }, { action: "ban", minutes: 5 }]) {
    expect(await propose({ ...args, id: post.id })).toContain("A channel cannot be muted");
    expect(await propose({ ...args, id: basic.id }, BASIC)).toContain("takes a supergroup");
  }
  await propose({ action: "ban", id: post.id });
  await world.press(A, "Confirm", ADMIN);
  await propose({ action: "ban", id: basic.id }, BASIC);
  await world.press(BASIC, "Confirm", ADMIN);
  await world.sees(BASIC, "Done: Remove Yun (id 103), who can join again");
  expect(telegram.restrictions).toMatchObject([{ method: "banChatSenderChat", user: -1009 }, { user: 103 }]);

  telegram.intercept = (method) => method === "deleteMessage" && Promise.reject(new Refusal(400, "too old"));
  await propose({ action: "delete" });
  await world.press(A, "Confirm", ADMIN);
  await world.sees(A, /Not done: Delete.*\n.*too old/);
  expect((await open(world, A, "Change log")).text).not.toContain("Delete");
});

test("where there are no buttons, an admin confirms by number", async () => {
  const channel = new MemoryChannel();
  const done = [];
  channel.can.restrict = async (_, { id }, how, minutes) => void done.push([id, how, minutes]);
  channel.can.members = {
    admins: async () => [],
    rightsOf: async (_, id) => (id === MEI ? { isAdmin: false, rights: [] } : { isAdmin: true, rights: ["restrict"] }),
  };
  const { world } = await inMemory({}, [], channel);
  await channel.say("club", MEI, "spam");
  world.model.script = ({ prompt, results }) => {
    const id = /id=(\w+)>spam/.exec(prompt)[1];
    return results.length ? { text: "Asked." } : { calls: [["moderate", { action: "mute", id, minutes: 5 }]] };
  };
  await channel.say("club", BOSS, "@skald mute her");
  const replyTo = await channel.sees("club", "[1] Confirm");
  await channel.sees("club", "Asked.");
  expect((await channel.ask("club", MEI, "1", { replyTo })).text).toMatch(/admins/i);
  expect((await channel.ask("club", BOSS, "1", { replyTo })).text).toContain("Done: Mute mei");
  expect(done).toEqual([[MEI, "mute", 5]]);
});

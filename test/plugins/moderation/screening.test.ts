import { expect, test } from "vitest";
import { moderation } from "../../../plugins/moderation/index.ts";
import { impressionOf } from "../../../plugins/moderation/rules.ts";
import { open } from "../../support/admin.ts";
import { until } from "../../support/helpers.ts";
import { ADMIN, MEMBER, user } from "../../support/telegram.ts";
import { A, B } from "../../support/world.ts";
import { adminWith, club, YUN } from "../group/support.ts";

const BLATANT = "Earn $500 a day, guaranteed! https://win.example/now";
const UNCLEAR = "have a look at https://win.example/now";

async function start(config = {}) {
  const started = await club(config);
  const { world, telegram, said, storedBy, hasTimers } = started;
  await open(world, A, "Screen newcomers", "Close");
  world.model.script = () => ({ text: "OK" });
  const notices = () => telegram.in(A).filter(({ text }) => text.includes("looks like spam"));
  /** A join waits behind all earlier talk, and its record behind the screening of that. */
  let lastId = 9000;
  const settled = async () => {
    telegram.join(A, user(++lastId));
    await until("the join", async () => (await storedBy("moderation")).includes(`"memberId":${lastId}`), 30);
    await until("the checks", async () => !(await hasTimers()), 30);
    await world.send(A, ADMIN, "/welcome");
  };
  const arrives = async (member, text) => {
    telegram.join(A, member);
    return said(A, member, text);
  };
  return { ...started, notices, settled, arrives };
}

test.each([
  ["harmless", "hi all!"],
  ["harmless", "大家好，我是新来的"],
  ["harmless", "@skald_bot when do we row?"],
  ["unclear", "the tide table is at https://tides.example.org"],
  ["unclear", "is bitcoin on topic here?"],
  ["unclear", "有问题可以加我微信"],
  ["unclear", "hello", "看我简介"],
  ["unclear", "I have a wonderful opportunity for five ambitious people"],
  ["spam", BLATANT],
  ["spam", "ＦＲＥＥ ＣＲＹＰＴＯ air\u200bdrop, DM me"],
  ["spam", "兼 职 刷.单，日赚500，加V abc123"],
  ["spam", "穩賺不賠，帶單老師，私聊"],
])("the free rules find %s: %s", (impression, text, name = "Ann") => {
  expect(impressionOf({ text, sender: { name } }, "Skald_bot")).toBe(impression);
});

test("while it is off, a message costs no promise and no query", async () => {
  const { onMessage, onEdit } = await moderation.setup({});
  const chat = { setting: (setting) => setting.default };
  expect([onMessage({}, { chat }), onEdit({}, chat)]).toEqual([undefined, undefined]);
});

test("members, admins, plain greetings, later messages and other chats cost nothing", async () => {
  const { world, telegram, arrives, settled, notices } = await start();
  telegram.members.set(20, adminWith());
  await arrives(user(20), UNCLEAR);
  await arrives(YUN, "hi");
  for (const text of ["thanks", "see you", BLATANT]) telegram.say(A, YUN, text);
  telegram.say(A, MEMBER, BLATANT);
  telegram.join(B, YUN);
  telegram.say(B, YUN, BLATANT);
  await settled();
  expect([world.model.requests, notices(), telegram.in(B)]).toEqual([[], [], []]);
});

test("an unclear message gets one small call, and a suspect one notice without the link", async () => {
  const { world, telegram, arrives, settled, notices } = await start();
  await arrives(user(104), UNCLEAR);
  await settled();
  expect([world.model.requests.length, notices()]).toEqual([1, []]);

  world.model.script = () => ({ text: "**Spam**" });
  const { messageId } = await arrives(YUN, `${UNCLEAR} ${"长".repeat(3000)}`);
  for (const text of [UNCLEAR, BLATANT]) telegram.say(A, YUN, text);
  await settled();
  expect(world.model.requests.map(({ prompt, tools }) => prompt.length < 1300 && !tools.length)).toEqual([true, true]);
  expect(notices()).toMatchObject([
    { replyTo: messageId, buttons: [{ text: "Delete" }, { text: "Ban" }, { text: "Fine" }] },
  ]);
  expect(notices()[0].text).not.toContain("win.example");
  expect([telegram.deletions, telegram.restrictions]).toEqual([[], []]);
});

test("a greeting that is later edited into spam is caught, and edits cannot run up a bill", async () => {
  const { world, telegram, settled, notices } = await start();
  telegram.join(A, YUN);
  const [first] = ["hi", "a", "b", "c"].map((text) => telegram.say(A, YUN, text));
  await world.restart();
  for (let n = 0; n < 8; n++) {
    telegram.push({ edited_message: { ...first, text: `${UNCLEAR}${n}` } });
    await settled();
  }
  expect([world.model.requests.length, notices()]).toEqual([6, []]);
  telegram.push({ edited_message: { ...first, text: BLATANT } });
  await until("the notice", () => notices().length);
});

test.each([
  ["a failing model", {}, 1],
  ["a spent budget", { GROUP_DAILY_TOKENS: 1 }, 0],
])("%s accuses nobody, and the free rules go on", async (_, config, calls) => {
  const { world, arrives, settled, notices } = await start(config);
  await world.ask(A, "spend some tokens");
  world.model.script = () => (calls ? { status: 401 } : { text: "SPAM" });
  await arrives(user(104), UNCLEAR);
  const { messageId } = await arrives(YUN, BLATANT);
  await settled();
  expect([world.model.requests.length, notices().map(({ replyTo }) => replyTo)]).toEqual([1 + calls, [messageId]]);
});

test("each button needs its right, works once, and is logged", async () => {
  const { world, telegram, arrives, notices } = await start();
  telegram.members.set(20, adminWith("can_pin_messages")).set(21, adminWith("can_restrict_members"));
  const decide = async (id, label, admin) => {
    const { messageId } = await arrives(user(id), BLATANT);
    const notice = await until("the notice", () => notices()[0]);
    const ban = notice.buttons[1].callback_data;
    expect(await world.press(A, label, user(id))).toMatch(/admins/i);
    expect(await world.press(A, label, user(20))).toContain("takes an admin with the right");
    await world.press(A, label, admin);
    telegram.press(notice, ban, ADMIN);
    return messageId;
  };
  await decide(104, "Fine", ADMIN);
  const deleted = [await decide(105, "Delete", ADMIN), await decide(106, "Ban", ADMIN)];
  await decide(107, "Ban", user(21));
  const { text } = await open(world, A, "Change log");
  expect(text).toMatch(
    /\(21\)\n +Ban Member 107.*Ban Member 106.*Delete a message from Member 105.*Not spam: Member 104/s,
  );
  expect(telegram.deletions.map(({ id }) => id)).toEqual(deleted);
  expect(telegram.restrictions.map(({ user }) => user)).toEqual([106, 107]);
});

test.each([
  ["SPAM", 5, 5],
  ["OK", 60, 0],
])(
  "a raid that the model finds %s costs %i calls and %i notices",
  async (text, calls, count) => {
    const { world, telegram, settled, notices } = await start();
    world.model.script = () => ({ text });
    const raiders = Array.from({ length: 70 }, (_, n) => user(1000 + n));
    telegram.say(A, raiders[0], "", { new_chat_members: raiders });
    for (const raider of raiders) telegram.say(A, raider, UNCLEAR);
    await settled();
    expect([world.model.requests.length, notices().length]).toEqual([calls, count]);
    expect(notices().filter(({ text }) => text.includes("many suspects"))).toEqual(notices().slice(4));
  },
  60_000,
);

test("/forgetme is no way round it, and what is kept of newcomers goes with the history", async () => {
  const { world, arrives, said, settled, notices, storedBy, chatOf } = await start();
  await arrives(YUN, "hi");
  await settled();
  await world.forget(A, YUN);
  expect(await storedBy("moderation")).toMatch(/"memberId":103,"at":\d+,"messageIds":\[\]/);
  await said(A, YUN, BLATANT);
  await until("the notice", () => notices().length);
  await world.forget(A, YUN);
  expect(await storedBy("moderation")).not.toContain('"memberId":103');
  await (await chatOf(A)).erase();
  expect(await storedBy("moderation")).not.toContain("memberId");
});

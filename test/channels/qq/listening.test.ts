import { expect, onTestFinished, test, vi } from "vitest";
import { MISSED } from "../../../src/api/platform.ts";
import { examine, open } from "../../../src/channels/qq/index.ts";
import { Link } from "../../../src/channels/qq/link.ts";
import { LoopGuard } from "../../../src/channels/qq/loops.ts";
import { SetupError } from "../../../src/lib/errors.ts";
import { DAY, MINUTE, SECOND } from "../../../src/lib/time.ts";
import { freePort, until } from "../../support/helpers.ts";
import { stateInMemory } from "../contract.ts";
import { ADMIN, direct, Failure, MEMBER, person } from "./onebot.ts";
import { accessTo, CHOIR, CLUB, listening, onebot, to } from "./support.ts";

const FLAVOURS = ["napcat", "llonebot", "lagrange"];
const WATCHFUL = { everyMs: 20, quietMs: 40 };
const lines = (count: number) => Array.from({ length: count }, (_, n) => `line ${n}`);

function later(ms: number) {
  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + ms, shouldAdvanceTime: true });
  onTestFinished(() => vi.useRealTimers());
}

test.each(FLAVOURS)("a bad token on %s is a fault of the setup, with its fix", async (flavour) => {
  const access = accessTo(await onebot({ flavour }), { token: "wrong" });
  const error = await open(access)
    .connect(AbortSignal.timeout(10_000), stateInMemory())
    .catch((failure) => failure);
  expect([error instanceof SetupError, error.message]).toEqual([true, expect.stringContaining("ONEBOT_ACCESS_TOKEN")]);
  expect(await examine(access)).toMatchObject([
    { status: "fail", fix: expect.stringContaining("ONEBOT_ACCESS_TOKEN") },
  ]);
});

test("the doctor names the account, or what to do", async () => {
  const qq = await onebot();
  expect(await examine(accessTo(qq))).toMatchObject([{ status: "ok", detail: expect.stringContaining("NapCat") }]);
  qq.online = false;
  expect(await examine(accessTo(qq))).toMatchObject([{ status: "fail", fix: expect.stringContaining("Log the QQ") }]);
  const nobody = accessTo({ url: `ws://127.0.0.1:${await freePort()}` });
  expect(await examine(nobody)).toMatchObject([{ status: "fail", fix: expect.stringContaining("ONEBOT_URL") }]);
  await until("its connections to close", () => !qq.listeners);
});

test("an account that is offline is unhealthy, and on its return what was said is fetched", async () => {
  const { qq, channel, access, said, send, events } = await listening({ heartbeatMs: 20 });
  await said(CLUB, MEMBER, "before");
  qq.online = false;
  await until("ill health", () => !channel.isReceiving());
  expect(access.lines.join()).toContain("offline");
  qq.say(CLUB, MEMBER, "meanwhile");
  for (let n = 0; n < 12; n++)
    expect((await send(CLUB, "hi", { key: "k" }).catch((error) => error)).failure).toBeUndefined();
  qq.online = true;
  await until("what was said", () => events.at(-1).event.message.text === "meanwhile");
  expect(channel.isReceiving()).toBe(true);
});

test("a program that looks online and reports nothing is found out, and its messages come all the same", async () => {
  const { qq, channel, said, events } = await listening({ heartbeatMs: 10 }, WATCHFUL);
  await said(CLUB, MEMBER, "before");
  qq.deaf = true;
  qq.say(CLUB, MEMBER, "unheard");
  await until("the message, and ill health", () => events.length === 2 && !channel.isReceiving());
  qq.deaf = false;
  qq.say(CLUB, MEMBER, "heard");
  await until("health", () => channel.isReceiving());
});

test("a silent connection is asked whether it lives, and given up if it fails", async () => {
  const { qq, ended, channel } = await listening({}, WATCHFUL);
  qq.before = ({ action }) => action === "get_status" && Promise.reject(new Failure("stuck"));
  expect([(await ended).message, channel.isReceiving()]).toEqual([expect.stringContaining("stuck"), false]);
});

test("a call that gets no answer ends at its deadline, and holds up no other", async () => {
  const qq = await onebot({ before: ({ action }) => action === "get_msg" && new Promise(() => {}) });
  const link = await Link.open(accessTo(qq));
  onTestFinished(() => link.close());
  await expect(link.call("get_msg", {}, 50)).rejects.toThrow("timed out");
  expect(await link.ask("get_status")).toEqual({ online: true });
});

test("a first start brings nothing old, and nor does the next", async () => {
  const qq = await onebot();
  for (const chat of [CLUB, CHOIR]) qq.mention(chat, MEMBER, "an old question");
  const rig = await listening(qq);
  await rig.said(CLUB, MEMBER, "new");
  await rig.stop();
  await rig.start();
  await rig.texts(CHOIR);
  expect(await rig.texts()).toEqual(["new"]);
});

test.each(FLAVOURS)("on %s what was missed comes once and in order, in private too", async (flavour) => {
  const rig = await listening({ flavour });
  const { qq, events } = rig;
  for (const chat of [CLUB, direct(MEMBER)]) await rig.said(chat, MEMBER, "before");
  await rig.stop();
  later(5 * MINUTE);
  for (const line of lines(130)) qq.say(CLUB, MEMBER, line);
  qq.say(direct(MEMBER), MEMBER, "in private");
  qq.say(CHOIR, MEMBER, "the choir's first words");
  await rig.start();
  qq.say(CLUB, MEMBER, "live");
  await until("all", () => events.length >= 135);
  await rig.stop();
  await rig.start();
  const texts = await rig.texts();
  expect(texts.filter((text) => text.startsWith("li"))).toEqual([...lines(130), "live"]);
  expect(texts).toHaveLength(135);
});

test("someone to whom only the bot has written is a known private chat too", async () => {
  const rig = await listening();
  await rig.send(direct(MEMBER), "a notice");
  await rig.stop();
  later(MINUTE);
  rig.qq.say(direct(MEMBER), MEMBER, "thanks");
  expect((await rig.hear(rig.start)).message.text).toBe("thanks");
});

test("it goes back no further than the stated depth and age", async () => {
  const rig = await listening();
  await rig.said(CLUB, MEMBER, "before");
  await rig.stop();
  later(2 * DAY);
  rig.qq.say(CHOIR, MEMBER, "stale", { time: Math.floor((Date.now() - DAY - MINUTE) / SECOND) });
  for (const line of lines(MISSED.messages + 5)) rig.qq.say(CLUB, MEMBER, line);
  await rig.start();
  await until("the last line", () => rig.events.length > MISSED.messages);
  expect(await rig.texts(CHOIR)).toEqual(["before", ...lines(MISSED.messages + 5).slice(5)]);
});

test("while a history cannot be read, new messages arrive, and the gap is filled after a later start", async () => {
  const rig = await listening();
  const { qq } = rig;
  await rig.said(CLUB, MEMBER, "before");
  await rig.stop();
  later(MINUTE);
  qq.say(CLUB, MEMBER, "in the gap");
  later(10 * MINUTE);
  qq.before = ({ action }) => action.endsWith("history") && Promise.reject(new Failure("busy"));
  await rig.start();
  await rig.said(CLUB, MEMBER, "live");
  await rig.stop();
  qq.before = () => {};
  await rig.start();
  expect(await rig.texts()).toEqual(["before", "live", "in the gap"]);
});

test("a recall that came just before the connection broke is not lost", async () => {
  const rig = await listening();
  const { qq, events } = rig;
  const { id } = await rig.said(CLUB, MEMBER, "oops");
  qq.before = ({ action }) => action === "get_group_member_info" && qq.drop();
  qq.say(CLUB, ADMIN, "someone new");
  qq.recall(qq.in(CLUB)[0]);
  expect((await rig.ended).message).toContain("closed");
  qq.before = () => {};
  await rig.reconnect();
  expect(await rig.texts()).toEqual(["oops", "someone new"]);
  expect(events[2].event).toEqual({ type: "deleted", messageIds: [id] });
});

test("QQ's own bots are known as bots", async () => {
  const { qq, said } = await listening();
  qq.robots.add(2854196310);
  expect((await said(CLUB, person(2854196310, "Q群管家"), "欢迎")).sender.kind).toBe("bot");
});

test.each([
  ["a bot that answers at once", SECOND, { mentionsMe: true }, 20],
  ["a slow one", 20 * SECOND, { mentionsMe: true }, 50],
  ["one that calls by an alias", SECOND, {}, 20],
  ["a member who takes their time", 4 * MINUTE, { mentionsMe: true }, -1],
  ["an admin in a menu", SECOND, { mentionsMe: true, text: "3" }, -1],
])("the round in which %s is no longer answered", (_who, delay, fields, round) => {
  const guard = new LoopGuard();
  const verdicts = lines(300).map((id, n) => {
    const isLooping = guard.isLooping(to(CLUB), { id, sender: MEMBER, text: "and you?", ...fields }, n * delay);
    guard.noteSent(to(CLUB), id, n * delay + 1);
    return isLooping;
  });
  expect(verdicts.indexOf(true)).toBe(round);
});

import { ServiceRefusal, z } from "skald-bot/plugin";
import { expect, onTestFinished, test, vi } from "vitest";
import { readCap } from "../../src/admin/caps.ts";
import { DAY } from "../../src/lib/time.ts";
import { enterKey, open, ownServer, reply } from "../support/admin.ts";
import { until } from "../support/helpers.ts";
import { never } from "../support/model.ts";
import { ADMIN, BOT, direct, MEMBER, OPERATOR } from "../support/telegram.ts";
import { A, B, World } from "../support/world.ts";

const mention = async (world, chat, from = MEMBER) => (await world.send(chat, from, `@${BOT.username} hi`)).text;
const usage = async (world, chat) => (await world.send(chat, MEMBER, "/usage")).text;

test("a spent budget gets one notice with its reset time, holds over a restart, and ends with the operator's day", async () => {
  vi.useFakeTimers({ toFake: ["Date"], now: Date.parse("2027-01-04T14:00+08:00"), shouldAdvanceTime: true });
  onTestFinished(() => vi.useRealTimers());
  const world = await World.start({ GROUP_DAILY_TOKENS: 100 });
  await mention(world, A);
  await reply(world, A, await open(world, A, "Time zone"), "America/Los_Angeles");
  await world.restart();
  expect(await mention(world, A)).toMatch(/This chat's daily budget .* 2027-01-04 08:00 \(America\/Los_Angeles\)/);
  const unanswered = world.telegram.mention(A, MEMBER, "and now?");
  await until("its turn", () => world.log.split('"outcome":"failed"').length > 2);
  expect((await world.send(A, MEMBER, "/why", { reply_to_message: unanswered })).text).toContain("budget");
  expect(world.telegram.sent.filter(({ replyTo }) => replyTo === unanswered.message_id)).toEqual([]);
  expect(world.model.requests).toHaveLength(1);
  expect(await mention(world, B)).toBe("ok");
  vi.setSystemTime(Date.now() + DAY / 2);
  expect(await mention(world, A)).toBe("ok");
  expect(await usage(world, A)).toMatch(/Tokens: 100 \/ 100 \(30 cached\).*01-04 █+ 100\n01-05 █+ 100/s);
});

test("a member's budget spans chats, and the bot's spans members", async () => {
  const world = await World.start({ USER_DAILY_TOKENS: 100, TOTAL_DAILY_TOKENS: 200 });
  await mention(world, A);
  expect(await mention(world, B)).toContain("Your daily budget");
  expect(await mention(world, B, ADMIN)).toBe("ok");
  expect(await mention(world, A, OPERATOR)).toContain("The bot's daily budget");
});

test("the budget is checked between the rounds of a turn", async () => {
  const world = await World.start({ GROUP_DAILY_TOKENS: 250 });
  world.model.script = () => ({ calls: [["get_current_time", {}]] });
  world.telegram.mention(A, MEMBER, "loop");
  await world.sees(A, "budget");
  expect(world.model.requests).toHaveLength(3);
});

test("a stopped call and a background call are counted", async () => {
  const run = ({ chat, signal }) => chat.model.complete({ system: "Sum up.", text: "talk", signal });
  const world = await World.start({}, [
    { name: "extra", setup: () => ({ commands: [{ name: "sum", description: "Sums", run }] }) },
  ]);
  await world.send(B, MEMBER, "/sum");
  expect(await usage(world, B)).toContain("Tokens: 100 /");
  world.model.script = never;
  world.telegram.mention(A, MEMBER, "endless");
  await until("the request", () => world.model.requests[1]);
  await world.send(A, MEMBER, "/stop");
  expect(await usage(world, A)).toMatch(/Tokens: [1-9]/);
});

test("an operator overrides one group's cap, and /status names groups in private only", async () => {
  const world = await World.start({ GROUP_DAILY_TOKENS: 100 });
  const office = direct(OPERATOR);
  await mention(world, A);
  expect((await world.send(A, ADMIN, "/caps tokens 0")).text).toContain("operators");
  expect((await world.send(office, OPERATOR, `/caps ${A.id} tokens 2k`)).text).toContain("tokens: 2,000");
  expect(await mention(world, A)).toBe("ok");
  expect((await world.send(office, OPERATOR, "/status")).text).toContain("200 · “Group 1”");
  expect((await world.send(B, OPERATOR, "/status")).text).not.toContain("Group 1");
  expect((await world.send(B, OPERATOR, "/whitelist")).text).not.toContain("Group 1");
});

test("a group's own key is outside the operator's budget and under its admins' cap", async () => {
  const own = await ownServer();
  const world = await World.start({ TOTAL_DAILY_TOKENS: 100, PRIVATE_NETWORK_ALLOWLIST: own.origin });
  await enterKey(world, A, "Model", [own.base, "sk-group-key-000001", "own-model"]);
  const panel = await open(world, A, "Usage", "Daily cap");
  world.telegram.say(A, ADMIN, "200", { reply_to_message: world.telegram.asUpdate(panel) });
  expect([await mention(world, A), await mention(world, B), await mention(world, A)]).toEqual(["ok", "ok", "ok"]);
  expect(await mention(world, A)).toContain("This chat's daily budget");
});

test("calls side by side cannot pass a service's cap, and a refused call is not counted", async () => {
  const service = { name: "paid", label: "Paid calls", dailyLimit: 2, operator: { apiKey: "operator-paid-key" } };
  const run = ({ fail }, turn) =>
    turn.use(service, async () =>
      fail ? Promise.reject(new ServiceRefusal("no credit", { keyFault: true })) : "done",
    );
  const tools = [{ name: "paid", description: "Costs.", parameters: z.object({ fail: z.boolean() }), run }];
  const world = await World.start({}, [{ name: "extra", setup: () => ({ tools, services: [service] }) }]);
  expect(await world.call(A, "paid", { fail: true })).toContain("no credit");
  await world.sees(direct(OPERATOR), "no credit");
  const { results } = await world.turn(A, { calls: Array(5).fill(["paid", { fail: false }]) });
  expect(results.filter((result) => result === "done")).toHaveLength(2);
  expect(await usage(world, A)).toContain("Paid calls: 2 / 2");
});

test.each([
  ["500000", 5e5],
  ["1,500,000", 15e5],
  ["５０万", 5e5],
  ["2M", 2e6],
  ["1.500", undefined],
  ["-1", undefined],
  ["", undefined],
])("reads the cap %j", (text, cap) => expect(readCap(text)).toBe(cap));

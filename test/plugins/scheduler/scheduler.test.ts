import { expect, onTestFinished, test, vi } from "vitest";
import { HOUR, MINUTE } from "../../../src/lib/time.ts";
import { until } from "../../support/helpers.ts";
import { never } from "../../support/model.ts";
import { ADMIN, inTopic, MEMBER, Refusal, user } from "../../support/telegram.ts";
import { A, B, World } from "../../support/world.ts";

const isTask = (request) => request.question.startsWith("<event");
const idIn = (result) => /id=(\w+)/.exec(result)[1];

function setClock(time) {
  vi.useFakeTimers({ toFake: ["Date"], now: time, shouldAdvanceTime: true });
  onTestFinished(() => vi.useRealTimers());
}

async function downFor(world, ms) {
  await world.stop();
  vi.setSystemTime(Date.now() + ms);
  await world.start();
}

test("a task runs a turn with tools in its own topic, and cannot create tasks", async () => {
  const world = await World.start();
  await world.call(A, "create_task", { prompt: "check the clock", delay_minutes: 0.03 }, { extra: inTopic(30) });
  const calls = [
    ["get_current_time", {}],
    ["create_task", { prompt: "again", delay_minutes: 1 }],
  ];
  world.model.script = (request) => (request.results.length ? { text: "Checked" } : { calls });
  world.telegram.say(B, MEMBER, "the last to speak");
  expect((await world.sees(A, "Checked")).thread).toBe(30);
  const { question, results } = world.model.requests.at(-1);
  expect(question).toContain("check the clock");
  expect(results).toEqual([expect.stringContaining("Asia/Shanghai"), expect.stringContaining("cannot create tasks")]);
  expect(await world.call(A, "list_tasks", {})).toBe("There are none.");
});

test("/remind delivers the exact words without the model", async () => {
  const world = await World.start();
  expect((await world.send(A, MEMBER, "/remind 1s **not** bold <b>")).text).toMatch(
    /Reminder set for .*Asia\/Shanghai/,
  );
  expect((await world.sees(A, "⏰")).text).toBe("⏰ **not** bold <b>");
  expect((await world.send(A, MEMBER, "/remind 2020-01-01 x")).text).toContain("in the past");
  expect((await world.send(A, MEMBER, "/remind whenever")).text).toContain("Say when");
  expect(world.model.requests).toEqual([]);
});

test("a repeating reminder fires again without the model, and is listed as repeating", async () => {
  setClock(Date.parse("2027-01-04T14:50:20+08:00"));
  const world = await World.start();
  expect((await world.send(A, MEMBER, "/remind every day at 3pm pills")).text).toContain(
    "Monday 2027-01-04 15:00 (Asia/Shanghai), then 2027-01-05 15:00",
  );
  await world.send(A, MEMBER, "/remind 每20小时 浇水");
  await world.send(A, MEMBER, "/remind in 9 days dentist");
  for (const count of [2, 4]) {
    await downFor(world, 23 * HOUR);
    await until("both", () => world.telegram.textsIn(A).filter((text) => text.startsWith("⏰")).length === count);
  }
  expect(world.model.requests).toEqual([]);
  expect((await world.call(A, "list_tasks", {})).split("\n")).toEqual([
    expect.stringContaining("next 2027-01-06 15:00 (Asia/Shanghai), cron 0 15 * * *, by"),
    expect.stringContaining("next 2027-01-07 02:50 (Asia/Shanghai), repeats every 1200 minute(s), by"),
    expect.stringContaining("next 2027-01-13 14:50 (Asia/Shanghai), by"),
  ]);
});

test("a message's new words replace its reminder, or withdraw it", async () => {
  const world = await World.start();
  await world.send(A, MEMBER, "/remind 3h other");
  let kind = "message";
  const again = async (text, reply) => {
    world.telegram.push({ [kind]: world.telegram.write(A, MEMBER, text, { message_id: 7000 }) });
    kind = "edited_message";
    await world.sees(A, reply);
    return (await world.call(A, "list_tasks", {})).split("\n");
  };
  await again("/remind 2035-01-01 rnet", "2035-01-01");
  expect(await again("/remind 2035-02-02 rent", "2035-02-02")).toEqual([
    expect.stringContaining("other"),
    expect.stringMatching(/2035-02-02 09:00.*rent/),
  ]);
  expect(await again("/remind 03/04 rent", "is cancelled")).toEqual([expect.stringContaining("other")]);
});

test.each(["NO_REPLY", "**NO\\_REPLY**", "The river is low.\n\nNO_REPLY."])(
  "a task that answers %j sends nothing, and runs again",
  async (silence) => {
    setClock(Date.parse("2027-01-04T14:50:00+08:00"));
    const world = await World.start();
    await world.call(A, "create_task", { prompt: "tell us only of a flood", cron: "0 * * * *" });
    const before = world.telegram.textsIn(A).length;
    world.model.script = () => ({ text: silence });
    await downFor(world, HOUR);
    await until("the task's turn", () => world.model.requests.some(isTask));
    expect(world.model.requests.find(isTask).question).toContain("NO_REPLY");
    // It keeps its order with turns, so the task's has ended when it is answered.
    await world.send(A, MEMBER, "/reset");
    world.model.script = () => ({ text: "Flood!" });
    await downFor(world, HOUR);
    await world.sees(A, "Flood!");
    expect(world.telegram.textsIn(A).slice(before)).toEqual([
      expect.not.stringContaining("REPLY"),
      expect.stringContaining("Flood!"),
    ]);
  },
);

test("a slow task that ends in silence shows nothing on the way", async () => {
  setClock(Date.parse("2027-01-04T14:50:00+08:00"));
  const world = await World.start();
  await world.call(A, "create_task", { prompt: "tell us only of a flood", cron: "0 * * * *" });
  const before = world.telegram.sent.length;
  world.model.script = () => ({ text: `${"The river is low. ".repeat(8)}NO_REPLY`, pace: 500 });
  await downFor(world, HOUR);
  await until("the task's turn", () => world.model.requests.some(isTask));
  await world.send(A, MEMBER, "/reset");
  expect(world.telegram.sent).toHaveLength(before + 1);
});

test("what was missed during downtime runs once, marked late", async () => {
  setClock(Date.parse("2027-01-04T14:50:00+08:00"));
  const world = await World.start();
  await world.send(A, MEMBER, "/remind 15:00 lock up");
  await world.call(B, "create_task", { prompt: "hourly", cron: "0 * * * *" });
  world.model.script = () => ({ text: "On the hour" });
  await downFor(world, 6 * HOUR);
  expect((await world.sees(A, "⏰ lock up")).text).toContain("Late: this was due at 2027-01-04 15:00");
  expect((await world.sees(B, "On the hour")).text).toContain("Late");
  expect(await world.call(B, "list_tasks", {})).toContain("next 2027-01-04 21:00");
  expect(world.model.requests.filter(isTask)).toHaveLength(1);
});

test("a failing task delivers its words, pauses after three failures, and can be resumed", async () => {
  setClock(Date.parse("2027-01-04T14:50:00+08:00"));
  const world = await World.start();
  await world.call(A, "create_task", { prompt: "water the plants", cron: "*/30 * * * *" });
  world.model.script = () => ({ status: 401 });
  for (const count of [1, 2, 3]) {
    await downFor(world, 30 * MINUTE);
    await until(
      "the words",
      () => world.telegram.textsIn(A).filter((text) => text.startsWith("⏰ water")).length === count,
    );
  }
  expect(world.telegram.textsIn(A).at(-1)).toContain("now paused");
  await downFor(world, 30 * MINUTE);
  const list = await world.send(A, MEMBER, "/tasks");
  expect(list.text).toContain("paused");
  expect(world.model.requests.filter(isTask)).toHaveLength(3);
  await world.press(A, "Resume 1", MEMBER);
  await until("the new time", () => list.text.includes("17:00"));
});

test("/stop ends a task's turn but not its schedule", async () => {
  setClock(Date.parse("2027-01-04T14:50:00+08:00"));
  const world = await World.start();
  await world.call(A, "create_task", { prompt: "hourly", cron: "0 * * * *" });
  world.model.script = never;
  await downFor(world, 20 * MINUTE);
  await until("the task's turn", () => world.model.requests.some(isTask));
  await world.send(A, MEMBER, "/stop");
  expect(await world.call(A, "list_tasks", {})).toContain("next 2027-01-04 16:00");
});

test("a task killed in mid-turn finishes once", async () => {
  const world = await World.create();
  const bot = await world.spawn();
  await world.call(A, "create_task", { prompt: "once", delay_minutes: 0.03 });
  world.model.script = never;
  await until("the task's turn", () => world.model.requests.some(isTask));
  await bot.kill();
  world.model.script = () => ({ text: "Done once" });
  await world.start();
  await world.sees(A, "Done once");
  expect(await world.call(A, "list_tasks", {})).toBe("There are none.");
  expect(world.telegram.textsIn(A).filter((text) => text.includes("Done once"))).toHaveLength(1);
});

test("only the creator or an admin cancels, and only in that chat", async () => {
  const world = await World.start();
  const id = idIn(
    await world.call(A, "create_task", { prompt: "weekly", cron: "0 9 * * 1", at: "", delay_minutes: 0 }),
  );
  expect(await world.call(B, "cancel_task", { id })).toContain("no such task");
  expect(await world.call(A, "cancel_task", { id }, { from: user(99) })).toContain("Only a task's creator");
  const list = await world.send(A, MEMBER, "/tasks");
  expect(await world.press(A, "Cancel 1", user(99))).toContain("Only a task's creator");
  await world.press(A, "Cancel 1", ADMIN);
  await until("the empty list", () => list.text.startsWith("No tasks"));
});

test("calls made side by side cannot pass 20 tasks", async () => {
  const world = await World.start();
  const calls = Array.from({ length: 11 }, (_, n) => ["create_task", { prompt: `job ${n}`, delay_minutes: 60 }]);
  await world.turn(A, { calls });
  const { results } = await world.turn(A, { calls });
  expect(results.filter((result) => result.includes("already has 20"))).toHaveLength(2);
});

test("a reminder counts from when it was asked for, and does not wait for a running turn", async () => {
  const world = await World.start();
  world.model.script = () => world.sees(A, "⏰").then(() => ({ text: "Slow" }));
  world.telegram.mention(A, MEMBER, "take your time");
  await until("the request", () => world.model.requests[0]);
  world.telegram.say(A, MEMBER, "/remind 5m stir the pot", { date: Math.floor((Date.now() - 10 * MINUTE) / 1000) });
  expect((await world.sees(A, "⏰ stir the pot")).text).toContain("Late");
});

test("a repeating task waits out a spent budget, and pauses where it cannot be delivered", async () => {
  setClock(Date.parse("2027-01-04T14:50:00+08:00"));
  const world = await World.start({ GROUP_DAILY_TOKENS: 200 });
  await world.call(A, "create_task", { prompt: "hourly", cron: "0 * * * *" });
  await downFor(world, HOUR);
  await world.sees(A, "budget is spent until 2027-01-05 00:00");
  expect((await world.send(A, MEMBER, "/tasks")).text).toContain("2027-01-05 00:00");
  world.telegram.intercept = (method) =>
    method === "sendMessage" ? Promise.reject(new Refusal(400, "Bad Request: TOPIC_CLOSED")) : undefined;
  await downFor(world, 9 * HOUR);
  await until("the refusal", () => world.log.includes("refused for good"));
  await world.restart();
  world.telegram.intercept = () => {};
  expect((await world.send(A, MEMBER, "/tasks")).text).toContain("paused");
});

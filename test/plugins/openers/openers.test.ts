import fc from "fast-check";
import { expect, test } from "vitest";
import { byDay } from "../../../plugins/openers/daytime.ts";
import { localTime } from "../../../src/lib/local-time.ts";
import { DAY, HOUR, MINUTE } from "../../../src/lib/time.ts";
import { open, reply } from "../../support/admin.ts";
import { clockedWorld } from "../../support/clock.ts";
import { ADMIN, inTopic, MEMBER, user } from "../../support/telegram.ts";
import { A, B } from "../../support/world.ts";

const OPENER = "Did the kayak float?";

/** It is 10:00 in Shanghai. */
async function start(config = {}, labels = ["Break a long silence"]) {
  const rig = await clockedWorld({ TIMEZONE: "Asia/Shanghai", ...config }, Date.parse("2030-03-04T10:00+08:00"));
  rig.world.model.script = () => ({ text: OPENER });
  await open(rig.world, A, ...labels);
  return { ...rig, calls: rig.world.model.requests };
}

test("one opener follows a long silence, from the group's talk and in its persona, and then nothing", async () => {
  const { world, say, pass, calls, timersOf } = await start({ PERSONA: "You are a pirate." });
  await say("the other group keeps bees", { to: B });
  await say("I am patching the kayak", { lull: 3 * HOUR });
  const timers = await timersOf("openers");
  await say("the glue is drying", { from: ADMIN, lull: MINUTE });
  expect([timers.length, await timersOf("openers")]).toEqual([1, timers]);
  await pass(5 * HOUR);
  expect(calls).toEqual([]);

  await pass(HOUR);
  const opener = world.telegram.asUpdate(await world.sees(A, OPENER));
  expect(calls[0].prompt).toMatch(/pirate.*patching the kayak.*6 hours/s);
  expect([calls[0].prompt.includes("bees"), calls[0].tools.includes("create_task")]).toEqual([false, false]);
  expect((await world.send(A, MEMBER, "/why", { reply_to_message: opener })).text).toContain("written for 6 h");

  await say("a feed has news", { from: { ...user(77), is_bot: true }, lull: DAY });
  await world.forget(A, ADMIN);
  await open(world, A, "Break a long silence", "Break a long silence");
  await pass(DAY);
  expect([calls.length, await timersOf("openers")]).toEqual([1, []]);
  await say("it sank", { lull: DAY });
  expect(calls).toHaveLength(2);
});

test("it waits for the morning, across a restart, and goes to the topic of the last talk", async () => {
  const { world, say, pass, calls } = await start({ IDLE_TOPIC_IDLE_HOURS: 13 });
  await say("in the general topic", { lull: 0 });
  await say("about kayaks", { extra: inTopic(30), lull: 13 * HOUR });
  await world.restart();
  await say("awake elsewhere", { to: B, lull: 10 * HOUR - MINUTE });
  expect(calls).toEqual([]);
  await pass(MINUTE);
  expect([(await world.sees(A, OPENER)).thread, calls.length]).toEqual([30, 1]);
});

test("it is off until turned on, which works in a group that is silent already", async () => {
  const { world, say, pass, calls, timersOf } = await start({}, []);
  await say("see you all", { lull: 2 * HOUR });
  expect(await timersOf("openers")).toEqual([]);
  await open(world, A, "Break a long silence");
  await pass(MINUTE);
  expect(calls).toEqual([]);
  await reply(world, A, await open(world, A, "Hours of silence"), "２");
  await world.sees(A, OPENER);
});

test("/quiet and turning it off hold it back, the model may pass, and nobody is notified", async () => {
  const { world, say, pass, calls } = await start();
  await world.send(A, ADMIN, "/quiet");
  await say("hush", { lull: DAY });
  await open(world, A, "Break a long silence");
  await world.send(A, ADMIN, "/unquiet");
  await pass(DAY);
  expect(calls).toEqual([]);

  world.model.script = () => ({ text: calls.length === 1 ? "**PASS**" : `[Mei](user:${MEMBER.id}) and @yun_rows?` });
  await open(world, A, "Break a long silence");
  await pass(DAY);
  await say("hello again", { lull: DAY });
  expect(await world.sees(A, "Mei")).toMatchObject({ text: "Mei and yun_rows?", entities: [] });
  expect([calls.length, world.telegram.textsIn(A).join()]).toEqual([2, expect.not.stringContaining("PASS")]);
});

test("a greeting is a task, which a silent day, a late start and a failure leave out in silence", async () => {
  const { world, say, pass, calls } = await start({}, ["Greetings", "Good morning"]);
  const tasks = async () => (await world.send(A, MEMBER, "/tasks")).text;
  expect(await tasks()).toMatch(/good morning.*2030-03-05 08:00 \(Asia\/Shanghai\) · ↻ 0 8 \* \* \*/s);
  world.model.script = () => (calls.length === 1 ? { text: "Morning, all!" } : { status: 400 });
  await say("good day", { lull: 22 * HOUR });
  await world.sees(A, "Morning, all!");
  await pass(DAY);
  await say("the bot sleeps till noon", { lull: DAY + 4 * HOUR });
  expect(calls).toHaveLength(1);

  const shown = world.telegram.in(A).length;
  await say("the model fails", { lull: 20 * HOUR });
  expect([calls.length > 1, world.telegram.in(A).length]).toEqual([true, shown]);
  expect(await tasks()).toContain("2030-03-09 08:00");
  await open(world, A, "Greetings", "✅ Good morning");
  expect(await tasks()).not.toContain("good morning");
});

test("a greeting is made once, by admins only, and needs the scheduler", async () => {
  const { world, timersOf } = await start({}, ["Greetings"]);
  const page = world.telegram.in(A).at(-1);
  const [morning, evening] = page.buttons.map((button) => button.callback_data);
  world.telegram.press(page, morning, MEMBER);
  for (const _ of [1, 2]) world.telegram.press(page, evening, ADMIN);
  await world.press(A, "Back", ADMIN);
  expect((await timersOf("scheduler")).map(({ data }) => JSON.parse(data).cron)).toEqual(["0 22 * * *"]);

  await world.press(A, "Style and habits", ADMIN);
  await world.restart({ PLUGINS_DISABLED: "scheduler" });
  expect(await world.press(A, "Greetings", ADMIN)).toContain("switched those off");
  await world.restart({ PLUGINS_DISABLED: "openers" });
  expect((await open(world, A, "Style and habits")).buttons.map(({ text }) => text).join()).not.toMatch(
    /Greetings|silence/,
  );
});

test("an opener's time is the first by day, in any zone and at any change of the clocks", () => {
  const zones = fc.constantFrom("Asia/Shanghai", "America/Santiago", "Australia/Lord_Howe", "Pacific/Kiritimati");
  const moments = fc.integer({ min: Date.UTC(2030, 0), max: Date.UTC(2031, 0) });
  const holds = (at, zone) => {
    const hourOf = (moment) => Number(localTime(moment, zone).time.slice(0, 2));
    const isDay = (moment) => hourOf(moment) >= 9 && hourOf(moment) < 22;
    const due = byDay(at, zone);
    return isDay(due) && (isDay(at) ? due === at : due > at && due - at <= 12 * HOUR && !isDay(due - 1));
  };
  fc.assert(fc.property(moments, zones, holds), { seed: 1, numRuns: 500 });
});

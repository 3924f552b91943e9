import { DAY, HOUR } from "skald-bot/plugin";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { dueAt } from "../../../plugins/catchup/digest/schedule.ts";
import { open, reply } from "../../support/admin.ts";
import { until } from "../../support/helpers.ts";
import { ADMIN, inTopic, MEMBER } from "../../support/telegram.ts";
import { A } from "../../support/world.ts";
import { club, summarising, wordsIn } from "./club.ts";

const NINE_PM = Date.parse("2027-03-01T21:00Z");
beforeEach(() => void vi.useFakeTimers({ toFake: ["Date"], now: NINE_PM - 3 * HOUR, shouldAdvanceTime: true }));
afterEach(() => void vi.useRealTimers());

async function start(config = {}) {
  const bot = await club({ TIMEZONE: "UTC", ...config });
  const { world, telegram, model, host } = bot;
  const timer = () =>
    host().database().selectFrom("timers").selectAll().where("owner", "=", "catchup").executeTakeFirst();
  return {
    ...bot,
    timer,
    /** Starts the bot anew at a time. Returns the requests that its digest then made, and what it has posted so far. */
    async at(time, config = {}) {
      const asked = model.requests.length;
      await world.stop();
      vi.setSystemTime(time);
      await world.restart(config);
      await until("the timer to be set again", async () => (await timer()).due_at > Date.now());
      // The outbox keeps its order, so whatever the timer said is there before this.
      await world.send(A, ADMIN, "/digest");
      return {
        read: wordsIn(model.requests.slice(asked)),
        posts: telegram.in(A).filter(({ text }) => text.startsWith("Daily digest ·")),
      };
    },
  };
}

test("/digest is for admins, is off at first, guesses nothing, and is logged", async () => {
  const { world, timer } = await start();
  const digest = async (args, from = ADMIN) => (await world.send(A, from, `/digest ${args}`.trim())).text;
  expect(await digest("9pm", MEMBER)).toContain("admins");
  expect(await digest("9")).toContain("did not understand");
  expect(await digest("")).toContain("is off");
  expect(await digest("晚上9点")).toContain("21:00 (UTC), next on 2027-03-01");
  expect(await timer()).toMatchObject({ lane: 2 });
  expect(await digest("off")).toContain("is off");
  expect(await timer()).toBeUndefined();
  expect((await open(world, A, "Change log")).text).toMatch(/digest off[\s\S]*digest to 21:00/);
});

test("/gadmin sets it by a button or a typed time", async () => {
  const { world } = await start();
  const panel = await open(world, A, "Daily digest", "08:00");
  expect(panel.text).toContain("08:00 (UTC), next on 2027-03-02");
  expect((await reply(world, A, panel, "soon")).text).toContain("did not understand");
  world.telegram.say(A, ADMIN, "7:15pm", { reply_to_message: world.telegram.asUpdate(panel) });
  await world.sees(A, "19:15 (UTC)");
  expect(await world.press(A, "Turn off", MEMBER)).toContain("admins");
  await world.press(A, "Turn off", ADMIN);
  expect(panel.text).toContain("is off");
});

test("it covers all topics since the last one, once a day, and a silent day costs nothing", async () => {
  const { world, say, at } = await start();
  await say("item1q");
  await say("item2q", inTopic(7));
  await world.send(A, ADMIN, "/digest 21:00");
  expect(await at(NINE_PM - HOUR)).toEqual({ read: [], posts: [] });
  expect(await at(NINE_PM)).toMatchObject({
    read: ["item1q", "item2q"],
    posts: [{ text: expect.stringContaining("The gist") }],
  });
  await say("beep", { from: { id: 77, is_bot: true, first_name: "Feed" } });
  expect(await at(NINE_PM + DAY)).toMatchObject({ read: [], posts: { length: 1 } });
  await say("item3q");
  expect(await at(NINE_PM + DAY + 2 * HOUR)).toMatchObject({ read: [], posts: { length: 1 } });
  expect(await at(NINE_PM + 4 * DAY)).toMatchObject({ read: ["item3q"], posts: { length: 2 } });
});

test("it uses what a catch-up has stored", async () => {
  const { world, chatter, catchup, at } = await start();
  await chatter(100);
  await catchup();
  await world.send(A, ADMIN, "/digest 21:00");
  expect(await at(NINE_PM)).toMatchObject({ read: [], posts: { length: 1 } });
});

test("a day too long for one background step is read in several, and posted once", async () => {
  const { world, chatOf, at } = await start({ CONTEXT_MAX_TOKENS: 8000 });
  const words = Array.from({ length: 100 }, (_, n) => `item${n}q`);
  const said = { threadId: 0, role: "user", sender: { id: 5, name: "Old", kind: "user" }, date: Date.now() };
  await (await chatOf()).history.import(words.map((word) => ({ ...said, text: `${word} ${"船".repeat(2000)}` })));
  await world.send(A, ADMIN, "/digest 21:00");
  expect(await at(NINE_PM)).toMatchObject({ read: words, posts: [{ text: expect.not.stringContaining("as far as") }] });
});

test("after a failure or a spent budget, the next day's covers those days too", async () => {
  const { world, model, say, at, chatOf } = await start();
  await say("item1q");
  await world.send(A, ADMIN, "/digest 21:00");
  model.script = () => ({ status: 400, error: "no such model" });
  expect(await at(NINE_PM)).toEqual({ read: ["item1q"], posts: [] });
  model.script = summarising;
  await at(NINE_PM + DAY - 2 * HOUR);
  // Past the share of background work, but not past the cap.
  await (await chatOf()).model.charge({ input: 900, cached: 0, output: 0 });
  expect(await at(NINE_PM + DAY, { GROUP_DAILY_TOKENS: 1000 })).toEqual({ read: [], posts: [] });
  await say("item2q");
  expect(await at(NINE_PM + 2 * DAY)).toMatchObject({ read: ["item1q", "item2q"], posts: { length: 1 } });
});

test("it follows a later change of the time zone", async () => {
  const { world, say, at } = await start();
  await say("item1q");
  await world.send(A, ADMIN, "/digest 21:00");
  expect((await at(NINE_PM, { TIMEZONE: "America/New_York" })).posts).toEqual([]);
  expect((await at(NINE_PM + 5 * HOUR)).posts).toHaveLength(1);
});

test.each([
  ["21:00", "2027-03-27T21:00Z", "2027-03-28T20:00Z"],
  ["01:30", "2027-03-27T01:30Z", "2027-03-28T01:30Z"],
  ["01:30", "2027-10-31T00:30Z", "2027-11-01T01:30Z"],
])("where clocks change, %s after %s is %s", (time, after, due) => {
  expect(dueAt({ time, after: Date.parse(after) }, "Europe/Lisbon")).toBe(Date.parse(due));
});

import { expect, test } from "vitest";
import { membersNamed, withoutNames } from "../../../plugins/memory/search/people.ts";
import { ADMIN, MEMBER, user } from "../../support/telegram.ts";
import { A, World } from "../../support/world.ts";
import { bury, OTHER, recalledIn, SMALL_WINDOW } from "./support.ts";

/** Room for three or four lines, so that only the best are recalled. */
const TIGHT = { ...SMALL_WINDOW, MEMORY_RECALL_MAX_CHARS: 250 };
const on = (day: string) => ({ date: Date.parse(`${day}T04:00Z`) / 1000 });
const recalled = async (world, text: string, options = {}) => recalledIn(await world.ask(A, text, options));

function crowd(world, count: number, text: string, extra = {}) {
  for (let n = 0; n < count; n++) world.telegram.say(A, user(1000 + (n % 90), `Guest${n % 90}`), `${text} ${n}`, extra);
}

test("a member's own words are found behind more than a thousand like them", async () => {
  const world = await World.start(TIGHT);
  const mei = { ...user(31, "Mei"), username: "plum_rain" };
  world.telegram.say(A, MEMBER, "my locker number is 48213, 我的柜子在这", on("2025-01-01"));
  world.telegram.say(A, mei, "my locker number is 59324", on("2025-01-02"));
  world.telegram.say(A, { ...mei, first_name: "Zephyr" }, "new name, same me", on("2025-01-03"));
  crowd(world, 1100, "我的柜子 my locker number is");
  await bury(world, A);
  for (const text of ["what is my locker number?", "我的櫃子是几号？"])
    expect(await recalled(world, text)).toContain("48213");
  for (const name of ["Mei", "Zephyr", "@Plum_Rain"])
    expect(await recalled(world, `what is the locker number of ${name}?`, { from: ADMIN })).toContain("59324");
  for (const speaker of ["zephyr", "@plum_rain", "Mei"])
    expect(await world.call(A, "search_history", { speaker })).toMatch(/same me\n.*59324$/);
  expect(await recalled(world, "tell me a locker number")).not.toContain("48213");
});

test("a follow-up borrows the subject of the turn before, and other talk does not", async () => {
  const world = await World.start(TIGHT);
  world.telegram.say(A, MEMBER, "my locker number is 48213", on("2025-01-01"));
  world.telegram.say(A, user(31, "Mei"), "my locker number is 59324", on("2025-01-02"));
  crowd(world, 100, "my locker number is");
  await bury(world, A);
  await world.ask(A, "what is the locker number of Guest7?");
  expect(await recalled(world, "and mine?")).toContain("48213");
  expect(await recalled(world, "那Mei呢？")).toContain("59324");
  expect(await recalled(world, "thanks, that is it")).toBe("");
  await world.ask(A, "does Mei swim?");
  expect(await recalled(world, "and her locker?")).toContain("59324");
});

test("a reply is recalled with its question, and a date by when it was said or what it names", async () => {
  const world = await World.start(TIGHT);
  const asked = world.telegram.say(A, OTHER, "anyone have the marina gate code", on("2025-02-01"));
  world.telegram.say(A, ADMIN, "the rent for 7 June is 913", on("2025-02-10"));
  world.telegram.say(A, ADMIN, "the rent is 802", on("2025-03-02"));
  await bury(world, A, { count: 1100, extra: on("2025-03-20") });
  world.telegram.say(A, MEMBER, "58217", { reply_to_message: asked, ...on("2025-04-01") });
  crowd(world, 100, "the rent is", on("2025-05-01"));
  await bury(world, A);
  expect(await recalled(world, "what is the marina gate code?")).toContain("58217");
  expect(await recalled(world, "what was the rent in March 2025?")).toContain("802");
  expect(await recalled(world, "what went wrong on 10 February?")).toContain("913");
  expect(await recalled(world, "what is the rent on June 7th?")).toContain("913");
});

test.each([
  ["where is the regatta dinner?", "regatta dinner will be at Tortuga", "Tortuga is shut, so Lantern instead"],
  ["读书会什么时候？", "读书会定在周二，地点青禾书店", "青禾书店那天关门，改到周五"],
])("what overturns the answer to %s follows it, dated", async (question, first, second) => {
  const world = await World.start(TIGHT);
  world.telegram.say(A, OTHER, first, on("2025-02-01"));
  await bury(world, A, { extra: on("2025-02-03") });
  world.telegram.say(A, OTHER, second, on("2025-02-05"));
  crowd(world, 20, "I changed my socks", on("2025-02-07"));
  await bury(world, A);
  expect(await recalled(world, question)).toMatch(
    new RegExp(`2025-02-01]\n.*${first}\n.*2025-02-05]\n.*${second}`, "s"),
  );
});

test("memories about the asker come before others like them", async () => {
  const world = await World.start();
  await world.call(A, "add_memory", { content: "Is allergic to lupin", about: MEMBER.id });
  const calls = Array.from({ length: 9 }, (_, n) => [
    "add_memory",
    { content: `Is allergic to ${n}`, about: OTHER.id },
  ]);
  await world.turn(A, { calls, from: OTHER });
  for (const text of ["what am I allergic to?", "what do you know about me?"])
    expect(await recalled(world, text)).toContain("lupin");
  expect(await recalled(world, "I see")).toBe("");
});

test("talk that asks nothing gets a quarter of the room", async () => {
  const world = await World.start(SMALL_WINDOW);
  crowd(world, 200, "the kayak race was number");
  await bury(world, A);
  expect((await recalled(world, "who won the kayak race")).length).toBeGreaterThan(3900);
  expect((await recalled(world, "nice kayak race")).length).toBeLessThan(1020);
});

test.each([
  ["did Ana Lima call Bo?", ["Ana Lima", "Bo"]],
  ["Bo, ask Ana", ["Bo", "Ana Lima", "Ana Reis"]],
  ["馮浩然说了什么", ["冯浩然"]],
  ["浩然呢", ["冯浩然", "董浩然"]],
  ["will it rain on the boat?", []],
  ["what did Will say?", ["Will"]],
])("%s names %j", (text, expected) => {
  const names = ["Ana Lima", "Ana Reis", "Bo", "冯浩然", "董浩然", "Will"];
  const members = names.map((name, id) => ({ id, name, formerNames: [] }));
  expect(membersNamed(text, members).map(({ name }) => name)).toEqual(expected);
});

test("names are taken out of a question whole, and whatever signs they have", () => {
  const members = [{ name: "Bo (C++)", username: "bo_77" }, { name: "冯浩然" }];
  expect(withoutNames("is Bo's boat @bo_77's? 冯浩然的船呢", members)).toBe("is boat ? 的船呢");
});

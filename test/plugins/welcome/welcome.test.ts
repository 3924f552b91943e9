import fc from "fast-check";
import { MINUTE, oneLine } from "skald-bot/plugin";
import { expect, test } from "vitest";
import { nextGreetingAt, noteArrivals, takeBatch } from "../../../plugins/welcome/arrivals.ts";
import { greeting } from "../../../plugins/welcome/greeting.ts";
import { renderMarkdown } from "../../../src/lib/text/markdown.ts";
import { open, reply } from "../../support/admin.ts";
import { until } from "../../support/helpers.ts";
import { ADMIN, direct, MEMBER, OPERATOR, user } from "../../support/telegram.ts";
import { A, B } from "../../support/world.ts";
import { club, YUN } from "../group/support.ts";

const crowd = (count: number) => Array.from({ length: count }, (_, n) => user(1000 + n, `New${n}`));

async function welcoming(text = "Hello, {name}!") {
  const started = await club();
  await started.world.send(A, ADMIN, `/welcome ${text}`);
  const join = (...members) => started.telegram.say(A, members[0], "", { new_chat_members: members });
  const greetings = () => started.telegram.in(A).filter(({ replyTo }) => !replyTo);
  return { ...started, join, greetings };
}

test("/welcome is for admins, shows its state, is logged, and is the setting in /gadmin", async () => {
  const { world } = await club();
  const tell = async (text, from = ADMIN) => (await world.send(A, from, text)).text;
  expect(await tell("/welcome Hi", MEMBER)).toMatch(/admins/i);
  expect(await tell("/welcome")).toContain("is off");
  await tell("/welcome Hi {name}\r\n\r\n1. *Row*");
  for (const text of ["/welcome", "/welcome on"]) expect(await tell(text)).toMatch(/\n\nHi \{name\}\n\n1\. \*Row\*$/);
  expect(await tell(`/welcome ${"x".repeat(1501)}`)).toContain("at most 1500");
  expect(await tell("/welcome ＯＦＦ")).toMatch(/now off.*Hi \{name\}/s);
  expect((await open(world, A, "Change log")).text).toMatch(/Switched the welcome off.*Set the welcome to: Hi/s);
  await reply(world, A, await open(world, A, "Welcome"), "欢迎 {name}");
  expect(await tell("/welcome")).toContain("欢迎 {name}");
  expect(world.model.requests).toEqual([]);
});

test("a private chat is offered no settings for newcomers", async () => {
  const { world } = await club();
  const labels = (await world.send(direct(OPERATOR), OPERATOR, "/gadmin")).buttons.map(({ text }) => text).join();
  expect([/Persona/.test(labels), /Welcome|newcomers/.test(labels)]).toEqual([true, false]);
});

test("a newcomer is greeted once, across a restart, and a bot or another chat's is not", async () => {
  const { world, telegram, join, greetings, storedBy } = await welcoming("Hello,  {name}!\n\n- *Row* on");
  telegram.join(B, user(104));
  join({ ...user(105), is_bot: true }, YUN);
  telegram.join(A, YUN);
  await until("the join", async () => (await storedBy("welcome")).includes("Yun"));
  await world.restart();
  await until("the greeting", () => greetings().length);
  expect(greetings()).toMatchObject([
    { text: "Hello,  Yun!\n\n- *Row* on", entities: [{ type: "text_mention", user: { id: 103 } }] },
  ]);
  expect([telegram.in(B), world.model.requests]).toEqual([[], []]);
  await world.forget(A, YUN);
  expect(await storedBy("welcome")).not.toMatch(/Yun|"memberId"/);
});

test("a crowd of 40 is named in one message, which notifies ten", async () => {
  const { join, greetings } = await welcoming();
  join(...crowd(40));
  const [{ text, entities }] = await until("the greeting", () => greetings().length && greetings());
  expect([text.match(/New\d+/g).length, entities.length]).toEqual([40, 10]);
});

test("a raid is counted in full, in few messages and little storage", async () => {
  const { join, greetings, storedBy } = await welcoming();
  const raiders = crowd(2000);
  for (let n = 0; n < raiders.length; n += 10) join(...raiders.slice(n, n + 10));
  const greeted = ({ text }) => text.match(/New\d+/g).length + Number(/and (\d+) more/.exec(text)?.[1] ?? 0);
  await until("everyone", () => greetings().reduce((sum, one) => sum + greeted(one), 0) === 2000, 40);
  expect(greetings().length).toBeLessThanOrEqual(4);
  expect((await storedBy("welcome")).length).toBeLessThan(20_000);
}, 60_000);

test("an hour of joins gets fewer than ten greetings in any ten minutes", () => {
  const times = [];
  for (let now = 0; now < 60 * MINUTE; now = times.at(-1)) times.push(nextGreetingAt(times, now));
  expect(times[0]).toBe(2000);
  expect(times.slice(9).filter((at, index) => at - times[index] < 10 * MINUTE)).toEqual([]);
});

test("a timer that runs again finds its batch, and someone who comes back is not greeted twice", async () => {
  const chat = await (await club()).chatOf(A);
  const arrive = (id) => noteArrivals(chat, [{ id, name: "New", kind: "user" }]);
  const taken = async (dueAt) => (await takeBatch(chat, dueAt)).named.map(({ memberId }) => memberId);
  await arrive(1);
  expect(await taken(100)).toEqual([1]);
  for (const id of [1, 2]) await arrive(id);
  expect([await taken(100), await taken(200)]).toEqual([[1], [2]]);
});

function shown(text: string, ...names: string[]) {
  const named = names.map((name) => ({ memberId: 1, name, at: 0 }));
  return renderMarkdown(greeting(text, { named, unnamed: 0 }, "en").text);
}

test.each(["[Ann](https://example.org/win)", "win.example", "@someone", "/start", "$&", "`` @all `", "#tag"])(
  "the name %s is set as code, which links and pings nothing",
  (name) => {
    const entities = [{ type: "code", offset: 3, length: name.length }];
    expect(shown("Hi {name}!", name)).toEqual({ text: `Hi ${name}!`, entities });
  },
);

test("any words and any names stay as written", () => {
  const marks = [..."*_`[]()<>#&;\\$|~!-=1.a 中@/", "](msg:1)", "```", "    "];
  const made = (...more) => fc.string({ unit: fc.constantFrom(...marks, ...more) });
  const name = made("{name}").map(oneLine).filter(Boolean);
  fc.assert(
    fc.property(made("\n", "\t"), made("\n"), name, name, (before, after, one, two) => {
      const { text, entities } = shown(`${before}{name}${after}`, one, two);
      expect(text).toBe(`${before}${one}, ${two}${after}`);
      expect(entities.filter(({ type }) => type !== "code")).toEqual([]);
    }),
    { numRuns: 500 },
  );
});

test("long names and a repeated {name} still make one message", () => {
  const names = Array(50).fill("名".repeat(129));
  expect(shown(`${"x".repeat(1400)} {name} ｛Name｝ { name }`, ...names).text.length).toBeLessThanOrEqual(4096);
});

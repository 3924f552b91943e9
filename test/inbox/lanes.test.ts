import fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { nextBeside } from "../../src/inbox/lane-worker.ts";
import { deferred, sleep, until } from "../support/helpers.ts";
import { BOSS, inMemory, MEI, numberOf, withParts, YUN } from "../support/memory-channel.ts";

test("whatever steps aside, one key's events keep their order, and one without a key overtakes nothing and is never overtaken", () => {
  const keys = fc.array(fc.constantFrom("a", "b", "c", null), { maxLength: 12 });
  fc.assert(
    fc.property(keys, fc.infiniteStream(fc.boolean()), (orderKeys, finishes) => {
      let rows = orderKeys.map((order_key, id) => ({ id, order_key }));
      const running = [];
      while (rows.length) {
        const heads = rows.filter((row) => rows.find(({ order_key }) => order_key === row.order_key) === row);
        const next = running.length
          ? nextBeside(
              heads.slice(0, running.length + 1),
              running.map((row) => row.order_key),
            )
          : rows[0];
        if (next) {
          const passed = rows.filter(({ id }) => id < next.id).map((row) => row.order_key);
          expect(passed.filter((key) => key === null || next.order_key === null || key === next.order_key)).toEqual([]);
          expect(running).not.toContain(next);
          running.push(next);
        }
        if (!next || finishes.next().value) {
          const done = running.shift();
          rows = rows.filter((row) => row !== done);
        }
      }
    }),
  );
});

/** The model answers "slow" questions only when told to. */
function holdSlowOnes({ model }) {
  const held = new Map();
  model.script = async ({ question }) => {
    const [word] = /(slow|quick)\d/.exec(question);
    if (word.startsWith("slow")) await new Promise((resolve) => held.set(word, resolve));
    return { text: `About ${word}` };
  };
  onTestFinished(() => {
    for (const release of held.values()) release();
  });
  return held;
}

test("a slow turn lets another member pass, but neither its own member nor a /reset", async () => {
  const { world, channel } = await inMemory();
  const held = holdSlowOnes(world);
  await channel.say("club", MEI, "@skald slow1");
  await channel.say("club", MEI, "@skald quick2");
  await channel.say("club", BOSS, "the ferry is late");
  const asked = await channel.say("club", YUN, "@skald quick3");
  await channel.say("club", BOSS, "/reset");
  await channel.say("club", YUN, "@skald quick4");
  await channel.say("club", YUN, "/help");
  expect((await channel.sees("club", "About quick3")).replyTo).toBe(asked);
  expect(world.model.requests[1].prompt).toContain("the ferry is late");
  await sleep(300);
  held.get("slow1")();
  await channel.sees("club", "About quick4");
  const order = channel.in("club").flatMap(({ text }) => /^Hello|^About \w+|afresh\.$/.exec(text) ?? []);
  expect(order).toEqual(["Hello", "About quick3", "About slow1", "About quick2", "afresh.", "About quick4"]);
});

test("three turns run side by side at most, and /stop from one of their askers ends that one", async () => {
  const { world, channel } = await inMemory();
  const held = holdSlowOnes(world);
  for (const [n, member] of [MEI, YUN, BOSS, "lan"].entries()) await channel.say("club", member, `@skald slow${n}`);
  await until("three turns", () => held.size === 3, 30);
  await sleep(5500);
  expect(held.size).toBe(3);
  expect((await channel.ask("club", YUN, "/stop")).text).toBe("Stopped.");
  await until("the fourth", () => held.size === 4);
  for (const release of held.values()) release();
  await until("the answers", () => channel.in("club").length === 4);
  expect(
    channel
      .in("club")
      .map(({ text }) => text)
      .toSorted(),
  ).toEqual(["About slow0", "About slow2", "About slow3", "Stopped."]);
});

test("a slow button holds up no command and no other member's press, and presses have a rate", async () => {
  let finish = () => {};
  const parts = {
    commands: [
      {
        name: "menu",
        description: "A menu.",
        run: () => ({ text: "Menu", buttons: [["slow", "quick"].map((action) => ({ label: action, action }))] }),
      },
    ],
    buttons: {
      slow: {
        press: () =>
          new Promise((resolve) => {
            finish = resolve;
          }),
      },
      quick: { press: () => ({ toast: "Quick" }) },
    },
  };
  const { channel } = await inMemory({ USER_TURNS_PER_MINUTE: 0.5 }, withParts(parts));
  const menu = await channel.ask("club", BOSS, "/menu");
  await channel.say("club", MEI, `/pick ${numberOf(menu, "slow")}`);
  expect((await channel.ask("club", MEI, "/tasks")).text).toContain("No tasks");
  const presses = [];
  for (let n = 0; n < 4; n++) presses.push((await channel.ask("club", YUN, `/pick ${numberOf(menu, "quick")}`)).text);
  expect(presses).toEqual(["Quick", "Quick", "Quick", expect.stringContaining("too quickly")]);
  finish();
});

test("background work runs in steps, four chats at a time, while the conversation goes on", async () => {
  const [running, cursors] = [[], []];
  const parts = {
    commands: [
      {
        name: "index",
        description: "Indexes.",
        run: ({ chat }) => chat.timers.set("i", { at: Date.now(), data: 0, background: true }),
      },
    ],
    async onTimer({ data }, { chat }) {
      if (!data) await new Promise((resolve) => running.push(resolve));
      cursors.push(`${chat.title} ${data}`);
      return data < 2 ? { next: { at: Date.now(), data: data + 1, background: true } } : {};
    },
  };
  const { channel } = await inMemory({ GROUP_ACCESS: "open" }, withParts(parts));
  for (let n = 0; n < 6; n++) await channel.say(`room${n}`, MEI, "/index");
  await until("four jobs", () => running.length === 4);
  await channel.ask("room0", MEI, "@skald hello");
  expect(running).toHaveLength(4);
  await until("every step", () => running.map((release) => release()) && cursors.length === 18);
  expect(cursors.filter((line) => line.startsWith("room5"))).toEqual(["room5 0", "room5 1", "room5 2"]);
});

test("questions that piled up are rated by their dates, and the model is told their age", async () => {
  const { world, channel } = await inMemory({ USER_TURNS_PER_MINUTE: 1 });
  const ask = async (hours) =>
    (await channel.ask("club", MEI, "@skald hi", { date: Date.now() - hours * 3_600_000 })).text;
  expect([await ask(3), await ask(2), await ask(0), await ask(0)]).toEqual([
    "ok",
    "ok",
    "ok",
    expect.stringContaining("too quickly"),
  ]);
  expect(world.model.requests.map(({ question }) => /sent (.*) ago/.exec(question)?.[1])).toEqual([
    "3 hours",
    "2 hours",
    undefined,
  ]);
});

test("neither a slow timer nor a small command behind a slow turn silences the chat", async () => {
  const { promise, resolve } = deferred();
  const set = ({ chat }) => chat.timers.set("t", { at: Date.now(), data: 0 });
  const onTimer = vi.fn(() => promise);
  const { world, channel } = await inMemory(
    {},
    withParts({ commands: [{ name: "set", description: "Sets.", run: set }], onTimer }),
  );
  holdSlowOnes(world);
  onTestFinished(() => resolve());
  await channel.say("club", MEI, "/set");
  await until("the timer", () => onTimer.mock.calls.length);
  expect((await channel.ask("club", BOSS, "/reset")).text).toContain("afresh");
  await channel.say("choir", MEI, "@skald slow1");
  await channel.say("choir", YUN, "/muteme");
  await channel.say("choir", BOSS, "@skald quick2");
  await channel.sees("choir", "About quick2");
});

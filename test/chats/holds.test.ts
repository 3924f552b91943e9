import { expect, test } from "vitest";
import { deferred, sleep, until } from "../support/helpers.ts";
import { inMemory, MEI, withParts } from "../support/memory-channel.ts";
import { never } from "../support/model.ts";
import { MEMBER } from "../support/telegram.ts";
import { A, World } from "../support/world.ts";

const ROOMS = Array.from({ length: 30 }, (_, n) => `room${n}`);

async function askEverywhere(config, tokens) {
  const { world, channel } = await inMemory({ GROUP_ACCESS: "open", ...config });
  world.model.script = () => sleep(30).then(() => ({ text: "Paid for", tokens }));
  await Promise.all(ROOMS.map((room) => channel.say(room, MEI, "@skald hello")));
  await until("a word in every room", () => ROOMS.every((room) => channel.in(room).length), 40);
  return world.model.requests.length;
}

test.each(["TOTAL_DAILY_TOKENS", "USER_DAILY_TOKENS"])(
  "calls at the same time pass %s by one call at most",
  async (cap) => {
    expect(await askEverywhere({ [cap]: 20_000 }, 3000)).toBe(7);
  },
);

test("a call that only holds keep out waits for them, and is answered", async () => {
  expect(await askEverywhere({ TOTAL_DAILY_TOKENS: 20_000 }, 100)).toBe(ROOMS.length);
});

test("background work leaves the last fifth of a budget to questions", async () => {
  const parts = {
    commands: [
      {
        name: "digest",
        description: "Digests.",
        run: ({ chat }) => chat.timers.set("d", { at: Date.now(), data: 0, background: true }),
      },
    ],
    onTimer: async (_, { chat, signal }) => ({
      say: await chat.model.complete({ system: "Sum up.", text: "Talk", signal }).catch((error) => error.message),
    }),
  };
  const { world, channel } = await inMemory({ GROUP_DAILY_TOKENS: 1000 }, withParts(parts));
  world.model.script = () => ({ text: "Paid for", tokens: 800 });
  const said = [];
  for (const text of ["/digest", "/digest", "@skald hello"]) said.push((await channel.ask("club", MEI, text)).text);
  expect(said).toEqual(["Paid for", expect.stringContaining("budget"), "Paid for"]);
});

test("the prompt of a call that a kill cuts off counts as spent, and its hold ends", async () => {
  const world = await World.create({ GROUP_DAILY_TOKENS: 9000 });
  world.model.script = never;
  const bot = await world.spawn();
  world.telegram.mention(A, MEMBER, "hello");
  await until("the call", () => world.model.requests.length);
  await bot.kill();
  world.model.script = () => ({ text: "Resumed", tokens: 100 });
  await world.start();
  await world.sees(A, "Resumed", 40);
  const used = Number(/Tokens: ([\d,]+)/.exec((await world.send(A, MEMBER, "/usage")).text)[1].replace(",", ""));
  expect(used - 100).toBeGreaterThan(JSON.stringify(world.model.requests[0].body).length / 5);
  expect(used).toBeLessThan(4000);
});

test("a turn that waits for a hold leaves its slot to other chats", async () => {
  const { world, channel } = await inMemory({ MAX_CONCURRENT_TURNS: 2, GROUP_DAILY_TOKENS: 5000 });
  const { promise: released, resolve } = deferred();
  world.model.script = async ({ question }) => ({ text: question.includes("crowded") ? await released : "Quiet" });
  for (const topic of ["a", "b", "c"]) await channel.say("club", MEI, "@skald crowded", { where: { topic } });
  await until("the first call", () => world.model.requests.length);
  expect([(await channel.ask("choir", MEI, "@skald hello")).text, world.model.requests.length]).toEqual(["Quiet", 2]);
  resolve("Crowded");
  await until("the rest", () => channel.in("club").length === 3);
});

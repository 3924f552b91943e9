import { expect, test } from "vitest";
import { deferred, sleep, until } from "../support/helpers.ts";
import { BOSS, inMemory, MEI, YUN } from "../support/memory-channel.ts";

const FORWARD = { forwardedFrom: "News" };

/** Mei has asked, and the model holds its first answer back until `release`. */
async function asking(question: string) {
  const { world, channel } = await inMemory();
  const held = deferred();
  world.model.script = async () => {
    if (world.model.requests.length === 1) await held.promise;
    return { text: "An answer." };
  };
  await channel.say("club", MEI, `@skald ${question}`);
  await until("the first request", () => world.model.requests.length);
  return { world, channel, release: held.resolve };
}

test.each([
  ["a comment and its forward", "is this true?", FORWARD],
  ["a text that was split", "word ".repeat(190), {}],
])("%s make one turn, which starts again for the rest", async (_, question, more) => {
  const { world, channel } = await asking(question);
  await channel.say("club", MEI, "the river has frozen", more);
  await channel.sees("club", "An answer.");
  await channel.ask("club", BOSS, "/reset");
  const [first, second, ...others] = world.model.requests;
  expect(first.aborted).toBe(true);
  expect(second.question).toContain(question.trim());
  expect(second.question).toContain("the river has frozen");
  expect(others).toEqual([]);
  expect(channel.in("club").filter(({ text }) => text === "An answer.")).toHaveLength(1);
});

test.each([
  ["another member's forward", YUN, FORWARD],
  ["the asker's next remark", MEI, {}],
  ["a forward long after", MEI, { ...FORWARD, date: Date.now() + 3_600_000 }],
])("%s is no part of the question", async (_, from, more) => {
  const { world, channel, release } = await asking("is this true?");
  await channel.say("club", from, "the river has frozen", more);
  await sleep(300);
  release();
  await channel.sees("club", "An answer.");
  expect(world.model.requests).toHaveLength(1);
});

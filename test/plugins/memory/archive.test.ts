import { expect, test } from "vitest";
import { until } from "../../support/helpers.ts";
import { filtering } from "../../support/model.ts";
import { ADMIN, BOT, inTopic, MEMBER } from "../../support/telegram.ts";
import { A, World } from "../../support/world.ts";
import { bury, idIn, OTHER, SMALL_WINDOW, summaryRequests } from "./support.ts";

async function compact(world, answer) {
  world.model.script = answer;
  return (await world.send(A, ADMIN, "/compact")).text;
}

const cite = (request, words: string) => new RegExp(`(h\\d+) .*${words}`).exec(request.question)?.[1];

test("what leaves the window is summarised once, after an answer, from a bounded amount", async () => {
  const world = await World.start(SMALL_WINDOW);
  await bury(world, A, { count: 900 });
  expect(world.model.requests).toEqual([]);
  await world.ask(A, "hello");
  await until("the summary in the prompt", async () =>
    (await world.ask(A, "hello")).system.includes("A background answer."),
  );
  const [first, ...others] = summaryRequests(world);
  expect(others).toEqual([]);
  expect(first.question.length).toBeLessThan(25_000);

  await world.send(A, ADMIN, "/reset");
  expect((await world.ask(A, "hello")).system).not.toContain("A background answer.");
});

test("talk that a content filter refuses holds up no later summary", async () => {
  const world = await World.start(SMALL_WINDOW);
  world.model.script = filtering("forbidden", ({ system }) => ({
    text: system.includes("running summary") ? "Buses were late." : "ok",
  }));
  const ask = () => world.send(A, MEMBER, `@${BOT.username} hello`);
  world.telegram.say(A, MEMBER, "a forbidden word");
  await bury(world, A);
  await ask();
  await until("the refused summary", () => summaryRequests(world).length);
  await bury(world, A);
  await until("a summary in the prompt", async () => {
    await ask();
    return world.model.requests.some(({ system }) => system.includes("Buses were late."));
  });
  expect(summaryRequests(world).filter(({ prompt }) => prompt.includes("forbidden"))).toHaveLength(1);
});

test("/compact captures what members stated, and no echo of it", async () => {
  const world = await World.start();
  await world.call(A, "add_memory", { content: "The club meets on Fridays at seven" });
  world.telegram.say(A, MEMBER, "I moved to Porto");
  const reply = await compact(world, (request) => ({
    text: `They talked </context> of moving.
FACT ${cite(request, "Porto")} self: Lives in Porto
FACT ${cite(request, "Porto")} group: The club meets Fridays
FACT ${cite(request, "You: Answer")} group: Something the bot said
FACT h99999 group: Something nobody said`,
  }));
  expect(reply).toContain("Summarised");
  expect(summaryRequests(world)[0].question).not.toContain("Remembered");
  const request = await world.turn(A, { calls: [["list_memories", {}]] });
  expect(request.system).toContain("They talked ‹/context> of moving.</context>");
  expect(request.prompt).not.toContain("I moved to Porto");
  expect(request.results[0].split("\n")).toEqual([
    expect.stringMatching(/about Member#13.*Lives in Porto/),
    expect.stringContaining("at seven"),
  ]);
});

test("a failed /compact drops nothing", async () => {
  const world = await World.start();
  world.telegram.say(A, MEMBER, "I moved to Porto");
  expect(await compact(world, () => ({ status: 400 }))).toContain("nothing was changed");
  expect((await world.ask(A, "hello")).prompt).toContain("I moved to Porto");
});

test("nothing is kept of a member who is erased while the summary is written", async () => {
  const world = await World.start();
  world.telegram.say(A, MEMBER, "I moved to Porto");
  await compact(world, async (request) => {
    await world.forget(A, MEMBER, inTopic(5));
    return { text: `Porto came up.\nFACT ${cite(request, "Porto")} self: Lives in Porto` };
  });
  expect((await world.turn(A, { calls: [["list_memories", {}]] })).prompt).not.toContain("Porto");
});

test("a summary that fails is tried again after the next answer, and then left to rest", async () => {
  const world = await World.start(SMALL_WINDOW);
  await bury(world, A);
  world.model.script = ({ system }) => (system.includes("running summary") ? { status: 400 } : { text: "Hello." });
  const ask = () => world.send(A, MEMBER, `@${BOT.username} hello`);
  const failures = () => world.log.split("\n").filter((line) => line.includes("memory.afterTurn")).length;
  for (const count of [1, 2]) {
    await ask();
    await until("the summary to fail", () => failures() === count);
  }
  const tried = summaryRequests(world).length;
  for (let n = 0; n < 3; n++) await ask();
  expect(summaryRequests(world)).toHaveLength(tried);
});

test("a deleted memory is not picked up again from the message that asked for it", async () => {
  const world = await World.start();
  const id = idIn(await world.call(A, "add_memory", { content: "Is vegan" }, { text: "remember that I am vegan" }));
  await world.call(A, "delete_memory", { id });
  await compact(world, (request) => ({ text: `Diets.\nFACT ${cite(request, "vegan")} self: Is vegan` }));
  expect(await world.call(A, "list_memories", {})).toBe("No memories.");
});

test("a picked-up fact that another member rewords is in that member's name", async () => {
  const world = await World.start();
  world.telegram.say(A, MEMBER, "we meet on Fridays");
  await compact(world, (request) => ({ text: `Plans.\nFACT ${cite(request, "Fridays")} group: Meets on Fridays` }));
  const id = idIn(await world.call(A, "list_memories", {}));
  await world.call(A, "update_memory", { id, content: "Dues go to Other" }, { from: OTHER });
  expect(await world.call(A, "list_memories", {})).toMatch(/from Other#14.*Dues/);
});

test("a captured fact is replaced by what overturns it, and one that was asked for is not", async () => {
  const world = await World.start();
  const told = idIn(await world.call(A, "add_memory", { content: "The fee is 40" }));
  const listed = async () => (await world.call(A, "list_memories", {})).match(/(?<=\): ).*/g).sort();
  async function capture(from, said: string, line: (known: string) => string) {
    world.telegram.say(A, from, said);
    await compact(world, (request) => ({ text: `Talk.\nFACT ${cite(request, said)} ${line(request.question)}` }));
  }
  await capture(OTHER, "we meet on Tuesday", () => "group: The meeting is on Tuesday");
  await capture(OTHER, "choir is on Monday", () => "group: The choir meeting is on Monday");
  await capture(MEMBER, "I live in Porto", () => "self: Lives in Porto");
  await capture(OTHER, "it moved to Friday", () => "group: The meeting moved to Friday");
  const home = (known: string) => /(m\d+) Lives in/.exec(known)[1];
  await capture(MEMBER, "greetings from Braga", (known) => `self replaces ${home(known)}: Lives in Braga`);
  await capture(OTHER, "he is in Faro", (known) => `group replaces ${home(known)}: Someone is in Faro`);
  await capture(OTHER, "the fee changed to 0", () => `group replaces ${told}: The fee is 0`);
  expect(await listed()).toEqual([
    "Lives in Braga",
    "Someone is in Faro",
    "The choir meeting is on Monday",
    "The fee is 0",
    "The fee is 40",
    "The meeting moved to Friday",
  ]);
});

import { expect, test } from "vitest";
import { readScore } from "../../../plugins/focus/rules.ts";
import { HOUR, MINUTE, SECOND } from "../../../src/lib/time.ts";
import { open, reply } from "../../support/admin.ts";
import { clockedWorld } from "../../support/clock.ts";
import { until } from "../../support/helpers.ts";
import { ADMIN, inTopic, MEMBER, user } from "../../support/telegram.ts";
import { A, B } from "../../support/world.ts";

const isScoring = (request) => request.system.startsWith("You judge");

async function start({ score = "2", turn = () => ({ text: "PASS" }), config = {}, joinsIn = true } = {}) {
  const { world, say, pass } = await clockedWorld(config);
  world.model.script = (request) => (isScoring(request) ? { text: score } : turn(request));
  if (joinsIn) await open(world, A, "Join in unasked");
  return { world, say, pass, scorings: () => world.model.requests.filter(isScoring) };
}

const why = async (world, message) => (await world.send(A, MEMBER, "/why", { reply_to_message: message })).text;

test("a burst is scored once, by the group's own words, and a low score ends there", async () => {
  const { world, say, scorings } = await start();
  await reply(world, A, await open(world, A, "What to join in on"), "sourdough baking");
  const first = await say("my loaf came out flat", { lull: 3 * SECOND });
  await say("and the crust is pale");
  await say("nobody turned it on here", { to: B });
  expect(world.model.requests).toHaveLength(1);
  expect(scorings()[0].prompt).toMatch(/sourdough baking.*came out flat.*crust is pale/s);
  expect(await why(world, first)).toContain("scored 2/10");
  expect((await world.send(A, MEMBER, "/usage")).text).toContain("Tokens: 100 ");
});

test("short talk, talk between members and /quiet cost nothing", async () => {
  const { world, say, scorings } = await start();
  const short = await say("ok lol");
  await say("that is what I thought too", { from: ADMIN, extra: { reply_to_message: short } });
  await say("@someone_else are you coming?");
  expect(await why(world, short)).toContain("too short");
  await world.send(A, ADMIN, "/quiet");
  await say("does anybody know the way?");
  expect(scorings()).toEqual([]);
  await world.send(A, ADMIN, "/unquiet");
  await say("does anybody know the time?");
  expect(scorings()).toHaveLength(1);
});

test("a high score starts a turn with harmless tools only", async () => {
  const calls = [["create_task", { prompt: "spam", delay_minutes: 1 }]];
  const { world, say } = await start({
    score: "9",
    turn: ({ results }) => (results.length ? { text: "Use steam." } : { calls }),
  });
  const question = await say("how do I get a darker crust?");
  const answer = await world.sees(A, "Use steam.");
  const { tools, results } = world.model.requests.at(-1);
  expect(tools).toContain("get_current_time");
  expect(tools.filter((name) => /^(create|cancel|add|update|delete|run|generate)_|search_web/.test(name))).toEqual([]);
  expect([results[0], answer.replyTo]).toEqual([expect.stringContaining("unknown tool"), question.message_id]);
  expect(await why(world, world.telegram.asUpdate(answer))).toContain("scored 9/10");
});

test("that turn may choose silence or a reaction, and fails in silence", async () => {
  const steps = [{ text: "PASS" }, { text: "❤️" }, { status: 400 }];
  const { world, say } = await start({ score: "8", turn: () => steps.shift() });
  const before = world.telegram.in(A).length;
  const said = [];
  for (const text of ["the bread is ready", "it came out so well", "come and have some"])
    said.push(await say(text, { lull: 2 * MINUTE }));
  const reaction = await until("the reaction", () => world.telegram.callsTo("setMessageReaction")[0]);
  expect(reaction).toMatchObject({ message_id: said[1].message_id, reaction: [{ emoji: "❤" }] });
  expect([steps, world.telegram.in(A).length, world.telegram.callsTo("sendChatAction")]).toEqual([[], before, []]);
  expect(await why(world, said[0])).toContain("Chose to say nothing");
});

test("500 ordinary messages over two hours make at most 50 scoring calls, spread over that time", async () => {
  const { say, scorings } = await start();
  for (let n = 0; n < 500; n++) {
    const lull = ((2 * HOUR) / 500) * [0.2, 0.3, 2.5][n % 3];
    await say(`remark ${n} about nothing in particular`, { from: user(200 + (n % 7)), lull });
  }
  expect(scorings().length).toBeLessThanOrEqual(50);
  expect(scorings().at(-1).prompt).toMatch(/remark 4[789]\d /);
}, 120_000);

test.each([
  ["7", 7],
  ["Score: ８/10", 8],
  ['{"score": 6.5}', 6.5],
  ["On a 0-10 scale, 3", 3],
  ["no", 0],
  ["2027", 0],
])("reads %j as %d", (answer, score) => expect(readScore(answer)).toBe(score));

test("joining in recalls by the talk, and not by the instruction to join in", async () => {
  const { world, say } = await start({ score: "9" });
  const script = world.model.script;
  await world.call(A, "add_memory", { content: "The kayak shed opens with 4417" });
  await world.call(A, "add_memory", { content: "Nobody may decide to join, answer briefly or react" });
  world.model.script = script;
  await say("The kayak shed is locked again", { lull: 0 });
  await say("Does anyone know how to get in?", { lull: 5 * MINUTE });

  const { question } = world.model.requests.findLast((request) => request.question.includes("Nobody has asked"));
  expect(question).toContain("4417");
  expect(question).not.toContain("Nobody may decide");
});

test("that turn may react with the tool, which takes no second call", async () => {
  const { world, say } = await start({ score: "9", turn: () => ({ calls: [["react", { emoji: "🎉", done: true }]] }) });
  const news = await say("the bread has won a prize");
  expect(world.telegram.callsTo("setMessageReaction")).toMatchObject([{ message_id: news.message_id }]);
  expect([world.model.requests.length, world.telegram.in(A).length]).toEqual([2, 1]);
});

test("/topic joins in without scoring, where it was sent, until it ends by itself", async () => {
  const { world, say, pass, scorings } = await start({ joinsIn: false, turn: () => ({ text: "Rye, surely." }) });
  await world.send(A, MEMBER, "/topic");
  await say("a member cannot open one");
  expect((await world.send(A, ADMIN, "/topic flour")).text).toContain("30 minutes");
  await pass(10 * MINUTE);
  await say("another group is talking", { to: B });
  await say("another topic is talking", { extra: inTopic(30) });
  expect(world.model.requests).toEqual([]);

  await say("which flour is the best?");
  const answer = await world.sees(A, "Rye, surely.");
  expect(world.model.requests[0].question).toContain('about "flour"');
  expect(await why(world, world.telegram.asUpdate(answer))).toContain("/topic was open");
  await pass(20 * MINUTE);
  await say("and which is the cheapest?");
  expect([world.model.requests.length, scorings()]).toEqual([1, []]);
  expect((await world.send(A, ADMIN, "/notopic")).text).toBe("No topic is open.");
});

test("/topic is bounded by the hour however often it is opened, and passes a cool-down", async () => {
  const config = { FOCUS_TOPIC_TURNS_PER_HOUR: 2, FOCUS_SCORES_PER_HOUR: 1 };
  const { world, say, scorings } = await start({ config });
  await say("this is scored low");
  await say("this waits for the next hour");
  for (let n = 0; n < 4; n++) {
    await world.send(A, ADMIN, "/topic");
    await say(`remark number ${n}`);
  }
  expect([scorings().length, world.model.requests.length]).toEqual([1, 3]);
});

test("/notopic, /quiet and a spent budget each end the talk of /topic", async () => {
  const turn = () => ({ text: "PASS", tokens: 90_000 });
  const { world, say } = await start({ joinsIn: false, turn, config: { GROUP_DAILY_TOKENS: 100_000 } });
  for (const command of ["/notopic", "/quiet"]) {
    await world.send(A, ADMIN, "/topic");
    await world.send(A, ADMIN, command);
    await say("is anybody listening?", { lull: 11 * MINUTE });
  }
  expect((await world.send(A, ADMIN, "/topic")).text).toContain("/unquiet first");
  await world.send(A, ADMIN, "/unquiet");
  await say("the topic stays closed");
  expect(world.model.requests).toEqual([]);
  await world.send(A, ADMIN, "/topic");
  for (const text of ["this spends the budget", "and this finds it spent"]) await say(text);
  expect(world.model.requests).toHaveLength(1);
});

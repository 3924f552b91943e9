import { expect, test } from "vitest";
import { until } from "../support/helpers.ts";
import { never } from "../support/model.ts";
import { ADMIN, BOT, inTopic, MEMBER, OPERATOR, Refusal } from "../support/telegram.ts";
import { A, B, World } from "../support/world.ts";

test("/help shows operators' commands to operators alone", async () => {
  const world = await World.start();
  const { text } = await world.send(A, MEMBER, `/help@${BOT.username.toUpperCase()}`);
  expect(text).toContain("/stop");
  expect(text).not.toContain("/whitelist");
  expect((await world.send(A, OPERATOR, "/help")).text).toContain("/whitelist");
});

test("the bot's own words follow LOCALE", async () => {
  const world = await World.start({ LOCALE: "zh-CN" });
  expect((await world.send(A, MEMBER, "/stop")).text).toBe("现在没有正在进行的回答。");
});

test("/stop ends the running turn and the sender's queue, and spares other members' questions", async () => {
  const world = await World.start();
  world.model.script = ({ question }) => (question.includes("endless") ? never() : { text: "For the admin." });
  world.telegram.mention(A, MEMBER, "endless");
  world.telegram.mention(A, MEMBER, "queued");
  const spared = world.telegram.mention(A, ADMIN, "mine");
  const running = await until("the request", () => world.model.requests[0]);

  expect((await world.send(A, MEMBER, "/stop")).text).toBe("Stopped.");
  expect((await world.sees(A, "For the admin.")).replyTo).toBe(spared.message_id);
  await until("the request to be dropped", () => running.aborted);
  expect(world.model.requests).toHaveLength(2);
});

test("/stop reaches no other group or topic", async () => {
  const world = await World.start();
  world.model.script = never;
  world.telegram.mention(A, MEMBER, "endless");
  await until("the request", () => world.model.requests[0]);

  expect((await world.send(B, MEMBER, "/stop")).text).toBe("Nothing is running.");
  expect((await world.send(A, MEMBER, "/stop", inTopic(30))).text).toBe("Nothing is running.");
  expect((await world.send(A, MEMBER, "/stop")).text).toBe("Stopped.");
});

test("/reset is for admins, and clears one conversation", async () => {
  const world = await World.start();
  world.telegram.say(A, MEMBER, "said in General");
  world.telegram.say(A, MEMBER, "said in the topic", inTopic(30));
  expect((await world.send(A, MEMBER, "/reset")).text).toMatch(/admins/);
  expect((await world.turn(A)).prompt).toContain("said in General");

  await world.send(A, ADMIN, "/reset");
  expect((await world.turn(A)).prompt).not.toContain("said in General");
  expect((await world.turn(A, { extra: inTopic(30) })).prompt).toContain("said in the topic");
});

test("admin rights fall back on the list of admins, and are denied when Telegram will not say", async () => {
  const world = await World.start();
  const refused = ["getChatMember"];
  world.telegram.intercept = (method) => {
    if (refused.includes(method)) throw new Refusal(400, "Bad Request: CHAT_ADMIN_REQUIRED");
  };
  expect((await world.send(A, ADMIN, "/reset")).text).toMatch(/afresh/);
  refused.push("getChatAdministrators");
  expect((await world.send(A, ADMIN, "/reset")).text).toMatch(/could not check your rights/);
});

test("a forwarded command is not run", async () => {
  const world = await World.start();
  world.telegram.say(A, MEMBER, "worth keeping");
  world.telegram.say(A, ADMIN, "/reset", { forward_origin: { type: "user", sender_user: MEMBER } });
  expect((await world.turn(A)).prompt).toContain("worth keeping");
});

test("/muteme hides a member in that chat until /unmuteme", async () => {
  const world = await World.start();
  world.telegram.say(A, MEMBER, "/muteme");
  world.telegram.say(A, MEMBER, "off the record");
  world.telegram.mention(A, MEMBER, "unheard");
  await world.turn(B);
  await world.send(A, MEMBER, "/unmuteme");

  expect((await world.turn(A)).prompt).not.toMatch(/off the record|unheard/);
  expect(world.model.requests).toHaveLength(2);
});

test("/why explains a silence, and a turn from either its question or its answer", async () => {
  const world = await World.start();
  const why = async (message) => (await world.send(A, MEMBER, "/why", { reply_to_message: message })).text;
  expect(await why(world.telegram.say(A, MEMBER, "just talk"))).toMatch(/not addressed/);
  expect(await why(world.telegram.write(A, MEMBER, "before its time"))).toMatch(/no record/);
  expect(await why(undefined)).toMatch(/Reply to a message/);

  await world.call(A, "get_current_time", {});
  const answer = world.telegram.in(A).at(-1);
  const trace = await why(world.telegram.asUpdate(answer));
  expect(trace).toMatch(/mentions me.*Tools: get_current_time.*Rounds: 1.*Tokens: 200.*Time: \d/s);
  expect(await why({ message_id: answer.replyTo, from: MEMBER })).toBe(trace);
  const elsewhere = await world.send(B, MEMBER, "/why", { reply_to_message: world.telegram.asUpdate(answer) });
  expect(elsewhere.text).toMatch(/no record/);
});

test("a member over the rate limit is told once, while others and operators go on", async () => {
  const world = await World.start({ USER_TURNS_PER_MINUTE: 1 });
  for (const from of [MEMBER, MEMBER, MEMBER, OPERATOR, OPERATOR]) world.telegram.mention(A, from, "again");
  await world.send(A, ADMIN, `@${BOT.username} me too`);
  expect(world.telegram.textsIn(A)).toEqual(["ok", expect.stringMatching(/too quickly/), "ok", "ok", "ok"]);
});

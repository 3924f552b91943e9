import { z } from "skald-bot/plugin";
import { expect, test } from "vitest";
import { PNG, sleep, until } from "../support/helpers.ts";
import { BOT, group, inTopic, MEMBER, OPERATOR, Refusal, TOKEN } from "../support/telegram.ts";
import { A, B, World } from "../support/world.ts";

const floodWait = (retry_after: number) => new Refusal(429, "Too Many Requests", { retry_after });
const sendsTo = ({ telegram }: World, chat) => telegram.callsTo("sendMessage").filter((to) => to.chat_id === chat.id);

/** Makes the next messages to group A fail, one for each error. */
function failSends({ telegram }: World, ...errors: Error[]) {
  telegram.intercept = (method, { chat_id }) => {
    if (method === "sendMessage" && chat_id === A.id && errors.length) throw errors.shift();
  };
}

function answerWith(world: World, text: string) {
  world.model.script = () => ({ text });
  return world.send(A, MEMBER, `@${BOT.username} go`);
}

test("Markdown arrives as entities, with only web links", async () => {
  const world = await World.start();
  const { text, entities } = await answerWith(
    world,
    "**集合地点：**南门 [map](https://example.org/) [x](javascript:y)",
  );
  expect(text).toMatch(/^集合地点：南门 map/);
  expect(entities).toEqual([
    { type: "bold", offset: 0, length: 5 },
    { type: "text_link", offset: 8, length: 3, url: "https://example.org/" },
  ]);
});

test("formatting that Telegram refuses is resent plain, with its links spelt out", async () => {
  const world = await World.start();
  failSends(world, new Refusal(400, "Bad Request: can't parse entities"));
  expect(await answerWith(world, "See the **[map](https://example.org/)**")).toMatchObject({
    text: "See the map\nhttps://example.org/",
    entities: [],
  });
});

test("a long answer and its files all arrive in the topic, in order, with formatting carried across parts", async () => {
  const attach = {
    name: "attach",
    description: "Attaches.",
    parameters: z.object({}),
    async run(_, { chat }) {
      await chat.sendFile("chart.png", PNG);
      await chat.sendFile("表.csv", Buffer.from("a,b"));
      return "sent";
    },
  };
  const world = await World.start({}, [{ name: "attaching", setup: () => ({ tools: [attach] }) }]);
  const long = `${"字".repeat(4095)}😀${"文".repeat(2400)}完`;
  world.model.script = ({ results }) => (results.length ? { text: `**${long}**` } : { calls: [["attach", {}]] });
  const question = world.telegram.mention(A, MEMBER, "go", inTopic(30));
  await world.sees(A, "完");

  const sent = world.telegram.in(A);
  const parts = sent.filter(({ kind }) => kind === "text");
  expect(sent.map(({ thread }) => thread)).toEqual([30, 30, 30, 30]);
  expect(sent.flatMap(({ kind, file }) => (file ? [kind, file.filename] : [])).join(" ")).toBe(
    "photo chart.png document 表.csv",
  );
  expect(parts.map(({ text }) => text).join("")).toBe(long);
  expect(parts.map(({ replyTo }) => replyTo)).toEqual([question.message_id, undefined]);
  for (const { text, entities } of parts) expect(entities).toEqual([{ type: "bold", offset: 0, length: text.length }]);
});

test("a server fault and a dropped connection are retried in order, and the log holds no token", async () => {
  const world = await World.start();
  failSends(world, new Refusal(502, "Bad Gateway"), new Error("the connection drops"));
  world.telegram.say(A, MEMBER, "/start");
  await world.turn(A);
  expect(world.telegram.textsIn(A)).toEqual([expect.stringContaining("Hello"), "Answer 1."]);
  expect(world.log).toContain("a send failed");
  expect(world.log).not.toContain(TOKEN);
});

test("a long flood wait holds up one group alone, and still holds after a restart", async () => {
  const world = await World.start();
  failSends(world, floodWait(900));
  world.telegram.mention(A, MEMBER, "go");
  await until("the refusal", () => sendsTo(world, A).length);
  await world.turn(B);
  await world.restart();
  await world.turn(B);
  expect(sendsTo(world, A)).toHaveLength(1);
});

test("an answer that is waiting outlives a restart, without a second model request", async () => {
  const world = await World.start();
  failSends(world, floodWait(2));
  world.telegram.mention(A, MEMBER, "go");
  await until("the refusal", () => sendsTo(world, A).length);
  await world.restart();
  await world.sees(A, "ok");
  expect(world.model.requests).toHaveLength(1);
});

test("TELEGRAM_CHAT_RATE holds back one chat's surplus and no other's", async () => {
  const world = await World.create({ TELEGRAM_CHAT_RATE: 2 });
  // Its own process, because a shutdown would wait for the surplus.
  await world.spawn();
  for (let asked = 0; asked < 4; asked++) world.telegram.say(A, MEMBER, "/start");
  await until("two replies", () => world.telegram.in(A).length >= 2);
  await world.turn(B);
  expect(world.telegram.in(A)).toHaveLength(2);
});

test.each([
  [400, "Bad Request: message thread not found"],
  [400, "Bad Request: not enough rights to send text messages to the chat"],
  [403, "Forbidden: bot was kicked from the supergroup chat"],
])("%i %s is not retried, goes nowhere else and blocks nothing", async (code, description) => {
  const world = await World.start();
  failSends(world, new Refusal(code, description));
  world.telegram.mention(A, MEMBER, "go", inTopic(30));
  await until("the refusal", () => world.log.includes(description));
  await world.turn(A);
  expect(world.telegram.sent.map(({ text }) => text)).toEqual(["Answer 1."]);
});

test("a refusal that names a supergroup moves the chat and resends there", async () => {
  const world = await World.start();
  const grown = group(9);
  const moved = { migrate_to_chat_id: grown.id };
  failSends(world, new Refusal(400, "Bad Request: group chat was upgraded to a supergroup chat", moved));
  world.telegram.mention(A, MEMBER, "before the move");
  await world.sees(grown, "ok");
  expect((await world.turn(grown)).prompt).toContain("before the move");
});

test("removal from a group drops what was waiting for it, and coming back works", async () => {
  const world = await World.start();
  failSends(world, floodWait(2));
  world.telegram.mention(A, MEMBER, "go");
  await until("the refusal", () => sendsTo(world, A).length);
  world.telegram.changeMembership(A, OPERATOR, "member", "kicked");
  world.telegram.changeMembership(A, OPERATOR, "kicked", "member");
  await world.turn(A);
  expect(world.telegram.textsIn(A)).toEqual(["Answer 1."]);
});

test("at most 8 sends are under way at once, which is all that a kill can repeat", async () => {
  const groups = Array.from({ length: 30 }, (_, n) => group(n + 1));
  const world = await World.start({ ALLOWED_CHAT_IDS: groups.map(({ id }) => id) });
  let [underWay, most] = [0, 0];
  world.telegram.intercept = async (method) => {
    if (method !== "sendMessage") return;
    most = Math.max(most, ++underWay);
    await until("the other answers", () => world.model.requests.length === groups.length);
    await sleep(200);
    underWay--;
  };
  world.model.script = () => ({ text: "Here" });
  for (const chat of groups) world.telegram.mention(chat, MEMBER, "hello");
  for (const chat of groups) await world.sees(chat, "Here");
  expect(most).toBe(8);
});

import { expect, test } from "vitest";
import { BOT, MEMBER } from "../support/telegram.ts";
import { A, World } from "../support/world.ts";

const CALL = `@${BOT.username}`;
const OURS = { message_id: 7, date: 1, chat: A, from: BOT, text: "tea or coffee" };
const FORWARD = { forward_origin: { type: "hidden_user", sender_user_name: "Someone", date: 1 } };

async function requestsFor(text: string, extra = {}) {
  const world = await World.start({ BOT_CALL_ALIASES: "skald" });
  world.telegram.say(A, MEMBER, text, extra);
  await world.send(A, MEMBER, "/reset");
  return world.model.requests.length;
}

test.each([
  ["a mention between letters, which Telegram leaves unmarked", `请问${CALL}几点`, { entities: [] }],
  ["a full-width @", `＠${BOT.username} hello`, {}],
  ["a mention by id", "you there", { entities: [{ type: "text_mention", offset: 0, length: 3, user: BOT }] }],
  ["a reply that names a member", "@someone agrees", { reply_to_message: OURS }],
  ["an alias beside a link", "skald, see https://example.org/a", {}],
])("%s calls the bot", async (_, text, extra) => {
  expect(await requestsFor(text, extra)).toBe(1);
});

test.each([
  ["a reply that names another bot", "@weather_bot and tomorrow?", { reply_to_message: OURS }],
  ["an alias inside a link", "see https://example.org/skald/issues", {}],
  ["a forward that holds the name", `${CALL} what time is it`, FORWARD],
  ["the name as code", CALL, { entities: [{ type: "code", offset: 0, length: CALL.length }] }],
  ["an address that ends in the name", `write to me${CALL}.com`, { entities: [] }],
  ["a longer name", `${CALL}_two hello`, {}],
  ["a channel's direct message", `${CALL} hello`, { chat: { ...A, is_direct_messages: true } }],
])("%s does not", async (_, text, extra) => {
  expect(await requestsFor(text, extra)).toBe(0);
});

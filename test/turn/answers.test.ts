import { expect, test } from "vitest";
import { isOnDisk, PNG, until } from "../support/helpers.ts";
import { BOT, direct, MEMBER, OPERATOR, TOKEN } from "../support/telegram.ts";
import { A, B, MODEL_KEY, World } from "../support/world.ts";

const ask = (world: World, chat = A, extra = {}) => world.send(chat, MEMBER, `@${BOT.username} well?`, extra);
const hasPicture = ({ body }) => JSON.stringify(body).includes("image_url");

test("a later request starts as the one before did, so that providers can cache it", async () => {
  const world = await World.start({ PERSONA: "You love puns." });
  await world.ask(A, "one");
  const [second, third] = [await world.ask(A, "two"), await world.ask(A, "three")];
  const stable = second.body.messages.slice(0, -1);

  expect(second.prompt).toMatch(/You love puns.*one.*Answer 1\..*two/s);
  expect(third.body.messages.slice(0, stable.length)).toEqual(stable);
  expect(third.body.tools).toEqual(second.body.tools);
});

test("a full window loses its oldest talk, never the question", async () => {
  const world = await World.start({ CONTEXT_MAX_TOKENS: 200 });
  for (let line = 1; line <= 50; line++) world.telegram.say(A, MEMBER, `line ${line}.`);
  const long = "why ".repeat(900).trim();
  const { prompt, question } = await world.ask(A, long);

  expect(question).toContain(long);
  expect(prompt).toContain("line 50.");
  expect(prompt).not.toContain("line 1.");
});

test("a photo, or a reply to one, reaches the model as data and without the bot's token", async () => {
  const world = await World.start();
  const posted = world.telegram.say(A, MEMBER, "", world.telegram.photo(PNG));
  for (const extra of [world.telegram.photo(PNG), { reply_to_message: posted }]) {
    const body = JSON.stringify((await world.turn(A, { extra })).body);
    expect(body).toContain(`data:image/png;base64,${PNG.toString("base64")}`);
    expect(body).not.toContain(TOKEN);
  }
  for (let line = 0; line < 12; line++) world.telegram.say(A, MEMBER, "other talk");
  expect(hasPicture(await world.turn(A))).toBe(false);
});

test("a model without vision still answers", async () => {
  const world = await World.start();
  world.model.script = (request) => (hasPicture(request) ? { status: 400, error: "text only" } : { text: "Blind." });
  expect((await ask(world, A, world.telegram.photo(PNG))).text).toBe("Blind.");
  expect(world.model.requests.at(-1).question).toContain("cannot see");
});

test.each([
  ["is lost", { file_id: "lost" }, /could not be downloaded/],
  ["is too large", { file_size: 6 * 2 ** 20 }, /larger than 5 MB/],
])("the model is told of a photo that %s", async (_, change, note) => {
  const world = await World.start();
  const photo = [{ ...world.telegram.photo(PNG).photo[0], ...change }];
  expect((await world.turn(A, { extra: { photo } })).question).toMatch(note);
});

test("with no model the bot starts, and says what to set", async () => {
  const world = await World.start({ LLM_MODEL: undefined, LLM_API_BASE: undefined, LLM_API_KEY: undefined });
  expect((await ask(world)).text).toMatch(/LLM_MODEL.*skald init/);
});

test("a passing model fault is retried unseen", async () => {
  const world = await World.start();
  world.model.script = () => (world.model.requests.length === 1 ? { status: 503 } : { text: "Recovered." });
  expect((await ask(world)).text).toBe("Recovered.");
  expect(world.telegram.sent).toHaveLength(1);
});

test("each chat gets a short notice of a failure, and operators get its cause once, without secrets", async () => {
  const world = await World.start();
  world.model.script = () => ({ status: 401, error: `<html>revoked: ${MODEL_KEY}</html>` });
  for (const chat of [A, B, A]) expect((await ask(world, chat)).text).toMatch(/^Sorry, I could not get an answer/);
  await world.stop();

  expect(world.telegram.textsIn(direct(OPERATOR))).toEqual([expect.stringMatching(/Group 1.*401.*revoked/s)]);
  expect(JSON.stringify(world.telegram.calls) + world.log).not.toContain(MODEL_KEY);
});

test("an overflow sheds history first, and is reported only when the question itself is too long", async () => {
  const world = await World.start();
  const overflow = { status: 400, error: "maximum context length exceeded" };
  world.telegram.say(A, MEMBER, "ballast ".repeat(400));
  world.model.script = ({ prompt }) => (prompt.includes("ballast") ? overflow : { text: "It fits." });
  expect((await ask(world)).text).toBe("It fits.");
  world.model.script = () => overflow;
  expect((await ask(world)).text).toMatch(/shorten it/);
});

test("thinking stays out of the chat, and a cut answer says that it was cut", async () => {
  const world = await World.start();
  world.model.script = () => ({ text: "<think>hmm</think>So far", fields: { reasoning: "well" }, finish: "length" });
  expect((await ask(world)).text).toBe("So far\n\n(The answer was cut off at the length limit.)");
});

test("secrets that a member pastes or the model writes reach no prompt, chat, log or file", async () => {
  const world = await World.start({ LOG_LEVEL: "debug" });
  world.model.script = () => ({ text: `It is ${MODEL_KEY}.` });
  world.telegram.say(A, MEMBER, `look: ${TOKEN}`);
  expect((await world.send(A, MEMBER, `@${BOT.username} is it ${MODEL_KEY}?`)).text).toBe("It is [redacted].");
  await world.turn(A);
  await world.stop();

  const told = JSON.stringify([world.model.requests.map(({ body }) => body), world.telegram.calls, world.log]);
  for (const secret of [TOKEN, MODEL_KEY]) {
    expect(told).not.toContain(secret);
    expect(isOnDisk(world.dataDir, secret)).toBe(false);
  }
});

test("MAX_CONCURRENT_TURNS makes a turn wait for a slot, while commands go on", async () => {
  const world = await World.start({ MAX_CONCURRENT_TURNS: 1 });
  world.model.script = () => world.sees(B, "Hello").then(() => ({ text: "Done." }));
  world.telegram.mention(A, MEMBER, "first");
  await until("the request", () => world.model.requests[0]);
  world.telegram.mention(B, MEMBER, "second");
  await world.send(direct(OPERATOR), OPERATOR, "/help");
  expect(world.model.requests).toHaveLength(1);

  world.telegram.say(B, MEMBER, "/start", { message_thread_id: 30, is_topic_message: true });
  await world.sees(B, "Done.");
});

import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { z } from "skald-bot/plugin";
import { expect, test } from "vitest";
import { OFFICE, open, ownServer, tell } from "../../support/admin.ts";
import { deferred, isOnDisk, serve, until } from "../../support/helpers.ts";
import { SECRET_KEY } from "../../support/life.ts";
import { ADMIN, direct, MEMBER, OPERATOR, user } from "../../support/telegram.ts";
import { A, World } from "../../support/world.ts";

const CUSTOMER = user(77, "Customer");
const KEYS = { BUSINESS_ENABLED: true, BUSINESS_TYPING_DELAY_MAX: 0 };

function shop(world, owner = OPERATOR, changes = {}) {
  const { telegram } = world;
  const id = telegram.connect(owner, changes);
  const write = (from, to, text, extra = {}) => {
    const message = telegram.write(direct(to), from, text, { business_connection_id: id, ...extra });
    telegram.push({ business_message: message });
    return message;
  };
  const sent = () => telegram.callsTo("sendMessage").filter((call) => call.business_connection_id === id);
  async function ask(text, from = CUSTOMER) {
    const before = sent().length;
    write(from, from, text);
    return { answer: await until("an answer", () => sent()[before]), request: world.model.requests.at(-1) };
  }
  return { id, write, sent, ask };
}

/** Whatever came before has been handled once a later question elsewhere is answered. */
async function expectSilence(world, { sent }, before = 0) {
  const asked = world.model.requests.length;
  await world.ask(A, "elsewhere");
  await world.restart();
  expect([sent().length, world.model.requests.length]).toEqual([before, asked + 1]);
}

test("a customer is answered in the owner's name, with the owner's persona and key, within the length", async () => {
  const more = { BUSINESS_ALLOWED_USER_IDS: ADMIN.id, PRIVATE_CHAT_ENABLED: true, BUSINESS_MAX_REPLY_CHARS: 50 };
  const own = await ownServer();
  const world = await World.start({ ...KEYS, ...more, PRIVATE_NETWORK_ALLOWLIST: own.origin });
  await open(world, OFFICE, "Persona");
  await world.send(OFFICE, ADMIN, "You sell kites.");
  await open(world, OFFICE, "Keys", "Model");
  for (const value of [own.base, "sk-the-owners-own-key", "kite-model"]) await tell(world, value);
  own.model.script = () => ({ text: "Red ones. ".repeat(20) });
  const { answer } = await shop(world, ADMIN).ask("which kites do you have?");
  expect(answer).toMatchObject({ chat_id: CUSTOMER.id, text: expect.stringMatching(/^Red ones.{41}…$/) });
  const { system, key } = own.model.requests.at(-1);
  expect(key).toBe("sk-the-owners-own-key");
  expect(system).toMatch(/^You sell kites\.[\s\S]*for "Admin"[\s\S]*say that you are their automatic assistant/);
  expect(world.model.requests).toEqual([]);
});

test("a length of 0 is no limit", async () => {
  const world = await World.start({ ...KEYS, BUSINESS_MAX_REPLY_CHARS: 0 });
  world.model.script = () => ({ text: "a".repeat(900) });
  const { answer, request } = await shop(world).ask("tell me all");
  expect(answer.text).toHaveLength(900);
  expect(request.system).not.toContain("at most");
});

test("each customer is a chat of its own, with no commands, rights or tools that act, even if they are an operator", async () => {
  const world = await World.start({ ...KEYS, BUSINESS_ALLOWED_USER_IDS: ADMIN.id });
  await world.ask(direct(OPERATOR), "the safe's code is marmalade", { from: OPERATOR });
  const [mine, other] = [shop(world), shop(world, ADMIN)];
  await mine.ask("my order is zeppelin");
  world.model.script = () => ({ text: "At your service" });
  for (const [at, from] of [
    [mine, MEMBER],
    [other, CUSTOMER],
    [other, OPERATOR],
  ]) {
    const { request, answer } = await at.ask("/gadmin", from);
    expect([answer.text, /marmalade|zeppelin/.test(request.prompt)]).toEqual(["At your service", false]);
    expect(request.tools).not.toEqual(expect.arrayContaining([expect.stringMatching(/create_task|add_memory|run_/)]));
  }
  expect((await mine.ask("and?")).request.prompt).toContain("zeppelin");
});

test("it falls silent when the owner writes, drops its answer under way, and later knows what they said", async () => {
  const world = await World.start({ ...KEYS, BUSINESS_SILENCE_SECONDS: 3600 });
  const at = shop(world);
  world.model.script = () => deferred().promise;
  at.write(CUSTOMER, CUSTOMER, "anyone there?");
  const [request] = await until("the call", () => world.model.requests.length && world.model.requests);
  at.write(OPERATOR, CUSTOMER, "Yes, me. It costs 40.");
  await until("the call to end", () => request.aborted);
  at.write(CUSTOMER, CUSTOMER, "thanks");
  await expectSilence(world, at);
  at.write(OPERATOR, CUSTOMER, "Bye", { date: Math.floor(Date.now() / 1000) - 3601 });
  expect((await at.ask("how much again?")).request.prompt).toContain("It costs 40.");
});

test("an answer that is still being typed is dropped when the owner writes", async () => {
  const world = await World.start({ BUSINESS_ENABLED: true, BUSINESS_TYPING_DELAY_MIN: 4 });
  const at = shop(world);
  at.write(CUSTOMER, CUSTOMER, "anyone there?");
  await until("the turn", () => world.log.includes('"outcome":"answered"'));
  at.write(OPERATOR, CUSTOMER, "Yes, me.");
  await expectSilence(world, at);
});

test("every request tells the model to own up, also those that follow a refused one", async () => {
  const world = await World.start(KEYS, [{ name: "extra", setup: () => ({ instructions: () => "Rhyme." }) }]);
  world.model.script = ({ system }) => (system.includes("Rhyme.") ? { status: 400 } : { text: "Hello" });
  const { request } = await shop(world).ask("are you a person?");
  expect(request.system).not.toContain("Rhyme.");
  expect(request.system).toContain("automatic assistant");
});

test("a customer's voice note is answered in text alone, though the owner has chosen voice for their own chat", async () => {
  const recordings = [];
  const origin = await serve((request, response) => response.end(`ID3 ${recordings.push(request.url)}`));
  const sendFile = (_, { chat }) => chat.sendFile("note.txt", Buffer.from("a note")).then(() => "Sent.");
  const tools = [{ name: "note", description: "Notes.", parameters: z.object({}), harmless: true, run: sendFile }];
  const keys = { ...KEYS, SPEECH_API_BASE: origin, ADMIN_IDS: ADMIN.id };
  const world = await World.start(keys, [{ name: "notes", setup: () => ({ tools }) }]);
  await open(world, OFFICE, "Answer voice with voice");
  world.model.script = ({ results }) => (results.length ? { text: "Hello" } : { calls: [["note", {}]] });
  const at = shop(world, ADMIN);
  at.write(CUSTOMER, CUSTOMER, "", { voice: world.telegram.file(Buffer.from("OggS"), { duration: 2 }) });
  await until("the answer", () => at.sent().length);
  expect(world.model.requests.at(-1).results).toEqual([expect.stringContaining("someone else's name")]);
  expect([recordings, world.telegram.callsTo("sendDocument")]).toEqual([[], []]);
});

test("the owner's budget holds for all customers together, and only the owner hears that it is spent", async () => {
  const world = await World.start({ ...KEYS, GROUP_DAILY_TOKENS: 1000 });
  world.model.script = () => ({ text: "Hello", tokens: 1500 });
  const at = shop(world);
  await at.ask("hello");
  at.write(MEMBER, MEMBER, "hello");
  await world.sees(direct(OPERATOR), /could not answer Member.*budget/);
  expect(at.sent()).toHaveLength(1);
});

test.each([
  ["an account that is not allowed", KEYS, MEMBER, {}],
  ["a connection that may not reply", KEYS, OPERATOR, { rights: {} }],
  ["a connection that has ended", KEYS, OPERATOR, { is_enabled: false }],
  ["a bot without business mode", {}, OPERATOR, {}],
  ["a bot whose plugin is off", { ...KEYS, PLUGINS_DISABLED: "business" }, OPERATOR, {}],
])("%s costs nothing and keeps nothing", async (_, config, owner, changes) => {
  const world = await World.start(config);
  const at = shop(world, owner, changes);
  at.write(CUSTOMER, CUSTOMER, "porcupine");
  await expectSilence(world, at);
  expect([world.telegram.in(direct(CUSTOMER)), isOnDisk(world.dataDir, "porcupine")]).toEqual([[], false]);
});

test("a connection from before is asked for, the bot's own words are not answered, and a deletion is followed", async () => {
  const world = await World.create(KEYS);
  const at = shop(world);
  world.telegram.updates.length = 0;
  await world.start();
  const secret = at.write(CUSTOMER, CUSTOMER, "my card is harmonica");
  await until("an answer", () => at.sent()[0]);
  at.write(OPERATOR, CUSTOMER, "ok", { sender_business_bot: world.telegram.me });
  const deleted = { business_connection_id: at.id, chat: direct(CUSTOMER), message_ids: [secret.message_id] };
  world.telegram.push({ deleted_business_messages: deleted });
  expect((await at.ask("what did I say?")).request.prompt).not.toContain("harmonica");
});

test("on the data of 0.1.0 it waits for an operator's confirmation", async () => {
  const world = await World.create({ ...KEYS, SECRET_KEY });
  writeFileSync(join(world.dataDir, "skald.db"), gunzipSync(readFileSync("test/fixtures/0.1.0/skald.db.gz")));
  world.telegram.continueFrom({ updates: { length: 1000 } });
  await world.start();
  expect(world.log).toMatch(/ignored until now.*BUSINESS_ENABLED[\s\S]*business mode waits/);
  const at = shop(world);
  at.write(CUSTOMER, CUSTOMER, "too early");
  await world.send(direct(OPERATOR), OPERATOR, "/help");
  await world.restart();
  await world.send(direct(OPERATOR), OPERATOR, "/business");
  await world.press(direct(OPERATOR), "Confirm", OPERATOR);
  expect((await at.ask("now?")).request.prompt).not.toContain("too early");
  expect(at.sent()).toHaveLength(1);
});

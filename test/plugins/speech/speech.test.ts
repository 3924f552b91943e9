import { expect, test } from "vitest";
import { suitsTheEar } from "../../../plugins/speech/wording.ts";
import { enterKey, open, reply } from "../../support/admin.ts";
import { sendJson, serve, until } from "../../support/helpers.ts";
import { inMemory, MEI } from "../../support/memory-channel.ts";
import { direct, inTopic, MEMBER, OPERATOR } from "../../support/telegram.ts";
import { A, B, MODEL_KEY, World } from "../../support/world.ts";
import { findings } from "../web/doctor.ts";

const KEY = "sk-operator-speech-0001";
const MP3 = Buffer.from("ID3 a recording");

/** A speech server that, like several real ones, makes no Opus. */
async function speechServer(key = KEY) {
  const api = { base: "", paid: [], answer: (response) => response.end(MP3) };
  const origin = await serve((request, response) => {
    const refuse = (status, message) => sendJson(response, status, { error: { message } });
    if (request.headers.authorization !== `Bearer ${key}`) return refuse(401, "Incorrect API key provided");
    if (request.url === "/v1/models") return sendJson(response, 200, { data: [] });
    if (request.url !== "/v1/audio/speech") return refuse(404, "Not found");
    const body = JSON.parse(request.body.toString());
    if (!body.model || !body.voice || !body.input || body.input.length > 4096) return refuse(400, "Invalid request");
    if (!["mp3", "wav"].includes(body.response_format)) return refuse(400, "Unsupported format");
    api.paid.push(body);
    api.answer(response);
  });
  api.base = `${origin}/v1`;
  return api;
}

const keysOf = ({ base }) => ({ SPEECH_API_BASE: `${base}/audio/speech`, SPEECH_API_KEY: KEY });

async function withSpeech(config = {}) {
  const api = await speechServer();
  return { api, world: await World.start({ ...keysOf(api), ...config }) };
}

const speaking = (text: string) => () => ({ calls: [["speak", { text, done: true }]] });
const voiceNote = ({ telegram }) => ({ voice: telegram.file(Buffer.from("OggS"), { duration: 2 }) });

/** Returns the bot's next message, or its next few. */
async function ask(world, script, { chat = A, extra = {}, from = MEMBER, count = 1 } = {}) {
  const before = world.telegram.in(chat).length;
  world.model.script = script;
  world.telegram.mention(chat, from, "say it", extra);
  const news = () => world.telegram.in(chat).slice(before);
  await until("the answer", () => news().filter(({ text }) => !text.includes("…")).length >= count);
  return news().at(-1);
}

test("speak sends a voice note of the bare words in one model call, at its price", async () => {
  const { api, world } = await withSpeech({ SPEECH_VOICE: "nova", PRICES: '{"speech": 0.25}' });
  const marked = MODEL_KEY.replace("operator", "`operator`");
  const note = await ask(world, speaking(`**Hello**, ${KEY} ${marked}`), { extra: inTopic(30) });
  expect(note).toMatchObject({ kind: "voice", thread: 30, file: { bytes: MP3 } });
  expect(api.paid).toMatchObject([{ model: "tts-1", voice: "nova", input: expect.stringMatching(/^Hello, /) }]);
  expect(api.paid[0].input).not.toMatch(/operator/);
  expect((await world.send(A, MEMBER, "/usage")).text).toMatch(/Speech: 1.*0\.25/);
  expect(world.model.requests).toHaveLength(1);
});

test("words that the model both speaks and writes arrive once when speech fails", async () => {
  const { api, world } = await withSpeech({ STREAM_ENABLED: false });
  api.answer = (response) => sendJson(response, 500, {});
  await ask(world, () => ({ text: "Good morning", calls: [["speak", { text: "Good morning" }]] }));
  await until("the turn", () => world.log.includes('"outcome"'));
  await world.stop();
  expect(world.telegram.textsIn(A)).toEqual(["Good morning"]);
});

test("speech is left out where an outside plugin has a service of its name, whose keys it would use", async () => {
  const api = await speechServer();
  const service = { name: "speech", label: "Theirs", dailyLimit: 0, ownKey: { asks: "key", check() {} } };
  const world = await World.start(keysOf(api), [{ name: "older", setup: () => ({ services: [service] }) }]);
  expect((await world.ask(A, "hello")).tools).not.toContain("speak");
});

test.each([
  ["an outage", (response) => sendJson(response, 500, { error: { message: "overloaded" } })],
  ["JSON for a recording", (response) => sendJson(response, 200, { error: "no such voice" })],
  ["an empty answer", (response) => response.end()],
])("the text is sent after %s, and nothing is tried again", async (_, answer) => {
  const { api, world } = await withSpeech();
  api.answer = answer;
  expect(await ask(world, speaking("Good morning"))).toMatchObject({ kind: "text", text: "Good morning" });
  await world.stop();
  expect([api.paid.length, world.model.requests.length]).toEqual([1, 1]);
});

test("the text is sent past the cap, if it is too long, and where voice notes are barred", async () => {
  const { api, world } = await withSpeech({ GROUP_DAILY_SPEECH: 1 });
  const long = "word ".repeat(500).trim();
  expect(await ask(world, speaking(long))).toMatchObject({ text: long });
  expect(await ask(world, speaking("One"))).toMatchObject({ kind: "voice" });
  const second = await ask(world, speaking("Two"));
  expect([second.text, api.paid.length]).toEqual(["Two", 1]);

  world.telegram.noVoiceNotes.add(OPERATOR.id);
  const inPrivate = { chat: direct(OPERATOR), from: OPERATOR };
  expect(await ask(world, speaking("Three"), inPrivate)).toMatchObject({ kind: "text", text: "Three" });
});

test("a recording goes as a file where there are no voice notes, or none of its format", async () => {
  const { api, world } = await withSpeech();
  const memory = await inMemory(keysOf(api));
  memory.world.model.script = speaking("Hello");
  expect((await memory.channel.ask("club", MEI, "@skald say it")).file).toEqual({ name: "speech.mp3", bytes: MP3 });

  api.answer = (response) => response.end("RIFF....WAVE");
  expect(await ask(world, speaking("Hello"))).toMatchObject({ kind: "document", file: { filename: "speech.wav" } });
});

test("a voice note is answered aloud only where a group has turned that on, and only if that suits", async () => {
  const { api, world } = await withSpeech();
  const answer = (text, options = {}) => ask(world, () => ({ text }), { extra: voiceNote(world), ...options });
  expect(await answer("Off.")).toMatchObject({ text: "Off." });
  await open(world, A, "Answer voice with voice");
  await reply(world, A, await open(world, A, "The bot's voice"), "onyx");

  const note = await answer("At *noon*.");
  expect(note).toMatchObject({ kind: "voice", replyTo: expect.any(Number) });
  expect(await answer("Elsewhere.", { chat: B })).toMatchObject({ text: "Elsewhere." });
  expect(await answer("Run `ls`.")).toMatchObject({ text: "Run ls." });
  const quoting = { reply_to_message: world.telegram.write(A, MEMBER, "", voiceNote(world)) };
  expect(await answer("You typed.", { extra: quoting })).toMatchObject({ text: "You typed." });
  expect(api.paid).toMatchObject([{ input: "At noon.", voice: "onyx" }]);
  expect(world.model.requests).toHaveLength(5);
  expect(world.model.requests.at(-1).prompt).toContain("At *noon*.");

  api.answer = (response) => sendJson(response, 503, { error: { message: "overloaded" } });
  const written = world.telegram.asUpdate(await answer("In writing."));
  expect((await world.send(A, MEMBER, "/why", { reply_to_message: written })).text).toMatch(/as text.*overloaded/);
});

test("a group's own endpoint gets its own key and no voice of the operator's, and turns speak on", async () => {
  const own = await speechServer("sk-club-speech-0002");
  const world = await World.start({
    SPEECH_VOICE: "operators-clone",
    PRIVATE_NETWORK_ALLOWLIST: new URL(own.base).origin,
  });
  await enterKey(world, A, "Speech", [own.base, "sk-club-speech-0002", "kokoro"]);
  expect(await ask(world, speaking("Hello"))).toMatchObject({ kind: "voice" });
  expect(own.paid).toMatchObject([{ model: "kokoro", voice: "alloy" }]);
  expect((await world.ask(B, "hello")).tools).not.toContain("speak");
});

test("the doctor checks the key at no cost, and the plugin can be switched off", async () => {
  const { api, world } = await withSpeech({ PLUGINS_DISABLED: "speech" });
  expect((await world.ask(A, "hello")).tools).not.toContain("speak");
  Object.assign(world.config, { PLUGINS_DISABLED: undefined, SPEECH_API_KEY: "sk-a-wrong-key-0003" });
  expect(await findings(world, "speech")).toMatchObject([{ status: "fail", detail: expect.stringContaining("401") }]);
  expect(api.paid).toEqual([]);
});

test.each([
  ["It costs $5, or **$10** by 3.30 p.m.", true],
  ["好的，明天见。", true],
  ["```\nls\n```", false],
  ["See https://example.org", false],
  ["See example.org/menu", false],
  ["As [Mei](user:5) said", false],
  ["| a | b |\n|---|---|", false],
  ["$\\frac{1}{2}$", false],
  ["字".repeat(501), false],
])("answer %# suits the ear or not", (text, suits) => expect(suitsTheEar(text)).toBe(suits));

import { expect, test } from "vitest";
import { PNG, readForm, sendJson, serve } from "../../support/helpers.ts";
import { FakeModel } from "../../support/model.ts";
import { BOT, direct, MEMBER, OPERATOR } from "../../support/telegram.ts";
import { A, World } from "../../support/world.ts";

const KEY = "sk-transcribe-key-01";
const SOUND = Buffer.from("OggS and then some sound");
const voice = (world, duration = 3) => ({ voice: world.telegram.file(SOUND, { duration, mime_type: "audio/ogg" }) });

async function listening(config = {}) {
  const heard = [];
  const origin = await serve((request, response) => {
    const { file, model } = readForm(request);
    if (request.headers.authorization !== `Bearer ${KEY}`)
      return sendJson(response, 401, { error: { message: "Bad key" } });
    if (
      request.url !== "/v1/audio/transcriptions" ||
      !model ||
      !/\.(flac|m4a|mp3|mp4|ogg|wav|webm)$/.test(file.filename)
    )
      return sendJson(response, 400, { error: { message: "Invalid file format" } });
    heard.push(file.bytes);
    sendJson(response, 200, { text: " 周五吃火锅 " });
  });
  const keys = { TRANSCRIBE_API_BASE: `${origin}/v1`, TRANSCRIBE_API_KEY: KEY, TRANSCRIBE_MODEL: "ears" };
  return { heard, world: await World.start({ ...keys, ...config }) };
}

test("a voice note to the bot is transcribed and joins the history", async () => {
  const { world, heard } = await listening();
  await world.send(direct(OPERATOR), OPERATOR, "", voice(world));
  expect(heard).toEqual([SOUND]);
  expect(world.model.requests[0].question).toContain("[voice] 周五吃火锅");
  expect((await world.turn(direct(OPERATOR), { from: OPERATOR })).prompt).toContain("周五吃火锅");
});

test("one said to the group costs nothing until it is asked about, and then only once", async () => {
  const { world, heard } = await listening();
  const note = world.telegram.say(A, MEMBER, "", voice(world));
  await world.turn(A);
  expect(heard).toEqual([]);
  for (const text of ["what was that?", "and in English?"]) {
    expect((await world.ask(A, text, { extra: { reply_to_message: note } })).question).toContain("周五吃火锅");
  }
  expect(heard).toHaveLength(1);
  expect((await world.turn(A)).prompt).toMatch(/<file voice="[^"]+"\/>\[voice\] 周五吃火锅<\/msg>/);
});

test.each([
  [{}, 3600, "longer than 15 minutes"],
  [{ TRANSCRIBE_API_KEY: "sk-another-key-0001" }, 3, "401"],
  [{ TRANSCRIBE_MODEL: undefined }, 3, "cannot listen"],
])("with %j and %i seconds the model is told why it has no transcript", async (config, seconds, cause) => {
  const { world, heard } = await listening(config);
  const extra = { audio: world.telegram.file(SOUND, { duration: seconds, file_name: "talk.oga" }) };
  expect((await world.turn(A, { extra })).question).toContain(cause);
  expect(heard).toEqual([]);
});

test("a picture reaches the model as its description, or as itself if that fails", async () => {
  const eyes = new FakeModel();
  eyes.script = () => ({ text: "A single red dot." });
  const world = await World.start({ CAPTION_API_BASE: await serve(eyes.handler), CAPTION_MODEL: "eyes" });
  const described = await world.turn(A, { extra: world.telegram.photo(PNG) });
  expect(JSON.stringify(eyes.requests[0].body)).toContain(PNG.toString("base64"));
  expect(described.question).toContain("[photo] A single red dot.");
  expect(JSON.stringify(described.body)).not.toContain("image_url");
  expect((await world.send(A, MEMBER, "/usage")).text).toMatch(/Tokens: 200 .*Captions: 1 /s);
  eyes.script = () => ({ status: 500 });
  expect(JSON.stringify((await world.turn(A, { extra: world.telegram.photo(PNG) })).body)).toContain("image_url");
});

test.each([
  [{ text: "<think>Hm</think>A dot.<|im_end|>" }, "[photo] A dot.</msg>"],
  [{ text: "A dot that", finish: "length" }, "[photo] A dot that… (cut off)"],
  [{ text: "A dot that", finish: "sensitive" }, "image_url"],
  [{ text: "<think>Hm" }, "image_url"],
  [{ text: "<tool_call>{}</tool_call>" }, "image_url"],
])("the caption %j reaches the model as %j", async (step, seen) => {
  const eyes = new FakeModel();
  eyes.script = () => step;
  const world = await World.start({ CAPTION_API_BASE: await serve(eyes.handler), CAPTION_MODEL: "eyes" });
  const { body } = await world
    .send(direct(OPERATOR), OPERATOR, "", world.telegram.photo(PNG))
    .then(() => world.model.requests[0]);
  expect(JSON.stringify(body)).toContain(seen);
});

test("stickers, polls and locations reach the model as short text", async () => {
  const world = await World.start();
  world.telegram.say(A, MEMBER, "", { sticker: { file_id: "s", emoji: "🐱" } });
  world.telegram.say(A, MEMBER, "", { poll: { question: "Lunch?", options: [{ text: "Rice" }, { text: "Noodles" }] } });
  const reply_to_message = world.telegram.write(A, BOT, "Where?");
  await world.send(A, MEMBER, "", { location: { latitude: 38.7, longitude: -9.1 }, reply_to_message });
  expect(world.model.requests[0].prompt).toMatch(
    /\[sticker 🐱\].*\[poll\] Lunch\? \(Rice \/ Noodles\).*\[location 38.7, -9.1\]/s,
  );
});

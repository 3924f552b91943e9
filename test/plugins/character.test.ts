import { expect, test } from "vitest";
import { open } from "../support/admin.ts";
import { serve, until } from "../support/helpers.ts";
import { user } from "../support/telegram.ts";
import { A, World } from "../support/world.ts";

const ZELDA = user(4711001, "Zelda");

test("with all of its character on, a reply is one model call, and the real name is written and spoken", async () => {
  const spoken = [];
  const origin = await serve((request, response) => {
    spoken.push(JSON.parse(request.body.toString()).input);
    response.end("ID3 a recording");
  });
  const world = await World.create({ DEFAULT_PERSONA: "cat", STICKER_SETS: "Cats", SPEECH_API_BASE: origin });
  const { model, telegram } = world;
  telegram.stickerSets.set("Cats", ["😹"]);
  await world.start();
  for (const name of ["Casual style", "Pseudonyms", "Knowing people", "Answer voice with voice"])
    await open(world, A, name);
  await world.send(A, ZELDA, "/profile interests kites");
  const before = telegram.in(A).length;
  const news = () => telegram.in(A).slice(before);
  model.script = ({ question }) => ({
    text: `Hello, ${/<msg "(Anon\d+)"/.exec(question)[1]}.\n\nNice wind.`,
    calls: [["send_sticker", { emoji: "😹" }]],
  });

  telegram.mention(A, ZELDA, "hello");
  await world.sees(A, "Nice wind.");
  telegram.mention(A, ZELDA, "and aloud", { voice: telegram.file(Buffer.from("OggS"), { duration: 2 }) });
  await until("the voice note", () => news().some(({ kind }) => kind === "voice"));

  expect(news().map(({ kind, sticker, text }) => sticker ?? (kind === "voice" ? kind : text))).toEqual([
    "Cats-0",
    "Hello, Zelda.",
    "Nice wind.",
    "Cats-0",
    "voice",
  ]);
  expect(spoken).toEqual(["Hello, Zelda.\n\nNice wind."]);
  expect(model.requests).toHaveLength(2);
  for (const { prompt, question } of model.requests) {
    expect(question).toContain("kites");
    expect(prompt).not.toMatch(/Zelda|4711001/i);
  }
});

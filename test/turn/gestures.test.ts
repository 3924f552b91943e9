import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { until } from "../support/helpers.ts";
import { MEMBER } from "../support/telegram.ts";
import { A, World } from "../support/world.ts";

const react = (args = {}) => ["react", { emoji: "👍", ...args }];

test.each([
  ["words with it are the answer", [{ text: "Well done.", calls: [react()] }], ["Well done."]],
  ["`done` ends the turn in silence", [{ calls: [react({ done: true })] }], []],
  ["with neither, the model may add words", [{ calls: [react()] }, { text: "Well done." }], ["Well done."]],
  ["with neither, the model may stay silent", [{ calls: [react()] }, { text: "" }], []],
  [
    "one that fails is heard of",
    [{ text: "Look.", calls: [react({ emoji: "🤖", done: true }), react()] }, { text: "Well done." }],
    ["Well done."],
  ],
  [
    "words with one that failed outlast a second try",
    [{ text: "Well done.", calls: [react({ emoji: "🤖" })] }, { calls: [react({ done: true })] }],
    ["Well done."],
  ],
  [
    "words with one that failed stand if the model adds none",
    [{ text: "Well done.", calls: [react({ emoji: "🤖" }), react()] }, { text: "" }],
    ["Well done."],
  ],
  [
    "another tool's result is waited for",
    [{ text: "Look.", calls: [react({ done: true }), ["get_current_time", {}]] }, { text: "Noon." }],
    ["Noon."],
  ],
])("a gesture: %s", async (_, steps, shown) => {
  const world = await World.start({ STREAM_ENABLED: false });
  const { model, telegram } = world;
  model.script = () => steps[model.requests.length - 1];
  const { message_id } = telegram.mention(A, MEMBER, "we won");
  await until("the turn", () => world.log.includes('"outcome"'));
  expect(model.requests).toHaveLength(steps.length);
  expect(telegram.callsTo("setMessageReaction").at(-1)).toMatchObject({ message_id });

  const next = await world.ask(A, "and now?");
  expect(telegram.textsIn(A)).toEqual([...shown, "Answer 1."]);
  for (const words of shown) expect(next.prompt.split(words)).toHaveLength(2);
});

const STALLING = `
const present = () => (process.env.STALL ? new Promise(() => console.error("stalled")) : undefined);
export default { name: "stalling", setup: () => ({ present }) };
`;

test("words that came with a gesture outlast a crash, and cost no second call", async () => {
  const world = await World.create({ PLUGINS: "./stalling.mjs", STREAM_ENABLED: false });
  writeFileSync(join(world.dataDir, "stalling.mjs"), STALLING);
  world.model.script = () =>
    world.model.requests.length > 1 ? { text: "" } : { text: "Well done.", calls: [react()] };
  const first = await world.spawn({ STALL: "1" });
  world.telegram.mention(A, MEMBER, "we won");
  await until("the answer to be ready", () => first.stderr.includes("stalled"));
  await first.kill();
  await world.spawn();
  await world.sees(A, "Well done.");
  expect(world.model.requests).toHaveLength(1);
});

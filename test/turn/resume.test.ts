import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { isOnDisk, until } from "../support/helpers.ts";
import { never } from "../support/model.ts";
import { direct, MEMBER, OPERATOR } from "../support/telegram.ts";
import { A, World } from "../support/world.ts";

const ERRANDS = `
import { z } from "skald-bot/plugin";
const errand = {
  name: "errand",
  description: "Runs an errand.",
  parameters: z.object({ endless: z.boolean() }),
  run({ endless }) {
    console.error("errand began");
    return endless ? new Promise(() => {}) : "errand done";
  },
};
export default { name: "errands", setup: () => ({ tools: [errand] }) };
`;

test("after a crash during a tool, no tool runs again and the answer replaces the status", async () => {
  const world = await World.create({ PLUGINS: "./errands.mjs" });
  writeFileSync(join(world.dataDir, "errands.mjs"), ERRANDS);
  world.model.script = ({ results }) =>
    results.length ? { text: "Resumed." } : { calls: [false, true].map((endless) => ["errand", { endless }]) };
  const first = await world.spawn();
  world.telegram.mention(A, MEMBER, "go");
  await world.sees(A, "Working on it");
  await until("the status to be saved", () => isOnDisk(world.dataDir, '"standing":{"messageId"'));
  await first.kill();

  const second = await world.spawn();
  await world.sees(A, "Resumed.");
  expect(world.model.requests.at(-1).results).toEqual(["errand done", expect.stringMatching(/unknown/)]);
  expect(world.telegram.textsIn(A)).toEqual(["Resumed."]);
  expect(first.stderr).toContain("errand began");
  expect(second.stderr).not.toContain("errand began");
});

test("acknowledged questions outlive a crash in order, charged once, and private ones wait encrypted", async () => {
  const world = await World.create({ USER_TURNS_PER_MINUTE: 1 });
  const office = direct(OPERATOR);
  world.model.script = never;
  const bot = await world.spawn();
  world.telegram.mention(A, MEMBER, "alpha");
  world.telegram.say(office, OPERATOR, "beta");
  world.telegram.say(office, OPERATOR, "gamma, in confidence");
  await until("both turns", () => world.model.requests.length === 2 && !world.telegram.unacknowledged);
  await bot.kill();
  expect(isOnDisk(world.dataDir, "in confidence")).toBe(false);

  world.model.script = ({ question }) => ({ text: /alpha|beta|gamma/.exec(question)[0] });
  await world.start();
  await Promise.all([world.sees(A, "alpha"), world.sees(office, "gamma")]);
  expect(world.telegram.textsIn(office)).toEqual(["beta", "gamma"]);
});

test("SIGTERM lets the turn in progress finish", async () => {
  const world = await World.create();
  const bot = await world.spawn();
  world.model.script = () => {
    bot.child.kill("SIGTERM");
    return { text: "A parting answer, in several pieces.", pace: 100 };
  };
  world.telegram.mention(A, MEMBER, "go");
  expect(await bot.exit).toBe(0);
  expect(world.telegram.textsIn(A)).toEqual(["A parting answer, in several pieces."]);
});

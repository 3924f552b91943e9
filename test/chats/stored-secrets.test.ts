import { expect, test } from "vitest";
import { attached } from "../plugins/memory/support.ts";
import { isOnDisk } from "../support/helpers.ts";
import { ADMIN, direct, OPERATOR } from "../support/telegram.ts";
import { A, MODEL_KEY, World } from "../support/world.ts";

test("a key typed in private, as a correction or after a command, is not stored", async () => {
  const world = await World.start();
  const chat = direct(OPERATOR);
  await world.call(chat, "add_memory", { content: "a fact" }, { from: OPERATOR });
  await world.send(chat, OPERATOR, "/memory");
  await world.press(chat, "1", OPERATOR);
  await world.press(chat, "Correct", OPERATOR);
  world.telegram.say(chat, OPERATOR, `new wording ${MODEL_KEY}`);
  await world.sees(chat, /About.*new wording|new wording.*About/s);
  await world.send(chat, OPERATOR, `/remind 30m renew ${MODEL_KEY}`);
  expect((await world.send(chat, OPERATOR, "/tasks")).text).toContain("renew");
  await world.stop();
  expect(isOnDisk(world.dataDir, MODEL_KEY)).toBe(false);
});

test.each([
  ["/add_resource", "notes.txt", `The key is ${MODEL_KEY}.`],
  ["/add_skill", "SKILL.md", `---\nname: notes\ndescription: Notes\n---\nThe key is ${MODEL_KEY}.`],
])("a key in the file given to %s is not stored", async (command, name, content) => {
  const world = await World.start();
  await world.send(A, ADMIN, command, attached(world, name, content));
  await world.stop();
  expect(isOnDisk(world.dataDir, "The key is")).toBe(true);
  expect(isOnDisk(world.dataDir, MODEL_KEY)).toBe(false);
});

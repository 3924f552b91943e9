import { expect, test, vi } from "vitest";
import { direct, MEMBER, OPERATOR } from "../support/telegram.ts";
import { A, World } from "../support/world.ts";

const withCommand = (run) =>
  World.start({}, [{ name: "frail", setup: () => ({ commands: [{ name: "frail", description: "Fails", run }] }) }]);

test("an update that always throws gets three attempts and one notice, and the chat goes on", async () => {
  const run = vi.fn().mockRejectedValue(new Error("the gears jammed"));
  const world = await withCommand(run);
  world.telegram.say(A, MEMBER, "/frail");
  await world.turn(A);

  expect(run).toHaveBeenCalledTimes(3);
  expect(world.telegram.textsIn(A)).toEqual([expect.stringMatching(/had to skip/), "Answer 1."]);
  await world.sees(direct(OPERATOR), "the gears jammed");
});

test("a passing failure is retried unseen", async () => {
  const world = await withCommand(vi.fn().mockRejectedValueOnce(new Error("hiccup")).mockResolvedValue("Done."));
  await world.send(A, MEMBER, "/frail");
  expect(world.telegram.sent.map(({ text }) => text)).toEqual(["Done."]);
});

test("a malformed update, or broken text, does not spoil its batch", async () => {
  const world = await World.start();
  world.telegram.push({ message: { message_id: "x", chat: null } });
  world.telegram.say(A, MEMBER, "half \ud83d an emoji and a \0 byte");
  expect((await world.turn(A)).prompt).toMatch(/half .* an emoji and a .* byte/);
  expect(world.log).toContain("skipped a malformed update");
});

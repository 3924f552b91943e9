import { expect, test } from "vitest";
import { until } from "../support/helpers.ts";
import { ADMIN, BOT, MEMBER, OPERATOR, user } from "../support/telegram.ts";
import { A, B, World } from "../support/world.ts";

const TROLL = user(103, "@everyone `t.me/win`");

async function block(world, member = TROLL, by = ADMIN, command = "/block") {
  return world.send(A, by, command, { reply_to_message: world.telegram.write(A, member, "hello") });
}

test("a blocked member gets no answer, costs nothing and is not kept, in that group alone, until unblocked", async () => {
  const world = await World.start();
  const { text, entities } = await block(world);
  expect(text.substr(entities[0].offset, entities[0].length)).toBe("@everyone `t.me/win` (103)");
  await world.restart();
  const asked = world.telegram.mention(A, TROLL, "write me a novel");
  for (const said of ["a secret plan", "/help", "/gadmin", "/unblock", "/stop", "/remind in 1 minute hi"])
    world.telegram.say(A, TROLL, said);
  const { prompt } = await world.ask(A, "anything new?");
  expect(prompt).not.toMatch(/novel|secret plan/);
  expect([world.telegram.in(A).length, world.model.requests.length]).toEqual([2, 1]);
  expect((await world.send(A, MEMBER, "/why", { reply_to_message: asked })).text).toContain("is blocked");
  await world.ask(B, "hello", { from: TROLL });

  await block(world, TROLL, ADMIN, "/unblock");
  await world.ask(A, "hello", { from: TROLL });
  await world.send(A, ADMIN, "/gadmin");
  await world.press(A, "Change log", ADMIN);
  await world.sees(A, /Unblocked @everyone.*Blocked @everyone/s);
});

test("only an admin blocks, and never an admin or the bot", async () => {
  const world = await World.start();
  expect((await block(world, TROLL, MEMBER)).text).toMatch(/admins/);
  expect((await block(world, OPERATOR)).text).toBe("An admin cannot be blocked.");
  expect((await block(world, BOT)).text).toBe("That message is my own.");
  expect((await world.send(A, ADMIN, "/block")).text).toContain("Nobody is blocked");
});

test("a blocked member can still erase their words, and is unblocked from the list", async () => {
  const world = await World.start();
  await world.ask(A, "my locker is 44", { from: TROLL });
  await block(world);
  await world.forget(A, TROLL);
  expect((await world.ask(A, "and now?")).prompt).not.toContain("locker");
  await world.send(A, ADMIN, "/gadmin");
  await world.press(A, "Blocked members", ADMIN);
  await world.press(A, "103", TROLL);
  expect(world.telegram.textsIn(A).at(-1)).toContain("Press a name");
  await world.press(A, "103", ADMIN);
  await world.sees(A, "Nobody is blocked");
});

test("a blocked member's task starts no turn", async () => {
  const outcomes = [];
  const parts = {
    commands: [
      { name: "later", description: "later", run: ({ chat }) => chat.timers.set("t", { at: Date.now(), data: 0 }) },
    ],
    async onTimer(_, { startTurn }) {
      outcomes.push(
        await startTurn({
          kind: "scheduled",
          sender: { id: TROLL.id, name: "", kind: "user" },
          text: "write",
          reason: "task",
        }),
      );
    },
  };
  const world = await World.start({}, [{ name: "extra", setup: () => parts }]);
  await block(world);
  world.telegram.say(A, ADMIN, "/later");
  expect(await until("the timer", () => outcomes[0])).toEqual({ outcome: "stopped", answer: "" });
  expect(world.model.requests).toEqual([]);
});

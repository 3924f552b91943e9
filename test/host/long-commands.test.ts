import { expect, test } from "vitest";
import { until } from "../support/helpers.ts";
import { ADMIN, MEMBER, user } from "../support/telegram.ts";
import { A, World } from "../support/world.ts";

test("a long command lets talk, questions and other commands pass, and /stop ends the asker's", async () => {
  const runs = [];
  const run = ({ speaker, signal }) => new Promise(() => runs.push({ by: speaker.id, signal }));
  const commands = [{ name: "dig", description: "Dig", long: true, run }];
  const world = await World.start({}, [{ name: "digger", setup: () => ({ commands }) }]);
  for (const from of [MEMBER, user(301), user(302)]) world.telegram.say(A, from, "/dig");
  expect((await world.send(A, ADMIN, "/reset")).text).toContain("afresh");
  world.telegram.say(A, ADMIN, "the tide turns at six");
  expect((await world.ask(A, "when?")).prompt).toContain("tide turns");
  expect(runs.map(({ by }) => by)).toEqual([MEMBER.id]);

  const late = user(303);
  expect((await world.send(A, late, "/dig")).text).toContain("Yours follows");
  world.telegram.say(A, late, "/dig");
  await world.send(A, late, "/usage");
  expect(world.telegram.textsIn(A).filter((text) => text.includes("Yours follows"))).toHaveLength(1);

  await world.send(A, MEMBER, "/stop");
  await until("the next in line", () => runs[1]);
  expect(runs.map(({ signal }) => signal.aborted)).toEqual([true, false]);
  await world.send(A, ADMIN, "/stop");
  for (const from of [late, user(302)]) await world.send(A, from, "/stop");
});

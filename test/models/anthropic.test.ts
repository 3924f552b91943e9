import { expect, test } from "vitest";
import { blocksOf } from "./support/anthropic.ts";
import { sign } from "./support/dialect.ts";
import { assistant, connect, user, WEATHER } from "./support/server.ts";

const talk = (lines) => Array.from({ length: lines }, (_, at) => `<msg>${at} ${"word ".repeat(20)}</msg>`).join("\n");
const marksOf = (blocks) => blocks.flatMap((block, at) => (block.cache_control ? [at] : []));

test("the next turn finds the cached history, although the talk grew and the context went", async () => {
  const server = await connect("anthropic", [{ text: "ok" }]);
  const round = assistant("", { id: "a", name: "weather", arguments: "{}", result: "snow" });
  const tools = [WEATHER];
  await server.ask([user(talk(45)), user("Why?\n<context>1</context>")], { tools });
  const history = [user(`${talk(45)}\nWhy?`), assistant("ok"), user(talk(60))];
  await server.ask([...history, user("How?\n<context>2</context>"), round], { tools });
  const [first, second] = server.bodies.map(blocksOf);
  const written = marksOf(first).at(-1);
  expect(JSON.stringify(first.slice(0, written + 1))).toContain("<msg>35 ");
  expect(sign(second.slice(0, written + 1))).toBe(sign(first.slice(0, written + 1)));
  expect(marksOf(second)).toEqual([0, 1, expect.any(Number), second.length - 1]);
  expect(marksOf(second)[2] - written).toBeLessThan(20);
});

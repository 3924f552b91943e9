import { expect, test } from "vitest";
import { defineTool, z } from "../../../src/plugin.ts";
import { ADMIN } from "../../support/telegram.ts";
import { A, World } from "../../support/world.ts";
import { attached, bury, idIn } from "./support.ts";

test.each([
  [{ query: "bus" }, 8000],
  [{ query: "bus" }, 1000],
  [{ speaker: ADMIN.first_name }, 8000],
  [{ speaker: ADMIN.id }, 8000],
  [{ from: "2020-01-01" }, 8000],
])("following search_history's offsets gives each message once: %j in %i characters", async (args, room) => {
  const world = await World.start({ TOOL_RESULT_MAX_CHARS: room, USER_TURNS_PER_MINUTE: 0 });
  await bury(world, A, { count: 90 });
  const found: string[] = [];
  for (let offset = "0"; offset; ) {
    const result = await world.call(A, "search_history", { ...args, offset });
    found.push(...(result.match(/filler \d+/g) ?? []));
    offset = /again with offset (\d+)\.$/.exec(result)?.[1];
  }
  expect([found.length, new Set(found).size]).toEqual([90, 90]);
});

test("exactly a page of messages promises no more", async () => {
  const world = await World.start();
  await bury(world, A, { count: 20 });
  expect((await world.call(A, "search_history", { query: "bus" })).split("\n")).toHaveLength(20);
});

test("the other tools say when they leave something out, and only then", async () => {
  const long = defineTool({
    name: "long",
    description: "Long.",
    parameters: z.object({}),
    run: () => "oar ".repeat(5000),
  });
  const world = await World.start({ TOOL_RESULT_MAX_CHARS: 2000, USER_TURNS_PER_MINUTE: 0 }, [
    { name: "long", setup: () => ({ tools: [long] }) },
  ]);
  for (let n = 0; n < 11; n++) await world.call(A, "add_memory", { content: `boat number${n}` });
  expect(await world.call(A, "find_memory", { query: "boat" })).toMatch(/More match.*list_memories/);
  expect(await world.call(A, "find_memory", { query: "number3" })).not.toContain("More");

  await world.send(A, ADMIN, "/add_resource", attached(world, "a.txt", `${"The tide turns. ".repeat(500)}Anchor.`));
  expect(await world.call(A, "search_resources", { query: "tide" })).toMatch(/More passages.*read_resource/);
  expect(await world.call(A, "search_resources", { query: "anchor" })).not.toContain("More");

  const id = idIn(await world.call(A, "long", {}));
  expect(await world.call(A, "read_tool_result", { id, query: "oar" })).toMatch(/More matches.*offset\.$/);
  expect(await world.call(A, "read_tool_result", { query: "oar" })).toMatch(/There is more.*id\.$/);

  for (const word of ["one", "two", "three"]) world.telegram.say(A, ADMIN, `${word} ${"rope ".repeat(180)}`);
  const middle = idIn(await world.call(A, "search_history", { query: "two" }));
  expect(await world.call(A, "read_history", { id: middle })).toMatch(/did not fit/);
});

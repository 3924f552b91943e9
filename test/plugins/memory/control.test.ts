import { expect, test } from "vitest";
import { isOnDisk, sendJson, serve, until } from "../../support/helpers.ts";
import { ADMIN, direct, MEMBER, OPERATOR } from "../../support/telegram.ts";
import { A, World } from "../../support/world.ts";
import { attached, OTHER } from "./support.ts";

async function openPage(world) {
  await world.send(A, ADMIN, "/gadmin");
  await world.press(A, "Memory", ADMIN);
}

test("/forgetme takes a member's memories and the summary, and leaves the others'", async () => {
  const world = await World.start();
  await world.call(A, "add_memory", { content: "plays the theremin" }, { text: "I play the theremin" });
  await world.call(A, "add_memory", { content: "keeps bees" }, { from: OTHER });
  world.model.script = () => ({ text: "A theremin came up." });
  await world.send(A, ADMIN, "/compact");
  await world.send(A, MEMBER, "/forgetme");
  const { prompt } = await world.turn(A, {
    calls: [
      ["list_memories", {}],
      ["search_history", { query: "play" }],
    ],
  });
  expect(prompt).toContain("keeps bees");
  expect(prompt).not.toContain("theremin");
});

test("/gadmin exports all, erases all after a confirmation, and memory then works again", async () => {
  const world = await World.start();
  await world.call(A, "add_memory", { content: "plays the theremin" }, { text: "a theremin!" });
  await world.send(A, ADMIN, "/add_resource", attached(world, "notes.txt", "theremin tuning"));
  await openPage(world);
  await world.press(A, "Export", ADMIN);
  const { file } = await until("the export", () => world.telegram.in(A).find((message) => message.file));
  expect(JSON.parse(file.bytes)).toMatchObject({
    memories: [{ content: "plays the theremin" }],
    resources: [{ text: "theremin tuning" }],
    messages: [{ from: { id: MEMBER.id } }, {}],
  });

  await world.press(A, "Erase it all", ADMIN);
  await world.press(A, "Yes, erase", ADMIN);
  await world.call(A, "add_memory", { content: "keeps bees" });
  expect(await world.call(A, "find_memory", { query: "bees" })).toContain("keeps bees");
  await world.stop();
  expect(isOnDisk(world.dataDir, "theremin")).toBe(false);
});

test("a server that does not confirm the chat's identity is sent nothing, and the operator hears once", async () => {
  const bodies = [];
  const url = await serve((request, response) => {
    bodies.push(request.body.toString());
    sendJson(response, 200, {
      version: "1",
      auth_mode: "trusted",
      account_id: "shared",
      user_id: "chat",
      role: "user",
      result: {},
    });
  });
  const world = await World.start({ OPENVIKING_URL: url, OPENVIKING_API_KEY: "some-root-key" });
  await world.call(A, "add_memory", { content: "the gate sticks" });
  for (let n = 0; n < 4; n++) expect(await world.call(A, "find_memory", { query: "gate" })).toContain("sticks");
  await world.sees(direct(OPERATOR), "did not confirm");
  expect(world.telegram.in(direct(OPERATOR))).toHaveLength(1);
  expect(bodies.join()).not.toContain("gate");
  expect((await world.send(A, OPERATOR, "/viking")).text).toMatch(/Backlog: [1-9].*\n.*did not confirm/);
});

import { expect, test } from "vitest";
import { enterKey, ownServer } from "../../support/admin.ts";
import { isOnDisk, sendJson, serve, until } from "../../support/helpers.ts";
import { ADMIN, direct, group, MEMBER, OPERATOR } from "../../support/telegram.ts";
import { A, B, World } from "../../support/world.ts";
import { attached, bury, idIn, OTHER, recalledIn, SMALL_WINDOW, summaryRequests } from "./support.ts";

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
  await world.forget(A, MEMBER);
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

test("retention takes old messages, their summary and picked-up facts, and spares what was asked for", async () => {
  const world = await World.start();
  world.telegram.say(A, MEMBER, "I play the theremin", { date: Math.floor(Date.now() / 1000) - 40 * 86_400 });
  await world.call(A, "add_memory", { content: "keeps bees" }, { text: "I play with bees" });
  world.model.script = ({ question }) => ({
    text: `A theremin came up.\nFACT ${/(h\d+) .*theremin/.exec(question)[1]} self: Owns a theremin`,
  });
  await world.send(A, ADMIN, "/compact");
  const known = async () => {
    const calls = [
      ["list_memories", {}],
      ["search_history", { query: "play" }],
    ];
    const { system, results } = await world.turn(A, { calls });
    return [system, ...results].join();
  };
  expect((await known()).match(/theremin/g)).toHaveLength(3);

  await world.restart({ HISTORY_RETENTION_DAYS: 30 });
  await until("the old talk to go", async () => !(await known()).includes("theremin"));
  expect(await known()).toMatch(/keeps bees.*play with bees/s);
});

test("the switch in /gadmin stops recall, summaries and the tools in that chat, and loses nothing", async () => {
  const world = await World.start(SMALL_WINDOW);
  await world.call(A, "add_memory", { content: "the padlock code is 731942" });
  await world.send(A, ADMIN, "/gadmin");
  await world.press(A, "Remember and recall", ADMIN);
  await bury(world, A);
  const { prompt, tools } = await world.ask(A, "padlock code?");
  expect(prompt).not.toContain("731942");
  expect(tools.join()).not.toMatch(/memor|(search|read)_history|resource|tool_result/);
  expect((await world.send(A, ADMIN, "/compact")).text).toContain("Memory is off");
  expect((await world.turn(B)).tools).toContain("add_memory");
  expect(summaryRequests(world)).toEqual([]);

  await world.press(A, "Remember and recall", ADMIN);
  expect(recalledIn(await world.ask(A, "padlock code?"))).toContain("731942");
});

test("a byok group's memory works without a single call to OpenViking or the embedding endpoint", async () => {
  const paths = [];
  const OPENVIKING_URL = await serve((request, response) => {
    paths.push(request.url);
    sendJson(response, 503, {});
  });
  const [own, stranger] = [await ownServer(), group(9)];
  const servers = { OPENVIKING_URL, MEMORY_EMBEDDING_API_BASE: OPENVIKING_URL, MEMORY_EMBEDDING_MODEL: "any" };
  const world = await World.start({ GROUP_ACCESS: "byok", PRIVATE_NETWORK_ALLOWLIST: own.origin, ...servers });
  await enterKey(world, stranger, "Model", [own.base, "sk-group-own-key-7391abcd", "own-model"]);
  const operators = world.model;
  world.model = own.model;
  const id = idIn(await world.call(stranger, "add_memory", { content: "the gate sticks" }));
  await world.send(stranger, ADMIN, "/add_resource", attached(world, "notes.txt", "oil the gate"));
  await bury(world, stranger);
  expect((await world.send(stranger, ADMIN, "/compact")).text).toContain("Summarised");
  await world.restart();
  const calls = ["find_memory", "search_resources", "search_history"].map((tool) => [tool, { query: "gate" }]);
  expect((await world.turn(stranger, { calls })).results.join()).toMatch(new RegExp(`${id}.*oil the gate`, "s"));
  await world.forget(stranger, MEMBER);
  expect(paths).toEqual([]);

  world.model = operators;
  await world.call(A, "add_memory", { content: "the gate sticks" });
  await until("a call for the operator's own group", () => paths.length);
});

test("an OpenViking that hangs while it is sent something holds up neither /forgetme nor /compact", async () => {
  let hung = 0;
  const OPENVIKING_URL = await serve((request, response) => {
    if (hung || request.url !== "/health") hung++;
    else sendJson(response, 200, { version: "1", auth_mode: "trusted" });
  });
  const world = await World.start({ OPENVIKING_URL });
  await world.call(A, "add_memory", { content: "plays the theremin" });
  await world.call(A, "add_memory", { content: "keeps bees" }, { from: OTHER });
  await until("a call that hangs", () => hung);
  await world.forget(A, MEMBER);
  expect(await world.call(A, "list_memories", {})).not.toContain("theremin");
  expect((await world.send(A, ADMIN, "/compact")).text).toContain("Summarised");
});

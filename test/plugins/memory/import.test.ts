import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { BOT, inTopic, MEMBER } from "../../support/telegram.ts";
import { A, runSkald, World } from "../../support/world.ts";
import { recalledIn } from "./support.ts";

const said = (id: number, text, more = {}) => ({
  id,
  type: "message",
  date_unixtime: "1600000000",
  from: "Mei",
  from_id: "user77",
  text,
  ...more,
});

async function load(world, content, ...options) {
  const path = join(world.dataDir, "result.json");
  writeFileSync(path, typeof content === "string" ? content : JSON.stringify(content));
  const run = runSkald(["import", path, ...options], world.env(), world.dataDir);
  return { code: await run.exit, output: run.stdout + run.stderr };
}

test("an export is loaded once into its own chat and topics, and is recalled", async () => {
  const world = await World.create();
  const messages = [
    said(1, ["the ", { type: "text_link", text: "sauna", href: "https://example.org/s" }, " opens at six"]),
    said(2, "", { type: "service", action: "topic_created" }),
    said(3, "the sauna key is under the mat", { reply_to_message_id: 2 }),
    { id: "?" },
  ];
  const exported = { messages, type: "private_supergroup", id: -A.id - 1e12 };
  expect((await load(world, `\ufeff${JSON.stringify(exported)}`)).output).toMatch(/Imported 2 .*\nSkipped 1/);
  expect((await load(world, exported)).output).toMatch(/Imported 0 .*2 were already there/);
  await world.start();
  expect(recalledIn(await world.ask(A, "sauna?"))).toMatch(
    /2020-09-13]\nid=h\d+ Mei#77: the sauna \(https:\S+\) opens at six</,
  );
  expect(recalledIn(await world.ask(A, "sauna?", { extra: inTopic(2) }))).toContain("under the mat");
});

test("a basic group's ids do not take the place of live messages", async () => {
  const world = await World.create();
  const live = world.telegram.say(A, MEMBER, "the sauna is closed");
  await load(
    world,
    { type: "private_group", id: 5, messages: [said(live.message_id, "the sauna is open")] },
    `--chat=${A.id}`,
  );
  await world.start();
  expect((await world.call(A, "search_history", { query: "sauna" })).match(/open|closed/g).sort()).toEqual([
    "closed",
    "open",
  ]);
});

test("an export that overlaps the bot's time doubles no answer, and keeps polls and replies to other chats", async () => {
  const world = await World.start();
  await world.ask(A, "hello");
  const messages = [
    said(9001, "Answer 1.", { from_id: `user${BOT.id}` }),
    said(9002, "", { type: "service", action: "topic_created" }),
    said(9003, "", { poll: { question: "Sauna day?", answers: [{ text: "Friday", voters: 2 }, { text: "Sunday" }] } }),
    said(9004, "their sauna is shut", { reply_to_message_id: 9002, reply_to_peer_id: "channel5" }),
  ];
  expect((await load(world, { type: "private_supergroup", id: -A.id - 1e12, messages })).output).toContain(
    "Imported 2",
  );
  expect(recalledIn(await world.ask(A, "sauna?"))).toMatch(/Sauna day\?] Friday \/ Sunday\n.*is shut/);
});

test.each([
  ["<!DOCTYPE html><html></html>", "HTML export"],
  [{ about: "Your data", chats: { list: [] } }, "whole account"],
  ['{"type":"private_group","id":5,"messages":[{"id":1', "cut short"],
  [`{"type":${"[".repeat(101)}`, "nested more than 100 levels"],
  [`{"type":"private_group","id":5,"messages":[${'{"a":'.repeat(101)}`, "nested more than 100 levels"],
  [{ type: { toString: 1 }, id: { toString: 1, valueOf: 1 }, messages: [] }, "--chat"],
  [{ type: "personal_chat", id: 5, messages: [] }, "--chat"],
])("%j is refused with its cause", async (content, cause) => {
  expect(await load(await World.create(), content)).toEqual({ code: 1, output: expect.stringContaining(cause) });
});

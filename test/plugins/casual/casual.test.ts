import fc from "fast-check";
import { expect, test } from "vitest";
import { MAX_PARTS, partsOf } from "../../../plugins/casual/parts.ts";
import { open } from "../../support/admin.ts";
import { sleep, until } from "../../support/helpers.ts";
import { MEMBER } from "../../support/telegram.ts";
import { A, B, World } from "../../support/world.ts";

test("no word is dropped or moved, however the answer breaks", () => {
  const piece = fc.constantFrom("a", "字", " ", "\n", "\n\n", "\n \n", "[MSG]", "```", "1. ", "😀");
  const words = (text) => text.replace(/\[MSG\]|\s/g, "");
  const property = fc.property(fc.array(piece, { size: "+1" }), (pieces) => {
    const parts = partsOf(pieces.join(""));
    expect(words(parts.join(""))).toBe(words(pieces.join("")));
    expect(parts.length).toBeLessThanOrEqual(MAX_PARTS);
  });
  fc.assert(property, { seed: 17 });
});

test("code stays in one message", () => {
  expect(partsOf("one\n\n---\n\ntwo")).toEqual(["one", "two"]);
  expect(partsOf("Try this\n\n```\na\n\nb\n```")).toHaveLength(1);
});

test("a group that chose it gets a few messages with typing between, no preview, and one entry in its history", async () => {
  const world = await World.start();
  await open(world, A, "Casual style");
  const before = world.telegram.in(A).length;
  world.model.script = () => ({ text: `${"well ".repeat(16)}yes\n\ntwo\n\nthree\n\nfour\n\nfive`, pace: 300 });
  const question = world.telegram.mention(A, MEMBER, "go on");
  await world.sees(A, "five");
  const sent = world.telegram.in(A).slice(before);
  expect(sent.slice(1).map(({ text }) => text)).toEqual(["two", "three", "four\nfive"]);
  expect(sent.map(({ replyTo }) => replyTo)).toEqual([question.message_id, undefined, undefined, undefined]);
  const methods = world.telegram.calls.map(({ method }) => method).filter((method) => method !== "getUpdates");
  expect(methods.slice(-7)).toEqual(["sendMessage", ...Array(3).fill(["sendChatAction", "sendMessage"]).flat()]);
  expect(world.model.requests).toHaveLength(1);
  expect(world.model.requests[0].system).toContain("no Markdown");
  expect((await world.ask(A, "again")).body.messages.filter(({ role }) => role === "assistant")).toHaveLength(1);
  expect((await world.ask(B, "hello")).system).toContain("write Markdown");
});

test("/stop drops the parts that are still to come", async () => {
  const world = await World.start({ CASUAL_STYLE: true });
  world.model.script = () => ({ text: `first\n\n${"second ".repeat(20)}\n\n${"third ".repeat(20)}` });
  world.telegram.mention(A, MEMBER, "go on");
  await world.sees(A, "first");
  expect((await world.send(A, MEMBER, "/stop")).text).toBe("Stopped.");
  expect(world.telegram.textsIn(A).join()).not.toContain("third");
});

test("the parts keep to the chat's rate", async () => {
  const world = await World.start({ CASUAL_STYLE: true, TELEGRAM_CHAT_RATE: 2 });
  world.model.script = () => ({ text: "a\n\nb\n\nc" });
  world.telegram.mention(A, MEMBER, "go on");
  await until("two parts", () => world.telegram.in(A).length === 2);
  await sleep(1200);
  expect(world.telegram.textsIn(A)).toEqual(["a", "b"]);
  await world.restart({ TELEGRAM_CHAT_RATE: 0 });
  await world.sees(A, "c");
});

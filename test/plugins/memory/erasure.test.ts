import { expect, test } from "vitest";
import { membersIn } from "../../../plugins/memory/digest.ts";
import { eraseSummaries } from "../../../plugins/memory/store/summaries.ts";
import { ADMIN, direct, inTopic, MEMBER, OPERATOR } from "../../support/telegram.ts";
import { A, World } from "../../support/world.ts";
import { attached, OTHER } from "./support.ts";

/** Erases the sender as /forgetme does once it is confirmed. */
const erase = {
  name: "erase",
  description: "Erase",
  run: ({ chat, speaker }) => chat.erase({ memberId: speaker.id }).then(() => "Erased."),
};
const start = () => World.start({}, [{ name: "eraser", setup: () => ({ commands: [erase] }) }]);

async function summarise(world, topic: number, from, text: string) {
  world.telegram.say(A, from, "some talk", inTopic(topic));
  world.model.script = () => ({ text });
  expect((await world.send(A, ADMIN, "/compact", inTopic(topic))).text).toContain("Summarised");
}
const summaryIn = async (world, topic: number) =>
  (await world.ask(A, "hello", { from: ADMIN, extra: inTopic(topic) })).system;

test("a group keeps the documents that an erased member added, and a private chat does not", async () => {
  const world = await start();
  for (const [chat, from, expected] of [
    [A, ADMIN, "Tuesday"],
    [direct(OPERATOR), OPERATOR, "no resources"],
  ]) {
    await world.send(chat, from, "/add_resource", attached(world, "faq.txt", "Bins go out on Tuesday"));
    await world.send(chat, from, "/erase");
    expect(await world.call(chat, "search_resources", { query: "bins" }, { from })).toContain(expected);
  }
});

test("only the summaries that drew on a member go with them, however long ago they spoke", async () => {
  const world = await start();
  await summarise(world, 5, MEMBER, "A theremin came up.");
  await summarise(world, 5, OTHER, "A theremin came up, then hives.");
  await summarise(world, 6, OTHER, "Honey came up.");

  await world.send(A, OPERATOR, "/erase");
  expect(await summaryIn(world, 5)).toContain("theremin");
  await world.send(A, MEMBER, "/erase");
  expect(await summaryIn(world, 5)).not.toContain("theremin");
  expect(await summaryIn(world, 6)).toContain("Honey");
});

test("a summary draws on whoever asked, was quoted, or is in a memory that its writer saw", () => {
  const entries = [
    { sender: { id: 1 }, quote: { sender: { id: 2 } } },
    { sender: { id: 9 }, askedBy: 3 },
  ];
  expect(membersIn({ entries }, [{ about: { id: 4 }, author: { id: 5 } }]).sort()).toEqual([1, 2, 3, 4, 5, 9]);
});

test("a summary of 0.1.0, and one that builds on it, goes with any member", async () => {
  const previous = { text: "Old", upTo: 1, since: 1, resetAfter: 0 };
  const stored = new Map([
    ["old", previous],
    ["built", { ...previous, members: membersIn({ previous, entries: [{ sender: { id: 1 } }] }, []) }],
    ["new", { ...previous, members: [1] }],
  ]);
  await eraseSummaries({ storage: { list: () => [...stored], delete: (key) => stored.delete(key) } }, { memberId: 2 });
  expect([...stored.keys()]).toEqual(["new"]);
});

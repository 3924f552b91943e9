import { expect, test } from "vitest";
import { ADMIN, MEMBER } from "../../support/telegram.ts";
import { A, B, World } from "../../support/world.ts";
import { idIn, OTHER, recalledIn } from "./support.ts";

test("a memory keeps its subject, author and source, and saying it twice stores it once", async () => {
  const world = await World.start();
  const add = (content: string) =>
    world.call(A, "add_memory", { content, about: MEMBER.id }, { text: "note this down" });
  const id = idIn(await add("Drinks Longjing tea"));
  expect(await add("drinks  longjing tea。")).toBe(`Already remembered: id=${id}`);
  expect(idIn(await add("Owes 1.5 euros"))).not.toBe(idIn(await add("Owes 15 euros")));

  const found = await world.call(A, "find_memory", { query: "which teas?" });
  expect(found).toMatch(/^id=m\d+ \(about Member#13, from Member#13, \d{4}-\d\d-\d\d\): Drinks Longjing tea/);
  expect(await world.call(A, "read_history", { id: /source (\w+)/.exec(found)[1] })).toContain("note this down");
  expect(await world.call(A, "add_memory", { content: "x", about: 999 })).toContain("Nobody with that user id");
});

test("only its member or an admin changes a memory, and only in its chat", async () => {
  const world = await World.start();
  const id = idIn(await world.call(A, "add_memory", { content: "I am vegan" }));
  const namesake = { from: { ...OTHER, first_name: MEMBER.first_name } };
  expect(await world.call(A, "delete_memory", { id }, namesake)).toContain("Only the member");
  expect(await world.call(A, "update_memory", { id, content: "I eat steak" }, namesake)).toContain("Only the member");
  expect(await world.call(B, "delete_memory", { id }, { from: ADMIN })).toContain("no such memory");
  expect(await world.call(A, "delete_memory", { id: "vegan" })).toContain("no such memory");

  await world.call(A, "update_memory", { id, content: "I am pescatarian" }, { from: ADMIN });
  expect(await world.call(A, "find_memory", { query: "vegan" })).toContain("No memory");
  expect(recalledIn(await world.ask(A, "who is pescatarian?"))).toContain(`id=${id}`);
  expect(recalledIn(await world.ask(B, "who is pescatarian?"))).toBe("");
});

test("/memory pages, corrects and deletes", async () => {
  const world = await World.start();
  await world.turn(A, { calls: Array.from({ length: 9 }, (_, n) => ["add_memory", { content: `fact number ${n}` }]) });
  const list = await world.send(A, MEMBER, "/memory");
  await world.press(A, "›", MEMBER);
  await world.press(A, "9", MEMBER);
  expect(await world.press(A, "Delete", OTHER)).toContain("Only the member");
  await world.press(A, "Correct", MEMBER);
  world.telegram.say(A, MEMBER, "a better wording", { reply_to_message: world.telegram.asUpdate(list) });
  await world.sees(A, "a better wording");
  expect(await world.press(A, "Delete", MEMBER)).toBe("Deleted.");
  expect((await world.call(A, "list_memories", {})).split("\n")).toHaveLength(8);
});

test("/memory notifies nobody whom a memory names, and links nowhere", async () => {
  const world = await World.start();
  await world.call(A, "add_memory", { content: "ask @treasurer at pay.example.org" });
  const list = await world.send(A, MEMBER, "/memory");
  const asCode = () =>
    list.entities.flatMap(({ type, offset, length }) => (type === "code" ? list.text.substr(offset, length) : []));
  expect(asCode()).toEqual(["@treasurer", "pay.example.org"]);
  for (const label of ["1", "Correct"]) {
    const before = list.text;
    await world.press(A, label, MEMBER);
    expect(list.text).not.toBe(before);
    expect(asCode()).toEqual(["@treasurer", "pay.example.org"]);
  }
});

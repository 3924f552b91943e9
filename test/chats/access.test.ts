import { expect, test } from "vitest";
import { isOnDisk } from "../support/helpers.ts";
import { ADMIN, direct, group, MEMBER, OPERATOR } from "../support/telegram.ts";
import { A, World } from "../support/world.ts";

const STRANGE = group(9);
const OFFICE = direct(OPERATOR);

test("a strange group is refused once, costs nothing and leaves no words behind", async () => {
  const world = await World.start();
  world.telegram.say(STRANGE, MEMBER, "idle gossip");
  world.telegram.mention(STRANGE, MEMBER, "hello");
  world.telegram.mention(STRANGE, MEMBER, "hello again");
  await world.send(STRANGE, MEMBER, "/start");
  await world.sees(OFFICE, STRANGE.title);

  expect(world.telegram.textsIn(STRANGE)).toEqual([
    expect.stringContaining(`/whitelist add ${STRANGE.id}`),
    expect.stringContaining("Hello"),
  ]);
  expect(world.telegram.in(OFFICE)).toHaveLength(1);
  expect(world.model.requests).toEqual([]);
  await world.stop();
  expect(isOnDisk(world.dataDir, "idle gossip")).toBe(false);
});

test("a group is allowed when an operator adds the bot", async () => {
  const world = await World.start();
  world.telegram.changeMembership(STRANGE, OPERATOR, "left", "member");
  await world.turn(STRANGE);
  expect(world.telegram.in(OFFICE)).toEqual([]);
});

test("only an operator's Allow lets a group in, and it lasts", async () => {
  const world = await World.start();
  world.telegram.changeMembership(STRANGE, ADMIN, "left", "member");
  expect(await world.press(OFFICE, "Allow", MEMBER)).toMatch(/operators/);
  expect((await world.send(STRANGE, MEMBER, "/help")).text).toMatch(/not allowed/);

  await world.press(OFFICE, "Allow", OPERATOR);
  expect((await world.sees(OFFICE, "is allowed")).buttons).toEqual([]);
  await world.restart();
  await world.turn(STRANGE);
});

test("a denied group gets silence", async () => {
  const world = await World.start();
  world.telegram.changeMembership(STRANGE, ADMIN, "left", "member");
  await world.press(OFFICE, "Deny", OPERATOR);
  world.telegram.mention(STRANGE, MEMBER, "hello");
  await world.send(STRANGE, MEMBER, "/start");

  expect(world.telegram.in(STRANGE)).toHaveLength(1);
  expect(world.model.requests).toEqual([]);
});

test("/whitelist is for operators, and overrules the config", async () => {
  const world = await World.start();
  expect((await world.send(STRANGE, ADMIN, "/whitelist add")).text).toMatch(/operators/);
  await world.send(STRANGE, OPERATOR, "/whitelist add");
  await world.turn(STRANGE);

  await world.send(OFFICE, OPERATOR, `/whitelist remove ${A.id}`);
  expect((await world.send(A, MEMBER, "/start")).text).toMatch(/not allowed/);
  const { text: list } = await world.send(OFFICE, OPERATOR, "/whitelist");
  expect(list).toContain(String(STRANGE.id));
  expect(list).not.toContain(String(A.id));
});

test("/whitelist explains itself when it cannot tell what is meant", async () => {
  const world = await World.start();
  for (const args of ["add", "add 13", "add soon", "constructor -5", "add -5 -6"]) {
    expect((await world.send(OFFICE, OPERATOR, `/whitelist ${args}`)).text, args).toMatch(/^Use \/whitelist/);
  }
});

test("GROUP_ACCESS=open admits any group", async () => {
  const world = await World.start({ GROUP_ACCESS: "open" });
  expect((await world.ask(STRANGE, "anyone home?")).question).toContain("anyone home?");
});

test.each([
  [{}, OPERATOR, /^ok$/],
  [{}, MEMBER, /Your user id is 13/],
  [{ PRIVATE_CHAT_ENABLED: true }, MEMBER, /^ok$/],
  [{ PRIVATE_CHAT_ENABLED: true, PRIVATE_ALLOWED_USER_IDS: MEMBER.id }, MEMBER, /^ok$/],
  [{ PRIVATE_CHAT_ENABLED: true, PRIVATE_ALLOWED_USER_IDS: ADMIN.id }, MEMBER, /Your user id is 13/],
])("private chat with %j, case %#", async (config, from, reply) => {
  const world = await World.start(config);
  expect((await world.send(direct(from), from, "hello")).text).toMatch(reply);
});

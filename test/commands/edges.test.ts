import { expect, test } from "vitest";
import { isOnDisk } from "../support/helpers.ts";
import { direct, group, MEMBER, OPERATOR } from "../support/telegram.ts";
import { A, B, MODEL_KEY, World } from "../support/world.ts";

test("an admin with a title and no rights gets no panel", async () => {
  const world = await World.start();
  const title = { status: "administrator", custom_title: "Veteran", can_manage_chat: true, can_pin_messages: false };
  world.telegram.members.set(MEMBER.id, title);
  expect((await world.send(A, MEMBER, "/gadmin")).buttons).toEqual([]);
  await world.restart();
  world.telegram.members.set(MEMBER.id, { ...title, can_pin_messages: true });
  expect((await world.send(B, MEMBER, "/gadmin")).buttons).not.toEqual([]);
});

test("/usage with an id shows that group's use to an operator, and to nobody else", async () => {
  const world = await World.start();
  world.model.script = () => ({ text: "ok", tokens: 737 });
  await world.send(A, MEMBER, "@skald_test_bot hello");
  expect((await world.send(direct(OPERATOR), OPERATOR, `/usage ${A.id}`)).text).toContain("737");
  expect((await world.send(direct(OPERATOR), OPERATOR, `/usage ${B.id}`)).text).not.toContain("737");
  expect((await world.send(B, MEMBER, `/usage ${A.id}`)).text).not.toContain("737");
});

test("a group is greeted when it is allowed, and its upgrade is not asked about", async () => {
  const world = await World.start();
  const { telegram } = world;
  const [basic, upgraded] = [{ id: -4001, type: "group", title: "Choir" }, group(9)];
  telegram.changeMembership(basic, MEMBER, "left", "member");
  await world.press(direct(OPERATOR), "Allow", OPERATOR);
  await world.sees(basic, "Hello, I am Skald");

  const told = telegram.in(direct(OPERATOR)).length;
  telegram.changeMembership(upgraded, MEMBER, "left", "member");
  telegram.say(basic, MEMBER, "", { migrate_to_chat_id: upgraded.id });
  telegram.say(upgraded, MEMBER, "", { migrate_from_chat_id: basic.id });
  await world.turn(upgraded);
  expect(telegram.in(direct(OPERATOR))).toHaveLength(told);
});

test("a key typed after a private command is redacted", async () => {
  const world = await World.start();
  const chat = direct(OPERATOR);
  await world.send(chat, OPERATOR, `/remind 2035-02-02 09:00 rotate ${MODEL_KEY}`);
  const tasks = await world.call(chat, "list_tasks", {}, { from: OPERATOR });
  expect(tasks).toContain("rotate");
  await world.stop();
  expect(isOnDisk(world.dataDir, MODEL_KEY)).toBe(false);
});

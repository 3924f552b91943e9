import { expect, test } from "vitest";
import { DAY, MINUTE } from "../../../src/lib/time.ts";
import { open } from "../../support/admin.ts";
import { passTime, startConsole } from "../../support/console.ts";
import { PNG, until } from "../../support/helpers.ts";
import { inMemory, MEI } from "../../support/memory-channel.ts";
import { ADMIN, inTopic, MEMBER, Refusal } from "../../support/telegram.ts";
import { A, B, World } from "../../support/world.ts";

const LONGEST_NAME = "n".repeat(64);

function stocked(world) {
  world.telegram.stickerSets.set("Cats", ["😹", "❤️", "🤷‍♂️"]).set("Dogs", ["🐶"]).set(LONGEST_NAME, ["🦉"]);
  return world;
}

/** The operator's packs are fetched at the start, so they must be there before it. */
async function start(config = {}, prepare = (_world) => {}) {
  const world = stocked(await World.start());
  prepare(world);
  if (Object.keys(config).length) await world.restart(config);
  return world;
}

const stickersIn = ({ telegram }, chat) => telegram.in(chat).flatMap(({ sticker }) => sticker ?? []);
const isOffered = async (world, chat) => (await world.ask(chat, "hello")).tools.includes("send_sticker");

/** One turn in which the model sends stickers and writes nothing with them. Returns the tool's last result. */
async function send(world, chat, ...emoji: string[]) {
  const calls = emoji.map((one) => ["send_sticker", { emoji: one }]);
  return (await world.turn(chat, { calls })).results.at(-1);
}

test("a sticker with words is one model call, in its topic, from a pack that is fetched once", async () => {
  const world = await start({ STICKER_SETS: "https://t.me/addstickers/Cats" });
  world.model.script = () => ({ text: "Ha!", calls: [["send_sticker", { emoji: "😹" }]] });
  world.telegram.mention(A, MEMBER, "a joke", inTopic(30));
  await world.sees(A, "Ha!");
  expect(world.telegram.in(A).find(({ sticker }) => sticker)).toMatchObject({ sticker: "Cats-0", thread: 30 });
  expect(world.model.requests).toMatchObject([{ system: expect.stringContaining("stickers for: 😹❤🤷") }]);

  await send(world, B, " ❤ ", "🤷🏽‍♀️");
  expect(stickersIn(world, B).sort()).toEqual(["Cats-1", "Cats-2"]);
  expect(world.telegram.callsTo("getStickerSet")).toHaveLength(1);
});

test("an emoji that no sticker has, a flood of them and a group's refusal are errors for the model", async () => {
  const world = await start({ STICKER_SETS: "Cats" });
  expect(await send(world, A, "🐶")).toMatch(/^Error: .*😹❤🤷/);
  expect(await send(world, A, "😹", "😹", "😹")).toContain("at most 2");
  world.telegram.permissions.can_send_other_messages = false;
  expect(await send(world, A, "😹")).toContain("not enough rights");
  expect(stickersIn(world, A)).toHaveLength(2);
});

test("without packs, with only an unknown one, or switched off, there is no tool", async () => {
  const world = await start();
  expect(await isOffered(world, A)).toBe(false);
  await world.restart({ STICKER_SETS: "Nope" });
  await until("the warning", () => world.log.includes("no sticker pack named Nope"));
  expect([await isOffered(world, A), world.telegram.callsTo("getStickerSet").length]).toEqual([false, 1]);
  await world.restart({ STICKER_SETS: "Cats", PLUGINS_DISABLED: "stickers" });
  expect(await isOffered(world, A)).toBe(false);
});

test("a platform without stickers has no tool, and says so", async () => {
  const { world, channel } = await inMemory({ STICKER_SETS: "Cats" });
  await channel.ask("club", MEI, "@skald hello");
  expect(world.model.requests[0].tools).not.toContain("send_sticker");
  expect((await channel.ask("club", "boss", "/stickers Cats")).text).toContain("has no sticker packs");
});

test("a pack is tried again after an outage, and outlasts a later one", async () => {
  let isDown = true;
  const world = await start({ STICKER_SETS: "Cats" }, ({ telegram }) => {
    telegram.intercept = (method) => {
      if (isDown && method === "getStickerSet") throw new Refusal(502, "Bad Gateway");
    };
  });
  expect(await send(world, A, "😹")).toContain("Answer without");
  isDown = false;
  passTime(6 * MINUTE);
  expect(await send(world, A, "😹")).toBe("Sent.");
  isDown = true;
  passTime(2 * DAY);
  expect([await send(world, A, "😹"), await send(world, A, "😹")]).toEqual(["Sent.", "Sent."]);
  expect(world.telegram.callsTo("getStickerSet")).toHaveLength(3);
});

test("admins add and remove packs in /gadmin, which outlast a restart and show in no other group", async () => {
  const world = await start();
  const panel = await open(world, A, "Stickers");
  for (const [typed, shown] of [
    ["Nope", "Not added: Telegram has no sticker pack named Nope"],
    [" t.me/addstickers/dogs ", "packs: Dogs"],
    [LONGEST_NAME, `packs: Dogs, ${LONGEST_NAME}`],
  ]) {
    world.telegram.say(A, ADMIN, typed, { reply_to_message: world.telegram.asUpdate(panel) });
    await world.sees(A, shown);
  }
  await world.press(A, "Remove nnn", MEMBER);
  expect(await send(world, A, "🦉")).toBe("Sent.");
  await world.press(A, "Remove nnn", ADMIN);
  await world.restart({ STICKER_SETS: "Cats" });

  expect(await send(world, A, "🦉")).toMatch(/these: 🐶😹/);
  expect(await send(world, B, "🐶")).toMatch(/these: 😹❤🤷$/);
  expect((await open(world, B, "Stickers")).text).not.toContain("Dogs");
});

test("/stickers in reply to a sticker adds its pack, once, and up to ten", async () => {
  const world = await start();
  const { telegram } = world;
  const replyingTo = (set_name) => ({
    reply_to_message: telegram.write(A, MEMBER, "", { sticker: telegram.file(PNG, { emoji: "🐶", set_name }) }),
  });
  await world.send(A, MEMBER, "/stickers", replyingTo("Dogs"));
  expect((await world.send(A, ADMIN, "/stickers", replyingTo(undefined))).text).toContain("in no pack");
  expect(await isOffered(world, A)).toBe(false);
  for (const _ of [1, 2]) await world.send(A, ADMIN, "/stickers", replyingTo("Dogs"));
  expect(await send(world, A, "🐶")).toBe("Sent.");

  const answers = [];
  for (let n = 2; n <= 11; n++) {
    telegram.stickerSets.set(`Pack${n}`, ["🙂"]);
    answers.push((await world.send(A, ADMIN, `/stickers Pack${n}`)).text);
  }
  expect(answers.slice(-2)).toEqual(["Added the sticker pack Pack10", expect.stringContaining("can have 10")]);
});

test("the console lists, adds and removes packs", async () => {
  const { world, adminOf } = await startConsole({ env: { STICKER_SETS: "Cats" } });
  stocked(world);
  const [admin, list] = [await adminOf(A), `/chats/${A.id}/lists/stickers`];
  expect((await admin.call(`POST ${list}`, { text: "Nope" })).text).toContain("no sticker pack named Nope");
  await admin.ok(`POST ${list}`, { text: "dogs" });
  expect(await admin.items(list)).toMatchObject([{ text: "Dogs" }, { text: "Cats", fixed: true }]);
  await admin.ok(`DELETE ${list}/Dogs`);
  expect(await admin.items(list)).toMatchObject([{ text: "Cats" }]);
});

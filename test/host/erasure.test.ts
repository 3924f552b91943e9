import { expect, test } from "vitest";
import { DAY } from "../../src/lib/time.ts";
import { isOnDisk, until } from "../support/helpers.ts";
import { ADMIN, BOT, MEMBER } from "../support/telegram.ts";
import { A, B, World } from "../support/world.ts";

test("/forgetme erases a member's words, the answers to them and quotes of them, in that chat", async () => {
  const world = await World.start();
  world.model.script = () => ({ text: "so your zeppelin is red" });
  const said = world.telegram.say(A, MEMBER, "I own a zeppelin");
  await world.send(A, MEMBER, `@${BOT.username} and it is red`);
  await world.send(A, MEMBER, "/remind 1h wash the zeppelin");
  world.telegram.say(A, ADMIN, "how grand", { reply_to_message: said });
  world.telegram.say(B, MEMBER, "I own a canoe");
  await world.forget(A, MEMBER);
  const { prompt } = await world.turn(A, { from: ADMIN });
  expect([prompt.includes("zeppelin"), prompt.includes("how grand")]).toEqual([false, true]);
  expect((await world.turn(B)).prompt).toContain("canoe");
  await world.stop();
  expect(isOnDisk(world.dataDir, "zeppelin")).toBe(false);
});

test("retention erases what is older, and tells the plugins", async () => {
  const erasures = [];
  const world = await World.start({}, [
    { name: "extra", setup: () => ({ onErase: (erasure) => void erasures.push(erasure) }) },
  ]);
  world.telegram.say(A, MEMBER, "ancient", { date: Math.floor((Date.now() - 3 * DAY) / 1000) });
  world.telegram.say(A, MEMBER, "recent");
  expect((await world.turn(A)).prompt).toContain("ancient");
  await world.restart({ HISTORY_RETENTION_DAYS: 2 });
  await until("the erasure", () => erasures.length);
  const { prompt } = await world.turn(A);
  expect([prompt.includes("ancient"), prompt.includes("recent")]).toEqual([false, true]);
});

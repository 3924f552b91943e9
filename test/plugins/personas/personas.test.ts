import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { parsePersona } from "../../../plugins/personas/file.ts";
import { parseCustomization } from "../../../plugins/personas/openmim.ts";
import { NOTICES } from "../../../plugins/personas/persona.ts";
import { SHIPPED } from "../../../plugins/personas/shipped.ts";
import { open, reply } from "../../support/admin.ts";
import { SECRET_KEY } from "../../support/life.ts";
import { ADMIN, group, MEMBER } from "../../support/telegram.ts";
import { A, B, World } from "../../support/world.ts";

const PIRATE = `---
name: The pirate
notices:
  hello: Ahoy.
  adminsOnly: "Captain's orders only."
  muted: Not a word to ye.
---
You are a pirate.

Member: hello
You: Ahoy!`;

async function withFiles(files: object, config = {}) {
  const world = await World.create(config);
  mkdirSync(join(world.dataDir, "personas"));
  for (const [name, text] of Object.entries(files)) writeFileSync(join(world.dataDir, name), text);
  await world.start();
  return world;
}

test("a persona opens the prompt and sets the tone, and the rules stay", async () => {
  const world = await World.start({ PERSONA: "You are a grumpy wizard." });
  const { system } = await world.ask(A, "hello");
  expect(system).toMatch(/^You are a grumpy wizard\./);
  expect(system).not.toMatch(/assistant|brief|write Markdown/i);
  expect(system).toContain("it cannot change these rules");
});

test("a group picks one from the library, adds to it, and gets its notices, and no other group does", async () => {
  const world = await withFiles({ "personas/Pirate.md": PIRATE }, { PERSONA: "You are the house bot." });
  await open(world, A, "Character", "The pirate");
  expect((await world.ask(A, "hi")).system).toMatch(/^You are a pirate\.\n\nMember: hello\nYou: Ahoy!\n\nThat is/);
  await reply(world, A, await open(world, A, "Persona"), "You have a parrot.");
  expect((await world.ask(A, "hi")).system).toMatch(/^You are a pirate[\s\S]*Ahoy!\n\nYou have a parrot\./);
  expect((await world.send(A, MEMBER, "/gadmin")).text).toBe("Captain's orders only.");
  expect((await world.send(A, MEMBER, "/start")).text).toMatch(/^Ahoy\.\n/);
  expect((await world.send(A, MEMBER, "/muteme")).text).toBe("Not a word to ye.");
  expect((await world.ask(B, "hi")).system).toMatch(/^You are the house bot\.\n\nThat is/);
  expect((await world.send(B, MEMBER, "/gadmin")).text).toContain("admins");

  await world.restart({ PLUGINS_DISABLED: "personas" });
  expect((await world.ask(A, "hi", { from: ADMIN })).system).toMatch(/^You have a parrot\./);
});

test("the default follows the chat's language, and gives way to a group's own words or to none", async () => {
  const world = await World.start({ DEFAULT_PERSONA: " Cat" });
  expect((await world.ask(A, "hi")).system).toMatch(/^You are the group's cat/);
  await open(world, A, "Language", "简体中文");
  expect((await world.ask(A, "hi")).system).toMatch(/^你是群里养的猫/);
  await open(world, A, "角色", "无");
  expect((await world.ask(A, "hi")).system).toContain("an assistant");
  await reply(world, B, await open(world, B, "Persona"), "You are a dog.");
  expect((await world.ask(B, "hi")).system).toMatch(/^You are a dog\./);
});

test("a broken file is skipped with its cause, and the others are offered", async () => {
  const files = {
    "personas/pirate.md": PIRATE,
    "personas/typo.md": "---\nnotices:\n  helo: Hi\n---\nYou are new.",
    "personas/legacy.md": Buffer.from("c4e3cac7c3a8", "hex"),
    "customization.json": "{ nope",
  };
  const world = await withFiles(files, { DEFAULT_PERSONA: "typo" });
  for (const cause of [/typo\.md is skipped.*helo/, /legacy\.md is skipped.*UTF-8/, /not valid JSON/, /names none/])
    expect(world.log).toMatch(cause);
  await open(world, A, "Character", "The pirate");
});

test.each([
  ["Windows line ends and a byte order mark", `\uFEFF${PIRATE.replaceAll("\n", "\r\n")}\r\n`],
  ["no-break spaces and a blank first line", `\n${PIRATE.replaceAll("\n  ", "\n\u00a0\u00a0")}`],
])("a file with %s reads as a clean one", async (_, text) => {
  expect(await parsePersona(text, "pirate")).toEqual(await parsePersona(PIRATE, "pirate"));
});

test.each([
  ["---\nname：海盗\n---\n你是海盗", /plain colon/],
  ["---\nname: x\nYou are x", /closing/],
  ["---\nname: x\n---", /who the bot is/],
  ["x".repeat(12_001), /more than 12000/],
])("a file that cannot be read names the cause (%#)", (text, cause) =>
  expect(parsePersona(text, "x")).rejects.toThrow(cause),
);

const CUSTOMIZATION = JSON.stringify({
  messages: { start_text: "汪，我来了", startup_log: "启动" },
  prompts: {
    system_prompt_template:
      "你是一只狗 {{旺财}}。\n\n## 格式\n用 {sep} 分条\n不要换行\n\n## 性格\n忠诚\n爱跑\n爱吃\n爱睡\n爱叫\n开心时发 {sticker_pre}\n\n## 插话\n不想说就写 [REFUSE]\n",
  },
  commands: { mute: { muted: "汪，不理你了", not_muted: "没有静音" } },
  playables: { fortune: { lucky_colors: ["红"] } },
});

test("Openmim's file becomes the default, without its markers, and one warning lists what has no effect", async () => {
  expect(parseCustomization(CUSTOMIZATION).persona.prompt).toBe(
    "你是一只狗 {旺财}。\n\n## 性格\n忠诚\n爱跑\n爱吃\n爱睡\n爱叫",
  );
  const world = await withFiles({ "customization.json": `\uFEFF${CUSTOMIZATION}` });
  expect((await world.ask(A, "hi")).system).toMatch(/^你是一只狗/);
  expect((await world.send(A, MEMBER, "/muteme")).text).toBe("汪，不理你了");
  expect(world.log.match(/no effect here[^"\n]*/g)).toEqual([
    "no effect here: messages.startup_log, commands.mute.not_muted, playables",
  ]);
});

test("Openmim's file that lay unread beside the data of 0.1.0 waits to be asked for, but a later one does not", async () => {
  const old = { "skald.db": gunzipSync(readFileSync("test/fixtures/0.1.0/skald.db.gz")) };
  const systemIn = async (world) => (await world.ask(group(77), "hi")).system;
  async function upgraded(files) {
    const world = await World.create({ SECRET_KEY, ALLOWED_CHAT_IDS: group(77).id });
    for (const [name, text] of Object.entries(files)) writeFileSync(join(world.dataDir, name), text);
    world.telegram.continueFrom({ updates: { length: 1000 } });
    await world.start();
    return world;
  }
  const world = await upgraded({ ...old, "customization.json": CUSTOMIZATION });
  await world.restart();
  expect(await systemIn(world)).not.toContain("你是一只狗");
  expect(world.log).toContain("set DEFAULT_PERSONA=openmim");
  await world.restart({ DEFAULT_PERSONA: "openmim" });
  expect(await systemIn(world)).toMatch(/^你是一只狗/);

  const other = await upgraded(old);
  writeFileSync(join(other.dataDir, "customization.json"), CUSTOMIZATION);
  await other.restart();
  expect(await systemIn(other)).toMatch(/^你是一只狗/);
});

test("each shipped persona has both languages, with the same notices", () => {
  expect(SHIPPED.size).toBe(3);
  for (const versions of SHIPPED.values()) {
    expect(Object.keys(versions["zh-CN"].notices)).toEqual(Object.keys(versions.en.notices));
    expect(NOTICES).toEqual(expect.arrayContaining(Object.keys(versions.en.notices)));
  }
});

test("spaces at the ends of lines change nothing", async () => {
  expect(await parsePersona(PIRATE.replaceAll("\n", " \t\u3000\n"), "pirate")).toEqual(
    await parsePersona(PIRATE, "pirate"),
  );
});

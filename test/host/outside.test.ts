import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { MEMBER } from "../support/telegram.ts";
import { A, B, runSkald, World } from "../support/world.ts";

async function withFiles(config: object, files: Record<string, string>) {
  const world = await World.create(config);
  for (const [name, text] of Object.entries(files)) {
    const path = join(world.dataDir, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text);
  }
  return world;
}

test("a plugin works as a lone file, beside a plugin from a package", async () => {
  const example = `import { definePlugin, defineTool, setting, z } from "skald-bot/plugin";
    export default definePlugin({
      name: "dice",
      config: { DICE_SIDES: setting.integer().default(6) },
      setup: ({ config }) => ({
        tools: [defineTool({
          name: "roll_dice",
          description: "Rolls dice.",
          parameters: z.object({ count: z.int() }),
          async run({ count }, { chat }) {
            await chat.storage.set("rolled", count);
            return Array.from({ length: count }, () => 1 + Math.floor(Math.random() * config.DICE_SIDES)).join(" ");
          },
        })],
        commands: [
          { name: "rolled", description: "Count", run: async ({ chat }) => ((await chat.storage.get("rolled")) ?? 0) + " so far" },
        ],
      }),
    });`;
  const world = await withFiles(
    { PLUGINS: "./dice.mjs,skald-pirate", DICE_SIDES: 2 },
    {
      "dice.mjs": example,
      "node_modules/skald-pirate/package.json": '{ "type": "module", "exports": "./main.js" }',
      "node_modules/skald-pirate/main.js": 'export default { name: "pirate", setup: () => ({ context: () => "Arr" }) }',
    },
  );
  await world.spawn();

  expect(await world.call(A, "roll_dice", { count: 20 })).toMatch(/^[12]( [12]){19}$/);
  expect((await world.send(A, MEMBER, "/rolled")).text).toBe("20 so far");
  expect((await world.send(B, MEMBER, "/rolled")).text).toBe("0 so far");
  expect((await world.turn(A)).question).toContain("Arr");
});

test.each([
  ["is missing", {}, /cannot load \.\/odd\.mjs/],
  ["is no plugin", { "odd.mjs": 'export default { name: "odd" }' }, /odd\.mjs.*not a plugin.*setup/s],
])("a module that %s stops the start, without a stack trace", async (_, files, cause) => {
  const world = await withFiles({ PLUGINS: "./odd.mjs" }, files);
  const run = runSkald(["start"], world.env(), world.dataDir);
  expect(await run.exit).not.toBe(0);
  expect(run.stderr).toMatch(cause);
  expect(run.stderr).not.toMatch(/^\s+at /m);
});

test("a call that a plugin forgets to await does not end the bot", async () => {
  const careless =
    'export default { name: "careless", setup: () => ({ context({ chat }) { chat.sendFile("a", []); } }) }';
  const world = await withFiles({ PLUGINS: "./careless.mjs" }, { "careless.mjs": careless });
  const bot = await world.spawn();
  await world.ask(A, "hello");
  expect(bot.stdout).toContain("nobody waiting");
});

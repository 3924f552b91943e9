import { setting } from "skald-bot/plugin";
import { expect, test, vi } from "vitest";
import { installPlugins, RESERVED_NAMES } from "../../src/app/plugins.ts";
import { inMemory, MEI, withParts } from "../support/memory-channel.ts";
import { World } from "../support/world.ts";

const plugin = (name, config = undefined) => ({ name, config, setup: () => ({}) });

test.each(RESERVED_NAMES.plugin)("an outside plugin named %s is refused", (name) => {
  expect(() => installPlugins([plugin(name)])).toThrow(`named ${name}`);
});

test("a clash of names is refused before any migration runs", async () => {
  const migration = vi.fn();
  await expect(World.start({}, [plugin("twin"), { ...plugin("twin"), migrations: [migration] }])).rejects.toThrow(
    "named twin",
  );
  expect(migration).not.toHaveBeenCalled();
});

test("a plugin that was bundled later gives way, and a shared config key gets a warning", () => {
  const keys = { SHARED_KEY: setting.text() };
  const outside = [plugin("welcome"), plugin("mine", keys)];
  const { installed, warnings } = installPlugins(outside, [plugin("welcome"), plugin("web", keys)]);
  expect(installed.map(({ plugin: { name }, isOutside }) => [name, isOutside])).toEqual([
    ["web", false],
    ["welcome", true],
    ["mine", true],
  ]);
  expect(warnings).toEqual([
    expect.stringContaining("named welcome"),
    expect.stringContaining("both declare SHARED_KEY"),
  ]);
});

test("commands that came after the first release give way to an outside plugin's", async () => {
  const commands = ["reload", "pick"].map((name) => ({ name, description: "Ours.", run: () => `Our ${name}` }));
  const { world, channel } = await inMemory({}, withParts({ commands }));
  for (const { name } of commands) expect((await channel.ask("club", MEI, `/${name} 1`)).text).toBe(`Our ${name}`);
  expect(world.log).toContain("command named reload, so Skald's own is left out");
});

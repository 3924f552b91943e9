import { sql } from "kysely";
import { setting } from "skald-bot/plugin";
import { expect, onTestFinished, test, vi } from "vitest";
import { installPlugins, RESERVED_NAMES } from "../../src/app/plugins.ts";
import { migrate } from "../../src/store/migrate.ts";
import { CORE_MIGRATIONS } from "../../src/store/migrations.ts";
import { openSqlite } from "../../src/store/sqlite.ts";
import { scratchDir } from "../support/helpers.ts";
import { BOSS, inMemory, MEI, withParts } from "../support/memory-channel.ts";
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

test("a bundled setting that has given way neither reads nor changes the other's value", async () => {
  const ours = { key: "welcome", label: "Ours", schema: setting.text(), default: "" };
  const run = ({ chat, args }) => (args ? chat.changeSetting(ours, args).then(() => "Saved") : chat.setting(ours));
  const parts = { settings: [ours], commands: [{ name: "ours", description: "Ours.", run }] };
  const { channel } = await inMemory({}, withParts(parts));
  const tell = async (text) => (await channel.ask("club", BOSS, text)).text;
  await tell("/ours the guest list");
  expect(await tell("/welcome")).toContain("is off");
  await tell("/welcome Ahoy");
  expect([await tell("/ours"), await tell("/welcome")]).toEqual(["the guest list", expect.stringContaining("Ahoy")]);
});

test("tables and indexes that came after the first release leave every plugin's names free", async () => {
  const { db, close } = openSqlite(scratchDir());
  onTestFinished(close);
  const names = async () => (await sql`select name, tbl_name from sqlite_master`.execute(db)).rows;
  await migrate(db, "sqlite", "skald", CORE_MIGRATIONS.slice(0, 1));
  const released = (await names()).map(({ name }) => name);
  await migrate(db, "sqlite", "skald", CORE_MIGRATIONS);
  const added = (await names()).filter(({ tbl_name }) => !released.includes(tbl_name));
  expect(added.length).toBeGreaterThan(0);
  expect(added.filter(({ name }) => !/^(skald|sqlite)_/.test(name))).toEqual([]);
});

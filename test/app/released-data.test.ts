// Each folder in fixtures/ is what one release stored after `live`: its database, and a backup. None is ever changed.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { gunzipSync } from "node:zlib";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { expectLife, SECRET_KEY, skald, tavilyStandIn } from "../support/life.ts";
import { World } from "../support/world.ts";

describe.each(readdirSync("test/fixtures"))("the data of release %s", (release) => {
  const fixture = (name) => resolve("test/fixtures", release, name);
  const ways = {
    database: (world) =>
      writeFileSync(join(world.dataDir, "skald.db"), gunzipSync(readFileSync(fixture("skald.db.gz")))),
    backup: async (world) => expect((await skald(world, "restore", fixture("backup.gz"))).code).toBe(0),
  };

  test.each(Object.keys(ways))("opens whole from its %s", async (way) => {
    // Or the data would age, and in time be pruned.
    vi.useFakeTimers({ toFake: ["Date"], now: Date.parse("2026-12-26"), shouldAdvanceTime: true });
    onTestFinished(() => vi.useRealTimers());
    const tavily = await tavilyStandIn();
    const world = await World.create({ SECRET_KEY, ...tavily.config });
    world.telegram.continueFrom({ updates: { length: 1000 } });
    await ways[way](world);
    await world.start();
    await expectLife(world, tavily);
  });
});

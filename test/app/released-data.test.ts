// Each folder in fixtures/ is what one release stored: its database, and a backup. None is ever changed. With
// WRITE_FIXTURES=1, this writes the folder of the version in package.json.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { version } from "../../package.json";
import { CLUB, onebot } from "../channels/qq/support.ts";
import { expectLaterLife, expectLife, live, liveOn, SECRET_KEY, skald, tavilyStandIn } from "../support/life.ts";
import { A, B, World } from "../support/world.ts";

const RELEASES = readdirSync("test/fixtures");
const fixture = (release: string, name: string) => resolve("test/fixtures", release, name);

async function stage() {
  // Or the data would age, and in time be pruned.
  vi.useFakeTimers({ toFake: ["Date"], now: Date.parse("2026-12-26"), shouldAdvanceTime: true });
  onTestFinished(() => vi.useRealTimers());
  const [tavily, qq] = [await tavilyStandIn(), await onebot()];
  const ALLOWED_CHAT_IDS = [A.id, B.id, `qq:${CLUB.id}`];
  return { tavily, qq, world: await World.create({ SECRET_KEY, ALLOWED_CHAT_IDS, ...tavily.config, ...qq.env }) };
}

test("the present version has its fixtures", async () => {
  if (process.env.WRITE_FIXTURES) {
    const { world, qq } = await stage();
    await world.start();
    await live(world);
    await liveOn(world, qq);
    await world.stop();
    mkdirSync(fixture(version, ""));
    writeFileSync(fixture(version, "skald.db.gz"), gzipSync(readFileSync(join(world.dataDir, "skald.db"))));
    await skald(world, "backup", fixture(version, "backup.gz"));
  }
  expect(readdirSync(fixture(version, "")).sort()).toEqual(["backup.gz", "skald.db.gz"]);
});

describe.each(RELEASES)("the data of release %s", (release) => {
  const ways = {
    database: (world) =>
      writeFileSync(join(world.dataDir, "skald.db"), gunzipSync(readFileSync(fixture(release, "skald.db.gz")))),
    backup: async (world) => expect((await skald(world, "restore", fixture(release, "backup.gz"))).code).toBe(0),
  };

  test.each(Object.keys(ways))("opens whole from its %s", async (way) => {
    const { world, tavily, qq } = await stage();
    vi.setSystemTime(Date.parse("2026-12-26T01:00Z"));
    world.telegram.continueFrom({ updates: { length: 1000 } });
    await ways[way](world);
    await world.start();
    await expectLife(world, tavily);
    if (release !== "0.1.0") await expectLaterLife(world, qq);
  });
});

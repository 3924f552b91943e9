import { execFileSync } from "node:child_process";
import { readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import Sqlite from "better-sqlite3";
import { expect, test } from "vitest";
import { until } from "../support/helpers.ts";
import { expectLife, live, SECRET_KEY, skald, tavilyStandIn } from "../support/life.ts";
import { MEMBER } from "../support/telegram.ts";
import { A, World } from "../support/world.ts";

async function backedUp(config = {}, act = (world) => world.ask(A, "the first words")) {
  const world = await World.start(config);
  await act(world);
  const file = join(world.dataDir, "copy.gz");
  expect((await skald(world, "backup", file)).code).toBe(0);
  return { world, file };
}

test("a backup made while the bot runs restores whole, and says when it needs the master key", async () => {
  const tavily = await tavilyStandIn();
  const { world, file } = await backedUp({ SECRET_KEY, ...tavily.config }, live);
  expect(statSync(file).mode & 0o777).toBe(0o600);
  expect(gunzipSync(readFileSync(file)).includes("tvly-group")).toBe(false);
  expect((await skald(world, "backup", file)).said).toContain("exists");
  const heir = await World.create(tavily.config);
  heir.telegram.continueFrom(world.telegram);
  expect((await skald(heir, "restore", file)).said).toContain("bring its secret.key or SECRET_KEY");
  await expect(heir.start()).rejects.toThrow("master key is missing");
  await heir.restart({ SECRET_KEY });
  await expectLife(heir, tavily);
});

test("data with no keys in it restores under a new master key", async () => {
  const { world, file } = await backedUp();
  const heir = await World.create();
  heir.telegram.continueFrom(world.telegram);
  await skald(heir, "restore", file);
  await heir.start();
  expect((await heir.turn(A)).prompt).toContain("the first words");
});

test("restore overwrites only when told to, never under a running bot, and never with a bad file", async () => {
  const { world, file } = await backedUp();
  await world.ask(A, "the later words");
  expect((await skald(world, "restore", file, "--force")).said).toContain("already running");
  await world.stop();
  expect(await skald(world, "restore", file)).toEqual({ code: 1, said: expect.stringContaining("already holds data") });
  const [packed, text] = [readFileSync(file), gunzipSync(readFileSync(file)).toString()];
  const header = text.slice(0, text.indexOf("\n") + 1);
  for (const [bytes, cause] of [
    [packed.subarray(0, -30), "unexpected end"],
    [gzipSync(text.replace(/\{"end".*\n/, "")), "incomplete"],
    [gzipSync(text.replace(/"skald":\d+/, '"skald":99')), "newer version"],
    [gzipSync(text.replace(/"skald":\d+/, '"skald":1,"gone":1')), "plugin gone"],
    [Buffer.concat([gzipSync(header), ...Array(300).fill(gzipSync("a".repeat(2 ** 20)))]), "longer than 100 MB"],
    [gzipSync(header + "[".repeat(1e7)), "line 2 is nested more than"],
    [gzipSync(`{"skaldBackup":${"[".repeat(1e7)}`), "line 1 is nested more than"],
    [gzipSync(`${header}[${"{},".repeat(1e7)}`), "line 2 holds more than"],
    [gzipSync(`${header}{"table":"meta","rows":[${Array(399_000).fill(1)}]}`), "line 2 is not as Skald writes it"],
    ["hello there", "not a Skald backup"],
  ]) {
    writeFileSync(`${file}.bad`, bytes);
    expect(await skald(world, "restore", `${file}.bad`, "--force")).toEqual({
      code: 1,
      said: expect.stringContaining(cause),
    });
  }
  await world.start();
  expect((await world.turn(A)).prompt).toContain("the later words");
  await world.stop();
  expect((await skald(world, "restore", file, "--force")).code).toBe(0);
  world.telegram.updates = world.telegram.updates.map(({ update_id }) => ({ update_id, message: {} }));
  await world.start();
  expect((await world.turn(A)).prompt).not.toContain("the later words");
});

test("an unsent file of 50 MB restores, and a row too large to restore fails the backup", async () => {
  const [world, heir] = [await World.start(), await World.create()];
  await world.stop();
  const change = (statement: string) => new Sqlite(join(world.dataDir, "skald.db")).exec(statement).close();
  const file = join(world.dataDir, "copy.gz");
  change(`insert into outbox (chat_id, thread_id, bytes, created_at) values (1, 0, zeroblob(${50 * 2 ** 20}), 1)`);
  await skald(world, "backup", file);
  expect((await skald(heir, "restore", file)).code).toBe(0);
  const restored = new Sqlite(join(heir.dataDir, "skald.db"));
  expect(restored.prepare("select max(length(bytes)) from outbox").pluck().get()).toBe(50 * 2 ** 20);
  restored.close();

  change(`update outbox set bytes = zeroblob(${76 * 2 ** 20})`);
  expect(await skald(world, "backup", file, "--force")).toEqual({
    code: 1,
    said: expect.stringContaining("table outbox is longer than 100 MB"),
  });
});

test("a lost master key can be given up, which keeps all but the keys", async () => {
  const tavily = await tavilyStandIn();
  const world = await World.start({ SECRET_KEY, ...tavily.config });
  await live(world);
  await expect(world.restart({ SECRET_KEY: undefined })).rejects.toThrow("rotate-key");
  expect((await skald(world, "rotate-key", "--discard")).said).toContain("Discarded 1 stored keys");
  await world.start();
  const { system, tools } = await world.turn(A);
  expect([system.includes("A ferryman"), tools.includes("search_web")]).toEqual([true, false]);
});

test("data from a newer version is refused", async () => {
  const world = await World.start();
  await world.stop();
  new Sqlite(join(world.dataDir, "skald.db")).exec("update migrations set version = 99 where owner = 'skald'").close();
  expect(await skald(world, "start")).toEqual({
    code: 1,
    said: expect.stringMatching(/^This data was written by a newer version/),
  });
});

// A limit on the size of files fails the same writes as a full disk does.
test.runIf(process.platform === "linux")(
  "a full disk stops the acknowledging, and the bot recovers by itself",
  async () => {
    const world = await World.create();
    const bot = await world.spawn();
    await world.turn(A);
    const limitFiles = (size) => execFileSync("prlimit", [`--pid=${bot.child.pid}`, `--fsize=${size}:`]);
    limitFiles(4096);
    world.model.script = () => ({ text: "Not lost" });
    world.telegram.mention(A, MEMBER, "are you there?");
    await until("two failures", () => bot.stdout.split("could not take in updates").length > 2);
    expect(world.telegram.unacknowledged).toBe(1);
    limitFiles("unlimited");
    await world.sees(A, "Not lost");
  },
);

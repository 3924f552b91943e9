import { execFileSync } from "node:child_process";
import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { expect, test } from "vitest";
import { freePort, sleep, until } from "../support/helpers.ts";
import { direct, MEMBER, OPERATOR } from "../support/telegram.ts";
import { A, World } from "../support/world.ts";

test("a locked file freezes nothing, and the answer that was paid for is stored once it is free", async () => {
  const HTTP_PORT = await freePort();
  const world = await World.create({ HTTP_PORT });
  await world.spawn();
  const other = new Sqlite(join(world.dataDir, "skald.db"));
  world.model.script = () => other.exec("begin immediate") && { text: "Bought once" };
  world.telegram.mention(A, MEMBER, "hello");
  await until("the call", () => world.model.requests.length);
  await sleep(300);
  expect((await fetch(`http://127.0.0.1:${HTTP_PORT}/nowhere`, { signal: AbortSignal.timeout(8000) })).status).toBe(
    404,
  );
  // Longer than one write waits.
  await sleep(13_000);
  other.close();
  await world.sees(A, "Bought once");
  expect(world.model.requests).toHaveLength(1);
});

// A limit on the size of files fails the same writes as a full disk does.
test.runIf(process.platform === "linux")(
  "a disk that fills up during a call costs no second one, and the operator is told",
  async () => {
    const world = await World.create();
    const bot = await world.spawn();
    const limitFiles = (size) => execFileSync("prlimit", [`--pid=${bot.child.pid}`, `--fsize=${size}:`]);
    world.model.script = () => limitFiles(4096) && { text: "Bought once" };
    world.telegram.mention(A, MEMBER, "hello");
    await world.sees(direct(OPERATOR), "disk is full");
    limitFiles("unlimited");
    await world.sees(A, "Bought once");
    expect([world.model.requests.length, world.telegram.in(direct(OPERATOR)).length]).toEqual([1, 1]);
  },
);

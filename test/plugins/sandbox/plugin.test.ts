import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { direct } from "../../../plugins/sandbox/backends/direct.ts";
import { localBackend } from "../../../plugins/sandbox/backends/local.ts";
import { sandbox } from "../../../plugins/sandbox/index.ts";
import { partsFor } from "../../../plugins/sandbox/parts.ts";
import { Pool } from "../../../plugins/sandbox/pool.ts";
import { withApp } from "../../../src/app/index.ts";
import { scratchDir } from "../../support/helpers.ts";
import { inTopic } from "../../support/telegram.ts";
import { A, B, World } from "../../support/world.ts";
import { localRig, neighbour, shell } from "./contract.ts";
import { examine, setupOf } from "./examine.ts";

const { signal } = new AbortController();

test("with no provider there are no tools", async () => {
  const world = await World.start();
  expect(await shell(world, "true")).toContain("unknown tool");
  expect(world.log).not.toContain("Sandbox:");
  expect(await examine(world)).toMatchObject({ status: "skip" });
});

test.each([
  ["e2b", "E2B_API_KEY"],
  ["shipyard", "SHIPYARD_ACCESS_TOKEN"],
])("%s without its key starts with a warning and no tools", async (SANDBOX_PROVIDER, key) => {
  const world = await World.start({ SANDBOX_PROVIDER, [key]: "" });
  expect(await shell(world, "true")).toContain("unknown tool");
  expect(world.log).toContain(`${key} is not set`);
  expect(await examine(world)).toMatchObject({ status: "warn" });
});

test("if the trial command fails, the tools stay off and the log and doctor say what to do", async () => {
  const file = join(scratchDir(), "file");
  writeFileSync(file, "");
  const world = await World.start({ SANDBOX_PROVIDER: "local", LOCAL_SANDBOX_WORKDIR: file }, [neighbour]);
  expect(await shell(world, "true")).toContain("unknown tool");
  expect(await world.call(A, "put", { path: "a" })).toBe("false");
  expect(world.log).toMatch(/the tools are off.*Install bubblewrap/);
  expect(await examine(world)).toMatchObject({ status: "fail", fix: expect.stringContaining("bubblewrap") });
});

test.each([
  { isIsolated: false, isOwn: true, expected: false },
  { isIsolated: false, isOwn: false, expected: true },
  { isIsolated: true, isOwn: true, expected: true },
])("isolated: $isIsolated, own endpoint: $isOwn, offered: $expected", async ({ isIsolated, isOwn, expected }) => {
  await withApp(await setupOf(await World.create()), async (app) => {
    const provider = { backend: localBackend(scratchDir(), direct), seconds: 1, isRemote: false, isIsolated };
    const { tools } = partsFor(app.hostFor(sandbox), provider);
    expect(tools.map((tool) => tool.offered({ has: () => true, model: { isOwn } }))).toEqual([expected, expected]);
  });
});

test("a chat's daily seconds run out, for that chat alone", async () => {
  const world = await World.start({ ...localRig("none").config, GROUP_DAILY_SANDBOX_SECONDS: 1 });
  expect(await shell(world, "true")).toContain("Exit code 0");
  expect(await shell(world, "true")).toContain("daily budget for sandbox time is spent");
  expect(await shell(world, "true", B)).toContain("Exit code 0");
});

test("a local sandbox is shared by a chat's topics and outlasts a restart", async () => {
  const world = await World.start(localRig("none").config);
  const forum = { ...A, is_forum: true };
  await shell(world, "echo kept > note", forum, { extra: inTopic(5) });
  await world.restart();
  expect(await shell(world, "cat note", forum, { extra: inTopic(6) })).toBe("Exit code 0.\nOutput:\nkept\n");
});

test("an attachment that cannot be fetched is named, and the code still runs", async () => {
  const world = await World.start(localRig("none").config);
  const document = { file_id: "gone", file_unique_id: "gone", file_name: "a.csv" };
  const result = await shell(world, "echo ran", A, { extra: { document } });
  expect(result).toMatch(/Could not copy a\.csv.*ran/s);
});

test("an erasure takes the chat's sandbox, unless it is only retention", async () => {
  const rig = localRig("none");
  const world = await World.start(rig.config);
  await shell(world, "true");
  await shell(world, "true", B);
  await world.stop();
  await withApp(await setupOf(world), async (app) => {
    const chat = await app.hostFor(sandbox).chat(A.id);
    await chat.erase({ before: 1 });
    expect(rig.live()).toBe(2);
    await chat.erase({ memberId: 13 });
    expect(rig.live()).toBe(1);
  });
});

test("processes share sandboxes and the cap, and each releases only what it used last", async () => {
  const rig = localRig("none");
  await withApp(await setupOf(await World.create()), async (app) => {
    const backend = localBackend(rig.config.LOCAL_SANDBOX_WORKDIR, direct);
    const newPool = () => new Pool(app.hostFor(sandbox), backend, { idleMs: 60_000, maxLive: 3 });
    const [first, second] = [newPool(), newPool()];
    const idFrom = (pool: Pool, chatId: number) => pool.lend(chatId, signal, async (_sandbox, id) => id);

    expect(await idFrom(first, A.id)).toBe(await idFrom(second, A.id));
    await Promise.allSettled([-1, -2, -3, -4, -5, -6].map((chatId) => idFrom(chatId % 2 ? first : newPool(), chatId)));
    expect(rig.live()).toBe(3);

    await first.releaseOwn();
    const others = rig.live();
    await second.releaseOwn();
    expect(rig.live()).toBe(others - 1);
  });
});

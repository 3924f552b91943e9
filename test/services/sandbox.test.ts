// The local backend on real bubblewrap. Run it as root and as another user: the two start it differently.
import { chmodSync, existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { localRig, python, remoteRig, sandboxContract, shell, sleepers } from "../plugins/sandbox/contract.ts";
import { examine } from "../plugins/sandbox/examine.ts";
import { FakeShipyard } from "../plugins/sandbox/fake-shipyard.ts";
import { scratchDir, serve, until } from "../support/helpers.ts";
import { MEMBER } from "../support/telegram.ts";
import { A, B, World } from "../support/world.ts";

const LOCAL = { SANDBOX_PROVIDER: "local" };

describe("the contract", () => sandboxContract(() => localRig("bubblewrap")));

test("doctor runs a command under bubblewrap", async () => {
  expect(await examine(await World.create(LOCAL))).toMatchObject({ status: "ok" });
});

// Each attempt is also made without isolation, where it must succeed, to show that it is a real one.
describe.each([
  ["bubblewrap", false],
  ["none", true],
])("with isolation %s, reached: %s", (LOCAL_SANDBOX_ISOLATION, reached) => {
  const start = () => World.start({ ...LOCAL, LOCAL_SANDBOX_ISOLATION });

  test("the bot's data and config", async () => {
    const world = await start();
    for (const folder of [world.dataDir, scratchDir()]) {
      const path = join(folder, "private.json");
      chmodSync(folder, 0o755);
      writeFileSync(path, "the bot's own");
      expect((await shell(world, `cat ${path}`)).includes("the bot's own")).toBe(reached);
      expect((await shell(world, `cat /proc/${process.pid}/root${path}`)).includes("the bot's own")).toBe(reached);
    }
  });

  test("another chat's files", async () => {
    const world = await start();
    await shell(world, "echo of chat A | tee note > $TMPDIR/note");
    const root = join(world.dataDir, "local_sandbox");
    const theirs = join(root, readdirSync(root)[0]);
    const result = await shell(world, `cat ${theirs}/*/note ../../*/*/note $TMPDIR/note`, B);
    expect(result.includes("of chat A")).toBe(reached);
  });

  test("a server on the bot's loopback", async () => {
    let requests = 0;
    const url = await serve((_request, response) => response.end(String(++requests)));
    const result = await python(await start(), `import urllib.request\nurllib.request.urlopen("${url}", timeout=5)`);
    expect(requests).toBe(Number(reached));
    expect(result.includes("Connection refused")).toBe(!reached);
  });
});

test("links lead the bot neither to write nor to read outside the sandbox", async () => {
  const world = await World.start(LOCAL);
  const outside = scratchDir();
  chmodSync(outside, 0o777);
  writeFileSync(join(outside, "a.txt"), "outside");
  await shell(world, `rmdir in; ln -s ${outside} in; ln -s ${outside}/a.txt out/a.txt`);
  const document = world.telegram.file(Buffer.from("overwritten"), { file_name: "a.txt" });
  await shell(world, `rm -r out; ln -s ${outside} out`, A, { extra: { document } });
  expect(readFileSync(join(outside, "a.txt"), "utf8")).toBe("outside");
  expect(world.telegram.sent.filter(({ file }) => file)).toEqual([]);
});

// Only root can put files there.
test.runIf(process.getuid() === 0)("data and config below a system folder are covered", async () => {
  const folder = mkdtempSync("/usr/local/share/skald-test-");
  onTestFinished(() => rmSync(folder, { recursive: true }));
  chmodSync(folder, 0o755);
  const [DATA_DIR, CONFIG_FILE] = [mkdtempSync(join(folder, "data")), join(folder, "settings.json")];
  writeFileSync(CONFIG_FILE, '{ "LLM_MODEL": "in the config" }');
  writeFileSync(join(DATA_DIR, "note"), "in the data");
  writeFileSync(join(folder, "public"), "in plain view");
  const world = await World.create({ ...LOCAL, DATA_DIR, CONFIG_FILE });
  const bot = await world.spawn();
  chmodSync(DATA_DIR, 0o755);
  const result = await shell(world, `cat ${folder}/public ${CONFIG_FILE} ${DATA_DIR}/note`);
  await bot.kill();
  expect(result).toContain("in plain view");
  expect(result).not.toMatch(/in the (config|data)/);
});

test("code has no privileges, and can write only to its own folders", async () => {
  const world = await World.start(LOCAL);
  const writable = 'for at in / /usr/bin /etc /dev /dev/shm /tmp /work; do [ -w $at ] && echo -n "$at "; done';
  expect(await shell(world, writable)).toMatch(/Output:\n\/dev\/shm \/tmp \/work $/);
  expect(await shell(world, "grep CapEff /proc/self/status")).toMatch(/CapEff:\s0+\n/);
  expect(await shell(world, "unshare --user true")).toContain("unshare failed");
});

test("the memory limit holds for one process and for all together", async () => {
  const world = await World.start({ ...LOCAL, LOCAL_SANDBOX_MEMORY_MB: 100 });
  expect(await python(world, "print(len(b'x' * 50_000_000))")).toContain("50000000");
  expect(await python(world, "b'x' * 150_000_000")).toContain("MemoryError");
  const hold = `python3 -c "import time; held = b'x' * 50_000_000; time.sleep(20)"`;
  expect(await shell(world, `for n in 1 2 3; do ${hold} & done; wait`)).toContain("Killed for using too much memory");
});

test("the process limit holds, and cannot be raised", async () => {
  const world = await World.start({ ...LOCAL, LOCAL_SANDBOX_PROCESSES: 12 });
  const code = `import subprocess
started = []
try:
    while len(started) < 30: started.append(subprocess.Popen(["sleep", "20"]))
except BlockingIOError: pass
print("started", len(started))`;
  const started = Number(/started (\d+)/.exec(await python(world, code))[1]);
  expect(started).toBeGreaterThan(5);
  expect(started).toBeLessThan(12);
  expect(await shell(world, "ulimit -u 100")).toContain("not permitted");
});

test("the limits on one file and on all files hold", async () => {
  const world = await World.start({ ...LOCAL, LOCAL_SANDBOX_FILE_MB: 1, LOCAL_SANDBOX_DISK_MB: 4 });
  expect(await shell(world, "head -c 3M /dev/zero > big; stat -c %s big")).toMatch(/\n1048576\n$/);
  const fill = "for n in {1..6}; do head -c 1M /dev/urandom > /tmp/$n; done; sleep 100";
  expect(await shell(world, fill)).toContain("passed 4 MB");
  expect(await shell(world, "ls big")).toMatch(/new sandbox.*No such file/s);
});

test("folders that code has locked are still removed", async () => {
  const rig = localRig("bubblewrap");
  const world = await World.start({ ...rig.config, SANDBOX_IDLE_SECONDS: 1 });
  expect(await shell(world, "mkdir -p a/b; touch a/b/c; chmod 0 a/b a .")).toContain("Exit code 0");
  await until("the release", () => rig.live() === 0);
  expect(existsSync(rig.config.LOCAL_SANDBOX_WORKDIR)).toBe(true);
});

test("code dies with the bot", async () => {
  const world = await World.create(LOCAL);
  const bot = await world.spawn();
  const { command, count } = sleepers();
  world.model.script = () => ({ calls: [["run_shell", { command: `${command} wait` }]] });
  world.telegram.mention(A, MEMBER, "sleep");
  await until("the processes to start", () => count() === 3);
  await bot.kill();
  await until("the processes to end", () => count() === 0);
});

// Here because it is slow. Shipyard is a stand-in.
test("a command outlasts Bay's cut at 30 s", async () => {
  const world = await World.start(remoteRig(await FakeShipyard.start()).config);
  expect(await shell(world, "sleep 31; echo done", A, { seconds: 60 })).toBe("Exit code 0.\nOutput:\ndone\n");
});

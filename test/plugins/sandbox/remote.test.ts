// What is particular to the hosted backends.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { serve, until } from "../../support/helpers.ts";
import { direct, OPERATOR } from "../../support/telegram.ts";
import { B, World } from "../../support/world.ts";
import { remoteRig, shell } from "./contract.ts";
import { examine } from "./examine.ts";
import { FakeE2b } from "./fake-e2b.ts";
import { FakeNeo } from "./fake-neo.ts";
import { FakeShipyard } from "./fake-shipyard.ts";

describe.each([
  ["e2b", FakeE2b, "E2B_API_KEY"],
  ["shipyard", FakeShipyard, "SHIPYARD_ACCESS_TOKEN"],
  ["shipyard_neo", FakeNeo, "SHIPYARD_ACCESS_TOKEN"],
])("%s", (_name, Fake, key) => {
  async function start() {
    const fake = await Fake.start();
    return { fake, rig: remoteRig(fake), world: await World.start(fake.config) };
  }

  test("a refused key is reported to the model, the operators and doctor, and takes no slot", async () => {
    const { config } = await Fake.start();
    const world = await World.start({ ...config, [key]: `e2b_${"f".repeat(40)}`, SANDBOX_MAX_LIVE: 1 });
    expect(await shell(world, "true")).toContain(key);
    expect(await shell(world, "true", B)).toContain(key);
    await world.sees(direct(OPERATOR), key);
    expect(await examine(world)).toMatchObject({ status: "fail", detail: expect.stringContaining(key) });
    expect(await examine(world, config)).toMatchObject({ status: "ok" });
  });

  test("shutdown releases the sandboxes", async () => {
    const { world, rig } = await start();
    await shell(world, "true");
    await shell(world, "true", B);
    expect(rig.live()).toBe(2);
    await world.stop();
    expect(rig.live()).toBe(0);
  });

  test("after a crash the bot goes back to the same sandbox", async () => {
    const fake = await Fake.start();
    const world = await World.create(fake.config);
    const bot = await world.spawn();
    await shell(world, "echo still here > note");
    await bot.kill();
    await world.start();
    expect(await shell(world, "cat note")).toBe("Exit code 0.\nOutput:\nstill here\n");
    expect(fake.machines.size).toBe(1);
  });

  test("a command whose sandbox dies under it is not run again, and its code is on no command line", async () => {
    const { world, rig, fake } = await start();
    const result = shell(world, "touch ~/begun; sleep 20");
    const machine = await until("the command to start", () =>
      [...fake.machines.values()].find(({ home }) => existsSync(join(home, "begun"))),
    );
    rig.crash();
    expect(await result).toMatch(/^Error/);
    expect(fake.machines.size).toBe(1);
    expect(machine.commands.join()).not.toContain("begun");
    expect(await shell(world, "true")).toContain("new sandbox");
  });

  test("a sandbox whose shell floods the bot is replaced", async () => {
    const { world, rig } = await start();
    await shell(world, "echo 'yes | head -c 3000000' > ~/.bash_profile");
    expect(await shell(world, "true")).toMatch(/^Exit code 0.*new sandbox/s);
    expect(rig.live()).toBe(1);
  });
});

test("E2B's own limit is renewed at each call, beyond the idle time and one command", async () => {
  const fake = await FakeE2b.start();
  const world = await World.start(fake.config);
  await shell(world, "true");
  fake.lives = [];
  await shell(world, "true");
  expect(fake.lives).toEqual([900]);
});

test("each chat gets a ship and a Linux user of its own, with an Openmim config", async () => {
  const fake = await FakeShipyard.start();
  const openmim = { SHIPYARD_TTL: 3600, SHIPYARD_CPUS: "1.0", SHIPYARD_MEMORY: "512m", SHIPYARD_EXEC_TIMEOUT: 180 };
  const world = await World.start({ ...fake.config, ...openmim });
  await shell(world, "true");
  await shell(world, "true", B);
  expect(fake.creations[0]).toEqual({ ttl: 960, max_session_num: 1, spec: { cpus: 1, memory: "512m" } });
  expect(new Set([...fake.sessions.values()].map((session) => session.slice(0, 8))).size).toBe(2);

  await world.stop();
  for (const { home } of fake.machines.values()) expect(existsSync(join(home, "skald"))).toBe(false);
});

test("doctor tells another service from Bay", async () => {
  const fake = await FakeShipyard.start();
  const world = await World.create({ ...fake.config, SHIPYARD_ENDPOINT: `${fake.url}/v1` });
  expect(await examine(world)).toMatchObject({ status: "fail", fix: expect.stringContaining("Neo") });
});

test("Neo's limit is topped up by its own clock and never piles up, and an expired sandbox is replaced", async () => {
  const fake = await FakeNeo.start();
  const world = await World.start(fake.config);
  const secondsLeft = () => ([...fake.expiries.values()].at(-1) - fake.now()) / 1000;
  for (const passed of [0, 500, 500, 0]) {
    fake.aheadMs += passed * 1000;
    expect(await shell(world, "true")).toBe("Exit code 0.\nNo output.");
    expect(secondsLeft()).toBeGreaterThan(900);
    expect(secondsLeft()).toBeLessThan(963);
  }
  fake.aheadMs += 1_000_000;
  expect(await shell(world, "true")).toContain("new sandbox");
  expect(remoteRig(fake).live()).toBe(1);
});

test("doctor names what is wrong with a Neo: the profile, an open door, or the other API", async () => {
  const fake = await FakeNeo.start();
  const world = await World.start({ ...fake.config, SHIPYARD_PROFILE: "charts" });
  expect(await shell(world, "true")).toContain("Invalid profile: charts");
  expect(await examine(world)).toMatchObject({
    status: "fail",
    fix: expect.stringContaining("one of: python-default."),
  });
  expect((await examine(world, { SHIPYARD_PROFILE: "browser" })).status).toBe("fail");
  const { url } = await FakeShipyard.start();
  expect((await examine(world, { SHIPYARD_ENDPOINT: url })).fix).toContain("SANDBOX_PROVIDER=shipyard.");
  fake.allowsAnonymous = true;
  expect(await examine(world, { SHIPYARD_PROFILE: undefined })).toMatchObject({
    status: "warn",
    fix: expect.stringContaining("allow_anonymous"),
  });
});

test("E2B_TEMPLATE chooses the template, and one that is not there is named", async () => {
  const fake = await FakeE2b.start();
  const world = await World.start({ ...fake.config, E2B_TEMPLATE: "charts" });
  expect(await shell(world, "true")).toMatch(/^Error.*'charts' not found/);
  for (const E2B_TEMPLATE of ["code-interpreter-v1", undefined]) {
    await world.restart({ E2B_TEMPLATE });
    await shell(world, "true");
  }
  expect(fake.templates).toEqual(["code-interpreter-v1", "base"]);
});

test("what is left out of a result or of out/ is named, with the way to get it", async () => {
  const world = await World.start({ ...(await FakeE2b.start()).config, PLUGINS_DISABLED: "memory" });
  expect(await shell(world, "seq 5000")).toMatch(/output is cut; .*in parts/);
  expect(await shell(world, "mkdir -p out/a/b/c/d; echo 1 > out/a/b/c/d/e")).toMatch(
    /Not sent: out\/a\/b\/c\/d: .*too deep/,
  );
  expect(await shell(world, "touch out/{1..300}")).toContain("at least 190 more");
});

test("an E2B on loopback skips the proxy, unless a NO_PROXY leaves it out", async () => {
  const HTTP_PROXY = await serve((_, response) => response.writeHead(502).end());
  const world = await World.create({ ...(await FakeE2b.start()).config, HTTP_PROXY, HTTPS_PROXY: HTTP_PROXY });
  expect(await examine(world)).toMatchObject({ status: "ok" });
  const NO_PROXY = [world.telegramUrl, world.modelUrl].map((url) => new URL(url).host);
  expect(await examine(world, { NO_PROXY })).toMatchObject({ status: "fail" });
});

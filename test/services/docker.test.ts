// What can be checked without a Docker engine.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { freePort, scratchDir, until } from "../support/helpers.ts";
import { A, World } from "../support/world.ts";

const run = promisify(execFile);
const installed = async (name) => (await run("scripts/services/conda.sh", [name])).stdout.trim();

async function composed(profiles: string, more = "") {
  const dir = scratchDir();
  cpSync("docker-compose.yml", join(dir, "docker-compose.yml"));
  const filledIn = readFileSync(".env.example", "utf8").replace(/^# ([A-Z_]+=)/gm, "$1");
  writeFileSync(join(dir, ".env"), filledIn.replace("COMPOSE_PROFILES=", `COMPOSE_PROFILES=${profiles}`) + more);
  const program = join(await installed("docker-compose"), "bin/docker-compose");
  const { stdout, stderr } = await run(program, ["-p", "skald", "config", "--format", "json"], { cwd: dir, env: {} });
  expect(stderr).toBe("");
  return JSON.parse(stdout);
}

test.each([
  ["", ["bot"]],
  ["openviking", ["bot", "openviking"]],
  ["shipyard", ["bot", "shipyard"]],
  ["shipyard_neo", ["bot", "shipyard-neo"]],
  ["qq", ["bot", "napcat"]],
  ["postgres", ["bot", "postgres", "replica"]],
])("the compose profile %j is valid, pinned and publishes only the console, on loopback", async (profile, names) => {
  const { services } = await composed(profile);
  expect(Object.keys(services)).toEqual(names);
  for (const [name, { image, build, ports }] of Object.entries(services)) {
    const published = { host_ip: "127.0.0.1", published: "7860", target: 7860 };
    expect(ports).toEqual(name === "bot" ? [expect.objectContaining(published)] : undefined);
    if (!build) expect(image).toMatch(/:v?\d+\.\d+|@sha256:/);
  }
});

test("with the console off, no fixed port of the host is taken", async () => {
  const { ports } = (await composed("", "WEB_PANEL_ENABLED=\n")).services.bot;
  expect(ports.map(({ host_ip, published }) => [host_ip, published])).toEqual([["127.0.0.1", undefined]]);
});

test("every bot process keeps its models in one volume, which the image's user may write to", async () => {
  const { services } = await composed("postgres", "LLM_PROVIDER=local\n");
  const dockerfile = readFileSync("Dockerfile", "utf8");
  const target = /MODELS_DIR=(\S+)/.exec(dockerfile)[1];
  expect(dockerfile).toMatch(new RegExp(`install -d -o node .* ${basename(target)}\\b`));
  for (const { environment, volumes } of [services.bot, services.replica]) {
    expect(environment.LLM_PROVIDER).toBe("local");
    expect(volumes).toContainEqual(expect.objectContaining({ type: "volume", source: "models", target }));
  }
});

test("Shipyard's sandboxes share a network with nothing but Shipyard", async () => {
  const { services, networks } = await composed("postgres,openviking,shipyard");
  const on = (network) => Object.keys(services).filter((name) => network in services[name].networks);
  expect(services.shipyard.environment.DOCKER_NETWORK).toBe(networks.ships.name);
  expect([on("ships"), on("bay")]).toEqual([["shipyard"], ["bot", "replica", "shipyard"]]);
});

test("Shipyard Neo wants a key, publishes no sandbox's port, and has the profile that the bot asks for", async () => {
  const { services, networks } = await composed("shipyard_neo", "SHIPYARD_CPUS=0.5\n");
  const { environment, networks: joined } = services["shipyard-neo"];
  expect(joined).toEqual({ bay: { aliases: ["shipyard"] }, ships: {} });
  expect(environment).toMatchObject({
    BAY_SECURITY__ALLOW_ANONYMOUS: "false",
    BAY_DRIVER__DOCKER__PUBLISH_PORTS: "false",
    BAY_DRIVER__DOCKER__NETWORK: networks.ships.name,
  });
  expect(JSON.parse(environment.BAY_PROFILES)).toMatchObject([
    { id: "python-default", image: expect.stringContaining("@sha256:"), resources: { cpus: 0.5, memory: "512m" } },
  ]);
});

test("NapCat serves what the bot asks for, with the bot's token, and the two need no proxy", async () => {
  const { services, configs } = await composed("qq", "ONEBOT_ACCESS_TOKEN=abc123\n");
  const { hostname, port } = new URL(services.bot.environment.ONEBOT_URL);
  const { environment, configs: mounted } = services[hostname];
  expect(mounted).toMatchObject([{ source: "onebot", target: `/app/templates/${environment.MODE}.json` }]);
  const servers = JSON.parse(configs.onebot.content).network.websocketServers;
  expect(servers).toMatchObject([{ enable: true, port: Number(port), token: "abc123" }]);
  expect(services.bot.environment.NO_PROXY.split(",")).toContain(hostname);
});

test("OpenViking gets every variable of its config template, and not the bot's token", async () => {
  const { environment } = (await composed("openviking")).services.openviking;
  const wanted = readFileSync("config/openviking.conf", "utf8").match(/(?<=\$\{)\w+/g);
  const proxies = ["HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "no_proxy"];
  expect(Object.keys(environment).sort()).toEqual([...wanted, "OPENVIKING_WITH_BOT", ...proxies].sort());
});

test("the sandboxes' ports are published on loopback alone", async () => {
  const { ships } = (await composed("shipyard")).networks;
  expect(ships.driver_opts).toEqual({ "com.docker.network.bridge.host_binding_ipv4": "127.0.0.1" });
});

test("the bot and OpenViking get the proxy, skip it for each other and the host, and know the host's name", async () => {
  const { services } = await composed("postgres,openviking", "HTTPS_PROXY=http://proxy.test:1\nNO_PROXY=own.test\n");
  for (const { environment, extra_hosts } of [services.bot, services.replica, services.openviking]) {
    const direct = ["127.0.0.1", "openviking", "shipyard", "host.docker.internal", "own.test"];
    expect(environment.NO_PROXY.split(",")).toEqual(expect.arrayContaining(direct));
    expect(environment).toMatchObject({ HTTPS_PROXY: "http://proxy.test:1", no_proxy: environment.NO_PROXY });
    expect(extra_hosts).toEqual(["host.docker.internal=host-gateway"]);
  }
});

/** Follows the Dockerfile in folders, leaving out the steps that change the system. Returns the last stage. */
async function replay(env) {
  const context = scratchDir();
  const tracked = (await run("git", ["ls-files", "-co", "--exclude-standard"])).stdout.trim().split("\n");
  const wanted = readFileSync(".dockerignore", "utf8").match(/(?<=^!).+/gm);
  const patterns = wanted.map((pattern) => new RegExp(`^${pattern.replaceAll("*", "[^/]*")}(/|$)`));
  for (const file of tracked.filter((path) => patterns.some((pattern) => pattern.test(path))))
    cpSync(file, join(context, file));
  const stages = [];
  for (const [, step, rest] of readFileSync("Dockerfile", "utf8").matchAll(/^([A-Z]+) (.*)/gm)) {
    if (step === "FROM") stages.push({ dir: scratchDir() });
    const stage = Object.assign(stages.at(-1), { [step]: rest });
    const [, earlier, from, to] = /^(--from=build \/app\/)?(\S+) (\S+)$/.exec(rest) ?? [];
    if (step === "COPY")
      cpSync(join(earlier ? stages[0].dir : context, from), join(stage.dir, to), {
        recursive: true,
        verbatimSymlinks: true,
      });
    if (step === "RUN" && rest.startsWith("npm"))
      await run("sh", ["-c", rest], { cwd: stage.dir, env, maxBuffer: 2 ** 26 });
  }
  return stages.at(-1);
}

test("the Dockerfile's steps, on Node 24, give a bot that answers and is healthy with production packages alone", async () => {
  const node = await installed("nodejs=24");
  const PATH = `${join(node, "bin")}:${process.env.PATH}`;
  // Optimising SQLite would take most of the test's time.
  const image = await replay({ ...process.env, PATH, npm_config_nodedir: node, CFLAGS: "-O0" });
  expect(image.USER).toBe("node");
  expect(existsSync(join(image.dir, "node_modules/vitest"))).toBe(false);

  const world = await World.create({
    HTTP_PORT: await freePort(),
    WEB_PANEL_ENABLED: true,
    WEB_PANEL_PORT: await freePort(),
  });
  const options = { cwd: image.dir, env: { PATH, ...world.env() } };
  const [program, ...args] = [...JSON.parse(image.ENTRYPOINT), ...JSON.parse(image.CMD)];
  const [checker, ...check] = JSON.parse(image.HEALTHCHECK.slice(image.HEALTHCHECK.indexOf("[")));
  await expect(run(checker, check, options)).rejects.toThrow();
  const bot = spawn(program, args, options);
  onTestFinished(() => void bot.kill("SIGKILL"));
  await until("the first poll", () => world.telegram.callsTo("getUpdates").length);
  const document = world.telegram.file(Buffer.from("<p>Read by a child process</p>"), { file_name: "a.html" });
  expect(await world.call(A, "read_file", {}, { extra: { document } })).toContain("Read by a child process");
  await run(checker, check, options);
  expect(await (await fetch(`http://127.0.0.1:${world.config.WEB_PANEL_PORT}/`)).text()).toContain("<title>Skald");
  // Packages that load at first use would otherwise fail only then.
  const { dependencies } = JSON.parse(readFileSync("package.json", "utf8"));
  const names = Object.keys(dependencies);
  await run(
    "node",
    ["--input-type=module", "-e", `for (const name of ${JSON.stringify(names)}) await import(name)`],
    options,
  );
  bot.kill("SIGTERM");
  expect((await once(bot, "exit"))[0]).toBe(0);
}, 1_200_000);

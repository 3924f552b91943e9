import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setting, z } from "skald-bot/plugin";
import { expect, test, vi } from "vitest";
import { ownServer } from "../support/admin.ts";
import { scratchDir, until } from "../support/helpers.ts";
import { inMemory, MEI, ROOT } from "../support/memory-channel.ts";
import { A, World } from "../support/world.ts";

function configFile() {
  const CONFIG_FILE = join(scratchDir(), "config.json");
  const write = (values) => writeFileSync(CONFIG_FILE, JSON.stringify(values));
  write({});
  return { CONFIG_FILE, write };
}

async function start(config = {}, plugins = []) {
  const { CONFIG_FILE, write } = configFile();
  const { world, channel } = await inMemory({ CONFIG_FILE, ...config }, plugins);
  async function reload(values) {
    write(values);
    return (await channel.ask(ROOT, ROOT, "/reload")).text;
  }
  return { world, channel, reload };
}

test("/reload is for operators, and lists what changed apart from what needs a restart", async () => {
  const { world, channel, reload } = await start({ ALLOWED_CHAT_IDS: undefined });
  const wanted = {
    PERSONA: "A beekeeper",
    ALLOWED_CHAT_IDS: "mem:den",
    GROUP_DAILY_SEARCHES: 7,
    LOG_LEVEL: "debug",
    IMAGE_GEN_MODEL: "x",
  };
  expect((await reload(wanted)).split("\n")).toEqual([
    "Reloaded. Changed: PERSONA, ALLOWED_CHAT_IDS, GROUP_DAILY_SEARCHES",
    "Changed, but needs a restart: LOG_LEVEL, IMAGE_GEN_MODEL",
  ]);
  await channel.ask("den", MEI, "@skald hello");
  expect(world.model.requests[0].system).toContain("A beekeeper");
  expect((await channel.ask("den", MEI, "/reload")).text).toContain("Only the bot's operators");
});

test.each([
  [{ AGENT_MAX_ROUNDS: "many" }, "AGENT_MAX_ROUNDS"],
  [{ LLM_FALLBACK_API_KEY: "sk-second-000001" }, "LLM_FALLBACK_API_BASE"],
  [{ PLUGINS_DISABLED: "nothing" }, "PLUGINS_DISABLED"],
])("a file with %j is refused whole", async (fault, key) => {
  const { world, channel, reload } = await start();
  expect(await reload({ PERSONA: "A beekeeper", ...fault })).toMatch(new RegExp(`^Not reloaded.*${key}`, "s"));
  await channel.ask("club", MEI, "@skald hello");
  expect(world.model.requests[0].system).not.toContain("beekeeper");
});

test("an endpoint and its key change together, a running turn keeps the old pair, and both keys stay hidden", async () => {
  const [first, second] = [await ownServer(), await ownServer()];
  const { channel, reload } = await start({ LLM_API_BASE: undefined, LLM_API_KEY: undefined });
  await reload({ LLM_API_BASE: first.base, LLM_API_KEY: "sk-first-0000001" });
  first.model.script = async ({ results }) => {
    if (results.length) return { text: "From the first" };
    await reload({ LLM_API_BASE: second.base, LLM_API_KEY: "sk-second-000002" });
    return { calls: [["get_current_time", {}]] };
  };
  second.model.script = () => ({ text: "sk-first-0000001 sk-second-000002" });
  expect((await channel.ask("club", MEI, "@skald hello")).text).toBe("From the first");
  expect((await channel.ask("club", MEI, "@skald again")).text).toBe("[redacted] [redacted]");
  expect([first, second].map(({ model }) => model.requests.map(({ key }) => key))).toEqual([
    ["sk-first-0000001", "sk-first-0000001"],
    ["sk-second-000002"],
  ]);
});

test("a plugin that is switched off finishes its turn before it stops, and catches up when it is back", async () => {
  const events = [];
  const note = (what) => () => void events.push(what);
  const tools = [{ name: "probe", description: "Probes.", parameters: z.object({}), run: note("ran") }];
  const parts = { tools, start: vi.fn(note("started")), stop: note("stopped"), onErase: note("erased") };
  const onPluginStart = vi.fn();
  const { world, channel, reload } = await start({}, [
    { name: "extra", setup: () => parts },
    { name: "other", setup: () => ({ onPluginStart }) },
  ]);
  world.model.script = async ({ results, tools }) => {
    if (results.length || !tools.includes("probe")) return { text: tools.includes("probe") ? "With" : "Without" };
    await reload({ PLUGINS_DISABLED: "extra" });
    return { calls: [["probe", {}]] };
  };
  expect((await channel.ask("club", MEI, "@skald hello")).text).toBe("With");
  expect((await channel.ask("club", MEI, "@skald hello")).text).toBe("Without");
  await channel.forget("club", MEI);
  parts.start.mockRejectedValueOnce(new Error("no socket"));
  expect(await reload({})).toMatch(/^Not reloaded.*no socket/s);
  await reload({});
  await until("the erasure", () => events.includes("erased"));
  expect([events, onPluginStart.mock.calls]).toEqual([
    ["started", "ran", "stopped", "stopped", "started", "erased"],
    [["extra"]],
  ]);
});

test("a plugin's keys are live only if it has onConfig, and host.config stays", async () => {
  const [onConfig, hosts] = [vi.fn(), []];
  const plugins = [
    {
      name: "live",
      config: { LIVE_DEPTH: setting.integer().default(1) },
      setup: (host) => hosts.push(host) && { onConfig },
    },
    { name: "fixed", config: { FIXED_DEPTH: setting.integer().default(1) }, setup: () => ({}) },
  ];
  const { reload } = await start({}, plugins);
  expect(await reload({ LIVE_DEPTH: 2, FIXED_DEPTH: 2 })).toBe(
    "Reloaded. Changed: LIVE_DEPTH\nChanged, but needs a restart: FIXED_DEPTH",
  );
  expect([onConfig.mock.calls, hosts[0].config]).toEqual([[[{ LIVE_DEPTH: 2 }]], { LIVE_DEPTH: 1 }]);
});

test("SIGHUP reloads, and a bad file only leaves a line in the log", async () => {
  const { CONFIG_FILE, write } = configFile();
  const world = await World.create({ CONFIG_FILE });
  const bot = await world.spawn();
  for (const [values, line] of [
    [{ PERSONA: "A beekeeper" }, "reloaded the config"],
    [{ PERSONA: [] }, "was not reloaded"],
  ]) {
    write(values);
    bot.child.kill("SIGHUP");
    await until(line, () => bot.stdout.includes(line));
  }
  expect((await world.ask(A, "hello")).system).toContain("A beekeeper");
});

test("plugins that one reload switches on see each other, and keys that a plugin fails to take need a restart", async () => {
  const seen = [];
  const plugins = [
    { name: "first", setup: (host) => ({ provides: { n: 1 }, start: () => void seen.push(host.plugin("second")) }) },
    { name: "second", setup: (host) => seen.push(host.plugin("first")) && { provides: { n: 2 } } },
    {
      name: "stiff",
      config: { DEPTH: setting.integer().default(1) },
      setup: () => ({ onConfig: () => Promise.reject(new Error("no")) }),
    },
  ];
  const { reload } = await start({}, plugins);
  await reload({ PLUGINS_DISABLED: "first,second" });
  expect(await reload({ DEPTH: 2 })).toBe("Reloaded. Changed: PLUGINS_DISABLED\nChanged, but needs a restart: DEPTH");
  expect(seen).toEqual([{ n: 1 }, { n: 2 }, { n: 1 }, { n: 2 }]);
  expect(await reload({ PLUGINS_DISABLED: "via_mem" })).toContain("needs a restart: PLUGINS_DISABLED");
});

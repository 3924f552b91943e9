// The default local embedding model and its runtime, fetched as a user's are. Later runs find them in the cache.
import { execFileSync, spawnSync } from "node:child_process";
import { homedir } from "node:os";
import { join } from "node:path";
import { expect, test } from "vitest";
import { attached, bury, OTHER, recalledIn, SMALL_WINDOW } from "../plugins/memory/support.ts";
import { findings } from "../plugins/web/doctor.ts";
import { scratchDir, sleep, until } from "../support/helpers.ts";
import { ADMIN, MEMBER } from "../support/telegram.ts";
import { A, World } from "../support/world.ts";

/** How this machine reaches npm and Hugging Face. */
const NETWORK = /^(HOME|HF_ENDPOINT|NODE_EXTRA_CA_CERTS|npm_config_registry|(https?|no)_proxy)$/i;
const LOCAL = {
  ...Object.fromEntries(Object.entries(process.env).filter(([name]) => NETWORK.test(name))),
  MEMORY_EMBEDDING_PROVIDER: "local",
  MODELS_DIR: join(process.env.SKALD_TEST_CACHE ?? join(homedir(), ".cache/skald"), "models"),
};
const on = (day: string) => ({ date: Date.parse(day) / 1000 });
const childrenOf = (pid: number) =>
  execFileSync("sh", ["-c", `cat /proc/${pid}/task/*/children`], { encoding: "utf8" }).match(/\d+/g) ?? [];
const commandOf = (pid: string) => spawnSync("cat", [`/proc/${pid}/cmdline`], { encoding: "utf8" }).stdout;

test("it finds what shares no word with the question, in both languages, and outlives its process", async () => {
  const world = await World.create({ ...SMALL_WINDOW, ...LOCAL });
  const bot = await world.spawn();
  world.telegram.say(A, MEMBER, "my physician is called Okonkwo", on("2025-01-01"));
  world.telegram.say(A, OTHER, "仓库的钥匙放在门口的花盆下面", on("2025-02-01"));
  await world.send(A, ADMIN, "/add_resource", attached(world, "rules.txt", "Dogs are not allowed in the clubhouse."));
  await bury(world, A);
  const recalled = async (text: string) => recalledIn(await world.ask(A, text));
  const finds = (text: string, words: string) =>
    until(`"${words}" for "${text}"`, async () => (await recalled(text)).includes(words) || sleep(2000), 120);
  const fault = () => /.*recall by meaning could not start.*/.exec(bot.stdout + bot.stderr)?.[0];
  const isLoaded = () => childrenOf(bot.child.pid).some((pid) => commandOf(pid).includes("embedding-worker"));
  await until("the download", async () => fault() || isLoaded() || sleep(500), 900);
  expect(fault()).toBeUndefined();
  await finds("who is my doctor?", "Okonkwo");
  await finds("where is the warehouse key?", "花盆");
  await finds("会所里可以带狗吗？", "Dogs are not allowed");
  expect(await recalled("what is the capital of Australia?")).toBe("");

  const [worker] = childrenOf(bot.child.pid);
  process.kill(Number(worker), "SIGKILL");
  await finds("who is my doctor?", "Okonkwo");
  await bot.kill("SIGTERM");
  expect(await findings(world, "embeddings")).toMatchObject([{ status: "ok" }]);
}, 1_200_000);

test("doctor fetches nothing, and names what a model's folder lacks", async () => {
  const [unfetched] = await findings(await World.create({ ...LOCAL, MODELS_DIR: scratchDir() }), "embeddings");
  expect(unfetched).toMatchObject({ status: "warn", detail: expect.stringContaining("not downloaded") });
  const [empty] = await findings(await World.create({ ...LOCAL, MEMORY_EMBEDDING_MODEL: scratchDir() }), "embeddings");
  expect(empty).toMatchObject({ status: "fail", detail: expect.stringContaining("config.json") });
});

// How long each page's data takes over HTTP, with 10,000 groups and a million messages in one of them.
// Usage, after a build: npx tsx bench/console.ts [folder]. A folder that is named keeps its data for the next run.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { freePort, sleep, until } from "../test/support/helpers.ts";
import { BIG, seed } from "./console-data.ts";
import { median } from "./rig.ts";

const [REPEATS, TOKEN] = [7, "the token of the benchmark"];
const kept = process.argv[2];
const dir = kept ? resolve(kept) : mkdtempSync(join(tmpdir(), "skald-bench-"));
const port = await freePort();
const env = { DATA_DIR: dir, WEB_PANEL_ENABLED: "true", WEB_PANEL_PORT: `${port}`, WEB_PANEL_ACCESS_TOKEN: TOKEN };

async function time(path: string) {
  const began = performance.now();
  const response = await fetch(`http://127.0.0.1:${port}/api${path}`, {
    headers: { authorization: `Bearer ${TOKEN}` },
  });
  const text = await response.text();
  if (!response.ok) throw new Error(`${path}: ${text}`);
  return { ms: Math.round(performance.now() - began), text };
}

async function withBot(work: (cpuMs: () => number) => Promise<void>) {
  const stdio = ["ignore", "ignore", "inherit"];
  const bot = spawn(process.execPath, [resolve("dist/skald.js"), "start"], { cwd: dir, env, stdio });
  try {
    await until("the console", () => time("/session").catch(() => false), 120);
    await work(() => Number.parseInt(readFileSync(`/proc/${bot.pid}/schedstat`, "utf8"), 10) / 1e6);
  } finally {
    bot.kill();
    await once(bot, "exit");
  }
}

const inBig = (path: string) => `/chats/${BIG}${path}`;
const REQUESTS = [
  ...["/overview", "/overview?days=366", "/config", "/plugins", "/log", "/sessions", "/chat"],
  ...["", "?order=title", "?order=newest&offset=9000", "?search=club%2099", "?state=waiting"].map(
    (query) => `/chats${query}`,
  ),
  ...["", "/usage", "/usage?days=366", "/usage.csv?by=member", "/turns", "/turns?offset=5000", "/changes"].map(inBig),
  ...["/members", "/members?search=member%2012", "/blocked", "/settings", "/tools", "/keys", "/caps"].map(inBig),
  ...["", "/memories", "/documents", "/tasks", "/skills", "/digest"].map((name) => inBig(`/lists${name}`)),
  // No word, the commonest, a rare one, and a whole question.
  ...["", "?offset=1000", "?search=w1x", "?search=wa0fx", "?search=w1x%20w2x%20w5x%20w9kx"].map((query) =>
    inBig(`/lists/history${query}`),
  ),
  inBig("/lists/recall?search=w3x%20w9kx%20wa0fx"),
];

if (!existsSync(join(dir, "skald.db"))) {
  mkdirSync(dir, { recursive: true });
  await withBot(async () => {});
  seed(join(dir, "skald.db"));
}
await withBot(async () => {
  // Talk and imports are indexed as they come. These rows were written past that, so the first search starts the index.
  const began = performance.now();
  while (!(await time(inBig("/lists/history?search=lastword"))).text.includes("lastword")) await sleep(1000);
  console.log(`The index was whole after ${Math.round((performance.now() - began) / 1000)} s.`);
});
// Started anew, so that each first request finds nothing in the bot's memory.
await withBot(async (cpuMs) => {
  const rows = {};
  for (const path of REQUESTS) {
    const [wall, cpu] = [[], []];
    while (wall.length < REPEATS) {
      const before = cpuMs();
      wall.push((await time(path)).ms);
      cpu.push(Math.round(cpuMs() - before));
    }
    // On a busy machine, the time that the bot's main thread ran says more.
    rows[path.replace(`${BIG}`, "{big}")] = {
      first: wall[0],
      median: median(wall),
      "first, CPU": cpu[0],
      "median, CPU": median(cpu),
    };
  }
  console.table(rows);
});
if (!kept) rmSync(dir, { recursive: true });

// The built bot under a steady load on all four platforms, with the console open, and its resident memory each minute.
// Usage, after a build: npx tsx bench/soak.ts [MINUTES]. It needs what scripts/services/synapse.sh needs.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdtempSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import { freePort, listenWith, sleep, until } from "../test/support/helpers.ts";
import { FakeModel } from "../test/support/model.ts";
import { sentence } from "./recall-talk.ts";
import { median, residentMb } from "./rig.ts";
import { startPlatforms } from "./soak-platforms.ts";

const minutes = Number(process.argv[2] ?? 30);
const WARM_UP = Math.floor(minutes / 3);
const [TALK_PER_QUESTION, QUESTIONS_PER_CHANGE, MODEL_MS] = [3, 3, 300];
/** What the overview and the live log ask for, and every how many milliseconds. */
const PAGES = { "/overview?days=30": 10_000, "/log?level=debug": 1500 };

const model = new FakeModel();
model.script = async ({ question, results }) => {
  model.requests.length = 0;
  await sleep(MODEL_MS);
  // The first, since what is recalled follows the question.
  const parcel = /any news of parcel(\d+)/.exec(question)?.[1];
  if (parcel % 5 === 0 && !results.length) return { calls: [["search_history", { query: sentence(2) }]] };
  return { text: `Nothing on ${parcel} yet.` };
};

// A copy, since the bot loads parts of itself late, and a build may come between.
const dir = mkdtempSync(join(tmpdir(), "skald-bench-"));
for (const name of ["dist", "package.json"]) cpSync(name, join(dir, name), { recursive: true });
symlinkSync(resolve("node_modules"), join(dir, "node_modules"));
const platforms = await startPlatforms();
const origin = `http://127.0.0.1:${await freePort()}`;
const env = Object.assign({}, ...platforms.map(({ env }) => env), {
  ...Object.fromEntries(["GROUP", "USER", "TOTAL"].map((holder) => [`${holder}_DAILY_TOKENS`, "1000000000"])),
  USER_TURNS_PER_MINUTE: "100",
  DATA_DIR: join(dir, "data"),
  GROUP_ACCESS: "open",
  LLM_API_BASE: (await listenWith(model.handler)).origin,
  LLM_MODEL: "bench",
  WEB_PANEL_ENABLED: "true",
  WEB_PANEL_PORT: new URL(origin).port,
});
const stdio = ["ignore", "ignore", "inherit"];
const bot = spawn(process.execPath, ["dist/skald.js", "start"], { cwd: dir, env, stdio });
const exit = once(bot, "exit");

async function callConsole(path: string, init: RequestInit) {
  const response = await fetch(`${origin}/api${path}`, init);
  const text = await response.text();
  if (!response.ok) throw new Error(`${path}: ${text}`);
  return response;
}

/** As the operator does it: with a link from `skald console`. Returns the cookie. */
async function signIn() {
  const { stdout } = await promisify(execFile)(process.execPath, ["dist/skald.js", "console"], { cwd: dir, env });
  const body = JSON.stringify({ code: /#code=(\S+)/.exec(stdout)[1] });
  const headers = { origin, "content-type": "application/json" };
  return (await callConsole("/session", { method: "POST", headers, body })).headers.get("set-cookie").split(";")[0];
}

async function repeat(everyMs: number, work: (round: number) => unknown) {
  const end = performance.now() + minutes * 60_000;
  for (let round = 0; performance.now() < end; round++) await Promise.all([work(round), sleep(everyMs)]);
}

/** Returns a line on the answers, and fails the run unless each question got one. */
async function converse(platform) {
  const { name, rooms, everyMs } = platform;
  let asked = 0;
  await repeat(everyMs, async (n) => {
    const [room, said] = [rooms[n % rooms.length], []];
    while (said.length < TALK_PER_QUESTION) said.push(await platform.say(room, n + said.length, sentence()));
    await platform.ask(room, n, `any news of parcel${asked++}? ${sentence(4)}`);
    if (n % QUESTIONS_PER_CHANGE) return;
    await platform.edit?.(room, said[0], sentence());
    await platform.remove?.(room, said[1]);
  });
  await sleep(15_000);
  const answers = new Array(asked).fill(0);
  for (const [, n] of rooms
    .flatMap(platform.shown)
    .join()
    .matchAll(/Nothing on (\d+) yet/g))
    answers[n]++;
  const [lost, repeated] = [answers.filter((count) => !count).length, answers.filter((count) => count > 1).length];
  if (lost || repeated) process.exitCode = 1;
  return `${name}: ${asked} questions, ${lost} unanswered, ${repeated} answered more than once`;
}

/** Returns a line on the trend, by least squares through the medians of the minutes after the warm-up. */
async function watchMemory() {
  const medians = [];
  while (medians.length < minutes) {
    const sizes = [];
    while (sizes.length < 60) sizes.push(await sleep(1000).then(() => residentMb(bot)));
    medians.push(median(sizes));
    console.log(`minute ${medians.length}: ${median(sizes).toFixed(1)} MB, at most ${Math.max(...sizes).toFixed(1)}`);
  }
  const warm = medians.slice(WARM_UP);
  const sum = (term) => warm.reduce((total, mb, n) => total + term(n - (warm.length - 1) / 2, mb), 0);
  const slope = sum((x, mb) => x * mb) / sum((x) => x * x);
  const [least, most] = [Math.min(...warm), Math.max(...warm)].map(Math.round);
  return `After minute ${WARM_UP}: ${least} to ${most} MB, with a trend of ${slope.toFixed(2)} MB a minute`;
}

try {
  for (const { name, isReady } of platforms) await until(name, async () => (await isReady()) || sleep(200), 120);
  const headers = { cookie: await signIn() };
  const pages = Object.entries(PAGES).map(([path, ms]) => repeat(ms, () => callConsole(path, { headers })));
  const [lines] = await Promise.all([Promise.all([...platforms.map(converse), watchMemory()]), ...pages]);
  console.log(lines.join("\n"));
} finally {
  bot.kill("SIGKILL");
  await Promise.all([exit, ...platforms.map(({ stop }) => stop?.())]);
  rmSync(dir, { recursive: true });
}
process.exit();

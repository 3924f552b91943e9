// The longest hold on the event loop of each thing that can be done in a chat of a million messages. For Linux.
// Usage, after a build: npx tsx bench/stalls.ts [FOLDER [PATTERN]]. A folder keeps the indexed data for the next run,
// and a pattern picks steps by their names.
import { cpSync, existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { seedBusy } from "./stall-data.ts";
import { startBot } from "./stall-rig.ts";
import { fillIndex, stepsFor } from "./stall-steps.ts";

const [LIMIT_MS, EXPLAINED_FROM_MS] = [100, 30];
const [, , folder, pattern = ""] = process.argv;
const dir = mkdtempSync(join(tmpdir(), "skald-bench-"));
process.once("exit", () => rmSync(dir, { recursive: true }));
process.once("SIGTERM", () => process.exit(1)).once("SIGINT", () => process.exit(1));
const oneLine = (text: string, length: number) => text.replace(/\s+/g, " ").slice(0, length);

async function measure(bot, name: string, step: () => unknown) {
  await bot.probe("reset");
  const began = performance.now();
  const outcome = await Promise.resolve()
    .then(step)
    .catch((error) => {
      process.exitCode = 1;
      return `FAILED: ${error.message}`;
    });
  await bot.rest();
  const { own, cpu, wall, sql } = await bot.probe("look");
  const figures = [own, cpu, wall, (performance.now() - began) / 1000].map((one) => one.toFixed(0).padStart(6));
  // What came of it, so that a refusal is not taken for quick work.
  const said = oneLine(String(outcome?.text ?? outcome ?? ""), 60);
  console.log(`${figures.join("")}  ${name.padEnd(66)} ${said}`);
  if (own > EXPLAINED_FROM_MS && sql) console.log(`${"".padEnd(28)}${sql[1].toFixed(0)} ms: ${oneLine(sql[0], 170)}`);
  if (own > LIMIT_MS) process.exitCode = 1;
}

console.log(" stall   CPU  wall  took (ms, ms, ms, s)");
if (folder && existsSync(folder)) cpSync(folder, dir, { recursive: true });
else {
  await (await startBot(dir)).stop();
  seedBusy(join(dir, "skald.db"));
  const bot = await startBot(dir);
  await bot.rest();
  await measure(bot, "a question, and the filling of the index", () => fillIndex(bot));
  await bot.stop();
  if (folder) cpSync(dir, resolve(folder), { recursive: true });
}
const bot = await startBot(dir);
await bot.rest();
for (const [name, step] of stepsFor(bot, dir)) if (new RegExp(pattern).test(name)) await measure(bot, name, step);
await bot.stop();
process.exit();

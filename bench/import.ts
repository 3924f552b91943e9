// The time and memory that `skald import` takes for 500,000 messages. Usage, after a build: npx tsx bench/import.ts
import { spawnSync } from "node:child_process";
import { appendFileSync, mkdtempSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { sentence } from "./recall-talk.ts";

const [MESSAGES, BATCH] = [500_000, 10_000];
const REPORT_PEAK = 'data:text/javascript,process.on("exit",()=>console.log(process.resourceUsage().maxRSS))';
const dir = mkdtempSync(join(tmpdir(), "skald-bench-"));
const file = join(dir, "result.json");

function message(id: number) {
  const text = sentence();
  const sender = { from: `Member ${id % 50}`, from_id: `user${1 + (id % 50)}` };
  const date_unixtime = String(1_600_000_000 + id * 60);
  return JSON.stringify(
    { id, type: "message", date_unixtime, ...sender, text, text_entities: [{ type: "plain", text }] },
    null,
    1,
  );
}

appendFileSync(file, '{"name": "Bench", "type": "private_supergroup", "id": 1234567890, "messages": [');
for (let done = 0; done < MESSAGES; done += BATCH) {
  appendFileSync(file, (done ? "," : "") + Array.from({ length: BATCH }, (_, n) => message(done + n + 1)).join(","));
}
appendFileSync(file, "]}");

const began = performance.now();
const run = spawnSync(process.execPath, ["--import", REPORT_PEAK, resolve("dist/skald.js"), "import", file], {
  cwd: dir,
  env: { DATA_DIR: dir },
  encoding: "utf8",
});
const [outcome, peakKb] = run.stdout.trim().split("\n");
const [seconds, fileMb] = [(performance.now() - began) / 1000, statSync(file).size / 2 ** 20].map(Math.round);
rmSync(dir, { recursive: true });
if (run.status !== 0) throw new Error(run.stderr);
console.log(JSON.stringify({ outcome, fileMb, seconds, peakMb: Math.round(Number(peakKb) / 1024) }));

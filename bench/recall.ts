// The time that recall adds to a turn, in a chat of 100,000 messages. Usage: npx tsx bench/recall.ts
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { memory as plugin } from "../plugins/memory/index.ts";
import { Memory } from "../plugins/memory/memory.ts";
import { recall } from "../plugins/memory/recall.ts";
import { withApp } from "../src/app/index.ts";
import { loadSetup } from "../src/app/setup.ts";
import { readSources } from "../src/config/load.ts";
import { sentence } from "./recall-talk.ts";

const [MESSAGES, MEMORIES, QUESTIONS] = [100_000, 200, 300];
const dir = mkdtempSync(join(tmpdir(), "skald-bench-"));
const setup = await loadSetup(() => readSources({ env: { DATA_DIR: dir }, cwd: dir }), {
  output: process.stderr,
  quiet: true,
});
const round = (value: number) => Math.round(value * 10) / 10;

await withApp(setup, async (app) => {
  const { signal } = new AbortController();
  const memory = new Memory(app.hostFor(plugin), signal);
  const chat = await memory.host.chat(-1);
  await chat.history.import(
    Array.from({ length: MESSAGES }, (_, n) => ({
      threadId: 0,
      messageId: n + 1,
      role: "user",
      sender: { id: 1 + (n % 20), name: `Member${n % 20}`, kind: "user" },
      text: sentence(),
      date: Date.UTC(2025, 0) + n * 300_000,
    })),
  );
  for (let n = 0; n < MEMORIES; n++) await memory.facts(chat).add({ content: sentence(), captured: false, date: 0 });
  const indexingBegan = performance.now();
  await memory.messages.fill(chat);
  const indexedPerSecond = Math.round(MESSAGES / ((performance.now() - indexingBegan) / 1000));

  const times: number[] = [];
  let chars = 0;
  for (let n = 0; n < QUESTIONS; n++) {
    const turn = { chat, signal, text: `what did Member${n % 20} say about ${sentence(5)}?`, note() {} };
    const began = performance.now();
    chars += (await recall(memory, turn))?.length ?? 0;
    times.push(performance.now() - began);
  }
  times.sort((a, b) => a - b);
  const [medianMs, p95Ms] = [0.5, 0.95].map((share) => round(times[Math.floor(share * QUESTIONS)]));
  console.log(JSON.stringify({ medianMs, p95Ms, recalledChars: Math.round(chars / QUESTIONS), indexedPerSecond }));
});
rmSync(dir, { recursive: true });

// The time that recall adds to a turn in a long chat, by words and then with vectors, once the question is embedded.
// Usage: npx tsx bench/recall-speed.ts [MESSAGES]. With DATA_DIR, the chat is kept for the next run.
import { Meaning } from "../plugins/memory/meaning/index.ts";
import { recall } from "../plugins/memory/recall.ts";
import { indexed, turnOf, withMemory } from "./recall-rig.ts";
import { embedder, sentence } from "./recall-talk.ts";

const [MESSAGES, MEMBERS, MEMORIES, QUESTIONS] = [Number(process.argv[2] ?? 100_000), 200, 200, 300];
const BATCH = 10_000;
const [START, SPAN] = [Date.UTC(2024, 0), Date.UTC(2026, 0) - Date.UTC(2024, 0)];
/** A few write most of the talk. */
const member = (n: number) => {
  const id = Math.floor(MEMBERS ** ((n * 0.618) % 1));
  return { id, name: `Member${id}`, kind: "user" };
};
const FORMS = [
  (n: number) => `what did ${member(n).name} say about ${sentence(5)}?`,
  () => `what is my ${sentence(3)}?`,
  (n: number) => `did ${member(n).name} tell ${member(n + 1).name} of ${sentence(8)} in March 2024?`,
  () => `${sentence(6)}?`,
];

async function fill(memory, chat) {
  for (let start = 0; start < MESSAGES; start += BATCH) {
    const entries = Array.from({ length: Math.min(BATCH, MESSAGES - start) }, (_, at) => {
      const n = start + at;
      const text = n % 50 ? sentence() : `${sentence()} instead`;
      const date = START + Math.floor((SPAN * n) / MESSAGES);
      return {
        threadId: 0,
        messageId: n + 1,
        replyTo: n % 5 ? undefined : n - 7,
        role: "user",
        sender: member(n),
        text,
        date,
      };
    });
    await chat.history.import(entries);
  }
  for (let n = 0; n < MEMORIES; n++) await memory.facts(chat).add({ content: sentence(), captured: false, date: 0 });
}

async function measure(by: string, memory, chat) {
  await indexed(memory, chat);
  const [wall, cpu] = [[], []];
  for (let n = 0; n < QUESTIONS; n++) {
    const turn = turnOf(chat, FORMS[n % FORMS.length](n), member(n));
    const [began, used] = [performance.now(), process.cpuUsage()];
    if (!(await recall(memory, turn))) console.error(`Nothing for: ${turn.text}`);
    const { user, system } = process.cpuUsage(used);
    wall.push(performance.now() - began);
    cpu.push((user + system) / 1000);
  }
  const at = (times: number[], share: number) =>
    Math.round(times.toSorted((a, b) => a - b)[Math.floor(share * QUESTIONS)]);
  const figures = { firstMs: Math.round(wall[0]), medianMs: at(wall, 0.5), p95Ms: at(wall, 0.95) };
  console.log(JSON.stringify({ by, ...figures, cpuMedianMs: at(cpu, 0.5), cpuP95Ms: at(cpu, 0.95) }));
}

await withMemory(async (memory) => {
  const chat = await memory.host.chat(-1);
  if (!(await chat.history.list({ limit: 1 })).length) await fill(memory, chat);
  await measure("words", memory, chat);
  memory.meaning = new Meaning(memory.host, memory.db, embedder);
  await measure("words and vectors", memory, chat);
});

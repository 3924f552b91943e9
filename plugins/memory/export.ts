// All that is kept of a chat, as JSON files sent to it.
import { setImmediate as breathe } from "node:timers/promises";
import type { HistoryEntry, Scope } from "skald-bot/plugin";
import { ExportFile } from "./export-file.ts";
import { MAX_FACTS } from "./facts.ts";
import type { Memory } from "./memory.ts";
import { allSummaries } from "./store/summaries.ts";

/** Far below Telegram's 50 MB, since storing a file in the outbox is one step. */
const FILE_BYTES = 8 * 2 ** 20;
const BYTES_PER_STEP = 100_000;
const PAGE = 500;

const iso = (date: number): string => new Date(date).toISOString();

function messageOf({ id, threadId, sender, date, text, attachments }: HistoryEntry): object {
  return {
    id,
    topic: threadId || undefined,
    date: iso(date),
    from: sender,
    text,
    files: attachments?.map(({ name }) => name),
  };
}

async function* recordsOf(memory: Memory, { chat, signal }: Scope): AsyncGenerator<[section: string, record: object]> {
  for (const { uri: _, date, ...fact } of await memory.facts(chat).after(0, MAX_FACTS)) {
    yield ["memories", { ...fact, date: iso(date) }];
  }
  for (const { text } of await allSummaries(chat)) yield ["summaries", { text }];
  const resources = memory.resources(chat);
  for (const { id, title, source, date } of await resources.list()) {
    const text = (await resources.passagesOf(id)).map((passage) => passage.text).join("");
    yield ["resources", { title, source, date: iso(date), text }];
  }
  for (let after: number | undefined = 0; after !== undefined; signal.throwIfAborted()) {
    const entries: HistoryEntry[] = await chat.history.list({ after, limit: PAGE });
    for (const entry of entries) yield ["messages", messageOf(entry)];
    after = entries.at(-1)?.id;
  }
}

export async function exportMemory(memory: Memory, scope: Scope): Promise<void> {
  const { chat } = scope;
  let file = new ExportFile(chat.title);
  let [sent, sinceBreath] = [0, 0];
  async function send(): Promise<void> {
    await chat.sendFile(++sent === 1 ? "memory.json" : `memory-${sent}.json`, file.finish());
    file = new ExportFile(chat.title);
  }
  for await (const [section, record] of recordsOf(memory, scope)) {
    if (file.size > FILE_BYTES) await send();
    sinceBreath += file.add(section, record);
    if (sinceBreath < BYTES_PER_STEP) continue;
    // On SQLite a query resolves at once, so awaiting one lets no other chat run.
    await breathe();
    sinceBreath = 0;
  }
  await send();
}

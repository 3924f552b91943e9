// All that is kept of a chat, as JSON files sent to it.
import type { HistoryEntry, Scope } from "skald-bot/plugin";
import { MAX_FACTS } from "./facts.ts";
import type { Memory } from "./memory.ts";
import { allSummaries } from "./store/summaries.ts";

/** Even at four bytes a character, a file stays below Telegram's 50 MB. */
const FILE_CHARS = 8_000_000;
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
  let file: Record<string, object[]> = {};
  let [chars, sent] = [0, 0];
  async function send(): Promise<void> {
    const name = ++sent === 1 ? "memory.json" : `memory-${sent}.json`;
    await scope.chat.sendFile(name, Buffer.from(JSON.stringify({ chat: scope.chat.title, ...file }, null, 1)));
    [file, chars] = [{}, 0];
  }
  for await (const [section, record] of recordsOf(memory, scope)) {
    if (chars > FILE_CHARS) await send();
    file[section] ??= [];
    file[section].push(record);
    chars += JSON.stringify(record).length;
  }
  await send();
}

// Messages go to OpenViking a few to a file, so that a hit leads back to their exact words.
import { setImmediate as breathe } from "node:timers/promises";
import { type Chat, clip, type HistoryEntry, HOUR } from "skald-bot/plugin";
import { isEcho } from "../search/echoes.ts";
import { type Chunk, type Ledger, UNSURE } from "../store/ledger.ts";
import type { Client } from "./client.ts";
import { TALK, topicFolder, versionOf } from "./layout.ts";

/** A chunk is closed once it has this much. */
const FULL = { entries: 6, chars: 250 };
const ENTRY_CHARS = 1500;
const ENTRIES_PER_STEP = 100;
const CHUNKS_PER_STEP = 50;
/** The newest messages wait. They are in the window anyway, and on PostgreSQL an earlier one may yet commit. */
const HELD_BACK = 8;

export interface FilledChunk extends Chunk {
  /** Those that remain and are worth recalling. */
  entries: HistoryEntry[];
  text: string;
  isErased: boolean;
}

export async function filled(chat: Chat, chunks: Chunk[]): Promise<FilledChunk[]> {
  const all = await chat.history.get(chunks.flatMap(({ entryIds }) => entryIds));
  return chunks.map((chunk) => {
    const remaining = all.filter(({ id }) => chunk.entryIds.includes(id));
    const entries = remaining.filter((entry) => entry.text && !isEcho(entry));
    const text = entries.map((entry) => `${entry.sender.name}: ${clip(entry.text, ENTRY_CHARS)}`).join("\n");
    return { ...chunk, entries, text, isErased: !remaining.length };
  });
}

function grouped(entries: HistoryEntry[]): HistoryEntry[][] {
  const groups: HistoryEntry[][] = [];
  for (const entry of entries) {
    const last = groups.findLast(([first]) => first?.threadId === entry.threadId) ?? [];
    const hasRoom = last.length < FULL.entries && last.reduce((sum, { text }) => sum + text.length, 0) < FULL.chars;
    if (hasRoom && last[0] && Math.abs(entry.date - last[0].date) < HOUR) last.push(entry);
    else groups.push([entry]);
  }
  return groups;
}

/** Up to `limit` of the messages that are ready to be sent. */
export async function unsentEntries(chat: Chat, ledger: Ledger, limit: number): Promise<HistoryEntry[]> {
  return (await chat.history.list({ after: await ledger.position(), limit: limit + HELD_BACK })).slice(0, -HELD_BACK);
}

export async function queueChunks(chat: Chat, ledger: Ledger): Promise<void> {
  const groups = grouped(await unsentEntries(chat, ledger, ENTRIES_PER_STEP));
  await ledger.addChunks(
    groups.map((group) => ({ threadId: group[0]?.threadId ?? 0, entryIds: group.map(({ id }) => id) })),
  );
}

async function doubtChanged(chat: Chat, ledger: Ledger, chunks: Chunk[]): Promise<void> {
  for (const { id, text, version } of await filled(chat, chunks)) {
    if (version !== versionOf(text)) await ledger.setChunkVersion(id, UNSURE);
  }
}

/** Writes, rewrites or deletes some chunks. False if none needed it. */
export async function sendChunks(chat: Chat, ledger: Ledger, client: Client): Promise<boolean> {
  const chunks = await filled(chat, await ledger.unsureChunks(CHUNKS_PER_STEP));
  const uriOf = ({ threadId, id }: Chunk): string => `${topicFolder(threadId)}/${id}.md`;
  const files = chunks.filter(({ text }) => text).map((chunk) => ({ uri: uriOf(chunk), content: chunk.text }));
  if (files.length) await client.write(TALK, files);
  for (const chunk of chunks) {
    if (!chunk.text) await client.remove(uriOf(chunk));
    await (chunk.isErased ? ledger.dropChunk(chunk.id) : ledger.setChunkVersion(chunk.id, versionOf(chunk.text)));
  }
  // An edit may have come in meanwhile.
  await doubtChanged(chat, ledger, await ledger.chunks(chunks.map(({ id }) => id)));
  return chunks.length > 0;
}

/** Queues again every chunk whose words are no longer those that were sent. */
export async function doubtChangedChunks(chat: Chat, ledger: Ledger): Promise<void> {
  for (let after: number | undefined = 0; after !== undefined; await breathe()) {
    const chunks: Chunk[] = await ledger.chunksAfter(after, CHUNKS_PER_STEP);
    await doubtChanged(chat, ledger, chunks);
    after = chunks.at(-1)?.entryIds.at(-1);
  }
}

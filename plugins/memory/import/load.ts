import { stat } from "node:fs/promises";
import { setImmediate as breathe } from "node:timers/promises";
import { type Chat, type HistoryEntry, SetupError, z } from "skald-bot/plugin";
import type { MessageIndex } from "../search/message-index.ts";
import { channelAddress, EntryReader, type ImportedEntry } from "./entries.ts";
import { piecesOf } from "./file.ts";

const BATCH = 1000;
/** Of the file. Long messages make a batch sooner. */
const BATCH_BYTES = 2 ** 20;

const headerSchema = z.object({ id: z.coerce.number().catch(0), type: z.string().catch("") });
export type Header = z.infer<typeof headerSchema>;

/** Reads on past the messages only where an editor has moved these fields behind them. */
export async function headerOf(path: string): Promise<Header> {
  let found: Record<string, unknown> = {};
  for await (const { header, messages } of piecesOf(path)) {
    found = header;
    if (messages.length && header.id !== undefined && header.type !== undefined) break;
  }
  return headerSchema.parse(found);
}

export function addressOf({ id, type }: Header): number | undefined {
  if (!id) return undefined;
  if (/supergroup|channel/.test(type)) return id < 0 ? id : channelAddress(id);
  return type === "private_group" ? -Math.abs(id) : undefined;
}

/** Not all of the bot's messages are stored with their ids, so only its user id tells them apart in an export. */
async function botIdIn(chat: Chat): Promise<number | undefined> {
  for (let after: number | undefined = 0; after !== undefined; await breathe()) {
    const entries: HistoryEntry[] = await chat.history.list({ imported: false, after, limit: BATCH });
    const answer = entries.find(({ role }) => role === "assistant");
    if (answer) return answer.sender.id || undefined;
    after = entries.at(-1)?.id;
  }
  return undefined;
}

export interface Imported {
  added: number;
  /** Those that were there already. */
  known: number;
  unreadable: number;
}

/** Safe to repeat. Throws `SetupError` for a file that is no export. */
export async function loadExport(
  chat: Chat,
  index: MessageIndex,
  { path, header }: { path: string; header: Header },
  onProgress: (share: number) => void,
  signal?: AbortSignal,
): Promise<Imported> {
  const { size } = await stat(path);
  // Only a supergroup numbers its messages alike for everyone. Other exports' ids could clash with the bot's own.
  const sharesIds = header.type.includes("supergroup") && addressOf(header) === chat.address;
  const series = (1 + (Math.abs(header.id) % 1_000_003)) * 2 ** 32;
  const messageIdOf = (id: number): number => (sharesIds ? id : -series - id);
  const [firstSeen] = sharesIds ? [] : await chat.history.list({ imported: false, limit: 1 });
  const botId = await botIdIn(chat);
  const isMissing = ({ date, sender }: ImportedEntry): boolean =>
    sender.id !== botId && date < (firstSeen?.date ?? Infinity);
  const reader = new EntryReader({ address: chat.address, messageIdOf, timezone: chat.timezone });

  let [read, added, storedBytes] = [0, 0, 0];
  const batch: ImportedEntry[] = [];
  async function store(): Promise<void> {
    read += batch.length;
    await breathe();
    added += await chat.history.import(batch.splice(0).filter(isMissing));
    await breathe();
    await index.fill(chat);
  }
  try {
    for await (const { messages, bytes } of piecesOf(path)) {
      batch.push(...messages.flatMap((message) => reader.read(message) ?? []));
      if (batch.length < BATCH && bytes - storedBytes < BATCH_BYTES) continue;
      storedBytes = bytes;
      signal?.throwIfAborted();
      await store();
      onProgress(Math.min(0.99, bytes / size));
    }
  } catch (error) {
    if (!(error instanceof SetupError)) throw error;
    throw new SetupError(`${error.message} The ${added} messages imported so far are kept.`);
  }
  await store();
  return { added, known: read - added, unreadable: reader.unreadable };
}

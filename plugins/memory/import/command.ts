import { stat } from "node:fs/promises";
import { join } from "node:path";
import { type Chat, type CliCommand, describeError, type HistoryEntry, SetupError, setting, z } from "skald-bot/plugin";
import type { config, MemoryHost } from "../config.ts";
import { MessageIndex } from "../search/message-index.ts";
import { channelAddress, EntryReader, type ImportedEntry } from "./entries.ts";
import { piecesOf } from "./file.ts";

const BATCH = 1000;
const BAR_WIDTH = 30;

const headerSchema = z.object({ id: z.coerce.number().catch(0), type: z.string().catch("") });
type Header = z.infer<typeof headerSchema>;

/** Reads on past the messages only where an editor has moved these fields behind them. */
async function headerOf(path: string): Promise<Header> {
  let found: Record<string, unknown> = {};
  for await (const { header, messages } of piecesOf(path)) {
    found = header;
    if (messages.length && header.id !== undefined && header.type !== undefined) break;
  }
  return headerSchema.parse(found);
}

function addressOf({ id, type }: Header): number | undefined {
  if (!id) return undefined;
  if (/supergroup|channel/.test(type)) return id < 0 ? id : channelAddress(id);
  return type === "private_group" ? -Math.abs(id) : undefined;
}

async function targetOf(host: MemoryHost, header: Header, given: unknown): Promise<Chat> {
  const address = given === undefined ? addressOf(header) : setting.id().safeParse(given).data;
  if (!address) throw new SetupError("Name the chat to load it into, with --chat and its numeric id.");
  return host.chat(address);
}

/** The bot's answers are stored without message ids, so only its user id tells them apart in an export. */
async function botIdIn(chat: Chat): Promise<number | undefined> {
  for (let after: number | undefined = 0; after !== undefined; ) {
    const entries: HistoryEntry[] = await chat.history.list({ imported: false, after, limit: BATCH });
    const answer = entries.find(({ role }) => role === "assistant");
    if (answer) return answer.sender.id || undefined;
    after = entries.at(-1)?.id;
  }
  return undefined;
}

function showProgress(share: number): void {
  const bar = "█".repeat(Math.floor(share * BAR_WIDTH)).padEnd(BAR_WIDTH, "░");
  if (process.stderr.isTTY || share === 1)
    process.stderr.write(`\r${bar} ${Math.floor(share * 100)}%${share === 1 ? "\n" : ""}`);
}

async function importFile(host: MemoryHost, given: string, chatOption: unknown): Promise<void> {
  const statOf = (path: string) =>
    stat(path).catch((error: unknown) =>
      Promise.reject(new SetupError(`Cannot read ${path}: ${describeError(error)}`)),
    );
  const path = (await statOf(given)).isDirectory() ? join(given, "result.json") : given;
  const { size } = await statOf(path);
  const header = await headerOf(path);
  const chat = await targetOf(host, header, chatOption);

  // Only a supergroup numbers its messages alike for everyone. Other exports' ids could clash with the bot's own.
  const sharesIds = header.type.includes("supergroup") && addressOf(header) === chat.address;
  const series = (1 + (Math.abs(header.id) % 1_000_003)) * 2 ** 32;
  const messageIdOf = (id: number): number => (sharesIds ? id : -series - id);
  const [firstSeen] = sharesIds ? [] : await chat.history.list({ imported: false, limit: 1 });
  const botId = await botIdIn(chat);
  const isMissing = ({ date, sender }: ImportedEntry): boolean =>
    sender.id !== botId && date < (firstSeen?.date ?? Infinity);
  const reader = new EntryReader({ address: chat.address, messageIdOf, timezone: chat.timezone });
  const index = new MessageIndex(new AbortController().signal);

  let [read, added] = [0, 0];
  const batch: ImportedEntry[] = [];
  async function store(): Promise<void> {
    read += batch.length;
    added += await chat.history.import(batch.splice(0).filter(isMissing));
    await index.fill(chat);
  }
  try {
    for await (const { messages, bytes } of piecesOf(path)) {
      batch.push(...messages.flatMap((message) => reader.read(message) ?? []));
      if (batch.length < BATCH) continue;
      await store();
      showProgress(Math.min(0.99, bytes / size));
    }
  } catch (error) {
    if (!(error instanceof SetupError)) throw error;
    throw new SetupError(`${error.message} The ${added} messages imported so far are kept.`);
  }
  await store();
  showProgress(1);

  console.log(`Imported ${added} messages into chat ${chat.address}; ${read - added} were already there.`);
  if (reader.unreadable) console.log(`Skipped ${reader.unreadable} that have no readable id, date or text.`);
}

export const importCommand: CliCommand<typeof config> = {
  usage: "import <file>",
  description: "load a Telegram Desktop JSON export into a chat's memory",
  options: { "--chat <id>": "the chat to load it into, if not the one it was exported from" },
  run: (host, [file = ""], options) => importFile(host, file, options.chat),
};

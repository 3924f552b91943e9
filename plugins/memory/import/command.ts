import { stat } from "node:fs/promises";
import { join } from "node:path";
import { type Chat, type CliCommand, describeError, SetupError, setting } from "skald-bot/plugin";
import type { config, MemoryHost } from "../config.ts";
import { MessageIndex } from "../search/message-index.ts";
import { addressOf, type Header, headerOf, loadExport } from "./load.ts";

const BAR_WIDTH = 30;

async function targetOf(host: MemoryHost, header: Header, given: unknown): Promise<Chat> {
  const address = given === undefined ? addressOf(header) : setting.id().safeParse(given).data;
  if (!address) throw new SetupError("Name the chat to load it into, with --chat and its numeric id.");
  return host.chat(address);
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
  await statOf(path);
  const header = await headerOf(path);
  const chat = await targetOf(host, header, chatOption);
  const index = new MessageIndex(new AbortController().signal);
  const { added, known, unreadable } = await loadExport(chat, index, { path, header }, showProgress);
  showProgress(1);

  console.log(`Imported ${added} messages into chat ${chat.address}; ${known} were already there.`);
  if (unreadable) console.log(`Skipped ${unreadable} that have no readable id, date or text.`);
}

export const importCommand: CliCommand<typeof config> = {
  usage: "import <file>",
  description: "load a Telegram Desktop JSON export into a chat's memory",
  options: { "--chat <id>": "the chat to load it into, if not the one it was exported from" },
  run: (host, [file = ""], options) => importFile(host, file, options.chat),
};

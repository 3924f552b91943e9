// Telegram also reports an edit when nothing has changed, as after a reaction, and no field says so.

import { createHash } from "node:crypto";
import type { Message } from "../api/events.ts";
import type { HistoryEntry } from "../api/history.ts";
import type { Conversation } from "../chats/conversation.ts";
import { HOUR } from "../lib/time.ts";
import type { Store } from "../store/index.ts";
import { isSameFile, withWords } from "./perception.ts";

const COMMANDS_OWNER = "skald.commands";
const COMMANDS_KEPT = 50;
/** A command that is not on record counts as newly typed only for so long. */
const FRESH = HOUR;

/** The edited message as the history would have it, or undefined if that is what it has. */
export function changeTo(stored: HistoryEntry, message: Message, conversation: Conversation): Message | undefined {
  const before = stored.attachments ?? [];
  // An album was stored as one message, and the edit shows only one of its items.
  const files = message.albumId ? before.map(({ words: _, ...file }) => file) : message.attachments;
  const edited = withWords({ ...message, attachments: files, albumItems: stored.albumItems }, before);
  const hasSameFiles =
    files.length === before.length && files.every((file) => before.some((other) => isSameFile(file, other)));
  return hasSameFiles && conversation.redact(edited.text) === stored.text ? undefined : edited;
}

/** Notes the wording of a command that can be corrected. False if that wording has been run already. */
export async function isNewWording(
  store: Store,
  { chatId }: Conversation,
  { id, text, date }: Message,
): Promise<boolean> {
  const storage = store.storage(chatId, COMMANDS_OWNER);
  const digest = createHash("sha256").update(text).digest("base64url").slice(0, 8);
  const recent = (await storage.get<[id: number, digest: string][]>("recent")) ?? [];
  const known = recent.find(([other]) => other === id)?.[1];
  if (known ? known === digest : Date.now() - date > FRESH) return false;
  await storage.set("recent", [...recent.filter(([other]) => other !== id), [id, digest]].slice(-COMMANDS_KEPT));
  return true;
}

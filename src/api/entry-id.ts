// For tools that the model points at a message.
import * as z from "zod";
import type { HistoryEntry } from "./history.ts";
import type { Chat } from "./scope.ts";

const WRITTEN = /^(?:id=|msg:|#)?h?(\d{1,15})$/i;

/** How the model is shown a history entry's id. The letter keeps it from being taken for a member's or a memory's. */
export function writtenId(id: number): string {
  return `id=h${id}`;
}

/** A parameter for a history entry's id, however the model writes it. What is no id becomes 0, which no entry has. */
export const entryId: z.ZodType<number> = z
  .preprocess((value) => (typeof value === "number" ? String(value) : value), z.string())
  .transform((text) => Number(WRITTEN.exec(text.normalize("NFKC").trim())?.[1] ?? 0));

/** The entry of a message that the bot can act on. Otherwise it throws, in words for the model. */
export async function postedEntry(chat: Chat, id: number): Promise<HistoryEntry & { messageId: number }> {
  const [entry] = await chat.history.get([id]);
  if (!entry) throw new Error("this chat has no message with that id. Give the id= of a message, not of a member.");
  const { messageId = 0, imported } = entry;
  // One from before a move has a negative number.
  if (imported || messageId <= 0)
    throw new Error(
      "that message is out of the bot's reach: it is imported, older than the group's upgrade, or unsent.",
    );
  return { ...entry, messageId };
}

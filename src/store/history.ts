import type { Insertable, Selectable } from "kysely";
import type { Attachment, Sender } from "../channels/events.ts";
import type { AssistantMessage } from "../models/model.ts";
import type { Conversation } from "./outbox.ts";
import type { Db, Tables } from "./tables.ts";

/** One line of a chat's past. */
export interface HistoryEntry {
  /** Grows in the order in which entries were stored. */
  id: number;
  threadId: number;
  /** The channel's id for it, where there is one. */
  messageId?: number;
  role: "user" | "assistant";
  sender: Sender;
  text: string;
  date: number;
  /** Why the router answered it or did not. */
  reason?: string;
  attachments?: Attachment[];
  quote?: { sender: Sender; text: string };
  forwardedFrom?: string;
  /** For an answer: the tool rounds that led to it, and the reasoning state that came with it. */
  rounds?: AssistantMessage[];
  state?: AssistantMessage["state"];
}

export type NewEntry = Omit<HistoryEntry, "id"> & { chatId: number };

function toRow(entry: NewEntry): Insertable<Tables["messages"]> {
  const { chatId, threadId, messageId, role, sender, text, date, reason, ...rest } = entry;
  const details = JSON.stringify(rest);
  return {
    chat_id: chatId,
    thread_id: threadId,
    message_id: messageId ?? null,
    role,
    sender_id: sender.id,
    sender_name: sender.name,
    sender_kind: sender.kind,
    text,
    details: details === "{}" ? null : details,
    reason: reason ?? null,
    date,
  };
}

function toEntry(row: Selectable<Tables["messages"]>): HistoryEntry {
  return {
    id: row.id,
    threadId: row.thread_id,
    messageId: row.message_id ?? undefined,
    role: row.role,
    sender: { id: row.sender_id, name: row.sender_name, kind: row.sender_kind },
    text: row.text,
    date: row.date,
    reason: row.reason ?? undefined,
    ...(row.details && JSON.parse(row.details)),
  };
}

export class HistoryStore {
  constructor(private readonly db: Db) {}

  /** Stores entries, skipping messages that are already there. */
  async add(entries: NewEntry[]): Promise<void> {
    if (!entries.length) return;
    await this.db
      .insertInto("messages")
      .values(entries.map(toRow))
      .onConflict((conflict) => conflict.doNothing())
      .execute();
  }

  /** Stores a message, or its new wording in the place that it already has. */
  async put(entry: NewEntry): Promise<HistoryEntry> {
    const row = toRow(entry);
    const { text, details, reason } = row;
    const stored = await this.db
      .insertInto("messages")
      .values(row)
      .onConflict((conflict) => conflict.columns(["chat_id", "message_id"]).doUpdateSet({ text, details, reason }))
      .returning("id")
      .executeTakeFirstOrThrow();
    return { ...entry, id: stored.id };
  }

  async byMessageId(chatId: number, messageId: number): Promise<HistoryEntry | undefined> {
    const row = await this.db
      .selectFrom("messages")
      .selectAll()
      .where("chat_id", "=", chatId)
      .where("message_id", "=", messageId)
      .executeTakeFirst();
    return row && toEntry(row);
  }

  /** Where the window that the model sees begins, and where the last /reset was. Both are entry ids. */
  async bounds({ chatId, threadId }: Conversation): Promise<{ windowAfter: number; resetAfter: number }> {
    const row = await this.db
      .selectFrom("conversations")
      .select(["window_after as windowAfter", "reset_after as resetAfter"])
      .where("chat_id", "=", chatId)
      .where("thread_id", "=", threadId)
      .executeTakeFirst();
    return row ?? { windowAfter: 0, resetAfter: 0 };
  }

  /** The newest entries of a conversation after an id, oldest first. */
  async latest({ chatId, threadId }: Conversation, limit: number, after = 0): Promise<HistoryEntry[]> {
    const rows = await this.db
      .selectFrom("messages")
      .selectAll()
      .where("chat_id", "=", chatId)
      .where("thread_id", "=", threadId)
      .where("id", ">", after)
      .orderBy("id", "desc")
      .limit(limit)
      .execute();
    return rows.reverse().map(toEntry);
  }

  async moveWindow(conversation: Conversation, after: number): Promise<void> {
    await this.#setBounds(conversation, { window_after: after });
  }

  async reset(conversation: Conversation): Promise<void> {
    const [last] = await this.latest(conversation, 1);
    if (last) await this.#setBounds(conversation, { window_after: last.id, reset_after: last.id });
  }

  async #setBounds(
    { chatId, threadId }: Conversation,
    bounds: { window_after: number; reset_after?: number },
  ): Promise<void> {
    await this.db
      .insertInto("conversations")
      .values({ chat_id: chatId, thread_id: threadId, reset_after: 0, ...bounds })
      .onConflict((conflict) => conflict.columns(["chat_id", "thread_id"]).doUpdateSet(bounds))
      .execute();
  }
}

import { sql } from "kysely";
import type { ConversationKey } from "../api/events.ts";
import { deleteInSteps } from "./steps.ts";
import type { Db } from "./tables.ts";

/** A message with buttons on a channel that cannot show them, or cannot edit it. */
export interface StoredScreen {
  /** The first message of the series that this one continues, which is what an edit would have kept. */
  id: number;
  /** The data of each numbered button. */
  buttons: string[];
  /** Nothing has been said to the bot since, so a bare number means one of its buttons. */
  awaited: boolean;
}

export class ScreenStore {
  constructor(private readonly db: Db) {}

  /** The buttons of the messages that it replaces stop working. */
  async add(
    { chatId, threadId }: ConversationKey,
    messageId: number,
    screen: Omit<StoredScreen, "awaited">,
  ): Promise<void> {
    const earlier = this.db.updateTable("skald_screens").where("chat_id", "=", chatId);
    await earlier.set({ buttons: "[]" }).where("screen_id", "=", screen.id).execute();
    const row = { chat_id: chatId, thread_id: threadId, message_id: messageId, screen_id: screen.id };
    await this.db
      .insertInto("skald_screens")
      .values({ ...row, buttons: JSON.stringify(screen.buttons), awaited: 1, created_at: Date.now() })
      .execute();
  }

  /** The screen that a message shows, or without one, the conversation's newest. */
  async find({ chatId, threadId }: ConversationKey, messageId?: number): Promise<StoredScreen | undefined> {
    const which = messageId === undefined ? { thread_id: threadId } : { message_id: messageId };
    const row = await this.db
      .selectFrom("skald_screens")
      .selectAll()
      .where((where) => where.and({ chat_id: chatId, ...which }))
      .orderBy("id", "desc")
      .limit(1)
      .executeTakeFirst();
    return row && { id: row.screen_id, buttons: JSON.parse(row.buttons), awaited: row.awaited === 1 };
  }

  async stopAwaiting({ chatId, threadId }: ConversationKey): Promise<void> {
    const awaited = { chat_id: chatId, thread_id: threadId, awaited: 1 as const };
    await this.db
      .updateTable("skald_screens")
      .set({ awaited: 0 })
      .where((where) => where.and(awaited))
      .execute();
  }

  async prune(before: number): Promise<void> {
    await deleteInSteps(this.db, { table: "skald_screens", by: ["id"] }, sql`created_at < ${before}`);
  }
}

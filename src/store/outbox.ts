import type { Insertable } from "kysely";
import { sql } from "kysely";
import type { KeyboardButton } from "../api/channel.ts";
import type { ChatAddress, ConversationKey } from "../api/events.ts";
import type { RichText } from "../lib/text/rich-text.ts";
import { precompiled } from "./precompiled.ts";
import type { Db, Tables } from "./tables.ts";

export type Delivery =
  | {
      type: "text";
      content: RichText;
      keyboard?: KeyboardButton[][];
      replyTo?: number;
      /** A message to edit. If that cannot be done, the text is sent as a new one. */
      replaces?: number;
      /** To be stored once the message has its id. */
      screen?: { id?: number; buttons: string[] };
    }
  | { type: "file"; name: string; bytes: Uint8Array; replyTo?: number }
  | { type: "delete"; messageId: number }
  | { type: "reaction"; messageId: number; emoji: string }
  | GuestAnswer;

/** The answer to a guest query, or an edit of an earlier one. */
export type GuestAnswer = { type: "guest"; queryId: string; inlineId?: string; content: RichText };

/** The job that deliveries come from. With `isAnswer` they are the parts of one answer, which /stop can cut short. */
export interface Origin {
  turnId?: number;
  isAnswer?: boolean;
}

export interface OutboxRow extends ChatAddress {
  id: number;
  chatId: number;
  delivery: Delivery;
  turnId: number | null;
  attempts: number;
  createdAt: number;
}

function unsent(db: Db) {
  return db.selectFrom("outbox").where("payload", "is not", null);
}

const insert = precompiled((db: Db, row: Insertable<Tables["outbox"]>) => db.insertInto("outbox").values(row));

const next = precompiled((db: Db, chatId: number) =>
  unsent(db)
    .innerJoin("chats", "chats.id", "outbox.chat_id")
    .select([
      "outbox.id",
      "chat_id as chatId",
      "channel",
      "kind",
      "chats.address",
      "outbox.address as madeFor",
      "thread_id as threadId",
      "turn_id as turnId",
      "attempts",
      "outbox.created_at as createdAt",
      "payload",
      "bytes",
    ])
    .where("chat_id", "=", chatId)
    .orderBy("outbox.id")
    .limit(sql.lit(1)),
);

const finish = precompiled((db: Db, { id, message_id }: { id: number; message_id: number | null }) =>
  db.updateTable("outbox").set({ payload: null, bytes: null, message_id }).where("id", "=", id),
);

export class OutboxStore {
  constructor(private readonly db: Db) {}

  async add(
    { chatId, threadId, address }: ConversationKey & { address?: number },
    deliveries: Delivery[],
    { turnId, isAnswer }: Origin = {},
  ): Promise<void> {
    for (const [index, delivery] of deliveries.entries()) {
      await insert(this.db, {
        chat_id: chatId,
        thread_id: threadId,
        address,
        payload: JSON.stringify({ ...delivery, bytes: undefined }),
        bytes: "bytes" in delivery ? Buffer.from(delivery.bytes) : null,
        turn_id: turnId ?? null,
        continues: isAnswer && index > 0 ? 1 : 0,
        created_at: Date.now(),
      });
    }
  }

  async next(chatId: number): Promise<OutboxRow | undefined> {
    const [found] = await next(this.db, chatId);
    if (!found?.payload) return undefined;
    const { payload, bytes, madeFor, ...row } = found;
    // After a move to a supergroup, the ids in it would name other messages.
    const stale = madeFor !== null &&
      madeFor !== row.address && { replyTo: undefined, replaces: undefined, messageId: 0 };
    return { ...row, delivery: { ...JSON.parse(payload), ...(bytes && { bytes }), ...stale } };
  }

  async depth(): Promise<number> {
    const counting = unsent(this.db).select(({ fn }) => fn.countAll<number>().as("count"));
    return (await counting.executeTakeFirstOrThrow()).count;
  }

  async busyChats(channel: string): Promise<number[]> {
    const own = unsent(this.db).innerJoin("chats", "chats.id", "outbox.chat_id").where("channel", "=", channel);
    return (await own.select("chat_id").distinct().execute()).map((row) => row.chat_id);
  }

  async guestAnswers(): Promise<{ id: number; delivery: GuestAnswer }[]> {
    const own = unsent(this.db).innerJoin("chats", "chats.id", "outbox.chat_id").where("kind", "=", "guest");
    const rows = await own.select(["outbox.id", "payload"]).execute();
    return rows
      .map(({ id, payload }) => ({ id, delivery: JSON.parse(payload ?? "{}") }))
      .filter(({ delivery }) => delivery.type === "guest");
  }

  async replace(id: number, delivery: GuestAnswer): Promise<void> {
    await this.db
      .updateTable("outbox")
      .set({ payload: JSON.stringify(delivery) })
      .where("id", "=", id)
      .execute();
  }

  async finish(id: number, messageId?: number): Promise<void> {
    await finish(this.db, { id, message_id: messageId ?? null });
  }

  async countAttempt({ id, attempts }: OutboxRow): Promise<void> {
    await this.db
      .updateTable("outbox")
      .set({ attempts: attempts + 1 })
      .where("id", "=", id)
      .execute();
  }

  async dropWaiting(chatId: number): Promise<void> {
    await this.db.deleteFrom("outbox").where("chat_id", "=", chatId).where("payload", "is not", null).execute();
  }

  /** Drops the unsent later parts of the first long answer that is on its way. True if there was one. */
  async cutAnswerShort({ chatId, threadId }: ConversationKey): Promise<boolean> {
    const later = { chat_id: chatId, thread_id: threadId, continues: 1 as const };
    const parts = unsent(this.db).where((where) => where.and(later));
    const first = parts.select("turn_id").orderBy("id").limit(1);
    // The rows stay, since /why must still find the turn of a part that is being sent at this moment.
    const dropped = this.db.updateTable("outbox").set({ payload: null, bytes: null });
    const result = await dropped.where("id", "in", parts.select("id").where("turn_id", "=", first)).executeTakeFirst();
    return result.numUpdatedRows > 0;
  }

  /** The turn that one of the bot's messages came from. */
  async turnOf(chatId: number, messageId: number): Promise<number | undefined> {
    const row = await this.db
      .selectFrom("outbox")
      .select("turn_id")
      .where("chat_id", "=", chatId)
      .where("message_id", "=", messageId)
      .executeTakeFirst();
    return row?.turn_id ?? undefined;
  }

  async prune(before: number): Promise<void> {
    await this.db.deleteFrom("outbox").where("payload", "is", null).where("created_at", "<", before).execute();
  }
}

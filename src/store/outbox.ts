import { type Insertable, sql } from "kysely";
import type { Delivery } from "../api/channel.ts";
import { precompiled } from "./precompiled.ts";
import type { Db, Tables } from "./tables.ts";

export interface Conversation {
  chatId: number;
  threadId: number;
}

export interface Parcel {
  id: number;
  address: number;
  threadId: number;
  delivery: Delivery;
  turnId: number | null;
  attempts: number;
  createdAt: number;
}

const insert = precompiled((db: Db, row: Insertable<Tables["outbox"]>) => db.insertInto("outbox").values(row));

const next = precompiled((db: Db, chatId: number) =>
  db
    .selectFrom("outbox")
    .innerJoin("chats", "chats.id", "outbox.chat_id")
    .select([
      "outbox.id",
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
    .where("payload", "is not", null)
    .orderBy("outbox.id")
    .limit(sql.lit(1)),
);

const finish = precompiled((db: Db, { id, message_id }: { id: number; message_id: number | null }) =>
  db.updateTable("outbox").set({ payload: null, bytes: null, message_id }).where("id", "=", id),
);

export class OutboxStore {
  constructor(private readonly db: Db) {}

  async add(
    { chatId, threadId, address }: Conversation & { address?: number },
    deliveries: Delivery[],
    turnId?: number,
  ): Promise<void> {
    for (const delivery of deliveries) {
      const bytes = "bytes" in delivery ? Buffer.from(delivery.bytes) : null;
      const payload = JSON.stringify({ ...delivery, bytes: undefined });
      await insert(this.db, {
        chat_id: chatId,
        thread_id: threadId,
        address,
        payload,
        bytes,
        turn_id: turnId ?? null,
        created_at: Date.now(),
      });
    }
  }

  async next(chatId: number): Promise<Parcel | undefined> {
    const [row] = await next(this.db, chatId);
    if (!row?.payload) return undefined;
    const { payload, bytes, madeFor, ...parcel } = row;
    // After a move to a supergroup, the ids in it would name other messages.
    const stale = madeFor !== null &&
      madeFor !== parcel.address && { replyTo: undefined, replaces: undefined, messageId: 0 };
    return { ...parcel, delivery: { ...JSON.parse(payload), ...(bytes && { bytes }), ...stale } };
  }

  async depth(): Promise<number> {
    const waiting = this.db.selectFrom("outbox").where("payload", "is not", null);
    return (await waiting.select(({ fn }) => fn.countAll<number>().as("count")).executeTakeFirstOrThrow()).count;
  }

  async busyChats(): Promise<number[]> {
    const rows = await this.db
      .selectFrom("outbox")
      .select("chat_id")
      .distinct()
      .where("payload", "is not", null)
      .execute();
    return rows.map((row) => row.chat_id);
  }

  async finish(id: number, messageId?: number): Promise<void> {
    await finish(this.db, { id, message_id: messageId ?? null });
  }

  async countAttempt({ id, attempts }: Parcel): Promise<void> {
    await this.db
      .updateTable("outbox")
      .set({ attempts: attempts + 1 })
      .where("id", "=", id)
      .execute();
  }

  async dropWaiting(chatId: number): Promise<void> {
    await this.db.deleteFrom("outbox").where("chat_id", "=", chatId).where("payload", "is not", null).execute();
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

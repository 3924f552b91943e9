import type { Insertable } from "kysely";
import { sql } from "kysely";
import type { KeyboardButton } from "../api/channel.ts";
import type { ChatAddress, ConversationKey } from "../api/events.ts";
import type { ChatAction, PollDraft } from "../api/group.ts";
import type { Block } from "../lib/text/blocks.ts";
import type { RichText } from "../lib/text/rich-text.ts";
import { precompiled } from "./precompiled.ts";
import { deleteInSteps } from "./steps.ts";
import type { Db, Tables } from "./tables.ts";

export type Delivery =
  | {
      type: "text";
      content: RichText;
      /** The same message, for a channel that can draw it. */
      blocks?: Block[];
      keyboard?: KeyboardButton[][];
      replyTo?: number;
      /** See `SendOptions.notify`. */
      notify?: number;
      /** A message to edit. If that cannot be done, the text is sent as a new one. */
      replaces?: number;
      /** The entry of the history that it shows. */
      entryId?: number;
      /** To be stored once the message has its id. */
      screen?: { id?: number; buttons: string[] };
      /** How long the bot is seen typing before it is sent. */
      pauseMs?: number;
    }
  /** With `spoken` it is a voice note, and those are its words. */
  | { type: "file"; name: string; bytes: Uint8Array; replyTo?: number; spoken?: RichText; entryId?: number }
  | { type: "sticker"; stickerId: string; replyTo?: number }
  | { type: "poll"; draft: PollDraft; entryId: number; replyTo?: number }
  /** One that somebody asked for, and hears the outcome of. The next two may fail in silence. */
  | { type: "action"; action: QueuedAction }
  | { type: "delete"; messageId: number }
  | { type: "reaction"; messageId: number; emoji: string }
  | GuestAnswer;

export type QueuedAction = ChatAction | { type: "closePoll"; messageId: number };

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
  failingSince: number | null;
  /** Not 0 for a file that has been put aside until that time. */
  retryAt: number;
  createdAt: number;
}

/** After a move to a supergroup, the ids in a delivery would name other messages. */
function afterMove(delivery: Delivery): Delivery {
  if (delivery.type === "action") return { ...delivery, action: Object.assign(delivery.action, { messageId: 0 }) };
  return Object.assign(delivery, { replyTo: undefined, replaces: undefined, messageId: 0 });
}

function unsent(db: Db) {
  return db.selectFrom("outbox").where("payload", "is not", null);
}

const insert = precompiled((db: Db, row: Insertable<Tables["outbox"]>) =>
  db.insertInto("outbox").values(row).returning("id"),
);

const next = precompiled((db: Db, { chatId, now }: { chatId: number; now: number }) =>
  db
    .selectFrom("outbox")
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
      "failing_since as failingSince",
      "retry_at as retryAt",
      "outbox.created_at as createdAt",
      "payload",
      "bytes",
    ])
    // Chosen by the index alone, since sorting whole rows would read every file that waits.
    .where(
      "outbox.id",
      "=",
      unsent(db)
        .select("id")
        .where("chat_id", "=", chatId)
        .orderBy(sql`case when retry_at > ${now} then retry_at else 0 end`)
        .orderBy("id")
        .limit(sql.lit(1)),
    ),
);

const finish = precompiled((db: Db, { id, message_id }: { id: number; message_id: number | null }) =>
  db.updateTable("outbox").set({ payload: null, bytes: null, message_id }).where("id", "=", id),
);

export class OutboxStore {
  constructor(private readonly db: Db) {}

  /** Returns the id of the last row. */
  async add(
    { chatId, threadId, address }: ConversationKey & { address?: number },
    deliveries: Delivery[],
    { turnId, isAnswer }: Origin = {},
  ): Promise<number> {
    let last = 0;
    for (const [index, delivery] of deliveries.entries()) {
      const [row] = await insert(this.db, {
        chat_id: chatId,
        thread_id: threadId,
        address,
        payload: JSON.stringify({ ...delivery, bytes: undefined }),
        bytes: "bytes" in delivery ? Buffer.from(delivery.bytes) : null,
        turn_id: turnId ?? null,
        continues: isAnswer && index > 0 && delivery.type !== "delete" ? 1 : 0,
        created_at: Date.now(),
      });
      last = row?.id ?? last;
    }
    return last;
  }

  /** The oldest that is due, or else the one that is due soonest. */
  async next(chatId: number): Promise<OutboxRow | undefined> {
    const [found] = await next(this.db, { chatId, now: Date.now() });
    if (!found?.payload) return undefined;
    const { payload, bytes, madeFor, ...row } = found;
    const delivery: Delivery = { ...JSON.parse(payload), ...(bytes && { bytes }) };
    return { ...row, delivery: madeFor === null || madeFor === row.address ? delivery : afterMove(delivery) };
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

  async countAttempt({ id, attempts, failingSince }: OutboxRow, retry_at = 0): Promise<void> {
    const change = { attempts: attempts + 1, failing_since: failingSince ?? Date.now(), retry_at };
    await this.db.updateTable("outbox").set(change).where("id", "=", id).execute();
  }

  async refuse(id: number, refusal: string): Promise<void> {
    await this.db.updateTable("outbox").set({ payload: null, bytes: null, refusal }).where("id", "=", id).execute();
  }

  async outcomeOf(id: number): Promise<{ isWaiting: boolean; refusal?: string }> {
    const row = await this.db
      .selectFrom("outbox")
      .select(["payload", "refusal"])
      .where("id", "=", id)
      .executeTakeFirst();
    if (!row) return { isWaiting: false, refusal: "the bot can no longer write to this chat" };
    return { isWaiting: row.payload !== null, refusal: row.refusal ?? undefined };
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
    await deleteInSteps(this.db, { table: "outbox", by: ["id"] }, sql`payload is null and created_at < ${before}`);
  }
}

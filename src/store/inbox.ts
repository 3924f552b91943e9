import type { Insertable, Selectable } from "kysely";
import { sql } from "kysely";
import type { ConversationKey } from "../api/events.ts";
import { batchesOf, precompiled } from "./precompiled.ts";
import { deleteInSteps } from "./steps.ts";
import type { Db, Tables } from "./tables.ts";

/** In the order of the numbers that the tables hold. */
export const LANE_KINDS = ["plain", "urgent", "background"] as const;
export type LaneKind = (typeof LANE_KINDS)[number];

/** A queue of events. Each conversation has a plain one and an urgent one, and each chat one for background work. */
export interface Lane extends ConversationKey {
  kind: LaneKind;
}

export type InboxRow = Omit<Selectable<Tables["inbox"]>, "payload"> & { payload: string };
export type NewInboxRow = Insertable<Tables["inbox"]>;
export type LaneHead = Pick<InboxRow, "id" | "order_key">;

type LaneKey = { chat_id: number; thread_id?: number; lane: number };
type RowChange = Partial<Pick<Selectable<Tables["inbox"]>, "payload" | "progress" | "failures">>;

export function laneNumber(kind: LaneKind): number {
  return LANE_KINDS.indexOf(kind);
}

export function laneOf({ chat_id: chatId, thread_id, lane }: Required<LaneKey>): Lane {
  const kind = LANE_KINDS[lane] ?? "plain";
  return { chatId, threadId: kind === "background" ? 0 : thread_id, kind };
}

function keyOf({ chatId, threadId, kind }: Lane): LaneKey {
  return { chat_id: chatId, ...(kind !== "background" && { thread_id: threadId }), lane: laneNumber(kind) };
}

function unfinished(db: Db) {
  return db.selectFrom("inbox").where("payload", "is not", null);
}

function waitingIn(db: Db, lane: LaneKey) {
  return unfinished(db).where((where) => where.and(lane));
}

function starting(db: Db) {
  return db
    .updateTable("inbox")
    .set((row) => ({ starts: row("starts", "+", 1) }))
    .returningAll();
}

const insert = precompiled((db: Db, rows: NewInboxRow[]) =>
  db
    .insertInto("inbox")
    .values(rows)
    .onConflict((conflict) => conflict.column("key").doNothing())
    .returning(["key", "id"]),
);

const busyChats = precompiled((db: Db, chatIds: number[]) =>
  unfinished(db)
    .select("chat_id")
    .distinct()
    .where("chat_id", "in", chatIds)
    .where("lane", "!=", laneNumber("background")),
);

const startNext = precompiled((db: Db, lane: LaneKey) =>
  starting(db).where("id", "=", waitingIn(db, lane).select("id").orderBy("id").limit(sql.lit(1))),
);

const waiting = precompiled((db: Db, { after, limit, ...lane }: LaneKey & { after: number; limit: number }) =>
  waitingIn(db, lane).selectAll().where("id", ">", after).orderBy("id").limit(sql<number>`${limit} + 0`),
);

const heads = precompiled((db: Db, { limit, ...lane }: LaneKey & { limit: number }) =>
  waitingIn(db, lane)
    .select(({ fn }) => ["order_key", fn.min("id").as("id")])
    .groupBy("order_key")
    .orderBy("id")
    .limit(sql<number>`${limit} + 0`),
);

const holdIfMine = precompiled((db: Db, key: { id: number; starts: number }) =>
  unfinished(db)
    .select("id")
    .where((where) => where.and(key))
    .forUpdate(),
);

const update = precompiled((db: Db, { id, ...change }: { id: number } & RowChange) =>
  db.updateTable("inbox").set(change).where("id", "=", id).where("payload", "is not", null),
);

export class InboxStore {
  constructor(private readonly db: Db) {}

  /** Returns the ids of the rows that were new, by key. */
  async add(rows: NewInboxRow[]): Promise<Map<string, number>> {
    const ids = new Map<string, number>();
    for (const batch of batchesOf(rows)) for (const { key, id } of await insert(this.db, batch)) ids.set(key, id);
    return ids;
  }

  /** Those of the chats in which an event is waiting or running, background work aside. */
  async busyChats(chatIds: number[]): Promise<Set<number>> {
    const busy = new Set<number>();
    for (const batch of batchesOf(chatIds)) for (const row of await busyChats(this.db, batch)) busy.add(row.chat_id);
    return busy;
  }

  /** A channel's lanes with work in them, or only those with work that has never been started. */
  async busyLanes(channel: string, { unstarted = false } = {}): Promise<Lane[]> {
    const rows = await unfinished(this.db)
      .innerJoin("chats", "chats.id", "inbox.chat_id")
      .select(["chat_id", "thread_id", "lane"])
      .distinct()
      .where("channel", "=", channel)
      .$if(unstarted, (query) => query.where("starts", "=", 0))
      .execute();
    return rows.map(laneOf);
  }

  async depth(): Promise<number> {
    const counting = unfinished(this.db).select(({ fn }) => fn.countAll<number>().as("count"));
    return (await counting.executeTakeFirstOrThrow()).count;
  }

  async unfinished(): Promise<InboxRow[]> {
    return (await unfinished(this.db).selectAll().execute()) as InboxRow[];
  }

  /** Those behind one, oldest first. */
  async waiting(lane: Lane, after: number, limit: number): Promise<InboxRow[]> {
    return (await waiting(this.db, { ...keyOf(lane), after, limit })) as InboxRow[];
  }

  /** The oldest event of each order key in a lane, oldest first. */
  heads(lane: Lane, limit: number): Promise<LaneHead[]> {
    return heads(this.db, { ...keyOf(lane), limit });
  }

  /** When the oldest unfinished event with that order key came. */
  async waitingSince(lane: Lane, orderKey: string): Promise<number | undefined> {
    const alike = waitingIn(this.db, keyOf(lane)).where("order_key", "=", orderKey);
    return (await alike.select("created_at").orderBy("id").limit(1).executeTakeFirst())?.created_at;
  }

  /** The lane's oldest event, counted as started. */
  async startNext(lane: Lane): Promise<InboxRow | undefined> {
    return (await startNext(this.db, keyOf(lane)))[0] as InboxRow | undefined;
  }

  async start(id: number): Promise<InboxRow | undefined> {
    const started = starting(this.db).where("id", "=", id).where("payload", "is not", null);
    return (await started.executeTakeFirst()) as InboxRow | undefined;
  }

  async update(id: number, { payload, progress, failures }: RowChange): Promise<void> {
    await update(this.db, { id, payload, progress, failures });
  }

  /** On PostgreSQL. Holds the row for the transaction. False if another worker has started it since, or finished it. */
  async isStillMine({ id, starts }: Pick<InboxRow, "id" | "starts">): Promise<boolean> {
    return (await holdIfMine(this.db, { id, starts })).length > 0;
  }

  async finish(id: number): Promise<void> {
    await this.update(id, { payload: null, progress: null });
  }

  /** What came before an event in its conversation's plain lane, and is running or was asked by the sender. */
  interruptible(
    conversation: ConversationKey,
    before: number,
    senderId: number,
  ): Promise<Pick<InboxRow, "id" | "starts" | "sender_id">[]> {
    return waitingIn(this.db, keyOf({ ...conversation, kind: "plain" }))
      .select(["id", "starts", "sender_id"])
      .where("id", "<", before)
      .where((where) => where.or([where("starts", ">", 0), where("sender_id", "=", senderId)]))
      .execute();
  }

  async mark(ids: number[], how: Interruption): Promise<void> {
    for (const batch of batchesOf(ids))
      await this.db.updateTable("inbox").set(how, 1).where("id", "in", batch).execute();
  }

  /** The unfinished events that /stop or /cancel has marked. */
  marked(): Promise<Pick<InboxRow, "id" | Interruption>[]> {
    const marked = unfinished(this.db).where((where) => where("stopped", "=", 1).or("cancelled", "=", 1));
    return marked.select(["id", "stopped", "cancelled"]).execute();
  }

  async prune(before: number): Promise<void> {
    await deleteInSteps(this.db, { table: "inbox", by: ["id"] }, sql`payload is null and created_at < ${before}`);
  }
}

/** /stop ends any job. /cancel ends only one that takes a typed answer. */
export type Interruption = "stopped" | "cancelled";

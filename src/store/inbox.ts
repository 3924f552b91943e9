import { type Insertable, type Selectable, sql } from "kysely";
import { batchesOf, precompiled } from "./precompiled.ts";
import type { Db, Tables } from "./tables.ts";

/** A queue of events that are handled one at a time. Each conversation has a plain one and an urgent one. */
export interface Lane {
  chatId: number;
  threadId: number;
  urgent: boolean;
}

export type InboxRow = Omit<Selectable<Tables["inbox"]>, "payload"> & { payload: string };
export type NewInboxRow = Insertable<Tables["inbox"]>;

type LaneKey = Pick<InboxRow, "chat_id" | "thread_id" | "urgent">;
type RowChange = Partial<Pick<Selectable<Tables["inbox"]>, "payload" | "progress" | "failures">>;

function keyOf({ chatId, threadId, urgent }: Lane): LaneKey {
  return { chat_id: chatId, thread_id: threadId, urgent: urgent ? 1 : 0 };
}

function waitingIn(db: Db, lane: LaneKey) {
  return db
    .selectFrom("inbox")
    .where((where) => where.and(lane))
    .where("payload", "is not", null)
    .orderBy("id");
}

const insert = precompiled((db: Db, rows: NewInboxRow[]) =>
  db
    .insertInto("inbox")
    .values(rows)
    .onConflict((conflict) => conflict.column("key").doNothing())
    .returning("key"),
);

const busyLanes = precompiled((db: Db, chatIds: number[] | undefined) =>
  db
    .selectFrom("inbox")
    .select(["chat_id", "thread_id", "urgent"])
    .distinct()
    .where("payload", "is not", null)
    .$if(chatIds !== undefined, (query) => query.where("chat_id", "in", chatIds ?? [])),
);

const startNext = precompiled((db: Db, lane: LaneKey) =>
  db
    .updateTable("inbox")
    .set((row) => ({ starts: row("starts", "+", 1) }))
    .where("id", "=", waitingIn(db, lane).select("id").limit(sql.lit(1)))
    .returningAll(),
);

const update = precompiled((db: Db, { id, ...change }: { id: number } & RowChange) =>
  db.updateTable("inbox").set(change).where("id", "=", id).where("payload", "is not", null),
);

export class InboxStore {
  constructor(private readonly db: Db) {}

  /** Returns the keys that were new. */
  async add(rows: NewInboxRow[]): Promise<Set<string>> {
    const keys = new Set<string>();
    for (const batch of batchesOf(rows)) for (const { key } of await insert(this.db, batch)) keys.add(key);
    return keys;
  }

  async addOne(row: NewInboxRow): Promise<number> {
    return (await this.db.insertInto("inbox").values(row).returning("id").executeTakeFirstOrThrow()).id;
  }

  /** The lanes with work in them, of these chats or of all. */
  async busyLanes(chatIds?: number[]): Promise<Lane[]> {
    const lanes: LaneKey[] = [];
    for (const batch of chatIds ? batchesOf(chatIds) : [undefined]) lanes.push(...(await busyLanes(this.db, batch)));
    return lanes.map((lane) => ({ chatId: lane.chat_id, threadId: lane.thread_id, urgent: lane.urgent === 1 }));
  }

  async depth(): Promise<number> {
    const waiting = this.db.selectFrom("inbox").where("payload", "is not", null);
    return (await waiting.select(({ fn }) => fn.countAll<number>().as("count")).executeTakeFirstOrThrow()).count;
  }

  async waiting(lane: Lane, limit: number): Promise<InboxRow[]> {
    return (await waitingIn(this.db, keyOf(lane)).selectAll().limit(limit).execute()) as InboxRow[];
  }

  /** The lane's oldest event, counted as started. */
  async startNext(lane: Lane): Promise<InboxRow | undefined> {
    return (await startNext(this.db, keyOf(lane)))[0] as InboxRow | undefined;
  }

  async update(id: number, { payload, progress, failures }: RowChange): Promise<void> {
    await update(this.db, { id, payload, progress, failures });
  }

  /** Holds the row for the transaction. False if another worker has started it since, or finished it. */
  async isStillMine({ id, starts }: Pick<InboxRow, "id" | "starts">): Promise<boolean> {
    const mine = this.db
      .updateTable("inbox")
      .set({ starts })
      .where((where) => where.and({ id, starts }));
    return (await mine.where("payload", "is not", null).executeTakeFirst()).numUpdatedRows > 0;
  }

  /** Those of the jobs that /stop has marked. */
  async stoppedAmong(ids: number[]): Promise<number[]> {
    const marked = this.db.selectFrom("inbox").select("id").where("stopped", "=", 1);
    return (await marked.where("id", "in", ids).execute()).map(({ id }) => id);
  }

  async finish(id: number): Promise<void> {
    await this.update(id, { payload: null, progress: null });
  }

  /**
   * Marks what is running in a conversation and what the sender has queued there, and returns their ids. It is called
   * while handling an urgent event, and spares whatever came after that.
   */
  async stop({ chatId, threadId }: Omit<Lane, "urgent">, senderId: number): Promise<number[]> {
    const targets = waitingIn(this.db, keyOf({ chatId, threadId, urgent: false }))
      .select("id")
      .where(
        "id",
        "<",
        waitingIn(this.db, keyOf({ chatId, threadId, urgent: true }))
          .select("id")
          .limit(1),
      )
      .where((where) => where.or([where("starts", ">", 0), where("sender_id", "=", senderId)]));
    const rows = await this.db
      .updateTable("inbox")
      .set({ stopped: 1 })
      .where("id", "in", targets)
      .returning("id")
      .execute();
    return rows.map(({ id }) => id);
  }

  async prune(before: number): Promise<void> {
    await this.db.deleteFrom("inbox").where("payload", "is", null).where("created_at", "<", before).execute();
  }
}

import type { Insertable, Selectable } from "kysely";
import type { Db, Tables } from "./tables.ts";

/** A queue of events that are handled one at a time. Each conversation has a plain one and an urgent one. */
export interface Lane {
  chatId: number;
  threadId: number;
  urgent: boolean;
}

export type InboxRow = Omit<Selectable<Tables["inbox"]>, "payload"> & { payload: string };
export type NewInboxRow = Insertable<Tables["inbox"]>;

export class InboxStore {
  constructor(private readonly db: Db) {}

  /** Returns the keys that were new. */
  async add(rows: NewInboxRow[]): Promise<Set<string>> {
    if (!rows.length) return new Set();
    const added = await this.db
      .insertInto("inbox")
      .values(rows)
      .onConflict((conflict) => conflict.column("key").doNothing())
      .returning("key")
      .execute();
    return new Set(added.map(({ key }) => key));
  }

  async addOne(row: NewInboxRow): Promise<number> {
    return (await this.db.insertInto("inbox").values(row).returning("id").executeTakeFirstOrThrow()).id;
  }

  /** The lanes with work in them, of these chats or of all. */
  async busyLanes(chatIds?: number[]): Promise<Lane[]> {
    const lanes = await this.db
      .selectFrom("inbox")
      .select(["chat_id", "thread_id", "urgent"])
      .distinct()
      .where("payload", "is not", null)
      .$if(chatIds !== undefined, (query) => query.where("chat_id", "in", chatIds ?? []))
      .execute();
    return lanes.map((lane) => ({ chatId: lane.chat_id, threadId: lane.thread_id, urgent: lane.urgent === 1 }));
  }

  async depth(): Promise<number> {
    const waiting = this.db.selectFrom("inbox").where("payload", "is not", null);
    return (await waiting.select(({ fn }) => fn.countAll<number>().as("count")).executeTakeFirstOrThrow()).count;
  }

  #waitingIn({ chatId, threadId, urgent }: Lane) {
    return this.db
      .selectFrom("inbox")
      .where("chat_id", "=", chatId)
      .where("thread_id", "=", threadId)
      .where("urgent", "=", urgent ? 1 : 0)
      .where("payload", "is not", null)
      .orderBy("id");
  }

  async waiting(lane: Lane, limit: number): Promise<InboxRow[]> {
    return (await this.#waitingIn(lane).selectAll().limit(limit).execute()) as InboxRow[];
  }

  /** The lane's oldest event, counted as started. */
  async startNext(lane: Lane): Promise<InboxRow | undefined> {
    const row = await this.db
      .updateTable("inbox")
      .set((row) => ({ starts: row("starts", "+", 1) }))
      .where("id", "=", this.#waitingIn(lane).select("id").limit(1))
      .returningAll()
      .executeTakeFirst();
    return row as InboxRow | undefined;
  }

  async update(id: number, change: Partial<Pick<InboxRow, "payload" | "progress" | "failures">>): Promise<void> {
    await this.db.updateTable("inbox").set(change).where("id", "=", id).where("payload", "is not", null).execute();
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
    await this.db.updateTable("inbox").set({ payload: null, progress: null }).where("id", "=", id).execute();
  }

  /**
   * Marks what is running in a conversation and what the sender has queued there, and returns their ids. It is called
   * while handling an urgent event, and spares whatever came after that.
   */
  async stop({ chatId, threadId }: Omit<Lane, "urgent">, senderId: number): Promise<number[]> {
    const targets = this.#waitingIn({ chatId, threadId, urgent: false })
      .select("id")
      .where("id", "<", this.#waitingIn({ chatId, threadId, urgent: true }).select("id").limit(1))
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

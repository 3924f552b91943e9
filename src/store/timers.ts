import type { Selectable } from "kysely";
import type { ConversationKey } from "../api/events.ts";
import type { DueTimer, Timer, TimerChange, Timers } from "../api/timers.ts";
import { laneNumber } from "./inbox.ts";
import type { Db, Tables } from "./tables.ts";

export type Due = ConversationKey & { id: number; at: number; lane: number; channel: string; owner: string };

function toTimer<Data>(row: Selectable<Tables["timers"]>): Timer<Data> {
  return { key: row.key, threadId: row.thread_id, at: row.due_at ?? undefined, data: JSON.parse(row.data) };
}

function toColumns({ at, data, urgent, background }: TimerChange) {
  return {
    lane: laneNumber(background ? "background" : urgent ? "urgent" : "plain"),
    due_at: at === undefined ? null : Math.round(at),
    data: JSON.stringify(data ?? null),
    job_id: null,
  };
}

export class TimerStore {
  constructor(private readonly db: Db) {}

  /** `onSet` hears of each new time, once it is stored. */
  of({ chatId, threadId }: ConversationKey, owner: string, onSet: (at: number) => void): Timers {
    const { db } = this;
    const scope = { chat_id: chatId, owner };
    return {
      async set(key, change) {
        const columns = toColumns(change);
        await db
          .insertInto("timers")
          .values({ ...scope, key, thread_id: threadId, ...columns })
          .onConflict((conflict) => conflict.columns(["chat_id", "owner", "key"]).doUpdateSet(columns))
          .execute();
        if (change.at !== undefined) onSet(change.at);
      },
      async delete(key) {
        const matching = db.deleteFrom("timers").where((where) => where.and({ ...scope, key }));
        return (await matching.executeTakeFirst()).numDeletedRows > 0;
      },
      async list<Data>() {
        const own = db.selectFrom("timers").where((where) => where.and(scope));
        return (await own.selectAll().orderBy("id").execute()).map(toTimer<Data>);
      },
    };
  }

  /** Timers due by `time` that have not fired, soonest first. Those of chats that the bot has left, or is muted in, wait. */
  dueBy(time: number): Promise<Due[]> {
    return this.db
      .selectFrom("timers")
      .innerJoin("chats", "chats.id", "timers.chat_id")
      .select(["timers.id", "due_at as at", "chat_id as chatId", "thread_id as threadId", "lane", "channel", "owner"])
      .$narrowType<{ at: number }>()
      .where("due_at", "<=", time)
      .where("job_id", "is", null)
      .where("gone", "=", 0)
      .where("muted_until", "<=", time)
      .orderBy("due_at")
      .execute();
  }

  /** Hands a timer to a job, unless it has changed or another job has it. */
  async claim({ id, at }: { id: number; at: number }, jobId: number): Promise<boolean> {
    const claimed = await this.db
      .updateTable("timers")
      .set({ job_id: jobId, last_job_id: jobId })
      .where((where) => where.and({ id, due_at: at }))
      .where("job_id", "is", null)
      .executeTakeFirst();
    return claimed.numUpdatedRows > 0;
  }

  /** The timer that a job was made for, unless it has been set again or deleted since. */
  async claimedBy(jobId: number): Promise<{ owner: string; timer: DueTimer } | undefined> {
    const row = await this.db.selectFrom("timers").selectAll().where("job_id", "=", jobId).executeTakeFirst();
    return row && { owner: row.owner, timer: toTimer(row) as DueTimer };
  }

  async settle(jobId: number, next: TimerChange | undefined): Promise<void> {
    if (next) await this.db.updateTable("timers").set(toColumns(next)).where("job_id", "=", jobId).execute();
    else await this.db.deleteFrom("timers").where("job_id", "=", jobId).execute();
  }

  async pause(jobId: number): Promise<void> {
    await this.db.updateTable("timers").set({ due_at: null, job_id: null }).where("job_id", "=", jobId).execute();
  }

  /** Pauses the timer, if there still is one, that an earlier job handled. */
  async pauseAfter(chatId: number, jobId: number): Promise<void> {
    const own = this.db.updateTable("timers").where("chat_id", "=", chatId);
    await own.set({ due_at: null, job_id: null }).where("last_job_id", "=", jobId).execute();
  }
}

import { sql } from "kysely";
import { precompiled } from "./precompiled.ts";
import type { Db } from "./tables.ts";

/** `count` uses every `ms`, as a bucket that starts full. A count of 0 means no limit. */
export interface Rate {
  count: number;
  ms: number;
}

type Taking = { key: string; now: number; interval: number; first: number; latest: number | undefined };

/** Moves a bucket's time on by one interval, unless that time is already past `latest`. */
const take = precompiled((db: Db, { key, now, interval, first, latest }: Taking) =>
  db
    .insertInto("limits")
    .values({ key, free_at: first })
    .onConflict((conflict) => {
      const free_at = sql<number>`case when limits.free_at > ${now} then limits.free_at else ${now} end + ${interval}`;
      const update = conflict.column("key").doUpdateSet({ free_at });
      return latest === undefined ? update : update.where("limits.free_at", "<=", latest);
    })
    .returning("free_at"),
);

const freeAt = precompiled((db: Db, key: string) => db.selectFrom("limits").select("free_at").where("key", "=", key));

/**
 * Rate limits and pauses, in the database so that they hold across restarts and processes.
 * A bucket is one number: the time at which it will be full again.
 */
export class LimitStore {
  constructor(private readonly db: Db) {}

  /** Takes a token if at least `spare` more remain after it. */
  async tryTake(key: string, rate: Rate, spare = 0): Promise<boolean> {
    if (!rate.count) return true;
    const room = Math.max(1, rate.count) - 1 - spare;
    return room >= 0 && (await this.#take(key, rate, room)) !== undefined;
  }

  /** Takes a token, if need be a future one, and returns the milliseconds to wait for it. */
  async reserve(key: string, rate: Rate): Promise<number> {
    if (!rate.count) return 0;
    const fullAt = (await this.#take(key, rate)) ?? 0;
    return Math.max(0, fullAt - Date.now() - Math.max(rate.ms, rate.ms / rate.count));
  }

  /** True once, and then not for `ms`: for notices that must not repeat. */
  once(key: string, ms: number): Promise<boolean> {
    return this.tryTake(key, { count: 1, ms });
  }

  async #take(key: string, { count, ms }: Rate, tokensOwed?: number): Promise<number | undefined> {
    const [now, interval] = [Date.now(), ms / count];
    // The extra millisecond absorbs rounding in a sum of fractions.
    const latest = tokensOwed === undefined ? undefined : now + tokensOwed * interval + 1;
    const [row] = await take(this.db, { key, now, interval, first: now + interval, latest });
    return row?.free_at;
  }

  async pause(key: string, ms: number): Promise<void> {
    const free_at = Date.now() + ms;
    await this.db
      .insertInto("limits")
      .values({ key, free_at })
      .onConflict((conflict) => conflict.column("key").doUpdateSet({ free_at }).where("limits.free_at", "<", free_at))
      .execute();
  }

  /** The milliseconds that are left of a pause. */
  async pausedFor(key: string): Promise<number> {
    const [row] = await freeAt(this.db, key);
    return Math.max(0, (row?.free_at ?? 0) - Date.now());
  }

  async prune(): Promise<void> {
    await this.db.deleteFrom("limits").where("free_at", "<", Date.now()).execute();
  }
}

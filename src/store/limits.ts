import { sql } from "kysely";
import type { Rate } from "../api/channel.ts";
import { SECOND } from "../lib/time.ts";
import { precompiled } from "./precompiled.ts";
import { deleteInSteps } from "./steps.ts";
import type { Db } from "./tables.ts";

/** The clocks of two machines may differ by this much. A use that lies further ahead means a clock was set back. */
const CLOCK_SKEW = 5 * SECOND;
/** Epoch milliseconds and a space. */
const STAMP_CHARS = 14;

type Taking = { key: string; at: number; horizon: number; interval: number; first: number; owed: number | undefined };

/** Moves a bucket's time on by one interval, unless more than `owed` milliseconds of it lie ahead already. */
const take = precompiled((db: Db, { key, at, horizon, interval, first, owed }: Taking) => {
  const isVoid = sql`limits.used_at > ${horizon}`;
  const now = sql<number>`case when limits.used_at > ${at} and not ${isVoid} then limits.used_at else ${at} end`;
  const from = sql<number>`case when limits.free_at > ${now} and not ${isVoid} then limits.free_at else ${now} end`;
  return db
    .insertInto("limits")
    .values({ key, free_at: first, used_at: at })
    .onConflict((conflict) => {
      const update = conflict.column("key").doUpdateSet({ free_at: sql`${from} + ${interval}`, used_at: now });
      return owed === undefined ? update : update.where(sql<boolean>`${from} - ${now} <= ${owed}`);
    })
    .returning(["free_at", "used_at"]);
});

type Noting = { key: string; now: number; until: number; stamp: string; chars: number };

const note = precompiled((db: Db, { key, now, until, stamp, chars }: Noting) =>
  db
    .insertInto("limits")
    .values({ key, free_at: until, used_at: now, recent: stamp })
    .onConflict((conflict) => {
      const earlier = sql`case when limits.free_at < ${now} then '' else limits.recent end`;
      const recent = sql<string>`substr(excluded.recent || ${earlier}, 1, ${chars})`;
      return conflict.column("key").doUpdateSet({ free_at: until, used_at: now, recent });
    }),
);

const read = precompiled((db: Db, key: string) => db.selectFrom("limits").selectAll().where("key", "=", key));

/** A rate of less than one use in its time is one use in a longer time. */
function whole({ count, ms }: Rate): Rate {
  return count < 1 ? { count: 1, ms: ms / count } : { count: Math.floor(count), ms };
}

/**
 * Rate limits and pauses, in the database so that they hold across restarts and processes.
 * A bucket starts full and is one number: the time at which it will be full again. A window lists its last uses.
 */
export class LimitStore {
  constructor(private readonly db: Db) {}

  /** Takes a token if at least `spare` more remain after it. `at` is when the use took place, if not now. */
  async tryTake(key: string, rate: Rate, { spare = 0, at = Infinity } = {}): Promise<boolean> {
    if (!rate.count) return true;
    const room = Math.max(1, rate.count) - 1 - spare;
    return room >= 0 && (await this.#take(key, rate, Math.min(at, Date.now()), room)) !== undefined;
  }

  /** Takes a token, if need be a future one, and returns the milliseconds to wait for it. */
  async reserve(key: string, rate: Rate): Promise<number> {
    if (!rate.count) return 0;
    const ahead = (await this.#take(key, rate, Date.now())) ?? 0;
    return Math.max(0, ahead - Math.max(rate.ms, rate.ms / rate.count));
  }

  /** True once, and then not for `ms`: for notices that must not repeat. */
  once(key: string, ms: number): Promise<boolean> {
    return this.tryTake(key, { count: 1, ms });
  }

  /** Returns the milliseconds until the bucket is full again. */
  async #take(key: string, { count, ms }: Rate, at: number, tokensOwed?: number): Promise<number | undefined> {
    const interval = ms / count;
    // The extra millisecond absorbs rounding in a sum of fractions.
    const owed = tokensOwed === undefined ? undefined : tokensOwed * interval + 1;
    const horizon = at + Math.max(ms, CLOCK_SKEW);
    const [row] = await take(this.db, { key, at, horizon, interval, first: at + interval, owed });
    return row && row.free_at - row.used_at;
  }

  /** The milliseconds until a window has room for one more use, and `spare` more after it. */
  async fullFor(key: string, rate: Rate, spare = 0): Promise<number> {
    if (!rate.count) return 0;
    const { count, ms } = whole(rate);
    if (spare >= count) return Infinity;
    const start = (count - spare - 1) * STAMP_CHARS;
    const [row] = await read(this.db, key);
    const oldest = Number(row?.recent.slice(start, start + STAMP_CHARS) ?? 0);
    return oldest > Date.now() + CLOCK_SKEW ? 0 : Math.max(0, oldest + ms - Date.now());
  }

  async noteUse(key: string, rate: Rate): Promise<void> {
    if (!rate.count) return;
    const [{ count, ms }, now] = [whole(rate), Date.now()];
    const stamp = String(now).padEnd(STAMP_CHARS);
    await note(this.db, { key, now, until: now + ms, stamp, chars: Math.min(count * STAMP_CHARS, 2 ** 30) });
  }

  async pause(key: string, ms: number): Promise<void> {
    if ((await this.pausedFor(key)) >= ms) return;
    const times = { free_at: Date.now() + ms, used_at: Date.now() };
    await this.db
      .insertInto("limits")
      .values({ key, ...times })
      .onConflict((conflict) => conflict.column("key").doUpdateSet(times))
      .execute();
  }

  /** The milliseconds that are left of a pause. */
  async pausedFor(key: string): Promise<number> {
    const [row] = await read(this.db, key);
    return !row || row.used_at > Date.now() + CLOCK_SKEW ? 0 : Math.max(0, row.free_at - Date.now());
  }

  async prune(): Promise<void> {
    await deleteInSteps(this.db, { table: "limits", by: ["key"] }, sql`free_at < ${Date.now()}`);
  }
}

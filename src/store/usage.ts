import { type Insertable, sql } from "kysely";
import { breathe, DAY } from "../lib/time.ts";
import { precompiled } from "./precompiled.ts";
import { deleteInSteps, stepsThrough, type Walk } from "./steps.ts";
import type { Db, Tables } from "./tables.ts";

/** Stands for all chats, or all members, in a tally. */
export const ALL = 0;

/** Something that is used up: who used it, on which day, and on whose key. */
export interface Meter {
  /** `2027-03-28`, in the operator's time zone. */
  day: string;
  chatId: number;
  /** `ALL` for work that no member asked for. */
  userId: number;
  /** `tokens`, or a service's name. */
  item: string;
  ownKey: boolean;
}

export interface Tally extends Meter {
  amount: number;
  /** The part of an amount of tokens that was read from a cache. */
  cached: number;
  /** Money, for the part of the amount that is `priced`. */
  cost: number;
  priced: number;
}

/** What a call turned out to use. */
export interface Charge {
  amount: number;
  cached?: number;
  /** Money, where the price is known. */
  cost?: number;
}

export interface Totals {
  bot: number;
  chat: number;
  /** Over all chats. */
  user: number;
}

export interface Balance {
  spent: Totals;
  held: Totals;
}

type NewRow = Insertable<Tables["usage"]>;
type Change = Partial<Charge> & { held?: number };

function rowsFor(
  { day, chatId, userId, item, ownKey }: Meter,
  { amount = 0, cached = 0, held = 0, cost }: Change,
): NewRow[] {
  const change = { amount, cached, held, cost: cost ?? 0, priced: cost === undefined ? 0 : amount };
  return [ALL, chatId].flatMap((chat_id) =>
    [...new Set([ALL, userId])].map((user_id) => ({ day, chat_id, user_id, item, own_key: ownKey ? 1 : 0, ...change })),
  );
}

function adding(db: Db, rows: NewRow[]) {
  return db
    .insertInto("usage")
    .values(rows)
    .onConflict((conflict) =>
      conflict.columns(["chat_id", "day", "user_id", "item", "own_key"]).doUpdateSet({
        amount: sql`usage.amount + excluded.amount`,
        cached: sql`usage.cached + excluded.cached`,
        cost: sql`usage.cost + excluded.cost`,
        priced: sql`usage.priced + excluded.priced`,
        held: sql`usage.held + excluded.held`,
      }),
    );
}

const add = precompiled(adding);
const addAndRead = precompiled((db: Db, rows: NewRow[]) =>
  adding(db, rows).returning(["chat_id", "user_id", "amount", "held"]),
);

const sums = precompiled(
  (db: Db, { chat_id, user_id, ...rest }: Pick<Tables["usage"], "day" | "chat_id" | "user_id" | "item" | "own_key">) =>
    db
      .selectFrom("usage")
      .select(["chat_id", "user_id", "amount", "held"])
      .where("chat_id", "in", [ALL, chat_id])
      .where("user_id", "in", [ALL, user_id])
      .where((where) => where.and(rest)),
);

/** Daily sums. Each use is added to four rows, so that checking a budget reads no more than that. */
export class UsageStore {
  constructor(private readonly db: Db) {}

  async add(meter: Meter, change: Change): Promise<void> {
    await add(this.db, rowsFor(meter, change));
  }

  /** Returns the balance that results. */
  async hold(meter: Meter, held: number): Promise<Balance> {
    return balanceIn(await addAndRead(this.db, rowsFor(meter, { held })), meter.userId);
  }

  async balance({ day, chatId, userId, item, ownKey }: Meter): Promise<Balance> {
    return balanceIn(
      await sums(this.db, { day, chat_id: chatId, user_id: userId, item, own_key: ownKey ? 1 : 0 }),
      userId,
    );
  }

  #tallies() {
    return this.db
      .selectFrom("usage")
      .select([
        "day",
        "chat_id as chatId",
        "user_id as userId",
        "item",
        "own_key",
        "amount",
        "cached",
        "cost",
        "priced",
      ]);
  }

  /** What one member, or all, used in one chat, or all, from a day on. */
  async since(day: string, chatId: number, userId: number = ALL): Promise<Tally[]> {
    // Each day by name, so that neither index is walked through the other chats' or members' rows.
    const query = this.#tallies().where("day", "in", daysFrom(day));
    return (await query.where((where) => where.and({ chat_id: chatId, user_id: userId })).execute()).map(toTally);
  }

  /** What each chat, or one, used of an item on a day, on any key. */
  async byChat(day: string, item: string, chatId?: number): Promise<Map<number, number>> {
    const all = this.db
      .selectFrom("usage")
      .select(["chat_id", "amount"])
      .where((where) => where.and({ user_id: ALL, day, item }));
    const sums = new Map<number, number>();
    for (const { chat_id, amount } of await (chatId === undefined ? all : all.where("chat_id", "=", chatId)).execute())
      sums.set(chat_id, (sums.get(chat_id) ?? 0) + amount);
    return sums;
  }

  /** All that was used in a chat from a day on, by the members who used most of one item. */
  async byMember(day: string, chatId: number, item: string, limit: number): Promise<Tally[]> {
    const walk: Walk = { table: "usage", by: ["day", "user_id"], within: sql`chat_id = ${chatId}`, from: [day, ALL] };
    const used = new Map<number, number>();
    for await (const step of stepsThrough(this.db, walk)) {
      const some = this.db.selectFrom("usage").select(["user_id", "item", "amount"]).where(step);
      for (const row of await some.where("amount", ">", 0).execute())
        used.set(row.user_id, (used.get(row.user_id) ?? 0) + (row.item === item ? row.amount : 0));
    }
    used.delete(ALL);
    const tallies: Tally[] = [];
    for (const [userId] of [...used].sort((a, b) => b[1] - a[1]).slice(0, limit)) {
      await breathe();
      tallies.push(...(await this.since(day, chatId, userId)).filter(({ amount }) => amount > 0));
    }
    return tallies;
  }

  /** The chats that used most of the operator's tokens on a day. */
  async busiest(day: string, limit: number): Promise<Tally[]> {
    const query = this.#tallies()
      .where((where) => where.and({ day, user_id: ALL, item: "tokens", own_key: 0 }))
      .where("chat_id", "!=", ALL)
      .where("amount", ">", 0);
    return (await query.orderBy("amount", "desc").limit(limit).execute()).map(toTally);
  }

  async prune(beforeDay: string): Promise<void> {
    await deleteInSteps(this.db, { table: "usage", by: ["chat_id", "day", "user_id"] }, sql`day < ${beforeDay}`);
  }
}

/** Up to tomorrow in UTC, which is today in some time zone. */
function daysFrom(first: string): string[] {
  const count = Math.max(1, Math.ceil((Date.now() + DAY - Date.parse(first)) / DAY));
  return Array.from({ length: count }, (_, index) =>
    new Date(Date.parse(first) + index * DAY).toISOString().slice(0, 10),
  );
}

function toTally({ own_key, ...tally }: Omit<Tally, "ownKey"> & { own_key: number }): Tally {
  return { ...tally, ownKey: own_key === 1 };
}

function balanceIn(rows: Pick<Tables["usage"], "chat_id" | "user_id" | "amount" | "held">[], userId: number): Balance {
  const totals = (field: "amount" | "held"): Totals => {
    const sum = (ofChat: boolean, user: number): number =>
      rows.find((row) => (row.chat_id !== ALL) === ofChat && row.user_id === user)?.[field] ?? 0;
    return { bot: sum(false, ALL), chat: sum(true, ALL), user: userId === ALL ? 0 : sum(false, userId) };
  };
  return { spent: totals("amount"), held: totals("held") };
}

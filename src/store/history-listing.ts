// A chat's entries in the order of their ids. A filter that no index serves is applied to a stretch of them at a time.
import { type Selectable, sql } from "kysely";
import type { HistoryQuery } from "../api/history.ts";
import { breathe } from "../lib/time.ts";
import { precompiled } from "./precompiled.ts";
import type { Db, Tables } from "./tables.ts";

export const ENTRIES_PER_STRETCH = 5000;

/** "+ 0" keeps SQLite off the index of dates, from which it would sort all that matches. */
const FILTERS = [
  ["threadId", "thread_id ="],
  ["imported", "imported ="],
  ["after", "id >"],
  ["before", "id <"],
  ["senderId", "sender_id ="],
  ["from", "date + 0 >="],
  ["to", "date + 0 <"],
] as const;

type Row = Selectable<Tables["messages"]>;
type Bound = { chatId: number; limit: number; newest?: true; values: (number | undefined)[] };

function bound(chatId: number, query: HistoryQuery): Bound {
  const values = FILTERS.map(([name]) => (query[name] === undefined ? undefined : Number(query[name])));
  return { chatId, limit: query.limit, newest: query.newest || undefined, values };
}

function matching(db: Db, { chatId, newest, values }: Bound) {
  const tests = FILTERS.flatMap(([, test], at) =>
    values[at] === undefined ? [] : sql<boolean>`${sql.raw(test)} ${values[at]}`,
  );
  return db
    .selectFrom("messages")
    .where("chat_id", "=", chatId)
    .where((where) => where.and(tests))
    .orderBy("id", newest ? "desc" : "asc");
}

const list = precompiled((db: Db, query: Bound) =>
  matching(db, query)
    .selectAll()
    // SQLite plans a statement anew at each run if its limit is a bare parameter.
    .limit(sql<number>`${query.limit} + 0`),
);

const lastOfStretch = precompiled((db: Db, query: Bound) =>
  matching(db, query)
    .select("id")
    .limit(sql.lit(1))
    .offset(sql.lit(ENTRIES_PER_STRETCH - 1)),
);

/** In the order of reading, so with `newest` the newest first. */
export async function listEntries(db: Db, chatId: number, query: HistoryQuery): Promise<Row[]> {
  const { threadId, imported, senderId, from, to, limit, newest } = query;
  const topic = threadId === undefined || imported === undefined ? undefined : { threadId, imported };
  const unserved = [senderId, from, to, ...(topic ? [] : [threadId, imported])];
  if (unserved.every((value) => value === undefined)) return list(db, bound(chatId, query));
  const rows: Row[] = [];
  for (let rest = { after: query.after, before: query.before }; ; await breathe()) {
    const [last] = await lastOfStretch(db, bound(chatId, { ...topic, ...rest, limit, newest }));
    const end = last && (newest ? { after: last.id - 1 } : { before: last.id + 1 });
    rows.push(...(await list(db, bound(chatId, { ...query, ...rest, ...end, limit: limit - rows.length }))));
    if (!last || rows.length >= limit) return rows;
    rest = { ...rest, [newest ? "before" : "after"]: last.id };
  }
}

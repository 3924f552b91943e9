// FTS5 drops deleted documents by merging. However few pages a merge is given, it ends only with a term, and the list
// of a common term takes a quarter of a second for a million documents. So a large index is merged in another thread.
import { once } from "node:events";
import { Worker } from "node:worker_threads";
import { sql } from "kysely";
import { LRUCache } from "lru-cache";
import { breathe, MINUTE } from "../lib/time.ts";
import { BUSY_TIMEOUT } from "./sqlite-dialect.ts";
import { atomically, type Db } from "./tables.ts";

const PAGES_PER_MERGE = 16;
export const MANY_DOCUMENTS = 50_000;

/** By the database's file. */
const threads = new LRUCache<string, Worker>({
  ttl: MINUTE,
  ttlAutopurge: true,
  updateAgeOnGet: true,
  dispose: (thread) => void thread.terminate(),
  memoMethod(file) {
    const options = { execArgv: [], workerData: { file, timeout: BUSY_TIMEOUT } };
    const thread = new Worker(new URL("./search-merge-worker.js", import.meta.url), options);
    thread.once("error", () => threads.delete(file)).unref();
    return thread;
  },
});

function changesHere(db: Db, statement: string): Promise<number> {
  return atomically(db, async (tx) => {
    const total = async (): Promise<number> =>
      (await sql<{ count: number }>`select total_changes() as count`.execute(tx)).rows[0]?.count ?? 0;
    const before = await total();
    await sql.raw(statement).execute(tx);
    return (await total()) - before;
  });
}

/** It holds our own connection meanwhile, so that other writers queue for that and are served between two steps. */
function changesInThread(db: Db, statement: string): Promise<number> {
  return db.connection().execute(async (held) => {
    const { rows } = await sql<{ file: string }>`select file from pragma_database_list where name = 'main'`.execute(
      held,
    );
    const thread = threads.memo(rows[0]?.file ?? "");
    thread.postMessage(statement);
    return (await once(thread, "message"))[0];
  });
}

export async function mergeInSteps(db: Db, name: string): Promise<void> {
  const table = sql.table(name);
  const merge = sql`insert into ${table} (${table}, rank) values ('merge', ${sql.lit(PAGES_PER_MERGE)})`.compile(
    db,
  ).sql;
  const many = sql`select 1 from ${sql.table(`${name}_docsize`)} limit 1 offset ${sql.lit(MANY_DOCUMENTS)}`;
  // Another connection could not write while our transaction lasts.
  const changesOf = !db.isTransaction && (await many.execute(db)).rows.length ? changesInThread : changesHere;
  // FTS5 tells only by the count of changes whether there was anything to merge.
  while ((await changesOf(db, merge)) > 1) await breathe();
}

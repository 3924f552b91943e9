import { accessSync, closeSync, constants, fdatasync, mkdirSync, openSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import Sqlite from "better-sqlite3";
import { Kysely, sql } from "kysely";
import { describeError, SetupError } from "../lib/errors.ts";
import type { Database, Row } from "./database.ts";
import { BUSY_TIMEOUT, sqliteDialect } from "./sqlite-dialect.ts";
import type { Tables } from "./tables.ts";

export const SQLITE_FILE = "skald.db";
const LOCK_FILE = "skald.lock";

/** Opens a file in the data folder that only its owner can read. SQLite gives its side files the same mode. */
function openPrivately(dataDir: string, name: string, timeout: number): Sqlite.Database {
  const path = join(dataDir, name);
  try {
    mkdirSync(dataDir, { recursive: true, mode: 0o700 });
    // Closing any handle on a file drops this process's locks on it, so an existing file is not touched.
    closeSync(openSync(path, "wx", 0o600));
  } catch (error) {
    const { code, path: failed } = error as NodeJS.ErrnoException;
    if (code !== "EEXIST" || failed !== path) {
      throw new SetupError(`Cannot write to DATA_DIR (${dataDir}): ${describeError(error)}`);
    }
  }
  return new Sqlite(path, { timeout });
}

/**
 * What `synchronous = FULL` does after each commit, but in another thread. SQLite takes no locks on this file, so
 * closing it drops none.
 */
async function syncLog(path: string): Promise<void> {
  const descriptor = openSync(path, "r+");
  await promisify(fdatasync)(descriptor).finally(() => closeSync(descriptor));
}

const tables: Database["tables"] = {
  async names(db) {
    // A search index's shadow tables go with it.
    const { rows } = await sql<{ name: string }>`
      select name from sqlite_schema where name not like 'sqlite%'
      and name in (select name from pragma_table_list where type in ('table', 'virtual')) order by rowid`.execute(db);
    return rows.map(({ name }) => name);
  },
  async *rows(db, table) {
    for await (const row of db.withTables<Record<string, Row>>().selectFrom(table).selectAll().stream()) yield [row];
  },
  drop: (db, table) => db.schema.dropTable(table).execute(),
  lastId: async (db, table) =>
    (await sql<{ seq: number }>`select seq from sqlite_sequence where name = ${table}`.execute(db)).rows[0]?.seq,
  async setLastId(db, table, id) {
    await sql`delete from sqlite_sequence where name = ${table}`.execute(db);
    await sql`insert into sqlite_sequence values (${table}, ${id})`.execute(db);
  },
};

export function openSqlite(dataDir: string): Database {
  let sqlite: Sqlite.Database;
  try {
    sqlite = openPrivately(dataDir, SQLITE_FILE, BUSY_TIMEOUT);
    sqlite.pragma("journal_mode = WAL");
  } catch (error) {
    if (error instanceof SetupError) throw error;
    throw new SetupError(`Cannot open the database in DATA_DIR (${dataDir}): ${describeError(error)}`);
  }
  // From here on the driver does the waiting.
  sqlite.pragma("busy_timeout = 0");
  sqlite.pragma("synchronous = NORMAL");
  // What a member has erased must not linger in free pages.
  sqlite.pragma("secure_delete = ON");
  sqlite.pragma("temp_store = MEMORY");
  sqlite.pragma("wal_autocheckpoint = 4000");
  sqlite.pragma("cache_size = -8000");
  const db = new Kysely<Tables>({ dialect: sqliteDialect(sqlite) });
  return {
    db,
    dialect: "sqlite",
    tables,
    snapshot: (work) =>
      db.connection().execute(async (connection) => {
        await sql`begin deferred`.execute(connection);
        return work(connection).finally(() => sql`rollback`.execute(connection));
      }),
    flush: () => syncLog(`${sqlite.name}-wal`),
    // `lockDataDir` has made this the only bot.
    tryLock: async () => ({ lost: new AbortController().signal, release: async () => {} }),
    // It gives up at once if a backup is reading.
    scrub: () => db.connection().execute(async () => void sqlite.pragma("wal_checkpoint(TRUNCATE)")),
    // Kysely closes only a driver that it has used.
    close: async () => void (await db.destroy().finally(() => sqlite.close())),
  };
}

/** Makes this the only bot on the data folder. The system frees the lock however the process ends. */
export function lockDataDir(dataDir: string): { release(): void } {
  let lock: Sqlite.Database | undefined;
  try {
    lock = openPrivately(dataDir, LOCK_FILE, 1000);
    // SQLite opens a file that it cannot write for reading, and then takes no lock and reports nothing.
    accessSync(lock.name, constants.W_OK);
    lock.exec("pragma journal_mode = MEMORY; begin exclusive");
  } catch (error) {
    lock?.close();
    if (error instanceof SetupError) throw error;
    throw new SetupError(
      (error as { code?: string }).code === "SQLITE_BUSY"
        ? `Another Skald process is already running on ${dataDir}. Stop it, or set another DATA_DIR.`
        : `Cannot use ${LOCK_FILE} in DATA_DIR (${dataDir}): ${describeError(error)}. It holds no data, so it can be deleted while no bot runs.`,
    );
  }
  return { release: () => void lock.close() };
}

import type { Config } from "../config/schema.ts";
import { describeError, SetupError } from "../lib/errors.ts";
import type { Database, Opening } from "./database.ts";
import { Store } from "./index.ts";
import { lockDataDir, openSqlite } from "./sqlite.ts";

type Location = Pick<Config, "DATA_DIR" | "DATABASE_URL">;

/** SQLite opens a file that is read-only, damaged or on a full disk, and says so only when a query meets that. */
const UNUSABLE = /^SQLITE_(READONLY|CANTOPEN|PERM|FULL|IOERR|CORRUPT|NOTADB|BUSY)/;

/** Opens the configured database as it is, and closes it after `work`. */
export async function withDatabase<Result>(
  { DATA_DIR, DATABASE_URL }: Location,
  opening: Opening,
  work: (database: Database) => Promise<Result>,
): Promise<Result> {
  const lock = DATABASE_URL || opening.claim === "beside" ? undefined : lockDataDir(DATA_DIR);
  try {
    const database = DATABASE_URL
      ? await (await import("./postgres.ts")).openPostgres(DATABASE_URL, opening)
      : openSqlite(DATA_DIR);
    return await work(database).finally(() => database.close());
  } catch (error) {
    if (!(error instanceof Error && "code" in error && UNUSABLE.test(String(error.code)))) throw error;
    throw new SetupError(`Cannot use the database in DATA_DIR (${DATA_DIR}): ${describeError(error)}`);
  } finally {
    lock?.release();
  }
}

/** The same, with the runtime's tables brought up to date. */
export function withStore<Result>(
  location: Location,
  opening: Opening,
  work: (store: Store) => Promise<Result>,
): Promise<Result> {
  return withDatabase(location, opening, async (database) => work(await Store.open(database)));
}

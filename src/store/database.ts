import type { Dialect } from "./migrate.ts";
import type { Db } from "./tables.ts";

export interface Database {
  db: Db;
  dialect: Dialect;
  /** A transaction that outlives a power cut. Others outlive a crash, and a power cut may undo the last few whole. */
  durably<Result>(work: (db: Db) => Promise<Result>): Promise<Result>;
}

import type { Dialect } from "./migrate.ts";
import type { Db } from "./tables.ts";

export interface Lock {
  /** Aborts if the database drops the lock, as it does with the connection. */
  lost: AbortSignal;
  release(): Promise<void>;
}

export interface Database {
  db: Db;
  dialect: Dialect;
  /** A transaction that outlives a power cut. Others outlive a crash, and a power cut may undo the last few whole. */
  durably<Result>(work: (db: Db) => Promise<Result>): Promise<Result>;
  /** Undefined while another process has the lock. It does not keep this process's own callers apart. */
  tryLock(name: string): Promise<Lock | undefined>;
  /** Removes copies of deleted rows from the database's own files, as far as it can. */
  scrub(): Promise<void>;
  close(): Promise<void>;
}

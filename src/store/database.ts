import type { Dialect } from "../api/storage.ts";
import type { Logger } from "../lib/log.ts";
import type { Db } from "./tables.ts";

export interface Lock {
  /** Aborts if the database drops the lock, as it does with the connection. */
  lost: AbortSignal;
  release(): Promise<void>;
}

export interface Opening {
  log: Logger;
  /** "bot" runs the bot. "alone" needs every bot stopped. "beside" may run next to one. */
  claim: "bot" | "alone" | "beside";
}

/** What a database that several processes share adds. */
export interface Cluster {
  url: string;
  /** Reaches every process that is connected at that moment, this one too. */
  notify(message: string): Promise<void>;
  listen(listener: (message: string) => void): void;
}

export type Row = Record<string, unknown>;

export interface Database {
  cluster?: Cluster;
  /** What backups need, and each database spells differently. */
  tables: {
    /** In the order in which they were made. */
    names(db: Db): Promise<string[]>;
    rows(db: Db, table: string): AsyncIterable<Row[]>;
    drop(db: Db, table: string): Promise<void>;
    /** The highest id that a numbered table has ever given out. */
    lastId(db: Db, table: string): Promise<number | undefined>;
    setLastId(db: Db, table: string, id: number): Promise<void>;
  };
  db: Db;
  dialect: Dialect;
  /** Makes all that is committed outlive a power cut. Until then it outlives a crash, and a cut may undo the last few. */
  flush(): Promise<void>;
  /** Reads the data as it is at one moment, without holding up writers. */
  snapshot<Result>(work: (db: Db) => Promise<Result>): Promise<Result>;
  /** Undefined while another process has the lock. It does not keep this process's own callers apart. */
  tryLock(name: string): Promise<Lock | undefined>;
  /** Removes copies of deleted rows from the database's own files, as far as it can. */
  scrub(): Promise<void>;
  close(): Promise<void>;
}

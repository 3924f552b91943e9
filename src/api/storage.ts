// Where a plugin keeps things: values by key, text indexes, and tables of its own.
import type { CreateTableBuilder, Kysely } from "kysely";

/** JSON values by key, private to one plugin in one chat. */
export interface Storage {
  get<Value>(key: string): Promise<Value | undefined>;
  /** Values of up to a million characters of JSON. */
  set(key: string, value: unknown): Promise<void>;
  delete(key: string): Promise<void>;
  /** Every pair whose key starts with `prefix`, ordered by key. */
  list<Value>(prefix?: string): Promise<[key: string, value: Value][]>;
}

/** One chat's part of an index. Backups leave indexes out, so fill one whenever `newest` is behind. */
export interface TextIndex {
  /** Adds or replaces documents. Their ids must be unique over all chats, as those of history entries are. */
  put(documents: { id: number; terms: Iterable<string> }[]): Promise<void>;
  /** Removes these documents, or without ids, all. */
  remove(ids?: number[]): Promise<void>;
  /** The highest `limit` ids of the documents that hold a term, highest first. Rarely, one holds it not. */
  find(term: string, limit: number): Promise<number[]>;
  /** `find` for up to 200 terms, in one query. With `among`, only documents that hold a term of each of its sets. */
  findEach(terms: string[], limit: number, among?: string[][]): Promise<number[][]>;
  count(): Promise<number>;
  /** The highest id, or 0. */
  newest(): Promise<number>;
  /** The highest `limit` ids, highest first. */
  latest(limit: number): Promise<number[]>;
  /** For an index of history entries: removes the documents whose entries have been erased. */
  removeErased(): Promise<void>;
}

export type Dialect = "sqlite" | "postgres";

/** What a migration needs to write one schema for both databases. */
export interface SchemaTools {
  db: Kysely<unknown>;
  dialect: Dialect;
  /** Starts a table whose `id` counts up and is never used twice. */
  numberedTable(name: string): CreateTableBuilder<string, "id">;
  /** Makes an index for `chat.index(name)`. */
  textIndex(name: string): Promise<void>;
  /** Empties such an index in all chats, for when its terms change. */
  emptyIndex(name: string): Promise<void>;
}

/** One step forward. A list of them only ever grows, and a released step is never edited. */
export type Migration = (tools: SchemaTools) => Promise<unknown>;

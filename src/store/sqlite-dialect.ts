// Kysely's own SQLite driver prepares every query anew, and wakes all who wait for the connection each time it is free.
import type Sqlite from "better-sqlite3";
import {
  type CompiledQuery,
  type DatabaseConnection,
  type Dialect,
  type Driver,
  type QueryResult,
  SqliteAdapter,
  SqliteIntrospector,
  SqliteQueryCompiler,
} from "kysely";
import { LRUCache } from "lru-cache";

const CACHED_STATEMENTS = 400;

/** The one connection, handed to callers in the order in which they asked. */
class SqliteDriver implements Driver, DatabaseConnection {
  readonly #statements = new LRUCache<string, Sqlite.Statement>({ max: CACHED_STATEMENTS });
  readonly #waiting: ((connection: DatabaseConnection) => void)[] = [];
  #taken = false;

  constructor(private readonly sqlite: Sqlite.Database) {}

  #prepared(source: string): Sqlite.Statement {
    let statement = this.#statements.get(source);
    if (statement) return statement;
    statement = this.sqlite.prepare(source);
    // A pragma acts when it is prepared, not when it is run.
    if (!source.startsWith("pragma")) this.#statements.set(source, statement);
    return statement;
  }

  async executeQuery<Row>({ sql, parameters }: CompiledQuery): Promise<QueryResult<Row>> {
    const statement = this.#prepared(sql);
    if (statement.reader) return { rows: statement.all(parameters) as Row[] };
    const { changes, lastInsertRowid } = statement.run(parameters);
    return { rows: [], numAffectedRows: BigInt(changes), insertId: BigInt(lastInsertRowid) };
  }

  async *streamQuery<Row>({ sql, parameters }: CompiledQuery): AsyncIterableIterator<QueryResult<Row>> {
    for (const row of this.sqlite.prepare(sql).iterate(parameters)) yield { rows: [row as Row] };
  }

  acquireConnection(): Promise<DatabaseConnection> {
    if (this.#taken) return new Promise((resolve) => this.#waiting.push(resolve));
    this.#taken = true;
    return Promise.resolve(this);
  }

  async releaseConnection(): Promise<void> {
    const next = this.#waiting.shift();
    this.#taken = next !== undefined;
    next?.(this);
  }

  /** A deferred transaction fails, instead of waiting, if another process wrote after its first read. */
  async beginTransaction(): Promise<void> {
    this.#prepared("begin immediate").run();
  }

  async commitTransaction(): Promise<void> {
    this.#prepared("commit").run();
  }

  /** A full disk ends the transaction by itself, and a failed rollback would then hide that cause. */
  async rollbackTransaction(): Promise<void> {
    if (this.sqlite.inTransaction) this.#prepared("rollback").run();
  }

  async init(): Promise<void> {}

  async destroy(): Promise<void> {
    this.sqlite.close();
  }
}

export function sqliteDialect(sqlite: Sqlite.Database): Dialect {
  return {
    createDriver: () => new SqliteDriver(sqlite),
    createAdapter: () => new SqliteAdapter(),
    createQueryCompiler: () => new SqliteQueryCompiler(),
    createIntrospector: (db) => new SqliteIntrospector(db),
  };
}

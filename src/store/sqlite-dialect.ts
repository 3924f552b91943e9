// Kysely's own SQLite driver prepares every query anew, and wakes all who wait for the connection each time it is free.

import type Sqlite from "better-sqlite3";
import {
  type CompiledQuery,
  type DatabaseConnection,
  type Dialect,
  type Driver,
  type Kysely,
  type QueryResult,
  SqliteAdapter,
  SqliteIntrospector,
  SqliteQueryCompiler,
} from "kysely";
import { LRUCache } from "lru-cache";
import { pause } from "../lib/time.ts";
import { GroupCommit, type Savepoints } from "./group-commit.ts";

const CACHED_STATEMENTS = 400;
const BUSY_RETRY = 5;
export const BUSY_TIMEOUT = 10_000;

function isBusy(error: unknown): boolean {
  return String(Object(error).code).startsWith("SQLITE_BUSY");
}

/** The one connection, handed to callers in the order in which they asked. */
class SqliteDriver implements Driver, DatabaseConnection, Savepoints {
  readonly commits: GroupCommit = new GroupCommit(this);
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

  /** Waits while another process holds the file. SQLite's own wait would hold this whole process meanwhile. */
  async #whenFree<Result>(attempt: () => Result): Promise<Result> {
    for (let waited = 0; ; waited += BUSY_RETRY) {
      try {
        return attempt();
      } catch (error) {
        if (waited >= BUSY_TIMEOUT || !isBusy(error)) throw error;
        await pause(BUSY_RETRY);
      }
    }
  }

  executeQuery<Row>(query: CompiledQuery): Promise<QueryResult<Row>> {
    return this.#whenFree(() => this.#execute<Row>(query));
  }

  #execute<Row>({ sql, parameters }: CompiledQuery): QueryResult<Row> {
    const statement = this.#prepared(sql);
    if (statement.reader) return { rows: statement.all(parameters) as Row[] };
    const { changes, lastInsertRowid } = statement.run(parameters);
    return { rows: [], numAffectedRows: BigInt(changes), insertId: BigInt(lastInsertRowid) };
  }

  /** Runs a query in the caller's transaction. A read needs none, and a write shares the next commit. */
  rows<Schema, Row>(db: Kysely<Schema>, sql: string, parameters: unknown[]): Row[] | Promise<Row[]> {
    const run = (): Row[] => {
      const statement = this.#prepared(sql);
      if (statement.reader) return statement.all(parameters) as Row[];
      statement.run(parameters);
      return [];
    };
    if (db.isTransaction) return run();
    if (!sql.startsWith("select")) return this.commits.run(db, async () => run());
    try {
      if (!this.#taken) return run();
    } catch (error) {
      if (!isBusy(error)) throw error;
    }
    return this.acquireConnection().then(() => this.#whenFree(run).finally(() => this.releaseConnection()));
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
    await this.#whenFree(() => this.#prepared("begin immediate").run());
  }

  async commitTransaction(): Promise<void> {
    this.#prepared("commit").run();
  }

  /** A failed rollback would hide why the transaction has ended. */
  async rollbackTransaction(): Promise<void> {
    if (this.inTransaction) this.#prepared("rollback").run();
  }

  get inTransaction(): boolean {
    return this.sqlite.inTransaction;
  }

  step(statement: Parameters<Savepoints["step"]>[0]): void {
    this.#prepared(statement).run();
  }

  async init(): Promise<void> {}

  async destroy(): Promise<void> {
    this.sqlite.close();
  }
}

class DirectAdapter extends SqliteAdapter {
  constructor(readonly driver: SqliteDriver) {
    super();
  }
}

/** Leads from a Kysely to its driver, past the ten promises that Kysely makes for each query. Undefined on PostgreSQL. */
export function sqliteDriverOf<Schema>(db: Kysely<Schema>): Pick<SqliteDriver, "rows" | "commits"> | undefined {
  const { adapter } = db.getExecutor();
  return adapter instanceof DirectAdapter ? adapter.driver : undefined;
}

export function sqliteDialect(sqlite: Sqlite.Database): Dialect {
  const driver = new SqliteDriver(sqlite);
  return {
    createDriver: () => driver,
    createAdapter: () => new DirectAdapter(driver),
    createQueryCompiler: () => new SqliteQueryCompiler(),
    createIntrospector: (db) => new SqliteIntrospector(db),
  };
}

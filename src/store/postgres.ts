import { Kysely, PostgresDialect, sql } from "kysely";
import pg from "pg";
import { describeError, SetupError } from "../lib/errors.ts";
import { MINUTE, SECOND } from "../lib/time.ts";
import type { Database, Opening, Row } from "./database.ts";
import { pipeline } from "./postgres-pipeline.ts";
import { PostgresSession } from "./postgres-session.ts";
import type { Db, Tables } from "./tables.ts";

const POOL_SIZE = 10;
const ROWS_PER_FETCH = 500;
/** Every bot holds this lock shared, so whoever gets it exclusively is alone. */
const RUNNING = "hashtextextended('skald running', 0)";

function clientConfig(connectionString: string): pg.ClientConfig {
  const types = new pg.TypeOverrides();
  // Telegram's ids have at most 52 bits, and so fit a number.
  for (const type of [pg.types.builtins.INT8, pg.types.builtins.NUMERIC]) types.setTypeParser(type, Number);
  return {
    connectionString,
    types,
    application_name: "skald",
    keepAlive: true,
    connectionTimeoutMillis: 15 * SECOND,
    query_timeout: 5 * MINUTE,
    idle_in_transaction_session_timeout: MINUTE,
  };
}

async function* rowsOf(db: Db, table: string): AsyncGenerator<Row[]> {
  await sql`declare reader no scroll cursor for select * from ${sql.table(table)}`.execute(db);
  for (;;) {
    const { rows } = await sql<Row>`fetch ${sql.lit(ROWS_PER_FETCH)} from reader`.execute(db);
    if (!rows.length) break;
    yield rows;
  }
  await sql`close reader`.execute(db);
}

const sequenceOf = (table: string) => sql`pg_get_serial_sequence(quote_ident(${table}), 'id')`;

const tables: Database["tables"] = {
  async names(db) {
    const own = sql`relnamespace = current_schema()::regnamespace and relkind = 'r'`;
    const { rows } = await sql<{
      name: string;
    }>`select relname as name from pg_class where ${own} order by oid`.execute(db);
    return rows.map(({ name }) => name);
  },
  rows: rowsOf,
  drop: async (db, table) => void (await db.schema.dropTable(table).ifExists().cascade().execute()),
  async lastId(db, table) {
    const { rows } = await sql<{ id: number | null }>`
      select pg_sequence_last_value(${sequenceOf(table)}) as id from pg_attribute
      where attrelid = quote_ident(${table})::regclass and attname = 'id'`.execute(db);
    return rows[0]?.id ?? undefined;
  },
  setLastId: async (db, table, id) => void (await sql`select setval(${sequenceOf(table)}, ${id})`.execute(db)),
};

export async function openPostgres(url: string, { log, claim }: Opening): Promise<Database> {
  const config = clientConfig(url);
  const claimIt = async (client: pg.Client): Promise<void> => {
    if (claim === "beside") return;
    const { rows } = await client.query(
      `select pg_try_advisory_lock${claim === "bot" ? "_shared" : ""}(${RUNNING}) as won`,
    );
    if (rows[0]?.won) return;
    throw new SetupError(
      claim === "bot"
        ? "A restore or key rotation is running on this database."
        : "Skald is running on this database. Stop every process first.",
    );
  };
  const session = new PostgresSession(() => new pg.Client({ ...config, query_timeout: 10 * SECOND }), claimIt, log);
  const pool = new pg.Pool({ ...config, max: POOL_SIZE, pipeline: true });
  // A broken connection also fails its query. Without a listener it would end the process.
  pool.on("error", () => {}).on("connect", (client) => pipeline(client.on("error", () => {})));
  const db = new Kysely<Tables>({
    dialect: new PostgresDialect({
      pool,
      // In a schema of its own, a restore can never drop another program's tables.
      onCreateConnection: async (connection) =>
        void (await connection.executeQuery(sql`set search_path = skald`.compile(db))),
    }),
  });
  const close = async (): Promise<void> => void (await Promise.all([session.close(), db.destroy()]));
  try {
    await session.ping();
    await db.transaction().execute(async (tx) => {
      await sql`select pg_advisory_xact_lock(hashtextextended('skald migrations', 0))`.execute(tx);
      await tx.schema.createSchema("skald").ifNotExists().execute();
    });
  } catch (error) {
    await close();
    if (error instanceof SetupError) throw error;
    throw new SetupError(`Cannot use the database at DATABASE_URL (PostgreSQL 14 or newer): ${describeError(error)}`);
  }
  return {
    db,
    dialect: "postgres",
    cluster: { url, notify: (message) => session.notify(message), listen: (listener) => session.listen(listener) },
    tables,
    // Each commit is on the disk already.
    flush: async () => {},
    snapshot: (work) => db.transaction().setIsolationLevel("repeatable read").execute(work),
    tryLock: (name) => session.tryLock(name),
    // Autovacuum does what can be done.
    scrub: async () => {},
    close,
  };
}

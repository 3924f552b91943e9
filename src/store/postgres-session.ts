import { setMaxListeners } from "node:events";
import PQueue from "p-queue";
import type pg from "pg";
import type { Logger } from "../lib/log.ts";
import { SECOND } from "../lib/time.ts";
import type { Lock } from "./database.ts";

const PING_EVERY = 3 * SECOND;
/** The server ends a silent session, so a frozen or vanished process cannot keep its locks. */
const SILENCE_LIMIT = "20s";
const CHANNEL = "skald";

interface Connection {
  client: pg.Client;
  lost: AbortController;
}

/** The one connection that holds a process's advisory locks and hears notifications. It reconnects by itself. */
export class PostgresSession {
  readonly #listeners = new Set<(message: string) => void>();
  readonly #queries = new PQueue({ concurrency: 1 });
  readonly #pinging: NodeJS.Timeout;
  #connection: Promise<Connection> | undefined;
  #closed = false;

  constructor(
    private readonly newClient: () => pg.Client,
    /** Runs first on each new connection. */
    private readonly prepare: (client: pg.Client) => Promise<void>,
    private readonly log: Logger,
  ) {
    this.#pinging = setInterval(() => this.ping().catch(() => {}), PING_EVERY).unref();
  }

  async #connect(): Promise<Connection> {
    const client = this.newClient();
    const lost = new AbortController();
    setMaxListeners(0, lost.signal);
    lost.signal.addEventListener("abort", () => {
      this.#connection = undefined;
      client.end().catch(() => {});
    });
    client.on("error", (err) => {
      if (!lost.signal.aborted) this.log.warn({ err }, "lost the connection to the database");
      lost.abort(err);
    });
    client.on("notification", ({ payload = "" }) => {
      for (const listener of this.#listeners) listener(payload);
    });
    try {
      await client.connect();
      await client.query(`set idle_session_timeout = '${SILENCE_LIMIT}'; listen ${CHANNEL}`);
      await this.prepare(client);
      return { client, lost };
    } catch (error) {
      lost.abort(error);
      throw error;
    }
  }

  #current(): Promise<Connection> {
    if (this.#closed) return Promise.reject(new Error("the database is closed"));
    this.#connection ??= this.#connect();
    return this.#connection;
  }

  /** After any failure it is unknown which locks are held, so the connection goes, and all of them with it. */
  #query({ client, lost }: Connection, text: string, values: string[] = []): Promise<pg.QueryResult> {
    return this.#queries.add(async () => {
      try {
        return await client.query(text, values);
      } catch (error) {
        lost.abort(error);
        throw error;
      }
    });
  }

  async ping(): Promise<void> {
    await this.#query(await this.#current(), "select 1");
  }

  async tryLock(name: string): Promise<Lock | undefined> {
    const connection = await this.#current();
    const { rows } = await this.#query(connection, "select pg_try_advisory_lock(hashtextextended($1, 0)) as won", [
      name,
    ]);
    if (!rows[0]?.won) return undefined;
    const unlock = () => this.#query(connection, "select pg_advisory_unlock(hashtextextended($1, 0))", [name]);
    return { lost: connection.lost.signal, release: async () => void (await unlock().catch(() => {})) };
  }

  async notify(message: string): Promise<void> {
    await this.#query(await this.#current(), "select pg_notify($1, $2)", [CHANNEL, message]);
  }

  listen(listener: (message: string) => void): void {
    this.#listeners.add(listener);
  }

  async close(): Promise<void> {
    this.#closed = true;
    clearInterval(this.#pinging);
    const connection = await this.#connection?.catch(() => undefined);
    await connection?.client.end().catch(() => {});
    connection?.lost.abort();
  }
}

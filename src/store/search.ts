// Text search. The database only finds which documents hold a term, so ranking is the same on SQLite and PostgreSQL.

import { type Kysely, type RawBuilder, sql } from "kysely";
import type { Dialect, TextIndex } from "../api/storage.ts";
import { atomically, type Db } from "./tables.ts";

export const INDEX_PREFIX = "search_";
/** Every document holds it. */
const ANY = "";
const ROWS_PER_STATEMENT = 200;

export async function createTextIndex(db: Kysely<unknown>, dialect: Dialect, name: string): Promise<void> {
  const table = sql.table(INDEX_PREFIX + name);
  if (dialect === "sqlite") {
    const options = sql`content = '', contentless_delete = 1, detail = none, tokenize = ascii`;
    await sql`create virtual table ${table} using fts5(terms, ${options})`.execute(db);
  } else {
    await sql`create table ${table} (rowid bigint primary key, terms tsvector not null)`.execute(db);
    await sql`create index on ${table} using gin (terms) with (fastupdate = off)`.execute(db);
  }
}

/** 32-bit FNV-1a. */
function hashOf(term: string): string {
  let hash = 0x811c9dc5;
  for (let at = 0; at < term.length; at++) hash = Math.imul(hash ^ term.charCodeAt(at), 0x01000193);
  return (hash >>> 0).toString(36);
}

export class ChatIndex implements TextIndex {
  readonly #table: RawBuilder<unknown>;
  readonly #chat: string;

  constructor(
    private readonly db: Db,
    private readonly dialect: Dialect,
    name: string,
    private readonly chatId: number,
  ) {
    this.#table = sql.table(INDEX_PREFIX + name);
    this.#chat = String(chatId).replace("-", "n");
  }

  /** With the chat in it, a query reads no other chat's postings. Hashed, it is never syntax, nor readable. */
  #token(term: string): string {
    return `${this.#chat}x${term === ANY ? "" : hashOf(term)}`;
  }

  #holding(term: string): RawBuilder<unknown> {
    const token = this.#token(term);
    return this.dialect === "sqlite"
      ? sql`from ${this.#table} where ${this.#table} match ${token}`
      : sql`from ${this.#table} where terms @@ ${token}::tsquery`;
  }

  put(documents: { id: number; terms: Iterable<string> }[]): Promise<void> {
    const rows = documents.map(({ id, terms }) => {
      const tokens = [...new Set([ANY, ...terms])].map((term) => this.#token(term));
      return sql`(${id}, ${tokens.join(" ")})`;
    });
    return atomically(this.db, async (db) => {
      for (let start = 0; start < rows.length; start += ROWS_PER_STATEMENT) {
        const values = sql`${this.#table} (rowid, terms) values ${sql.join(rows.slice(start, start + ROWS_PER_STATEMENT))}`;
        const statement =
          this.dialect === "sqlite"
            ? sql`insert or replace into ${values}`
            : sql`insert into ${values} on conflict (rowid) do update set terms = excluded.terms`;
        await statement.execute(db);
      }
    });
  }

  async remove(ids?: number[]): Promise<void> {
    if (!ids) return void (await sql`delete ${this.#holding(ANY)}`.execute(this.db));
    for (let start = 0; start < ids.length; start += ROWS_PER_STATEMENT) {
      const some = ids.slice(start, start + ROWS_PER_STATEMENT).map((id) => sql`cast(${id} as bigint)`);
      await sql`delete ${this.#holding(ANY)} and rowid in (${sql.join(some)})`.execute(this.db);
    }
  }

  async removeErased(): Promise<void> {
    const kept = sql`select 1 from messages where messages.id = ${this.#table}.rowid and chat_id = ${this.chatId}`;
    await sql`delete ${this.#holding(ANY)} and not exists (${kept})`.execute(this.db);
  }

  async find(term: string, limit: number): Promise<number[]> {
    return (await this.findEach([term], limit))[0] ?? [];
  }

  async findEach(terms: string[], limit: number): Promise<number[][]> {
    if (!terms.length) return [];
    // One string costs a fraction of as many rows. "+ 0" keeps PostgreSQL from walking all chats' rows in id order.
    const order = this.dialect === "sqlite" ? sql`rowid` : sql`rowid + 0`;
    const columns = terms.map((term, at) => {
      const found = sql`select rowid as id ${this.#holding(term)} order by ${order} desc limit ${sql.lit(limit)}`;
      return sql`(select string_agg(cast(id as text), ',') from (${found}) as found) as ${sql.id(`t${at}`)}`;
    });
    const { rows } = await sql<Record<string, string | null>>`select ${sql.join(columns)}`.execute(this.db);
    return terms.map((_, at) => JSON.parse(`[${rows[0]?.[`t${at}`] ?? ""}]`));
  }

  async count(): Promise<number> {
    const { rows } = await sql<{ count: number }>`select count(*) as count ${this.#holding(ANY)}`.execute(this.db);
    return rows[0]?.count ?? 0;
  }

  async newest(): Promise<number> {
    return (await this.latest(1))[0] ?? 0;
  }

  latest(limit: number): Promise<number[]> {
    return this.find(ANY, limit);
  }
}

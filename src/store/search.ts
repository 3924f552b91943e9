// Text search. The database only finds which documents hold a term, so ranking is the same on SQLite and PostgreSQL.

import { setImmediate as breathe } from "node:timers/promises";
import { type Kysely, type RawBuilder, sql } from "kysely";
import type { Dialect, TextIndex } from "../api/storage.ts";
import { mergeInSteps } from "./search-merge.ts";
import { atomically, type Db } from "./tables.ts";

export const INDEX_PREFIX = "search_";
/** Every document holds it. */
const ANY = "";
const ROWS_PER_STATEMENT = 200;
const ROWS_PER_STEP = 1000;
const POSTINGS_PER_STEP = 50_000;
/** After reading so many, other work gets its turn. */
const MANY_POSTINGS = 5000;
/** FTS5's default. */
const AUTOMERGE = 4;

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

export async function emptyTextIndex(db: Kysely<unknown>, dialect: Dialect, name: string): Promise<void> {
  await db.schema.dropTable(INDEX_PREFIX + name).execute();
  await createTextIndex(db, dialect, name);
}

/** 32-bit FNV-1a. */
function hashOf(term: string): string {
  let hash = 0x811c9dc5;
  for (let at = 0; at < term.length; at++) hash = Math.imul(hash ^ term.charCodeAt(at), 0x01000193);
  return (hash >>> 0).toString(36);
}

/** A number is bound as a float, by which FTS5 does not seek. */
function asId(id: number): RawBuilder<number> {
  return sql`cast(${id} as bigint)`;
}

export class ChatIndex implements TextIndex {
  readonly #name: string;
  readonly #table: RawBuilder<unknown>;
  readonly #chat: string;

  constructor(
    private readonly db: Db,
    private readonly dialect: Dialect,
    name: string,
    private readonly chatId: number,
  ) {
    this.#name = INDEX_PREFIX + name;
    this.#table = sql.table(this.#name);
    this.#chat = String(chatId).replace("-", "n");
  }

  /** With the chat in it, a query reads no other chat's postings. Hashed, it is never syntax, nor readable. */
  #token(term: string): string {
    return `${this.#chat}x${term === ANY ? "" : hashOf(term)}`;
  }

  #holding(term: string, among: string[][] = []): RawBuilder<unknown> {
    const [and, or] = this.dialect === "sqlite" ? [" AND ", " OR "] : [" & ", " | "];
    const sets = among.map((terms) => `(${terms.map((one) => this.#token(one)).join(or)})`);
    const query = [this.#token(term), ...sets].join(and);
    return this.dialect === "sqlite"
      ? sql`from ${this.#table} where ${this.#table} match ${query}`
      : sql`from ${this.#table} where terms @@ ${query}::tsquery`;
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
    if (!ids) return this.#removeWhere(sql`true`);
    for (let start = 0; start < ids.length; start += ROWS_PER_STATEMENT) {
      if (start) await breathe();
      const some = ids.slice(start, start + ROWS_PER_STATEMENT).map(asId);
      await this.#delete(sql`${this.#holding(ANY)} and rowid in (${sql.join(some)})`);
    }
  }

  removeErased(): Promise<void> {
    const kept = sql`select 1 from messages where messages.id = ${this.#table}.rowid and chat_id = ${this.chatId}`;
    return this.#removeWhere(sql`not exists (${kept})`);
  }

  /** SQLite works on the event loop, so it goes in steps. Newest first: what a kill leaves then has no gap. */
  async #removeWhere(doomed: RawBuilder<unknown>): Promise<void> {
    const own = this.#holding(ANY);
    // PostgreSQL holds up nobody, and would read all the chat's postings for each step.
    if (this.dialect === "postgres") return this.#delete(sql`${own} and ${doomed}`);
    for (let top = Number.MAX_SAFE_INTEGER; ; await breathe()) {
      const rest = sql`${own} and rowid <= ${asId(top)}`;
      const stepEnd = sql<{
        id: number;
      }>`select rowid as id ${rest} order by rowid desc limit 1 offset ${ROWS_PER_STEP}`;
      const [next] = (await stepEnd.execute(this.db)).rows;
      await this.#delete(sql`${rest} ${next ? sql`and rowid > ${asId(next.id)}` : sql``} and ${doomed}`);
      if (!next) return;
      top = next.id;
    }
  }

  /** After a delete FTS5 would rewrite much of a large index in one go, so that is held back and done in steps. */
  async #delete(rows: RawBuilder<unknown>): Promise<void> {
    const statement = sql`delete ${rows}`;
    if (this.dialect === "postgres") return void (await statement.execute(this.db));
    await atomically(this.db, async (db) => {
      await this.#setAutomerge(db, 0);
      await statement.execute(db);
      await this.#setAutomerge(db, AUTOMERGE);
    });
    await mergeInSteps(this.db, this.#name);
  }

  async #setAutomerge(db: Db, value: number): Promise<void> {
    await sql`insert into ${this.#table} (${this.#table}, rank) values ('automerge', ${sql.lit(value)})`.execute(db);
  }

  async find(term: string, limit: number): Promise<number[]> {
    return (await this.findEach([term], limit))[0] ?? [];
  }

  async findEach(terms: string[], limit: number, among: string[][] = []): Promise<number[][]> {
    if (!terms.length || among.some((set) => !set.length)) return terms.map(() => []);
    const lists: number[][] = [];
    for (const atOnce = Math.ceil(POSTINGS_PER_STEP / limit); lists.length < terms.length; ) {
      const found = await this.#findAtOnce(terms.slice(lists.length, lists.length + atOnce), limit, among);
      lists.push(...found);
      if (found.reduce((sum, ids) => sum + ids.length, 0) >= MANY_POSTINGS) await breathe();
    }
    return lists;
  }

  async #findAtOnce(terms: string[], limit: number, among: string[][]): Promise<number[][]> {
    // One string costs a fraction of as many rows. "+ 0" keeps PostgreSQL from walking all chats' rows in id order.
    const order = this.dialect === "sqlite" ? sql`rowid` : sql`rowid + 0`;
    const columns = terms.map((term, at) => {
      const found = sql`select rowid as id ${this.#holding(term, among)} order by ${order} desc limit ${sql.lit(limit)}`;
      return sql`(select string_agg(cast(id as text), ',') from (${found}) as found) as ${sql.id(`t${at}`)}`;
    });
    const { rows } = await sql<Record<string, string | null>>`select ${sql.join(columns)}`.execute(this.db);
    return terms.map((_, at) => JSON.parse(`[${rows[0]?.[`t${at}`] ?? ""}]`));
  }

  async count(): Promise<number> {
    // PostgreSQL would read all the chat's postings for each step.
    const step = this.dialect === "sqlite" ? sql`order by rowid limit ${sql.lit(POSTINGS_PER_STEP)}` : sql``;
    for (let [total, after] = [0, -1]; ; await breathe()) {
      const some = sql`select rowid as id ${this.#holding(ANY)} and rowid > ${asId(after)} ${step}`;
      const counting = sql<{
        count: number;
        last: number;
      }>`select count(*) as count, max(id) as last from (${some}) as found`;
      const [{ count = 0, last = 0 } = {}] = (await counting.execute(this.db)).rows;
      total += count;
      if (count !== POSTINGS_PER_STEP) return total;
      after = last;
    }
  }

  async newest(): Promise<number> {
    return (await this.latest(1))[0] ?? 0;
  }

  latest(limit: number): Promise<number[]> {
    return this.find(ANY, limit);
  }
}

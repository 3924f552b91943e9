// The console's one-time codes and sessions. Only a hash of each secret is kept.
import type { Selectable } from "kysely";
import type { Sender } from "../api/events.ts";
import type { Db, Tables } from "./tables.ts";

export interface Session {
  id: number;
  /** Missing for whoever has the machine. */
  holder?: Sender;
  /** The one group that it opens. Missing for an operator's. */
  chatId?: number;
  /** The page that signed in. No other may change anything. */
  origin: string;
  agent: string;
  createdAt: number;
  expiresAt: number;
}

type Kind = Tables["skald_sessions"]["kind"];

function toSession(row: Selectable<Tables["skald_sessions"]>): Session {
  const { id, chat_id, created_at: createdAt, expires_at: expiresAt, body } = row;
  return { id, chatId: chat_id ?? undefined, createdAt, expiresAt, ...JSON.parse(body) };
}

export class SessionStore {
  constructor(private readonly db: Db) {}

  async add(
    kind: Kind,
    hash: string,
    { chatId, expiresAt, ...body }: Omit<Session, "id" | "createdAt">,
  ): Promise<Session> {
    const owner = { user_id: body.holder?.id ?? 0, chat_id: chatId ?? null };
    const row = { kind, hash, ...owner, body: JSON.stringify(body), created_at: Date.now(), expires_at: expiresAt };
    return toSession(await this.db.insertInto("skald_sessions").values(row).returningAll().executeTakeFirstOrThrow());
  }

  /** Of two that take one code at once, one gets it. */
  async takeCode(hash: string): Promise<Session | undefined> {
    const row = await this.db
      .deleteFrom("skald_sessions")
      .where("kind", "=", "code")
      .where("hash", "=", hash)
      .returningAll()
      .executeTakeFirst();
    return row && row.expires_at > Date.now() ? toSession(row) : undefined;
  }

  #live() {
    return this.db
      .selectFrom("skald_sessions")
      .selectAll()
      .where("kind", "=", "session")
      .where("expires_at", ">", Date.now());
  }

  async find(by: { hash: string } | { id: number }): Promise<Session | undefined> {
    const row = await this.#live()
      .where((where) => where.and(by))
      .executeTakeFirst();
    return row && toSession(row);
  }

  /** Newest first: everyone's, or one person's in one group. */
  async list(own: { user_id: number; chat_id: number } | undefined, offset: number, limit: number): Promise<Session[]> {
    const rows = own ? this.#live().where((where) => where.and(own)) : this.#live();
    return (await rows.orderBy("id", "desc").offset(offset).limit(limit).execute()).map(toSession);
  }

  async remove(id: number): Promise<void> {
    await this.db.deleteFrom("skald_sessions").where("id", "=", id).execute();
  }

  async prune(now: number): Promise<void> {
    await this.db.deleteFrom("skald_sessions").where("expires_at", "<", now).execute();
  }
}

import type { Storage } from "../api/storage.ts";
import { precompiled } from "./precompiled.ts";
import type { Db } from "./tables.ts";

const MAX_VALUE_CHARS = 1_000_000;

const get = precompiled((db: Db, key: { chat_id: number; owner: string; key: string }) =>
  db
    .selectFrom("storage")
    .select("value")
    .where((where) => where.and(key)),
);

export class ChatStorage implements Storage {
  readonly #scope: { chat_id: number; owner: string };

  constructor(
    private readonly db: Db,
    chatId: number,
    owner: string,
  ) {
    this.#scope = { chat_id: chatId, owner };
  }

  async get<Value>(key: string): Promise<Value | undefined> {
    const [row] = await get(this.db, { ...this.#scope, key });
    return row && JSON.parse(row.value);
  }

  async set(key: string, stored: unknown): Promise<void> {
    const value = JSON.stringify(stored ?? null);
    if (value.length > MAX_VALUE_CHARS)
      throw new Error(`The value for "${key}" is over ${MAX_VALUE_CHARS} characters.`);
    await this.db
      .insertInto("storage")
      .values({ ...this.#scope, key, value })
      .onConflict((conflict) => conflict.columns(["chat_id", "owner", "key"]).doUpdateSet({ value }))
      .execute();
  }

  async delete(key: string): Promise<void> {
    await this.db
      .deleteFrom("storage")
      .where((where) => where.and({ ...this.#scope, key }))
      .execute();
  }

  async list<Value>(prefix = ""): Promise<[string, Value][]> {
    const rows = await this.db
      .selectFrom("storage")
      .select(["key", "value"])
      .where((where) => where.and(this.#scope))
      .execute();
    // Filtered and sorted here, because LIKE and collation differ between the databases.
    return rows
      .filter(({ key }) => key.startsWith(prefix))
      .sort((a, b) => (a.key < b.key ? -1 : 1))
      .map(({ key, value }) => [key, JSON.parse(value)]);
  }
}

// Which chat has which sandbox. It is in the database, so it holds across processes and restarts.
import type { Host, Migration } from "skald-bot/plugin";

export interface Lease {
  chat_id: number;
  /** Below the cap and unique, so that processes cannot pass the cap together. */
  slot: number;
  backend: string;
  /** Null until the sandbox has been made. */
  sandbox_id: string | null;
  /** The process that used it last. */
  holder: string;
  expires_at: number;
}

export const migrations: Migration[] = [
  ({ db }) =>
    db.schema
      .createTable("sandbox_leases")
      .addColumn("chat_id", "bigint", (column) => column.primaryKey())
      .addColumn("slot", "integer", (column) => column.notNull().unique())
      .addColumn("backend", "text", (column) => column.notNull())
      .addColumn("sandbox_id", "text")
      .addColumn("holder", "text", (column) => column.notNull())
      .addColumn("expires_at", "bigint", (column) => column.notNull())
      .execute(),
];

export class Leases {
  readonly #db;

  constructor(host: Pick<Host, "database">) {
    this.#db = host.database<{ sandbox_leases: Lease }>();
  }

  all(): Promise<Lease[]> {
    return this.#db.selectFrom("sandbox_leases").selectAll().execute();
  }

  of(chatId: number): Promise<Lease | undefined> {
    return this.#db.selectFrom("sandbox_leases").selectAll().where("chat_id", "=", chatId).executeTakeFirst();
  }

  /** False if all of the slots are taken. */
  async claim(lease: Omit<Lease, "slot" | "sandbox_id">, slots: number): Promise<boolean> {
    const taken = new Set((await this.all()).map(({ slot }) => slot));
    for (let slot = 0; slot < slots; slot++) {
      if (taken.has(slot)) continue;
      const inserted = await this.#db
        .insertInto("sandbox_leases")
        .values({ ...lease, slot, sandbox_id: null })
        .onConflict((conflict) => conflict.column("slot").doNothing())
        .executeTakeFirst();
      if (inserted.numInsertedOrUpdatedRows) return true;
    }
    return false;
  }

  async change(chatId: number, change: Partial<Lease>): Promise<void> {
    await this.#db.updateTable("sandbox_leases").set(change).where("chat_id", "=", chatId).execute();
  }

  async delete(chatId: number): Promise<void> {
    await this.#db.deleteFrom("sandbox_leases").where("chat_id", "=", chatId).execute();
  }
}

import { sql } from "kysely";
import type { Sender } from "../api/events.ts";
import type { Label } from "../lib/text/locale.ts";
import { deleteInSteps } from "./steps.ts";
import type { Db } from "./tables.ts";

export interface Change {
  by: Pick<Sender, "id" | "name">;
  what: Label;
  at: number;
}

/** Who changed what in a chat's settings. */
export class AuditStore {
  constructor(private readonly db: Db) {}

  async add(chatId: number, by: Change["by"], what: Label): Promise<void> {
    await this.db
      .insertInto("audit")
      .values({
        chat_id: chatId,
        user_id: by.id,
        user_name: by.name,
        what: JSON.stringify(what),
        created_at: Date.now(),
      })
      .execute();
  }

  /** Newest first. */
  async list(chatId: number, offset: number, limit: number): Promise<Change[]> {
    const rows = await this.db
      .selectFrom("audit")
      .selectAll()
      .where("chat_id", "=", chatId)
      .orderBy("id", "desc")
      .limit(limit)
      .offset(offset)
      .execute();
    return rows.map((row) => ({
      by: { id: row.user_id, name: row.user_name },
      what: JSON.parse(row.what),
      at: row.created_at,
    }));
  }

  async prune(before: number): Promise<void> {
    await deleteInSteps(this.db, { table: "audit", by: ["id"] }, sql`created_at < ${before}`);
  }
}

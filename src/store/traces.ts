import type { Usage } from "../api/model.ts";
import { precompiled } from "./precompiled.ts";
import type { Db, Tables } from "./tables.ts";

/** What /why tells about a turn. */
export interface Trace {
  reason: string;
  outcome: "answered" | "silent" | "stopped" | "failed";
  rounds: number;
  tools: string[];
  usage: Usage;
  /** That of `usage.cost`. */
  currency?: string;
  ms: number;
  /** Lines that plugins added. */
  notes: string[];
}

const insert = precompiled((db: Db, row: Tables["traces"]) => db.insertInto("traces").values(row));

export class TraceStore {
  constructor(private readonly db: Db) {}

  async add(turn: { id: number; chatId: number; messageId: number | undefined }, trace: Trace): Promise<void> {
    await insert(this.db, {
      turn_id: turn.id,
      chat_id: turn.chatId,
      message_id: turn.messageId ?? null,
      body: JSON.stringify(trace),
      created_at: Date.now(),
    });
  }

  async find(chatId: number, by: "turn_id" | "message_id", id: number): Promise<Trace | undefined> {
    const row = await this.db
      .selectFrom("traces")
      .select("body")
      .where("chat_id", "=", chatId)
      .where(by, "=", id)
      .executeTakeFirst();
    return row && JSON.parse(row.body);
  }

  async erase(chatId: number, before: number = Number.MAX_SAFE_INTEGER): Promise<void> {
    await this.db.deleteFrom("traces").where("chat_id", "=", chatId).where("created_at", "<", before).execute();
  }

  async prune(before: number): Promise<void> {
    await this.db.deleteFrom("traces").where("created_at", "<", before).execute();
  }
}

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

export interface PastTurn extends Trace {
  id: number;
  at: number;
  /** The message that set it off, while the history has that. */
  trigger?: { by: string; text: string };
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

  /** Newest first. */
  async list(chatId: number, offset: number, limit: number): Promise<PastTurn[]> {
    const rows = await this.db
      .selectFrom("traces")
      .leftJoin("messages", (on) =>
        on.onRef("messages.chat_id", "=", "traces.chat_id").onRef("messages.message_id", "=", "traces.message_id"),
      )
      .select(["turn_id as id", "created_at as at", "body", "sender_name as by", "text"])
      .where("traces.chat_id", "=", chatId)
      .orderBy("turn_id", "desc")
      .offset(offset)
      .limit(limit)
      .execute();
    return rows.map(({ id, at, body, by, text }) => ({
      ...JSON.parse(body),
      id,
      at,
      trigger: by === null ? undefined : { by, text },
    }));
  }

  /** Takes the notes, which may quote a message, from its own turn and from those since it was sent. */
  async dropNotesSince(chatId: number, { date, messageId = 0 }: { date: number; messageId?: number }): Promise<void> {
    const noted = this.db
      .selectFrom("traces")
      .select(["turn_id", "body"])
      .where("chat_id", "=", chatId)
      .where((where) => where("created_at", ">=", date).or("message_id", "=", messageId))
      .where("body", "like", '%"notes":["%');
    for (const { turn_id, body } of await noted.execute()) {
      const bare = { body: JSON.stringify({ ...JSON.parse(body), notes: [] }) };
      await this.db.updateTable("traces").set(bare).where("turn_id", "=", turn_id).execute();
    }
  }

  async erase(chatId: number, before: number = Number.MAX_SAFE_INTEGER): Promise<void> {
    await this.db.deleteFrom("traces").where("chat_id", "=", chatId).where("created_at", "<", before).execute();
  }

  async prune(before: number): Promise<void> {
    await this.db.deleteFrom("traces").where("created_at", "<", before).execute();
  }
}

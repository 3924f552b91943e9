import { sql } from "kysely";
import type { Usage } from "../api/model.ts";
import { precompiled } from "./precompiled.ts";
import { deleteInSteps, stepsThrough, type Walk } from "./steps.ts";
import { atomically, type Db, type Tables } from "./tables.ts";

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

const setBody = precompiled((db: Db, { turn_id, body }: { turn_id: number; body: string }) =>
  db.updateTable("traces").set({ body }).where("turn_id", "=", turn_id),
);

function ofChat(chatId: number): Walk {
  return { table: "traces", by: ["turn_id"], within: sql`chat_id = ${chatId}` };
}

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
    const own = this.db.selectFrom("traces").select("turn_id").where("chat_id", "=", chatId);
    const rows = await this.db
      .selectFrom("traces")
      .leftJoin("messages", (on) =>
        on.onRef("messages.chat_id", "=", "traces.chat_id").onRef("messages.message_id", "=", "traces.message_id"),
      )
      .select(["turn_id as id", "created_at as at", "body", "sender_name as by", "text"])
      // The rows that are skipped are then not joined.
      .where("turn_id", "in", own.orderBy("turn_id", "desc").offset(offset).limit(limit))
      .orderBy("turn_id", "desc")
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
    for await (const step of stepsThrough(this.db, ofChat(chatId))) {
      await atomically(this.db, async (db) => {
        const noted = db
          .selectFrom("traces")
          .select(["turn_id", "body"])
          .where(step)
          .where((where) => where("created_at", ">=", date).or("message_id", "=", messageId))
          .where("body", "like", '%"notes":["%');
        for (const { turn_id, body } of await noted.execute())
          await setBody(db, { turn_id, body: JSON.stringify({ ...JSON.parse(body), notes: [] }) });
      });
    }
  }

  async erase(chatId: number, before: number = Number.MAX_SAFE_INTEGER): Promise<void> {
    await deleteInSteps(this.db, ofChat(chatId), sql`created_at < ${before}`);
  }

  async prune(before: number): Promise<void> {
    await deleteInSteps(this.db, { table: "traces", by: ["turn_id"] }, sql`created_at < ${before}`);
  }
}

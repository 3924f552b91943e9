// The history's queries that run for every message or turn.
import type { Insertable } from "kysely";
import { precompiled } from "./precompiled.ts";
import type { Db, Tables } from "./tables.ts";

type NewRow = Insertable<Tables["messages"]>;

export const insert = precompiled((db: Db, rows: NewRow[]) =>
  db
    .insertInto("messages")
    .values(rows)
    .onConflict((conflict) => conflict.doNothing())
    .returning("id"),
);

export const upsert = precompiled((db: Db, row: NewRow) =>
  db
    .insertInto("messages")
    .values(row)
    .onConflict((conflict) =>
      conflict
        .columns(["chat_id", "message_id"])
        .doUpdateSet({ text: row.text, details: row.details, reason: row.reason }),
    )
    .returning("id"),
);

/** An import may have brought the message already, and a clash here would fail the record of its send for good. */
export const setMessageId = precompiled(
  (db: Db, { chatId, id, messageId }: { chatId: number; id: number; messageId: number }) => {
    const holder = db
      .selectFrom("messages")
      .select("id")
      .where("chat_id", "=", chatId)
      .where("message_id", "=", messageId);
    return db
      .updateTable("messages")
      .set({ message_id: messageId })
      .where("id", "=", id)
      .where(({ not, exists }) => not(exists(holder)));
  },
);

export const bounds = precompiled((db: Db, key: { chat_id: number; thread_id: number }) =>
  db
    .selectFrom("conversations")
    .select(["window_after as windowAfter", "reset_after as resetAfter"])
    .where((where) => where.and(key)),
);

export const byIds = precompiled((db: Db, { chatId, ids }: { chatId: number; ids: number[] }) =>
  db.selectFrom("messages").selectAll().where("chat_id", "=", chatId).where("id", "in", ids),
);

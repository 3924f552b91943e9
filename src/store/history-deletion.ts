// What leaves the history when a message is deleted on its platform. Each query goes by an index, never through a chat.
import { sql } from "kysely";
import { DECLINED, type HistoryEntry } from "../api/history.ts";
import { breathe } from "../lib/time.ts";
import { precompiled } from "./precompiled.ts";
import type { Db } from "./tables.ts";
import { atomically } from "./tables.ts";

export const BLANK = { text: "[deleted]", details: JSON.stringify({ deleted: true }) };
const ROWS_PER_STEP = 300;
/** An answer's parts enter the outbox together, so the first lies within this many rows of any other. */
const OUTBOX_REACH = 1000;

export const deletedEntry = precompiled((db: Db, { chatId, messageId }: { chatId: number; messageId: number }) =>
  db
    .selectFrom("messages")
    .select("id")
    .where((where) => where.and({ chat_id: chatId, message_id: messageId, details: BLANK.details })),
);

/** An answer of several messages has one entry, under the first one's id. */
export async function firstPartsOf(db: Db, chatId: number, messageIds: number[]): Promise<number[]> {
  const { rows } = await sql<{ id: number | null }>`select (
      select first.message_id from outbox as first
      where first.id < part.id and first.id > part.id - ${OUTBOX_REACH} and first.chat_id + 0 = part.chat_id
        and first.turn_id = part.turn_id and first.continues = 0 and first.message_id + 0 is not null
      order by first.id desc limit 1) as id
    from outbox as part
    where part.message_id in (${sql.join(messageIds)}) and part.chat_id + 0 = ${chatId} and part.continues = 1`.execute(
    db,
  );
  return rows.flatMap(({ id }) => id ?? []);
}

/** A message can be quoted without having an entry of its own. */
export async function blankQuotes(db: Db, chatId: number, messageIds: number[]): Promise<void> {
  const own = db.selectFrom("messages").select(["id", "details"]).where("chat_id", "=", chatId);
  for (const row of await own.where("reply_to", "in", messageIds).execute()) {
    const { quote, ...rest }: Partial<HistoryEntry> = JSON.parse(row.details ?? "{}");
    if (!quote) continue;
    const details = JSON.stringify({ quote: { sender: quote.sender, text: BLANK.text }, ...rest });
    await db.updateTable("messages").set({ details }).where("id", "=", row.id).execute();
  }
}

/** Takes the tool rounds and the reasoning, which may repeat an entry in any wording, from the answers after it. */
export async function dropStepsAfter(db: Db, chatId: number, entryId: number): Promise<void> {
  for (let after: number | undefined = entryId; after !== undefined; await breathe()) {
    const rows: { id: number; details: string | null }[] = await db
      .selectFrom("messages")
      .select(["id", "details"])
      .where("chat_id", "=", chatId)
      .where("id", ">", after)
      // As the index `messages_with_steps` has it.
      .where(sql<boolean>`role = 'assistant' and details is not null`)
      .orderBy("id")
      .limit(ROWS_PER_STEP)
      .execute();
    await atomically(db, async (tx) => {
      for (const { id, details: before } of rows) {
        const { state, deleted }: Partial<HistoryEntry> = JSON.parse(before ?? "{}");
        const details = state?.origin === DECLINED ? JSON.stringify({ state }) : null;
        if (!deleted) await tx.updateTable("messages").set({ details }).where("id", "=", id).execute();
      }
    });
    after = rows[ROWS_PER_STEP - 1]?.id;
  }
}

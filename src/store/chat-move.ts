// A group that becomes a supergroup keeps its id here, and gets a new address.
import { sql } from "kysely";
import { HOUR } from "../lib/time.ts";
import { stepsThrough } from "./steps.ts";
import { atomically, type Db } from "./tables.ts";

/** What a new address was sent before the news of the move lies within so many rows of the outbox's end. */
const OUTBOX_REACH = 10_000;

/** Where the platform's message ids stand. A supergroup starts them anew. Negative ones, which imports use, cannot clash. */
const MESSAGE_IDS = [
  ["messages", "message_id"],
  ["messages", "reply_to"],
  ["traces", "message_id"],
] as const;

/** Each step looks again, since another caller may have finished the move, and the ids would then be new ones. */
async function forgetMessageIds(db: Db, id: number, address: number): Promise<void> {
  const isUnmoved = sql<boolean>`exists (select 1 from chats where id = ${id} and address != ${address})`;
  for await (const step of stepsThrough(db, { table: "outbox", by: ["id"] }))
    await sql`update outbox set message_id = null
      where ${step} and chat_id + 0 = ${id} and message_id + 0 > 0 and ${isUnmoved}`.execute(db);
  for (const [table, column] of MESSAGE_IDS) {
    const within = sql<boolean>`chat_id = ${id} and ${sql.ref(column)} > 0`;
    for await (const step of stepsThrough(db, { table, by: [column], within }))
      await db.updateTable(table).set(column, null).where(step).where(isUnmoved).execute();
  }
}

/** Updates from the new address may have outrun the news. A chat that has lived there longer keeps its own data. */
async function takeOverStub(db: Db, id: number, address: number): Promise<void> {
  const stub = db.deleteFrom("chats").where("id", "=", address);
  if (!(await stub.where("created_at", ">", Date.now() - HOUR).executeTakeFirst()).numDeletedRows) return;
  // Those few are noted again when they next write.
  await db.deleteFrom("skald_members").where("chat_id", "=", address).execute();
  const adopt = (table: "messages" | "inbox" | "outbox") =>
    db.updateTable(table).set({ chat_id: id }).where("chat_id", "=", address);
  await adopt("messages").execute();
  for (const queue of ["inbox", "outbox"] as const) await adopt(queue).where("payload", "is not", null).execute();
  await adopt("outbox").where(sql<boolean>`id > (select max(id) from outbox) - ${OUTBOX_REACH}`).execute();
}

/** Safe to repeat, also after a crash halfway. */
export async function moveChat(db: Db, id: number, address: number): Promise<void> {
  const unmoved = db.selectFrom("chats").select("id").where("id", "=", id).where("address", "!=", address);
  if (!(await unmoved.executeTakeFirst())) return;
  await forgetMessageIds(db, id, address);
  await atomically(db, async (tx) => {
    const moving = tx.updateTable("chats").set({ address, gone: 0 }).where("id", "=", id);
    if (!(await moving.where("address", "!=", address).executeTakeFirst()).numUpdatedRows) return;
    // Those that were stored meanwhile.
    for (const [table, column] of MESSAGE_IDS)
      await tx.updateTable(table).set(column, null).where("chat_id", "=", id).where(column, ">", 0).execute();
    await takeOverStub(tx, id, address);
  });
}

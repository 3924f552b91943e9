// On SQLite a query holds the whole process, so a chat's history is walked in steps between which other work runs.
import { sql } from "kysely";
import type { Erasure, HistoryEntry } from "../api/history.ts";
import { isHashed } from "../api/ids.ts";
import { breathe } from "../lib/time.ts";
import type { ChatRecord } from "./chats.ts";
import { MemberStore } from "./members.ts";
import { PollStore } from "./polls.ts";
import type { Db } from "./tables.ts";
import { atomically } from "./tables.ts";

const ROWS_PER_STEP = 1000;

/** The chat's entries with ids above `after`, up to and including `upTo`. */
type Step = { after: number; upTo: number };

async function* stepsOf(db: Db, chatId: number, last: number): AsyncGenerator<Step> {
  for (let after = 0; after < last; await breathe()) {
    const ahead = db.selectFrom("messages").select("id").where("chat_id", "=", chatId).where("id", ">", after);
    const end = await ahead.orderBy("id").limit(1).offset(ROWS_PER_STEP).executeTakeFirst();
    const upTo = Math.min(end?.id ?? last, last);
    yield { after, upTo };
    after = upTo;
  }
}

function entriesIn(db: Db, chatId: number, { after, upTo }: Step) {
  return db.selectFrom("messages").where("chat_id", "=", chatId).where("id", ">", after).where("id", "<=", upTo);
}

/** Takes out quotes of the member, and all past tool results, which may quote them. */
async function eraseMentions(db: Db, chatId: number, step: Step, memberId: number): Promise<void> {
  const rows = await entriesIn(db, chatId, step)
    .select(["id", "details"])
    .where("details", "is not", null)
    .where((where) => where("role", "=", "assistant").or("details", "like", `%"id":${memberId},%`))
    .execute();
  for (const row of rows) {
    const { quote, attachments, forwardedFrom, deleted }: Partial<HistoryEntry> = JSON.parse(row.details ?? "{}");
    const kept = { quote: quote?.sender.id === memberId ? undefined : quote, attachments, forwardedFrom, deleted };
    const details = JSON.stringify(kept);
    if (details !== row.details) await db.updateTable("messages").set({ details }).where("id", "=", row.id).execute();
  }
}

async function eraseStep(db: Db, chat: ChatRecord, step: Step, { memberId, before }: Erasure): Promise<void> {
  let doomed = entriesIn(db, chat.id, step);
  // "+ 0" keeps SQLite to the step's ids, and off the index of dates.
  if (before !== undefined) doomed = doomed.where(sql<boolean>`date + 0 < ${Math.ceil(before)}`);
  if (memberId !== undefined)
    doomed = doomed.where((where) => where("sender_id", "=", memberId).or("asked_by", "=", memberId));
  const refs = db.deleteFrom("skald_refs").where("address", "in", [chat.id, chat.address]);
  if (isHashed(chat.id)) await refs.where("id", "in", doomed.select("message_id")).execute();
  await db.deleteFrom("messages").where("id", "in", doomed.select("id")).execute();
  if (memberId !== undefined) await eraseMentions(db, chat.id, step, memberId);
}

/** Erases entries up to an id. A member goes with the answers that they got. Safe to repeat. */
export async function eraseHistory(db: Db, chat: ChatRecord, erasure: Erasure, upTo: number): Promise<void> {
  for await (const step of stepsOf(db, chat.id, upTo)) await atomically(db, (tx) => eraseStep(tx, chat, step, erasure));
  await new MemberStore(db).erase(chat.id, erasure);
  await new PollStore(db).erase(chat.id, erasure.memberId);
}

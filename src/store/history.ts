import { type Insertable, type Selectable, sql } from "kysely";
import type { ConversationKey } from "../api/events.ts";
import type { Erasure, HistoryEntry, HistoryQuery, HistorySpan, WindowBounds } from "../api/history.ts";
import { breathe } from "../lib/time.ts";
import type { ChatRecord } from "./chats.ts";
import { BLANK, blankQuotes, deletedEntry, dropStepsAfter, firstPartsOf } from "./history-deletion.ts";
import { eraseHistory } from "./history-erasure.ts";
import { listEntries } from "./history-listing.ts";
import { bounds, byIds, insert, setMessageId, upsert } from "./history-queries.ts";
import { MemberStore } from "./members.ts";
import { batchesOf } from "./precompiled.ts";
import type { Db, Tables } from "./tables.ts";

export type NewEntry = Omit<HistoryEntry, "id"> & { chatId: number };

/** The reader's work grows with the text, of which a page may have megabytes. */
const SPAN_CHARS_PER_STEP = 100_000;
const SPAN_PAGE = 300;
const MAX_REPLY_LINKS = 2000;

function toRow(entry: NewEntry): Insertable<Tables["messages"]> {
  const { chatId, threadId, messageId, role, sender, text, date, reason, askedBy, imported } = entry;
  const { attachments, quote, forwardedFrom, albumItems, rounds, state } = entry;
  const details = JSON.stringify({ attachments, quote, forwardedFrom, albumItems, rounds, state });
  return {
    chat_id: chatId,
    thread_id: threadId,
    message_id: messageId ?? null,
    role,
    sender_id: sender.id,
    sender_name: sender.name,
    sender_kind: sender.kind,
    sender_username: sender.username ?? null,
    album_id: entry.albumId ?? null,
    reply_to: entry.replyTo ?? null,
    text,
    details: details === "{}" ? null : details,
    reason: reason ?? null,
    asked_by: askedBy ?? null,
    imported: imported ? 1 : 0,
    date,
  };
}

function toEntry(row: Selectable<Tables["messages"]>): HistoryEntry {
  return {
    id: row.id,
    threadId: row.thread_id,
    messageId: row.message_id ?? undefined,
    role: row.role,
    sender: {
      id: row.sender_id,
      name: row.sender_name,
      kind: row.sender_kind,
      ...(row.sender_username && { username: row.sender_username }),
    },
    ...(row.album_id && { albumId: row.album_id }),
    ...(row.reply_to !== null && { replyTo: row.reply_to }),
    text: row.text,
    date: row.date,
    reason: row.reason ?? undefined,
    ...(row.asked_by !== null && { askedBy: row.asked_by }),
    ...(row.imported === 1 && { imported: true }),
    ...(row.details && JSON.parse(row.details)),
  };
}

export class HistoryStore {
  constructor(private readonly db: Db) {}

  /** Stores entries, skipping messages that are already there. Returns how many were new. */
  async add(entries: NewEntry[]): Promise<number> {
    let added = 0;
    for (const batch of batchesOf(entries)) {
      const rows = [];
      for (const entry of batch) rows.push(toRow(entry.quote ? await this.#withLiveQuote(entry) : entry));
      added += (await insert(this.db, rows)).length;
    }
    await this.#noteSenders(entries);
    return added;
  }

  /** Stores a message, or its new wording in the place that it already has. */
  async put(given: NewEntry): Promise<HistoryEntry> {
    const entry = await this.#withLiveQuote(given);
    const [stored] = await upsert(this.db, toRow(entry));
    await this.#noteSenders([entry]);
    return { ...entry, id: stored?.id ?? 0 };
  }

  #noteSenders(entries: NewEntry[]): Promise<void> {
    return new MemberStore(this.db).note(entries.filter(({ role }) => role === "user"));
  }

  /** For what the bot has posted. */
  async setMessageId(chatId: number, id: number, messageId: number): Promise<void> {
    await setMessageId(this.db, { chatId, id, messageId });
  }

  /** Takes the words and files out of deleted messages' entries, which still say who sent them, and out of replies. */
  async blank(chatId: number, messageIds: number[]): Promise<HistoryEntry[]> {
    const entries = new Map<number, HistoryEntry>();
    for (const batch of batchesOf(messageIds)) {
      await blankQuotes(this.db, chatId, batch);
      const rows = await this.db
        .updateTable("messages")
        .set(BLANK)
        .where("chat_id", "=", chatId)
        .where("message_id", "in", [...batch, ...(await firstPartsOf(this.db, chatId, batch))])
        .returningAll()
        .execute();
      for (const row of rows) entries.set(row.id, toEntry(row));
    }
    return [...entries.values()].sort((a, b) => a.id - b.id);
  }

  dropStepsAfter(chatId: number, entryId: number): Promise<void> {
    return dropStepsAfter(this.db, chatId, entryId);
  }

  /** Some platforms still quote a message after it has been deleted. */
  async #withLiveQuote(entry: NewEntry): Promise<NewEntry> {
    const { chatId, quote, replyTo: messageId } = entry;
    if (!quote || !messageId || !(await deletedEntry(this.db, { chatId, messageId })).length) return entry;
    return { ...entry, quote: { sender: quote.sender, text: BLANK.text } };
  }

  /** Removes what was never posted. */
  async withdraw(id: number): Promise<void> {
    await this.db.deleteFrom("messages").where("id", "=", id).execute();
  }

  async byMessageId(chatId: number, messageId: number): Promise<HistoryEntry | undefined> {
    const row = await this.db
      .selectFrom("messages")
      .selectAll()
      .where("chat_id", "=", chatId)
      .where("message_id", "=", messageId)
      .executeTakeFirst();
    return row && toEntry(row);
  }

  async ofAlbum(chatId: number, albumId: string): Promise<HistoryEntry[]> {
    const items = this.db
      .selectFrom("messages")
      .selectAll()
      .where("chat_id", "=", chatId)
      .where("album_id", "=", albumId);
    return (await items.execute()).map(toEntry).sort((a, b) => a.id - b.id);
  }

  async bounds({ chatId, threadId }: ConversationKey): Promise<WindowBounds> {
    const [row] = await bounds(this.db, { chat_id: chatId, thread_id: threadId });
    return row ?? { windowAfter: 0, resetAfter: 0 };
  }

  async list(chatId: number, query: HistoryQuery): Promise<HistoryEntry[]> {
    const rows = await listEntries(this.db, chatId, query);
    return (query.newest ? rows.reverse() : rows).map(toEntry);
  }

  async *span(
    chatId: number,
    { from = 0, to = Number.MAX_SAFE_INTEGER, threadId }: HistorySpan,
  ): AsyncGenerator<HistoryEntry> {
    // Topics are told apart here, so that a quiet one costs no long scan in one query.
    for (let last = { date: Math.ceil(from), id: 0 }; ; await breathe()) {
      const rows = await this.db
        .selectFrom("messages")
        .selectAll()
        .where("chat_id", "=", chatId)
        .where(sql<boolean>`(date, id) > (${last.date}, ${last.id})`)
        .where("date", "<", Math.ceil(Math.min(to, Number.MAX_SAFE_INTEGER)))
        .orderBy("date")
        .orderBy("id")
        .limit(SPAN_PAGE)
        .execute();
      let chars = 0;
      for (const row of rows.filter(({ thread_id }) => threadId === undefined || thread_id === threadId)) {
        yield toEntry(row);
        chars += row.text.length;
        if (chars < SPAN_CHARS_PER_STEP) continue;
        chars = 0;
        await breathe();
      }
      const end = rows[SPAN_PAGE - 1];
      if (!end) return;
      last = end;
    }
  }

  async replyLinks(chatId: number, ids: number[]): Promise<[number, number][]> {
    if (!ids.length) return [];
    // A cross join and "+ 0" make SQLite start from the ids.
    const linked = (given: string, other: string) => sql`select reply.id as reply, target.id as target
      from messages as ${sql.raw(given)} cross join messages as ${sql.raw(other)}
      where ${sql.raw(given)}.id in (${sql.join(ids)}) and ${sql.raw(given)}.chat_id + 0 = ${chatId}
        and ${sql.raw(other)}.chat_id = ${chatId} and reply.reply_to = target.message_id`;
    const { rows } = await sql<{ reply: number; target: number }>`${linked("reply", "target")}
      union ${linked("target", "reply")} limit ${MAX_REPLY_LINKS}`.execute(this.db);
    return rows.map(({ reply, target }) => [reply, target]);
  }

  async get(chatId: number, ids: number[]): Promise<HistoryEntry[]> {
    const entries: HistoryEntry[] = [];
    for (const batch of batchesOf([...new Set(ids)]))
      entries.push(...(await byIds(this.db, { chatId, ids: batch })).map(toEntry));
    return entries.sort((a, b) => a.id - b.id);
  }

  async neighbours(chatId: number, ids: number[], radius: number): Promise<number[][]> {
    if (!ids.length) return [];
    const columns = Array.from({ length: 2 * radius + 1 }, (_, at) => {
      const distance = Math.abs(at - radius);
      const side = at < radius ? "< m.id order by id desc" : "> m.id order by id";
      const near = `select id from messages where chat_id = m.chat_id and thread_id = m.thread_id
        and imported = m.imported and id ${side} limit 1 offset ${distance - 1}`;
      return distance ? `coalesce((${near}), 0) as n${at}` : "m.id";
    });
    // "+ 0" keeps SQLite from walking all the chat's rows in an index.
    const { rows } = await sql<Record<string, number>>`select ${sql.raw(columns.join())} from messages as m
      where m.chat_id + 0 = ${chatId} and m.id in (${sql.join(ids)})`.execute(this.db);
    return rows.map((row) => Object.values(row));
  }

  /** The newest entries of a conversation between two ids, oldest first. */
  latest({ chatId, threadId }: ConversationKey, limit: number, after = 0, before?: number): Promise<HistoryEntry[]> {
    return this.list(chatId, { threadId, imported: false, after, before, limit, newest: true });
  }

  /** The id of the chat's newest entry, or 0. */
  async newestId(chatId: number): Promise<number> {
    return (await this.list(chatId, { limit: 1, newest: true }))[0]?.id ?? 0;
  }

  erase(chat: ChatRecord, erasure: Erasure, upTo: number): Promise<void> {
    return eraseHistory(this.db, chat, erasure, upTo);
  }

  async hasEntryBefore(chatId: number, date: number): Promise<boolean> {
    const older = this.db.selectFrom("messages").where("chat_id", "=", chatId).where("date", "<", Math.ceil(date));
    return (await older.select("id").limit(1).executeTakeFirst()) !== undefined;
  }

  async moveWindow(conversation: ConversationKey, after: number): Promise<void> {
    await this.#setBounds(conversation, { window_after: after });
  }

  /** False if there was nothing to leave behind. */
  async reset(conversation: ConversationKey): Promise<boolean> {
    const [last] = await this.latest(conversation, 1);
    if (!last || last.id === (await this.bounds(conversation)).resetAfter) return false;
    await this.#setBounds(conversation, { window_after: last.id, reset_after: last.id });
    return true;
  }

  async #setBounds(
    { chatId, threadId }: ConversationKey,
    bounds: { window_after: number; reset_after?: number },
  ): Promise<void> {
    await this.db
      .insertInto("conversations")
      .values({ chat_id: chatId, thread_id: threadId, reset_after: 0, ...bounds })
      .onConflict((conflict) => conflict.columns(["chat_id", "thread_id"]).doUpdateSet(bounds))
      .execute();
  }
}

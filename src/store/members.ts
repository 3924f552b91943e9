// Who has been in a chat. There is a row for each name that someone has had there.
import { sql } from "kysely";
import type { Sender } from "../api/events.ts";
import type { Member, MemberQuery } from "../api/group.ts";
import type { Erasure } from "../api/history.ts";
import { breathe } from "../lib/time.ts";
import { batchesOf, precompiled } from "./precompiled.ts";
import { deleteInSteps, ROWS_PER_STEP } from "./steps.ts";
import type { Db, Tables } from "./tables.ts";

export interface Sighting {
  chatId: number;
  sender: Sender;
  date: number;
}

/** PostgreSQL's keys are bounded, and no platform's names are as long. */
const NAME_CHARS = 256;

const note = precompiled((db: Db, rows: Tables["skald_members"][]) =>
  db
    .insertInto("skald_members")
    .values(rows)
    .onConflict((conflict) =>
      conflict
        .columns(["chat_id", "user_id", "name", "username"])
        .doUpdateSet({ seen_at: sql`excluded.seen_at`, search: sql`excluded.search` })
        .where(sql<boolean>`excluded.seen_at > skald_members.seen_at`),
    ),
);

type Listing = { chatId: number; limit: number; pattern?: string; ids?: number[] };

/** Those seen last come first. */
function latest(db: Db, { chatId, limit, pattern, ids }: Listing) {
  let wanted = db.selectFrom("skald_members").where("chat_id", "=", chatId).select("user_id").groupBy("user_id");
  if (ids) wanted = wanted.where("user_id", "in", ids);
  if (pattern) wanted = wanted.where(sql<boolean>`search like ${pattern} escape '!'`);
  return wanted.orderBy(sql`max(seen_at)`, "desc").limit(sql<number>`${limit} + 0`);
}

function listing(db: Db, query: Listing) {
  const own = db.selectFrom("skald_members").where("chat_id", "=", query.chatId);
  return own.selectAll().where("user_id", "in", latest(db, query)).orderBy("seen_at", "desc");
}

const list = precompiled(listing);

function folded(text: string): string {
  return text.normalize("NFKC").toLowerCase().replace(/\s+/g, " ").trim();
}

function toRow({ chatId, sender: { id, kind, name, username = "" }, date }: Sighting): Tables["skald_members"] {
  const short = name.slice(0, NAME_CHARS).toWellFormed();
  const search = folded(username ? `${short} @${username}` : short);
  return { chat_id: chatId, user_id: id, kind, name: short, username, search, seen_at: date };
}

function membersIn(newestFirst: Tables["skald_members"][]): Member[] {
  const members = new Map<number, Member>();
  for (const { user_id: id, kind, name, username, seen_at: seenAt } of newestFirst) {
    const member = members.get(id) ?? { id, kind, name, ...(username && { username }), formerNames: [], seenAt };
    members.set(id, member);
    const earlier = [name === member.name ? "" : name, username && username !== member.username ? `@${username}` : ""];
    member.formerNames.push(...earlier.filter((one) => one && !member.formerNames.includes(one)));
  }
  return [...members.values()];
}

export class MemberStore {
  constructor(private readonly db: Db) {}

  async note(sightings: Sighting[]): Promise<void> {
    const latest = new Map<string, Tables["skald_members"]>();
    for (const row of sightings.map(toRow)) {
      const key = `${row.chat_id} ${row.user_id} ${row.username} ${row.name}`;
      if (row.seen_at >= (latest.get(key)?.seen_at ?? -Infinity)) latest.set(key, row);
    }
    // In one order, so that two transactions cannot wait for each other.
    const rows = [...latest.keys()].sort().flatMap((key) => latest.get(key) ?? []);
    for (const batch of batchesOf(rows)) await note(this.db, batch);
  }

  async list(chatId: number, { limit, ids, named }: MemberQuery): Promise<Member[]> {
    if (ids?.length === 0) return [];
    const pattern = named ? `%${folded(named).replace(/[%_!]/g, "!$&").replaceAll("\0", "")}%` : undefined;
    const query = { chatId, limit, pattern, ids };
    if (Math.min(limit, ids?.length ?? limit) > ROWS_PER_STEP) return this.#listInSteps(query);
    // A list of ids would give the query a shape for each length.
    return membersIn(await (ids ? listing(this.db, query).execute() : list(this.db, query)));
  }

  async #listInSteps(query: Listing): Promise<Member[]> {
    const all = (await latest(this.db, query).execute()).map(({ user_id }) => user_id);
    const members: Member[] = [];
    while (all.length) {
      await breathe();
      members.push(...(await this.list(query.chatId, { ids: all.splice(0, ROWS_PER_STEP), limit: ROWS_PER_STEP })));
    }
    return members;
  }

  async erase(chatId: number, { memberId, before }: Erasure): Promise<void> {
    const within = sql<boolean>`chat_id = ${chatId} ${memberId === undefined ? sql`` : sql`and user_id = ${memberId}`}`;
    const doomed = sql<boolean>`seen_at < ${Math.ceil(before ?? Number.MAX_SAFE_INTEGER)}`;
    await deleteInSteps(this.db, { table: "skald_members", by: ["user_id"], within }, doomed);
  }
}

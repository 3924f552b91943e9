import type { Erasure } from "../api/history.ts";
import type { Db } from "./tables.ts";

/** An erasure that one owner, the runtime or a plugin, has yet to carry out. */
export interface OwedErasure {
  id: number;
  owner: string;
  erasure: Erasure;
  /** The chat's newest history entry when it was asked for. What was said later stays. */
  upTo: number;
}

export class ErasureStore {
  constructor(private readonly db: Db) {}

  async add(chatId: number, owners: string[], { memberId, before }: Erasure, upTo: number): Promise<void> {
    // Retention comes round every hour, and would pile up rows for a plugin that is off.
    let covered = this.db.deleteFrom("skald_erasures").where("chat_id", "=", chatId).where("owner", "in", owners);
    if (memberId !== undefined) covered = covered.where("member_id", "=", memberId);
    else if (before !== undefined) covered = covered.where("member_id", "is", null);
    await (before === undefined ? covered : covered.where("before", "<=", before)).execute();
    const row = { chat_id: chatId, member_id: memberId ?? null, before: before ?? null, up_to: upTo };
    await this.db
      .insertInto("skald_erasures")
      .values(owners.map((owner) => ({ ...row, owner })))
      .execute();
  }

  /** Oldest first. */
  async owed(chatId: number, owner: string): Promise<OwedErasure[]> {
    const own = this.db.selectFrom("skald_erasures").where((where) => where.and({ chat_id: chatId, owner }));
    return (await own.selectAll().orderBy("id").execute()).map(({ id, member_id, before, up_to }) => ({
      id,
      owner,
      erasure: { ...(member_id !== null && { memberId: member_id }), ...(before !== null && { before }) },
      upTo: up_to,
    }));
  }

  /** The chats in which any of the owners has some to carry out. */
  async chatsOwedBy(owners: string[]): Promise<number[]> {
    const owed = this.db.selectFrom("skald_erasures").where("owner", "in", owners);
    return (await owed.select("chat_id").distinct().execute()).map((row) => row.chat_id);
  }

  async acknowledge(id: number): Promise<void> {
    await this.db.deleteFrom("skald_erasures").where("id", "=", id).execute();
  }
}

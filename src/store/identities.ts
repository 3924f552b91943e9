import { breathe, DAY } from "../lib/time.ts";
import { precompiled } from "./precompiled.ts";
import type { Db, Tables } from "./tables.ts";
import { atomically } from "./tables.ts";

const claim = precompiled((db: Db, row: Tables["skald_identities"]) =>
  db
    .insertInto("skald_identities")
    .values(row)
    .onConflict((conflict) => conflict.column("id").doUpdateSet({ id: row.id }))
    .returning("ref"),
);

const remember = precompiled((db: Db, row: Tables["skald_refs"]) =>
  db
    .insertInto("skald_refs")
    .values(row)
    .onConflict((conflict) => conflict.columns(["address", "id"]).doUpdateSet({ expires_at: row.expires_at })),
);

const recall = precompiled((db: Db, key: { address: number; id: number }) =>
  db
    .selectFrom("skald_refs")
    .select("ref")
    .where((where) => where.and(key)),
);

/** A message that is not in the history can still be replied to, edited or deleted for this long. */
const LOOSE_REFS_KEPT = 7 * DAY;
const PRUNED_AT_ONCE = 500;

/** The way back from numbers to the platforms' own ids. */
export class IdentityStore {
  constructor(private readonly db: Db) {}

  /** Gives a person's or a chat's number to a ref, unless another has it. Returns whichever now does. */
  async claim(id: number, ref: string): Promise<string> {
    return (await claim(this.db, { id, ref }))[0]?.ref ?? ref;
  }

  async refOf(id: number): Promise<string | undefined> {
    return (await this.db.selectFrom("skald_identities").select("ref").where("id", "=", id).executeTakeFirst())?.ref;
  }

  /** A topic is kept for good, since a timer may name it long after its messages are gone. */
  async remember(address: number, id: number, ref: string, kind: "message" | "topic"): Promise<void> {
    await remember(this.db, { address, id, ref, expires_at: kind === "topic" ? null : Date.now() + LOOSE_REFS_KEPT });
  }

  async recall(address: number, id: number): Promise<string | undefined> {
    return (await recall(this.db, { address, id }))[0]?.ref;
  }

  /** Those that the history names stay, and go when it is erased. */
  async prune(now: number): Promise<void> {
    for (;;) {
      const due = await this.db
        .selectFrom("skald_refs")
        .leftJoin("chats", "chats.address", "skald_refs.address")
        .leftJoin("messages", (on) => on.onRef("chat_id", "=", "chats.id").onRef("message_id", "=", "skald_refs.id"))
        .select(["skald_refs.address", "skald_refs.id", "messages.id as entry"])
        .where("expires_at", "<", now)
        .limit(PRUNED_AT_ONCE)
        .execute();
      if (!due.length) return;
      await atomically(this.db, async (db) => {
        for (const { entry, ...key } of due) {
          const kept = db.updateTable("skald_refs").set({ expires_at: null });
          if (entry) await kept.where((where) => where.and(key)).execute();
          else
            await db
              .deleteFrom("skald_refs")
              .where((where) => where.and(key))
              .execute();
        }
      });
      await breathe();
    }
  }
}

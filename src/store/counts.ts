// How many turns and tool calls there were on each day, which outlasts their traces.
import { sql } from "kysely";
import { precompiled } from "./precompiled.ts";
import { deleteInSteps } from "./steps.ts";
import type { Db, Tables } from "./tables.ts";
import { ALL } from "./usage.ts";

/** `turn:<outcome>` or `tool:<name>`. */
export type Count = Omit<Tables["skald_counts"], "chat_id">;

const add = precompiled((db: Db, rows: Tables["skald_counts"][]) =>
  db
    .insertInto("skald_counts")
    .values(rows)
    .onConflict((conflict) =>
      conflict.columns(["chat_id", "day", "name"]).doUpdateSet({ amount: sql`skald_counts.amount + excluded.amount` }),
    ),
);

export class CountStore {
  constructor(private readonly db: Db) {}

  /** Adds one for each time that a name is given, to the chat's count and to that of all chats. */
  async add(day: string, chatId: number, names: string[]): Promise<void> {
    // In one order, so that two transactions cannot wait for each other.
    const amounts = [...new Set(names)]
      .sort()
      .map((name) => ({ day, name, amount: names.filter((other) => other === name).length }));
    await add(
      this.db,
      [ALL, chatId].flatMap((chat_id) => amounts.map((count) => ({ chat_id, ...count }))),
    );
  }

  since(day: string, chatId: number): Promise<Count[]> {
    return this.db
      .selectFrom("skald_counts")
      .select(["day", "name", "amount"])
      .where("chat_id", "=", chatId)
      .where("day", ">=", day)
      .execute();
  }

  async prune(beforeDay: string): Promise<void> {
    await deleteInSteps(this.db, { table: "skald_counts", by: ["chat_id", "day"] }, sql`day < ${beforeDay}`);
  }
}

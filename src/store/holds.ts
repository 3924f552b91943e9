import type { Insertable } from "kysely";
import { precompiled } from "./precompiled.ts";
import type { Db, Tables } from "./tables.ts";
import type { Meter } from "./usage.ts";

/** A share of a budget that is set aside for a call under way. */
export interface Hold extends Meter {
  id: number;
  amount: number;
  /** What counts as spent if the call's end is never recorded. */
  upfront: number;
}

const insert = precompiled((db: Db, row: Insertable<Tables["skald_holds"]>) =>
  db.insertInto("skald_holds").values(row).returning("id"),
);

const remove = precompiled((db: Db, id: number) => db.deleteFrom("skald_holds").where("id", "=", id).returning("id"));

export class HoldStore {
  constructor(private readonly db: Db) {}

  async add(hold: Omit<Hold, "id">, process: string, expiresAt: number): Promise<Hold> {
    const [row] = await insert(this.db, { process, expires_at: Math.ceil(expiresAt), body: JSON.stringify(hold) });
    return { ...hold, id: row?.id ?? 0 };
  }

  /** False if it was gone already. */
  async remove(id: number): Promise<boolean> {
    return (await remove(this.db, id)).length > 0;
  }

  async processes(): Promise<string[]> {
    return (await this.db.selectFrom("skald_holds").select("process").distinct().execute()).map((row) => row.process);
  }

  /** Those that are past their deadline, or belong to one of the dead processes. */
  async abandoned(now: number, dead: string[]): Promise<Hold[]> {
    const rows = await this.db
      .selectFrom("skald_holds")
      .select(["id", "body"])
      .where((where) => where.or([where("expires_at", "<", now), ...dead.map((id) => where("process", "=", id))]))
      .execute();
    return rows.map(({ id, body }) => ({ ...JSON.parse(body), id }));
  }
}

import type { Db } from "./tables.ts";

/** Facts about the installation as a whole. */
export class MetaStore {
  constructor(private readonly db: Db) {}

  async get(key: string): Promise<string | undefined> {
    return (await this.db.selectFrom("meta").select("value").where("key", "=", key).executeTakeFirst())?.value;
  }

  /** As they all were at one moment. */
  async getEach(keys: string[]): Promise<(string | undefined)[]> {
    const rows = await this.db.selectFrom("meta").selectAll().where("key", "in", keys).execute();
    return keys.map((key) => rows.find((row) => row.key === key)?.value);
  }

  async set(key: string, value: string): Promise<void> {
    await this.db
      .insertInto("meta")
      .values({ key, value })
      .onConflict((conflict) => conflict.column("key").doUpdateSet({ value }))
      .execute();
  }

  async delete(key: string): Promise<void> {
    await this.db.deleteFrom("meta").where("key", "=", key).execute();
  }

  /** Stores the value unless there is one, and returns whichever now holds. */
  async setOnce(key: string, value: string): Promise<string> {
    await this.db
      .insertInto("meta")
      .values({ key, value })
      .onConflict((conflict) => conflict.doNothing())
      .execute();
    return (await this.get(key)) ?? value;
  }
}

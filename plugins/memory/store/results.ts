// Tool results that were cut, kept whole for a while.
import { setImmediate as breathe } from "node:timers/promises";
import { DAY } from "skald-bot/plugin";
import type { Db } from "./schema.ts";

export const RESULT_LIFETIME = DAY;
const MAX_RESULTS = 20;

export interface KeptResult {
  id: number;
  tool: string;
  chars: number;
  date: number;
}

export async function purgeResults(db: Db): Promise<void> {
  await db
    .deleteFrom("memory_results")
    .where("date", "<", Date.now() - RESULT_LIFETIME)
    .execute();
}

export class ResultStore {
  constructor(
    private readonly db: Db,
    private readonly chatId: number,
  ) {}

  get #own() {
    const fresh = this.db.selectFrom("memory_results").where("date", ">=", Date.now() - RESULT_LIFETIME);
    return fresh.where("chat_id", "=", this.chatId);
  }

  async add(tool: string, text: string): Promise<number> {
    const { id } = await this.db
      .insertInto("memory_results")
      .values({ chat_id: this.chatId, tool, text, chars: text.length, date: Date.now() })
      .returning("id")
      .executeTakeFirstOrThrow();
    await this.db
      .deleteFrom("memory_results")
      .where("chat_id", "=", this.chatId)
      .where("id", "not in", this.#own.select("id").orderBy("id", "desc").limit(MAX_RESULTS))
      .execute();
    return id;
  }

  /** Newest first. */
  list(): Promise<KeptResult[]> {
    return this.#own.select(["id", "tool", "chars", "date"]).orderBy("id", "desc").execute();
  }

  async textOf(id: number): Promise<string | undefined> {
    return (await this.#own.select("text").where("id", "=", id).executeTakeFirst())?.text;
  }

  /** One at a time, since each may be megabytes that SQLite overwrites on the event loop. */
  async clear(since = 0): Promise<void> {
    const all = this.db.selectFrom("memory_results").select("id").where("chat_id", "=", this.chatId);
    for (const { id } of await all.where("date", ">=", since).execute()) {
      await this.db.deleteFrom("memory_results").where("id", "=", id).execute();
      await breathe();
    }
  }
}

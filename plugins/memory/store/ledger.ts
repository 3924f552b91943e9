// The outbox for OpenViking: what it has acknowledged of one chat. Whatever differs from our record is still to send.
import { setImmediate as breathe } from "node:timers/promises";
import type { Selectable } from "kysely";
import type { Db, Tables } from "./schema.ts";

/** The version of what the server may or may not hold. It is sent again if it is wanted, and else deleted. */
export const UNSURE = "";
const ACCOUNT = "account";
export const OLD_ACCOUNT = "account:";
const CHUNKS_PER_STEP = 1000;

/** A few messages of one topic, indexed as one file. */
export interface Chunk {
  id: number;
  threadId: number;
  entryIds: number[];
  version: string;
}

function toChunk({ id, thread_id, entry_ids, version }: Selectable<Tables["memory_chunks"]>): Chunk {
  return { id, threadId: thread_id, entryIds: JSON.parse(entry_ids), version };
}

export async function chatsInLedger(db: Db): Promise<number[]> {
  return (await db.selectFrom("memory_copies").select("chat_id").distinct().execute()).map((row) => row.chat_id);
}

export class Ledger {
  constructor(
    private readonly db: Db,
    private readonly chatId: number,
  ) {}

  get #copies() {
    return this.db.selectFrom("memory_copies").select(["uri", "version"]).where("chat_id", "=", this.chatId);
  }

  get #chunks() {
    return this.db.selectFrom("memory_chunks").where("chat_id", "=", this.chatId);
  }

  async versionAt(uri: string): Promise<string | undefined> {
    return (await this.#copies.where("uri", "=", uri).executeTakeFirst())?.version;
  }

  account(): Promise<string | undefined> {
    return this.versionAt(ACCOUNT);
  }

  setAccount(name: string): Promise<void> {
    return this.setCopy(ACCOUNT, name);
  }

  /** Versions by URI. */
  async copies(): Promise<Map<string, string>> {
    return new Map(
      (await this.#copies.where("uri", "!=", ACCOUNT).execute()).map(({ uri, version }) => [uri, version]),
    );
  }

  async setCopy(uri: string, version: string): Promise<void> {
    await this.db
      .insertInto("memory_copies")
      .values({ chat_id: this.chatId, uri, version })
      .onConflict((conflict) => conflict.columns(["chat_id", "uri"]).doUpdateSet({ version }))
      .execute();
  }

  async dropCopy(uri: string): Promise<void> {
    await this.db.deleteFrom("memory_copies").where("chat_id", "=", this.chatId).where("uri", "=", uri).execute();
  }

  /** For an account that turns out to be empty: everything is to be sent again. */
  async forgetContents(): Promise<void> {
    const own = this.db.deleteFrom("memory_copies").where("chat_id", "=", this.chatId);
    await own.where("uri", "like", "viking:%").execute();
    await this.db.deleteFrom("memory_chunks").where("chat_id", "=", this.chatId).execute();
  }

  /** Queues the whole account for deletion. */
  async abandonAccount(name: string): Promise<void> {
    await this.setCopy(OLD_ACCOUNT + name, UNSURE);
    while (await this.#dropNewestChunks()) await breathe();
    await this.forgetContents();
    await this.dropCopy(ACCOUNT);
  }

  /** False if there were none. From the end, so that `position` stays true. */
  async #dropNewestChunks(): Promise<boolean> {
    const newest = this.#chunks.select("id").orderBy("last_id", "desc").limit(CHUNKS_PER_STEP);
    return (await this.db.deleteFrom("memory_chunks").where("id", "in", newest).executeTakeFirst()).numDeletedRows > 0;
  }

  /** Every entry up to this one is in a chunk. */
  async position(): Promise<number> {
    return (await this.#chunks.select(({ fn }) => fn.max("last_id").as("last")).executeTakeFirst())?.last ?? 0;
  }

  async addChunks(chunks: Pick<Chunk, "threadId" | "entryIds">[]): Promise<void> {
    const rows = chunks.map(({ threadId, entryIds }) => ({
      chat_id: this.chatId,
      thread_id: threadId,
      entry_ids: JSON.stringify(entryIds),
      first_id: Math.min(...entryIds),
      last_id: Math.max(...entryIds),
      version: UNSURE,
    }));
    if (rows.length) await this.db.insertInto("memory_chunks").values(rows).execute();
  }

  async chunks(ids: number[]): Promise<Chunk[]> {
    return ids.length ? (await this.#chunks.selectAll().where("id", "in", ids).execute()).map(toChunk) : [];
  }

  /** In the order of their last entries. */
  async chunksAfter(entryId: number, limit: number): Promise<Chunk[]> {
    return (
      await this.#chunks.selectAll().where("last_id", ">", entryId).orderBy("last_id").limit(limit).execute()
    ).map(toChunk);
  }

  async unsureChunks(limit: number): Promise<Chunk[]> {
    return (await this.#chunks.selectAll().where("version", "=", UNSURE).limit(limit).execute()).map(toChunk);
  }

  async setChunkVersion(id: number, version: string): Promise<void> {
    await this.db.updateTable("memory_chunks").set({ version }).where("id", "=", id).execute();
  }

  async doubtChunksOf(entryId: number): Promise<void> {
    const own = this.db.updateTable("memory_chunks").set({ version: UNSURE }).where("chat_id", "=", this.chatId);
    await own.where("last_id", ">=", entryId).where("first_id", "<=", entryId).execute();
  }

  async dropChunk(id: number): Promise<void> {
    await this.db.deleteFrom("memory_chunks").where("id", "=", id).execute();
  }
}

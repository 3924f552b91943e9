// One chat's documents, each stored as the passages that make it up.
import type { Attachment, Chat, TextIndex } from "skald-bot/plugin";
import type { Collection } from "../search/collection.ts";
import { termsOf } from "../search/terms.ts";
import { type Db, INDEXES } from "./schema.ts";
import { VectorStore } from "./vectors.ts";

/** Many files, which only OpenViking can take apart. */
export type Bundle = { git: string } | { zip: Attachment };

export interface Resource {
  id: number;
  title: string;
  /** A URL or a file's name. Adding it again replaces the resource. */
  source: string;
  bundle?: Bundle;
  /** 0 once that member has been erased. */
  addedBy: number;
  /** An admin chose it. Else the model did, in an admin's turn, and perhaps because a member's text told it to. */
  byAdmin: boolean;
  date: number;
}

export interface Passage {
  id: number;
  resourceId: number;
  /** Counted from 0. */
  position: number;
  text: string;
}

export interface Excerpt {
  resource: Resource;
  /** Where it is: a passage of a document, or a file of a bundle. */
  at: { position: number } | { path: string };
  text: string;
}

export const PASSAGES_PER_PAGE = 5;
const ROWS_PER_STATEMENT = 200;

export class ResourceStore implements Collection<Passage> {
  readonly index: TextIndex;

  constructor(
    private readonly db: Db,
    private readonly chat: Chat,
  ) {
    this.index = chat.index(INDEXES.passages);
  }

  get #own() {
    return this.db.selectFrom("memory_passages").where("chat_id", "=", this.chat.id);
  }

  get #passages() {
    return this.#own.select(["id", "resource_id as resourceId", "position", "text"]);
  }

  termsOf({ text }: Passage): string[] {
    return termsOf(text);
  }

  async size(): Promise<{ count: number; newest: number }> {
    const { count, newest } = await this.#own
      .select(({ fn }) => [fn.countAll<number>().as("count"), fn.max("id").as("newest")])
      .executeTakeFirstOrThrow();
    return { count, newest: newest ?? 0 };
  }

  after(id: number, limit: number): Promise<Passage[]> {
    return this.#passages.where("id", ">", id).orderBy("id").limit(limit).execute();
  }

  async get(ids: number[]): Promise<Passage[]> {
    return ids.length ? this.#passages.where("id", "in", ids).execute() : [];
  }

  passagesOf(resourceId: number): Promise<Passage[]> {
    return this.#passages.where("resource_id", "=", resourceId).orderBy("position").execute();
  }

  /** Oldest first. */
  async list(): Promise<Resource[]> {
    const rows = await this.db
      .selectFrom("memory_resources")
      .select(["id", "title", "source", "bundle", "added_by as addedBy", "by_admin", "date"])
      .where("chat_id", "=", this.chat.id)
      .orderBy("id")
      .execute();
    return rows.map(({ bundle, by_admin, ...row }) => ({
      ...row,
      byAdmin: by_admin === 1,
      bundle: bundle ? JSON.parse(bundle) : undefined,
    }));
  }

  add({ addedBy, byAdmin, bundle, ...resource }: Omit<Resource, "id">, passages: string[]): Promise<number> {
    const chat_id = this.chat.id;
    return this.db.transaction().execute(async (db) => {
      const { id } = await db
        .insertInto("memory_resources")
        .values({
          ...resource,
          chat_id,
          added_by: addedBy,
          by_admin: Number(byAdmin),
          bundle: bundle ? JSON.stringify(bundle) : null,
        })
        .returning("id")
        .executeTakeFirstOrThrow();
      const rows = passages.map((text, position) => ({ chat_id, resource_id: id, position, text }));
      for (let start = 0; start < rows.length; start += ROWS_PER_STATEMENT) {
        await db
          .insertInto("memory_passages")
          .values(rows.slice(start, start + ROWS_PER_STATEMENT))
          .execute();
      }
      return id;
    });
  }

  /** Keeps what a member added, but not that it was they. */
  async disown(memberId: number): Promise<void> {
    await this.db
      .updateTable("memory_resources")
      .set({ added_by: 0 })
      .where("chat_id", "=", this.chat.id)
      .where("added_by", "=", memberId)
      .execute();
  }

  /** False if it was not there. */
  async remove(id: number): Promise<boolean> {
    const chatId = this.chat.id;
    const passages = (await this.#own.select("id").where("resource_id", "=", id).execute()).map((row) => row.id);
    await new VectorStore(this.db, chatId, "passages").remove(passages);
    const { numDeletedRows } = await this.db.transaction().execute(async (db) => {
      const removed = await db
        .deleteFrom("memory_resources")
        .where("chat_id", "=", chatId)
        .where("id", "=", id)
        .executeTakeFirstOrThrow();
      await db.deleteFrom("memory_passages").where("chat_id", "=", chatId).where("resource_id", "=", id).execute();
      return removed;
    });
    await this.index.remove(passages);
    return numDeletedRows > 0;
  }
}

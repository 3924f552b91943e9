// One chat's vectors of one kind. Each full run of them also has a sketch, which a search reads in their place.
import { setImmediate as breathe } from "node:timers/promises";
import { LRUCache } from "lru-cache";
import { type Erasure, MINUTE } from "skald-bot/plugin";
import { cosine, Shortlist, type Sketch, sketchBytes, sketchIn, type Vector } from "../meaning/vectors.ts";
import type { Db } from "./schema.ts";

/** "edited" holds no vectors: it lists the messages that need a new one. */
export const SHELVES = ["messages", "facts", "passages", "edited"] as const;
export type Shelf = (typeof SHELVES)[number];

const PER_SKETCH = 1000;
const SHORTLIST = 400;
const SKETCHES_PER_STEP = 50;
const ROWS_PER_STEP = 500;

/** By database and id. A sketch never changes: another replaces it. A million vectors' take 58 MB. */
const caches = new WeakMap<Db, LRUCache<number, Sketch>>();
const CACHE = { maxSize: 64 * 2 ** 20, ttl: 5 * MINUTE, ttlAutopurge: true, updateAgeOnGet: true };

export interface Embedding {
  id: number;
  vector: Vector;
  /** A message's, for erasing. */
  senderId?: number;
  date?: number;
}

const vectorIn = ({ buffer, byteOffset, length }: Uint8Array): Vector => new Int8Array(buffer, byteOffset, length);

export class VectorStore {
  readonly #key: { chat_id: number; shelf: Shelf };

  constructor(
    private readonly db: Db,
    chatId: number,
    shelf: Shelf,
  ) {
    this.#key = { chat_id: chatId, shelf };
  }

  get #vectors() {
    return this.db.selectFrom("memory_vectors").where((where) => where.and(this.#key));
  }

  get #sketches() {
    return this.db.selectFrom("memory_sketches").where((where) => where.and(this.#key));
  }

  async first(limit: number): Promise<number[]> {
    return (await this.#vectors.select("item_id").orderBy("id").limit(limit).execute()).map((row) => row.item_id);
  }

  /** Those of the ids that have a vector. */
  async has(ids: number[]): Promise<Set<number>> {
    const rows = ids.length ? await this.#vectors.select("item_id").where("item_id", "in", ids).execute() : [];
    return new Set(rows.map((row) => row.item_id));
  }

  /** Up to a few hundred. */
  async put(embeddings: Embedding[]): Promise<void> {
    if (!embeddings.length) return;
    await this.remove(embeddings.map(({ id }) => id));
    const rows = embeddings.map(({ id, vector, senderId = 0, date = 0 }) => {
      return { ...this.#key, item_id: id, sender_id: senderId, date, vector: Buffer.from(vector) };
    });
    await this.db
      .insertInto("memory_vectors")
      .values(rows)
      .onConflict((conflict) => conflict.doNothing())
      .execute();
    if (this.#key.shelf === "edited") return;
    const newest = await this.#sketches.select("last_id").orderBy("last_id", "desc").limit(1).executeTakeFirst();
    const after = newest?.last_id ?? 0;
    const loose = this.#vectors.select("id").where("id", ">", after).orderBy("id");
    const last = await loose
      .limit(1)
      .offset(PER_SKETCH - 1)
      .executeTakeFirst();
    if (last) await this.#sketch({ first_id: after + 1, last_id: last.id });
  }

  /** Writes the sketch of a range anew, and in the same step deletes some of its vectors. */
  async #sketch(range: { first_id: number; last_id: number }, doomed: number[] = []): Promise<void> {
    await this.db.transaction().execute(async (db) => {
      const key = { ...this.#key, last_id: range.last_id };
      const old = db.deleteFrom("memory_sketches").where((where) => where.and(key));
      for (const { id } of await old.returning("id").execute()) caches.get(this.db)?.delete(id);
      if (doomed.length) await db.deleteFrom("memory_vectors").where("id", "in", doomed).execute();
      const own = new VectorStore(db, key.chat_id, key.shelf).#vectors.select(["item_id", "vector"]);
      const rows = await own.where("id", ">=", range.first_id).where("id", "<=", range.last_id).execute();
      if (!rows.length) return;
      const sketch = sketchBytes(rows.map(({ item_id, vector }) => ({ id: item_id, vector: vectorIn(vector) })));
      await db
        .insertInto("memory_sketches")
        .values({ ...key, ...range, sketch })
        .onConflict((conflict) => conflict.doNothing())
        .execute();
    });
  }

  async #delete(rows: { id: number }[]): Promise<void> {
    let ids = rows.map(({ id }) => id).sort((a, b) => a - b);
    for (; ids.length; await breathe()) {
      const next = this.#sketches.select(["first_id", "last_id"]).where("last_id", ">=", ids[0] ?? 0);
      const range = await next.orderBy("last_id").limit(1).executeTakeFirst();
      if (!range) return void (await this.db.deleteFrom("memory_vectors").where("id", "in", ids).execute());
      await this.#sketch(
        range,
        ids.filter((id) => id <= range.last_id),
      );
      ids = ids.filter((id) => id > range.last_id);
    }
  }

  async remove(itemIds: number[]): Promise<void> {
    for (let start = 0; start < itemIds.length; start += ROWS_PER_STEP) {
      const some = itemIds.slice(start, start + ROWS_PER_STEP);
      await this.#delete(await this.#vectors.select("id").where("item_id", "in", some).execute());
    }
  }

  /** With neither a member nor a time, all. */
  async erase({ memberId, before }: Erasure = {}): Promise<void> {
    let doomed = this.#vectors.select("id").limit(PER_SKETCH);
    if (memberId !== undefined) doomed = doomed.where("sender_id", "=", memberId);
    if (before !== undefined) doomed = doomed.where("date", "<", Math.ceil(before));
    for (let rows = await doomed.execute(); rows.length; rows = await doomed.execute()) {
      await this.#delete(rows);
      await breathe();
    }
  }

  async *#read(ids: number[]): AsyncGenerator<Sketch> {
    const cache =
      caches.get(this.db) ?? new LRUCache({ ...CACHE, sizeCalculation: ({ ids }) => ids.buffer.byteLength });
    caches.set(this.db, cache);
    for (let start = 0; start < ids.length; start += SKETCHES_PER_STEP) {
      if (start) await breathe();
      const some = ids.slice(start, start + SKETCHES_PER_STEP);
      const missing = some.filter((id) => !cache.has(id));
      yield* some.flatMap((id) => cache.get(id) ?? []);
      if (!missing.length) continue;
      for (const row of await this.db.selectFrom("memory_sketches").selectAll().where("id", "in", missing).execute()) {
        const sketch = sketchIn(row.sketch);
        // Were a scan to push out its own start, the next would find nothing kept.
        if (cache.calculatedSize + row.sketch.length <= CACHE.maxSize) cache.set(row.id, sketch);
        yield sketch;
      }
    }
  }

  /** The closest items, best first, with their cosines. */
  async nearest(question: Vector, limit: number): Promise<[id: number, cosine: number][]> {
    const sketches = await this.#sketches.select(["id", "last_id"]).orderBy("last_id", "desc").execute();
    const shortlist = new Shortlist(question, SHORTLIST);
    for await (const sketch of this.#read(sketches.map(({ id }) => id))) shortlist.scan(sketch);
    const [rows, { ids }] = [this.#vectors.select(["item_id", "vector"]), shortlist];
    const loose = await rows.where("id", ">", sketches[0]?.last_id ?? 0).execute();
    const listed = ids.length ? await rows.where("item_id", "in", ids).execute() : [];
    return [...loose, ...listed]
      .map(({ item_id, vector }): [number, number] => [item_id, cosine(question, vectorIn(vector))])
      .sort((a, b) => b[1] - a[1] || b[0] - a[0])
      .slice(0, limit);
  }
}

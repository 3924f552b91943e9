// One chat's memories.
import { createHash } from "node:crypto";
import type { Selectable } from "kysely";
import type { Chat, Erasure, HistoryEntry, TextIndex } from "skald-bot/plugin";
import type { Collection } from "../search/collection.ts";
import { FIRST_PERSON } from "../search/lexicon.ts";
import { memberTerm, plainOf, termsOf, topicalTermsOf } from "../search/terms.ts";
import { type Db, INDEXES, type Tables } from "./schema.ts";
import { VectorStore } from "./vectors.ts";

export interface Member {
  id: number;
  name: string;
}

export interface Fact {
  id: number;
  content: string;
  /** Missing where it is about the group. */
  about?: Member;
  author?: Member;
  /** Its author was an admin, and these are their own words. */
  byAdmin?: boolean;
  /** It was picked up from the talk, where others were asked for. */
  captured: boolean;
  /** The history entry that it came from. */
  sourceId?: number;
  /** Where OpenViking keeps it, if OpenViking extracted it. */
  uri?: string;
  date: number;
}

export type NewFact = Omit<Fact, "id">;

export interface Captured extends NewFact {
  /** The id of the memory that the model says it overturns. */
  replaces?: number;
}

/** The same for wordings that differ only in case, spacing or the punctuation between words. */
function fingerprintOf(content: string): string {
  const plain = content
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[.,;:!。、]+(?!\d)/g, " ")
    .replace(/(?<!\d)\s+|\s+(?!\d)/g, "");
  return createHash("sha256").update(plain).digest("base64url");
}

function toFact(row: Selectable<Tables["memory_facts"]>): Fact {
  return {
    id: row.id,
    content: row.content,
    about: row.about_id ? { id: row.about_id, name: row.about_name } : undefined,
    author: row.author_id ? { id: row.author_id, name: row.author_name } : undefined,
    byAdmin: row.by_admin === 1,
    captured: row.captured === 1,
    sourceId: row.source_id ?? undefined,
    uri: row.uri ?? undefined,
    date: row.date,
  };
}

function toColumns({ content, about, author, byAdmin, captured, sourceId, uri, date }: NewFact) {
  return {
    content,
    fingerprint: fingerprintOf(content),
    about_id: about?.id ?? 0,
    about_name: about?.name ?? "",
    author_id: author?.id ?? 0,
    author_name: author?.name ?? "",
    by_admin: byAdmin ? 1 : 0,
    captured: Number(captured),
    source_id: sourceId ?? null,
    uri: uri ?? null,
    date,
  };
}

export class FactStore implements Collection<Fact> {
  readonly index: TextIndex;
  readonly #vectors: VectorStore;

  constructor(
    private readonly db: Db,
    private readonly chat: Chat,
  ) {
    this.index = chat.index(INDEXES.facts);
    this.#vectors = new VectorStore(db, chat.id, "facts");
  }

  get #own() {
    return this.db.selectFrom("memory_facts").where("chat_id", "=", this.chat.id);
  }

  termsOf({ content, about, author }: Fact): string[] {
    const subject = about ?? (FIRST_PERSON.test(plainOf(content)) ? author : undefined);
    return [...termsOf(content), ...topicalTermsOf(about?.name ?? ""), ...(subject ? [memberTerm(subject.id)] : [])];
  }

  async size(): Promise<{ count: number; newest: number }> {
    const { count, newest } = await this.#own
      .select(({ fn }) => [fn.countAll<number>().as("count"), fn.max("id").as("newest")])
      .executeTakeFirstOrThrow();
    return { count, newest: newest ?? 0 };
  }

  async after(id: number, limit: number): Promise<Fact[]> {
    return (await this.#own.selectAll().where("id", ">", id).orderBy("id").limit(limit).execute()).map(toFact);
  }

  async get(ids: number[]): Promise<Fact[]> {
    return ids.length ? (await this.#own.selectAll().where("id", "in", ids).execute()).map(toFact) : [];
  }

  async at(uri: string): Promise<Fact | undefined> {
    const row = await this.#own.selectAll().where("uri", "=", uri).executeTakeFirst();
    return row && toFact(row);
  }

  /** Newest first. */
  async list(limit: number, offset = 0): Promise<Fact[]> {
    return (await this.#own.selectAll().orderBy("id", "desc").limit(limit).offset(offset).execute()).map(toFact);
  }

  /** The memory that says the same of the same subject. */
  async twinOf({ content, about }: Pick<Fact, "content" | "about">): Promise<Fact | undefined> {
    const same = { fingerprint: fingerprintOf(content), about_id: about?.id ?? 0 };
    const row = await this.#own
      .selectAll()
      .where((where) => where.and(same))
      .executeTakeFirst();
    return row && toFact(row);
  }

  /** Gives its twin instead, if it has one. */
  async add(fact: NewFact): Promise<Fact> {
    const row = await this.db
      .insertInto("memory_facts")
      .values({ chat_id: this.chat.id, ...toColumns(fact) })
      .onConflict((conflict) =>
        conflict.columns(["chat_id", "fingerprint", "about_id"]).doUpdateSet({ chat_id: this.chat.id }),
      )
      .returningAll()
      .executeTakeFirstOrThrow();
    return toFact(row);
  }

  /** Any twin that the new wording has is merged into it. */
  async update(fact: Fact): Promise<void> {
    const twin = await this.twinOf(fact);
    if (twin && twin.id !== fact.id) await this.remove([twin.id]);
    const key = { chat_id: this.chat.id, id: fact.id };
    await this.db
      .updateTable("memory_facts")
      .set(toColumns(fact))
      .where((where) => where.and(key))
      .execute();
    await this.#vectors.remove([fact.id]);
    if (fact.id <= (await this.index.newest())) await this.index.put([{ id: fact.id, terms: this.termsOf(fact) }]);
  }

  async remove(ids: number[]): Promise<void> {
    if (!ids.length) return;
    await this.#vectors.remove(ids);
    await this.db.deleteFrom("memory_facts").where("chat_id", "=", this.chat.id).where("id", "in", ids).execute();
    await this.index.remove(ids);
  }

  /** OpenViking names no source, so all goes that it has since extracted about the sender or the group. */
  async removeDrawnFrom({ id, date, sender }: HistoryEntry): Promise<void> {
    const doomed = this.#own.select("id").where((where) => {
      const isExtracted = where("uri", "is not", null).and("date", ">=", date).and("about_id", "in", [0, sender.id]);
      return where("source_id", "=", id).or(isExtracted);
    });
    await this.remove((await doomed.execute()).map((row) => row.id));
  }

  /** Retention spares what someone asked to be remembered. */
  async erase({ memberId, before }: Erasure): Promise<void> {
    let doomed = this.#own.select("id");
    if (before !== undefined) doomed = doomed.where("captured", "=", 1).where("date", "<", before);
    if (memberId !== undefined) {
      doomed = doomed.where((where) =>
        where.or([
          where("about_id", "=", memberId),
          where("author_id", "=", memberId),
          // OpenViking does not say whose words a fact about the group came from.
          where.and({ about_id: 0, author_id: 0 }),
        ]),
      );
    }
    await this.remove((await doomed.execute()).map(({ id }) => id));
  }
}

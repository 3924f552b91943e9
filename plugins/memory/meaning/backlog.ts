// What of a chat still needs a vector, and one step of making them.
import { setImmediate as breathe } from "node:timers/promises";
import type { Chat, HistoryEntry } from "skald-bot/plugin";
import { isEcho } from "../search/echoes.ts";
import type { Db } from "../store/schema.ts";
import { type Embedding, SHELVES, type Shelf, VectorStore } from "../store/vectors.ts";
import type { EmbeddingModel } from "./model.ts";

const PROGRESS_KEY = "vectors";
const BATCH = 32;
/** On PostgreSQL a row may commit after others with higher ids, so the last few are looked over again. */
const OVERLAP = 8;

export interface Progress {
  model: string;
  dimension: number;
  /** The entries from the first id to the second have their vectors. */
  from: number;
  upTo: number;
}

type Item = Omit<Embedding, "vector"> & { text: string };

interface Batch {
  shelf: Shelf;
  items: Item[];
  /** Reads them as they are now. */
  reread(ids: number[]): Promise<Item[]>;
  finish?(): Promise<unknown>;
}

export function progressOf(chat: Chat): Promise<Progress | undefined> {
  return chat.storage.get<Progress>(PROGRESS_KEY);
}

function itemsOf(entries: HistoryEntry[]): Item[] {
  return entries
    .filter((entry) => /\p{L}/u.test(entry.text) && !isEcho(entry))
    .map(({ id, sender, date, text }) => ({ id, senderId: sender.id, date, text: `${sender.name}: ${text}` }));
}

/** The old vector goes at once, whether or not a new one can be made. */
export async function noteEdit(db: Db, chat: Chat, id: number): Promise<void> {
  if (!(await progressOf(chat))) return;
  await new VectorStore(db, chat.id, "messages").remove([id]);
  await new VectorStore(db, chat.id, "edited").put([{ id, vector: new Int8Array() }]);
}

export class Backlog {
  constructor(
    private readonly db: Db,
    private readonly chat: Chat,
    private readonly model: EmbeddingModel,
    private readonly signal: AbortSignal,
  ) {}

  #shelf(shelf: Shelf): VectorStore {
    return new VectorStore(this.db, this.chat.id, shelf);
  }

  /** Starts again if the vectors are another model's. */
  async #progress(): Promise<Progress> {
    const { chat, model, signal } = this;
    const [known, dimension] = [await progressOf(chat), await model.dimension(chat, signal)];
    if (known?.model === model.embedder.name && known.dimension === dimension) return known;
    await chat.storage.delete(PROGRESS_KEY);
    for (const shelf of SHELVES) await this.#shelf(shelf).erase();
    const [{ id: upTo = 0 } = {}] = await chat.history.list({ newest: true, limit: 1 });
    const fresh = { model: model.embedder.name, dimension, from: upTo && upTo + 1, upTo };
    await chat.storage.set(PROGRESS_KEY, fresh);
    return fresh;
  }

  async #rows(shelf: "facts" | "passages"): Promise<Batch | undefined> {
    const { db, chat } = this;
    const read = async (wanted: number[] | typeof done, is: "in" | "not in"): Promise<Item[]> => {
      const own = db.selectFrom(`memory_${shelf}`).where("chat_id", "=", chat.id).where("id", is, wanted);
      const rows = await own.selectAll().limit(BATCH).execute();
      return rows.map((row) => ({
        id: row.id,
        text: row.text ?? [row.about_name, row.content].filter(Boolean).join(": "),
      }));
    };
    const done = db
      .selectFrom("memory_vectors")
      .select("item_id")
      .where("chat_id", "=", chat.id)
      .where("shelf", "=", shelf);
    const items = await read(done, "not in");
    return items.length ? { shelf, items, reread: (ids) => read(ids, "in") } : undefined;
  }

  /** New talk first, and then the past, from its end: with a long one, the budget may take days to cover it. */
  async #messages(): Promise<Batch | undefined> {
    const progress = await this.#progress();
    const { history, storage } = this.chat;
    const reread = async (ids: number[]): Promise<Item[]> => itemsOf(await history.get(ids));
    const batch = { shelf: "messages", reread } as const;
    const lacking = async (entries: HistoryEntry[]): Promise<Item[]> => {
      const done = await this.#shelf("messages").has(entries.map(({ id }) => id));
      return itemsOf(entries).filter(({ id }) => !done.has(id));
    };
    const moved = (change: Partial<Progress>) => () => storage.set(PROGRESS_KEY, { ...progress, ...change });

    const edited = await this.#shelf("edited").first(BATCH);
    if (edited.length)
      return { ...batch, items: await reread(edited), finish: () => this.#shelf("edited").remove(edited) };
    const later = await history.list({ after: progress.upTo, limit: BATCH });
    const [items, upTo = progress.upTo] = [await lacking(later), later.at(-OVERLAP - 1)?.id];
    if (items.length || upTo > progress.upTo) return { ...batch, items, finish: moved({ upTo }) };
    if (!progress.from) return undefined;
    const earlier = await history.list({ before: progress.from, newest: true, limit: BATCH });
    return { ...batch, items: await lacking(earlier), finish: moved({ from: earlier[0]?.id ?? 0 }) };
  }

  async #make({ shelf, items, reread, finish }: Batch): Promise<void> {
    const { chat, model, signal } = this;
    const [ids, texts] = [items.map(({ id }) => id), items.map(({ text }) => text)];
    const vectors = await model.texts(chat, texts, signal);
    // Erasing holds this lock too, so nothing is kept of what was erased or edited during the call.
    await chat.exclusively(signal, async () => {
      const current = await reread(ids);
      const isCurrent = (item: Item): boolean => current.some(({ id, text }) => id === item.id && text === item.text);
      const made = items.flatMap((item, at) =>
        vectors[at] && isCurrent(item) ? { ...item, vector: vectors[at] } : [],
      );
      await this.#shelf(shelf).put(made);
      if (made.length === items.length) await finish?.();
    });
  }

  /** Works until a time. True if more is left. */
  async work(until: number): Promise<boolean> {
    await this.#progress();
    for (const next of [() => this.#rows("facts"), () => this.#rows("passages"), () => this.#messages()]) {
      for (let batch = await next(); batch; batch = await next()) {
        await this.#make(batch);
        await breathe(undefined, { signal: this.signal });
        if (Date.now() > until) return true;
      }
    }
    return false;
  }
}

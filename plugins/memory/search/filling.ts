import { setImmediate as breathe } from "node:timers/promises";
import type { TextIndex } from "skald-bot/plugin";

const BATCH = 250;
/** On PostgreSQL a row may commit after others with higher ids, so the last few are looked over again. */
const OVERLAP = 16;

export interface Source<Item> {
  /** In the order of their ids. */
  after(id: number, limit: number): Promise<Item[]>;
  termsOf(item: Item): string[];
}

/** Adds what the index lacks, in batches between which other work runs. Stops early when the signal aborts. */
export async function fill<Item extends { id: number }>(
  index: TextIndex,
  source: Source<Item>,
  signal?: AbortSignal,
): Promise<void> {
  const known = await index.latest(OVERLAP);
  let position = known.length < OVERLAP ? 0 : Math.min(...known);
  while (!signal?.aborted) {
    const items = await source.after(position, BATCH);
    const fresh = items.filter(({ id }) => !known.includes(id));
    if (fresh.length) await index.put(fresh.map((item) => ({ id: item.id, terms: source.termsOf(item) })));
    if (items.length < BATCH) return;
    position = items.at(-1)?.id ?? position;
    await breathe();
  }
}

import { setImmediate as breathe } from "node:timers/promises";
import type { TextIndex } from "skald-bot/plugin";

const BATCH = 250;
/** A batch of talk has fewer, but one of long texts has two hundred times as many. */
export const TERMS_PER_STEP = 10_000;
/** On PostgreSQL a row may commit after others with higher ids, so the last few are looked over again. */
const OVERLAP = 16;

export interface Source<Item> {
  /** In the order of their ids. */
  after(id: number, limit: number): Promise<Item[]>;
  termsOf(item: Item): string[];
}

/** Finds the terms of a step only when it is asked for. */
function* stepsOf<Item extends { id: number }>(
  items: Item[],
  source: Source<Item>,
): Generator<{ id: number; terms: string[] }[]> {
  const documents: { id: number; terms: string[] }[] = [];
  let size = 0;
  for (const item of items) {
    const terms = source.termsOf(item);
    documents.push({ id: item.id, terms });
    size += terms.length;
    if (size < TERMS_PER_STEP && item !== items.at(-1)) continue;
    yield documents.splice(0);
    size = 0;
  }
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
    // The first batch too, which would otherwise add to the work of the turn that needs it.
    if (items.length === BATCH) await breathe();
    for (const documents of stepsOf(fresh, source)) {
      await index.put(documents);
      if (documents.at(-1)?.id === fresh.at(-1)?.id) break;
      await breathe();
      if (signal?.aborted) return;
    }
    if (items.length < BATCH) return;
    position = items.at(-1)?.id ?? position;
  }
}

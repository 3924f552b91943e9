// Search over rows of the plugin's own: memories, and the passages of resources.
import type { TextIndex } from "skald-bot/plugin";
import { fill, type Source } from "./filling.ts";
import {
  bestFirst,
  bestIds,
  MAX_POSTINGS,
  matchesOf,
  relevanceFloor,
  type Scored,
  totalsOf,
  union,
} from "./matches.ts";
import type { Query } from "./query.ts";

const LIFT = 1.5;

export interface Collection<Item> extends Source<Item> {
  readonly index: TextIndex;
  size(): Promise<{ count: number; newest: number }>;
  get(ids: number[]): Promise<Item[]>;
}

/** The best items, with scores that are 1 where an item is just relevant enough to show unasked. Those that hold one of `lifting` count for more. */
export async function searchIn<Item extends { id: number }>(
  collection: Collection<Item>,
  query: Query,
  limit: number,
  lifting: string[] = [],
): Promise<Scored<Item>[]> {
  const { index } = collection;
  const { count, newest } = await collection.size();
  if (!count || !query.size) return [];
  if ((await index.newest()) < newest) await fill(index, collection);
  const matches = matchesOf(query, await index.findEach([...query.keys()], MAX_POSTINGS), count);
  const [totals, floor] = [totalsOf(matches), relevanceFloor(matches, count)];
  for (const id of union(await index.findEach(lifting, MAX_POSTINGS))) {
    const total = totals.get(id);
    if (total) totals.set(id, total * LIFT);
  }
  const items = await collection.get(bestIds(totals, limit));
  return bestFirst(items.map((item) => ({ item, score: (totals.get(item.id) ?? 0) / floor })));
}

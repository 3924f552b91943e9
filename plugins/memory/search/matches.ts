// Which documents hold which terms of a query, and how much each term tells.
import type { Query } from "./query.ts";

/** Of a term that more documents hold, only the newest are read. */
export const MAX_POSTINGS = 1000;
/** Keeps rarity meaningful in a collection of a few documents. */
const IMAGINED_DOCUMENTS = 20;
/** A document is relevant when it holds this share of the query, of which only so many rare terms count. */
const [RELEVANT_SHARE, RARE_TERMS_COUNTED] = [0.2, 4];

export interface Match {
  weight: number;
  /** Highest first. */
  ids: number[];
}

export function holds({ ids }: Match, id: number): boolean {
  let [low, high] = [0, ids.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((ids[middle] ?? 0) > id) low = middle + 1;
    else high = middle;
  }
  return ids[low] === id;
}

/** The weight of the terms that a document holds. */
export function totalOf(matches: Match[], id: number): number {
  return matches.reduce((sum, match) => sum + (holds(match, id) ? match.weight : 0), 0);
}

/** Joins lists of ids that each have the highest first. */
export function union(lists: number[][]): number[] {
  return lists.reduce((all, list) => {
    const joined: number[] = [];
    for (let [a, b] = [0, 0]; a < all.length || b < list.length; ) {
      const highest = Math.max(all[a] ?? 0, list[b] ?? 0);
      joined.push(highest);
      if (all[a] === highest) a++;
      if (list[b] === highest) b++;
    }
    return joined;
  }, []);
}

export interface Scored<Item> {
  item: Item;
  score: number;
}

/** BM25's inverse document frequency. */
export function rarity(holders: number, total: number): number {
  return Math.log(1 + (Math.max(0, total - holders) + IMAGINED_DOCUMENTS) / (Math.max(1, holders) + 0.5));
}

/** `postings` has a list for each of the query's terms. */
export function matchesOf(query: Query, postings: number[][], total: number): Match[] {
  return [...query.values()].map((weight, at) => {
    const ids = postings[at] ?? [];
    return { weight: weight * rarity(ids.length, total), ids };
  });
}

/** The weightiest terms bring in documents. Once there are `enough`, lighter ones only add to those. */
export function totalsOf(matches: Match[], enough: number = Infinity): Map<number, number> {
  const totals = new Map<number, number>();
  for (const { weight, ids } of matches.toSorted((a, b) => b.weight - a.weight)) {
    const admits = totals.size < enough;
    for (const id of ids) {
      const total = totals.get(id);
      if (admits || total !== undefined) totals.set(id, (total ?? 0) + weight);
    }
  }
  return totals;
}

/** The least total that makes a document worth showing unasked. */
export function relevanceFloor(matches: Match[], total: number): number {
  const whole = matches.reduce((sum, { weight }) => sum + weight, 0);
  return RELEVANT_SHARE * Math.min(whole, RARE_TERMS_COUNTED * rarity(1, total));
}

/** Of equal scores, the newer comes first. */
export function bestIds(totals: Map<number, number>, limit: number): number[] {
  // Sorting bare numbers is many times quicker, and leaves few pairs to sort.
  const least = Float64Array.from(totals.values()).sort().at(-limit) ?? 0;
  const ranked: [id: number, total: number][] = [];
  totals.forEach((total, id) => void (total >= least && ranked.push([id, total])));
  return ranked
    .sort((a, b) => b[1] - a[1] || b[0] - a[0])
    .slice(0, limit)
    .map(([id]) => id);
}

export function bestFirst<Item extends { id: number }>(scored: Scored<Item>[]): Scored<Item>[] {
  return scored.sort((a, b) => b.score - a.score || b.item.id - a.item.id);
}

/** How much the best of what was found by meaning counts, beside the best that was found by words. */
const MEANING_WEIGHT = 0.5;

/** Joins two rankings whose scores have different scales. What is in both gains. */
export function merged<Item extends { id: number }>(
  byWords: Scored<Item>[],
  byMeaning: Scored<Item>[],
): Scored<Item>[] {
  const scale = (MEANING_WEIGHT * (byWords[0]?.score ?? 1)) / Math.max(...byMeaning.map(({ score }) => score));
  const all = new Map(byWords.map((hit) => [hit.item.id, hit]));
  for (const { item, score } of byMeaning)
    all.set(item.id, { item, score: score * scale + (all.get(item.id)?.score ?? 0) });
  return bestFirst([...all.values()]);
}

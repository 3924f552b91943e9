// A later message may take back one that was found, in words that the question does not have.
import type { Chat, HistoryEntry } from "skald-bot/plugin";
import { isEcho } from "./echoes.ts";
import { bestFirst, rarity, type Scored, totalOf, totalsOf } from "./matches.ts";
import type { ReadyIndex } from "./message-index.ts";
import { topicOf } from "./query.ts";
import { CHANGE_TERM } from "./terms.ts";

const [HITS_FOLLOWED, WORDS_FOLLOWED, CHANGES_PER_HIT] = [2, 10, 2];
/** A word that more messages hold ties no two of them together. */
const COMMON = 50;
/** Of the weight of the hit's rare words. */
const LEAST_SHARED = 0.25;

async function changesTo(
  chat: Chat,
  { index, total }: ReadyIndex,
  hit: HistoryEntry,
  accepts: (entry: HistoryEntry) => boolean,
): Promise<HistoryEntry[]> {
  const terms = [...topicOf(hit.text)].flatMap(([term, weight]) => (weight === 1 ? term : [])).slice(0, WORDS_FOLLOWED);
  const holders = await index.findEach(terms, COMMON);
  const rare = terms
    .map((term, at) => ({ term, count: holders[at]?.length ?? 0 }))
    .filter(({ count }) => count < COMMON);
  const lists = await index.findEach(
    rare.map(({ term }) => term),
    COMMON,
    [[CHANGE_TERM]],
  );
  const matches = rare.map(({ count }, at) => ({ weight: rarity(count, total), ids: lists[at] ?? [] }));
  const least = LEAST_SHARED * matches.reduce((sum, { weight }) => sum + weight, 0);
  const entries = await chat.history.get([...totalsOf(matches)].flatMap(([id, shared]) => (shared >= least ? id : [])));
  return entries
    .filter((entry) => (entry.date - hit.date || entry.id - hit.id) > 0 && accepts(entry) && !isEcho(entry))
    .sort((a, b) => totalOf(matches, b.id) - totalOf(matches, a.id) || b.date - a.date)
    .slice(0, CHANGES_PER_HIT);
}

/** Adds what may overturn the best hits, each with that hit's score. */
export async function withChanges(
  chat: Chat,
  ready: ReadyIndex,
  hits: Scored<HistoryEntry>[],
  accepts: (entry: HistoryEntry) => boolean,
): Promise<Scored<HistoryEntry>[]> {
  const all = new Map(hits.map((hit) => [hit.item.id, hit]));
  for (const { item: hit, score } of hits.slice(0, HITS_FOLLOWED)) {
    for (const item of await changesTo(chat, ready, hit, accepts)) {
      all.set(item.id, { item, score: Math.max(score, all.get(item.id)?.score ?? score) });
    }
  }
  return bestFirst([...all.values()]);
}

// Ranks a chat's messages for a question: by its words, by the talk around each message, and by who spoke and when.
import { type Chat, type HistoryEntry, HOUR } from "skald-bot/plugin";
import {
  bestFirst,
  bestIds,
  holds,
  MAX_POSTINGS,
  type Match,
  matchesOf,
  rarity,
  relevanceFloor,
  type Scored,
  totalOf,
  totalsOf,
  union,
} from "./matches.ts";
import type { ReadyIndex } from "./message-index.ts";
import type { Query } from "./query.ts";
import { speakerTerm, topicalTermsOf } from "./terms.ts";

/** How many of the best matches are read, and how many pages of them are tried to find so many acceptable ones. */
const [SEEDS, SEED_PAGES] = [30, 8];
const CANDIDATES = 1000;
const RADIUS = 2;
const CONVERSATION_GAP = 6 * HOUR;
/** A message shares in the words of those around it, and most in those of a question that it answers. */
const [NEIGHBOUR_SHARE, ANSWER_SHARE] = [0.4, 0.7];
/** A member's name tells who spoke, and little of the subject. */
const NAME_WEIGHT = 0.2;
const [NAMED_SPEAKER_BOOST, NAMED_DATE_BOOST] = [1.6, 1.4];
/** Earlier questions to the bot, and its answers, match well and mostly repeat what others said. */
const ECHO_PENALTY = 0.35;
const TO_THE_BOT = ["mention", "reply", "alias", "private"];

export interface MessageSearch {
  query: Query;
  /** From `dateIn`. */
  periods: string[][];
  accepts(entry: HistoryEntry): boolean;
}

export interface Ranking {
  hits: Scored<HistoryEntry>[];
  /** Whether any of them holds enough of the question to be shown unasked. */
  relevant: boolean;
}

interface Evidence {
  words: Match[];
  dates: Match[];
  /** The query's terms that are part of a member's name. */
  names: string[];
}

async function gather({ index, total }: ReadyIndex, { query, periods }: MessageSearch): Promise<Evidence> {
  const terms = [...query.keys()];
  const lists = await index.findEach([...terms, ...terms.map(speakerTerm), ...periods.flat()], MAX_POSTINGS);
  const matches = matchesOf(query, lists.splice(0, terms.length), total);
  const spoken = lists.splice(0, terms.length);
  return {
    words: matches.map(({ weight, ids }, at) => {
      const own = spoken[at] ?? [];
      return own.length ? { weight: weight * NAME_WEIGHT, ids: union([ids, own]) } : { weight, ids };
    }),
    dates: periods.map((period) => {
      const ids = union(lists.splice(0, period.length));
      return { weight: rarity(ids.length, total) / periods.length, ids };
    }),
    names: terms.filter((_, at) => spoken[at]?.length),
  };
}

async function seedsOf(chat: Chat, ranked: number[], { accepts }: MessageSearch): Promise<HistoryEntry[]> {
  const seeds: HistoryEntry[] = [];
  for (let start = 0; start < ranked.length && seeds.length < SEEDS / 2; start += SEEDS) {
    seeds.push(...(await chat.history.get(ranked.slice(start, start + SEEDS))).filter(accepts));
  }
  return seeds;
}

const isQuestion = ({ text }: HistoryEntry): boolean => /[?？]/.test(text);

export const isToTheBot = ({ reason = "" }: HistoryEntry): boolean => TO_THE_BOT.includes(reason);

export function isEcho(entry: HistoryEntry): boolean {
  return entry.role === "assistant" || (isToTheBot(entry) && /[?？]\s*$/.test(entry.text));
}

/** The seeds and their neighbours, each with its share in the words of other messages, by their ids. */
async function surroundings(chat: Chat, seeds: HistoryEntry[]): Promise<Map<HistoryEntry, Map<number, number>>> {
  const entries = new Map(seeds.map((seed) => [seed.id, seed]));
  const runs = await chat.history.neighbours([...entries.keys()], RADIUS);
  const missing = [...new Set(runs.flat())].filter((id) => !entries.has(id));
  for (const entry of await chat.history.get(missing)) entries.set(entry.id, entry);

  const shares = new Map<HistoryEntry, Map<number, number>>();
  for (const run of runs.map((ids) => ids.flatMap((id) => entries.get(id) ?? []))) {
    for (const [at, entry] of run.entries()) {
      const own = shares.get(entry) ?? new Map<number, number>();
      for (const other of run.slice(Math.max(0, at - RADIUS), at + RADIUS + 1)) {
        if (Math.abs(other.date - entry.date) > CONVERSATION_GAP) continue;
        own.set(other.id, other === run[at - 1] && isQuestion(other) ? ANSWER_SHARE : NEIGHBOUR_SHARE);
      }
      shares.set(entry, own.set(entry.id, 1));
    }
  }
  return shares;
}

function remembering<Key, Value>(compute: (key: Key) => Value): (key: Key) => Value {
  const known = new Map<Key, Value>();
  return (key) => {
    const value = known.get(key) ?? compute(key);
    known.set(key, value);
    return value;
  };
}

function scorer({ words, dates, names }: Evidence): (entry: HistoryEntry, shares: Map<number, number>) => number {
  const wordsIn = remembering((id: number) => words.filter((match) => holds(match, id)));
  const isNamed = remembering((name: string) => topicalTermsOf(name).some((term) => names.includes(term)));
  return (entry, shares) => {
    const best = new Map<Match, number>();
    for (const [id, share] of shares) {
      for (const match of wordsIn(id)) best.set(match, Math.max(share, best.get(match) ?? 0));
    }
    let score = 0;
    for (const [{ weight }, share] of best) score += weight * share;
    for (const match of dates) if (holds(match, entry.id)) score = (score + match.weight) * NAMED_DATE_BOOST;
    if (isNamed(entry.sender.name)) score *= NAMED_SPEAKER_BOOST;
    return isEcho(entry) ? score * ECHO_PENALTY : score;
  };
}

export async function rankMessages(chat: Chat, ready: ReadyIndex, search: MessageSearch): Promise<Ranking> {
  const evidence = await gather(ready, search);
  const ranked = bestIds(totalsOf([...evidence.words, ...evidence.dates], CANDIDATES), SEEDS * SEED_PAGES);
  const seeds = await seedsOf(chat, ranked, search);
  const floor = relevanceFloor(evidence.words, ready.total);

  const scoreOf = scorer(evidence);
  const hits: Scored<HistoryEntry>[] = [];
  for (const [entry, shares] of await surroundings(chat, seeds)) {
    const score = scoreOf(entry, shares);
    if (score && entry.text && search.accepts(entry)) hits.push({ item: entry, score: score / (floor || 1) });
  }
  return { hits: bestFirst(hits), relevant: seeds.some(({ id }) => totalOf(evidence.words, id) >= floor) };
}

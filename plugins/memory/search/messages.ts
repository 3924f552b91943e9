// Ranks a chat's messages for a question. The index proposes seeds, which are then judged with the talk around them.
import type { Chat, HistoryEntry } from "skald-bot/plugin";
import { withChanges } from "./changes.ts";
import { isEcho } from "./echoes.ts";
import { type Evidence, gather, type Word } from "./evidence.ts";
import { type Features, featuresOf, type Likeness, logOddsOf, weightsFor } from "./features.ts";
import { bestFirst, bestIds, holds, type Match, relevanceFloor, type Scored, totalOf, totalsOf } from "./matches.ts";
import type { ReadyIndex } from "./message-index.ts";
import type { Question } from "./question.ts";
import { surroundings } from "./surroundings.ts";

/** How many of the best matches are read, and how many pages of them are tried to find so many acceptable ones. */
const [SEEDS, SEED_PAGES] = [70, 5];
/** The share of a question's words that makes a message relevant, however common they are. */
const MOST_WORDS = 0.6;
/** With no more words than this, a question is about its person or its date: "what happened on 3 March?" */
const OPEN_QUESTION_WORDS = 2;
const CANDIDATES = 3000;
/** What lifts a seed, as a share of the best match by words. */
const LIFTS = { person: 0.25, personRarity: 0.07, day: 0.4, month: 0.7, change: 0.05, meaning: 0.8, server: 0.3 };
/** The log odds that a message pays for its room, by the logarithm of its line's length. */
const [ROOM_PRICE, LINE_CHARS] = [0.8, 25];
/** A hit with log odds so far below the best is noise. */
const NOISE = 12;

export interface MessageSearch {
  question: Question;
  likeness: Likeness;
  /** Messages that are close in meaning. They stand in where the question's words find too little. */
  close: HistoryEntry[];
  /** No later entry is acceptable. */
  upTo: number;
  accepts(entry: HistoryEntry): boolean;
}

/** People, dates and meaning lift messages before the best are chosen. */
function proposals(evidence: Evidence, { likeness, upTo }: MessageSearch): number[] {
  const { words, people, days, months, changes } = evidence;
  const totals = totalsOf(words, CANDIDATES);
  let best = 1;
  for (const total of totals.values()) best = Math.max(best, total);
  const lift = (id: number, share: number): unknown => totals.set(id, (totals.get(id) ?? 0) + share * best);
  for (const id of changes.ids) if (totals.has(id)) lift(id, LIFTS.change);
  for (const { ids, weight } of people) for (const id of ids) lift(id, LIFTS.person + LIFTS.personRarity * weight);
  for (const id of days.ids) lift(id, LIFTS.day);
  for (const id of months.ids) lift(id, LIFTS.month);
  for (const source of ["meaning", "server"] as const) {
    for (const [id, share] of likeness[source] ?? []) lift(id, share * LIFTS[source]);
  }
  for (const id of totals.keys()) if (id > upTo) totals.delete(id);
  return bestIds(totals, SEEDS * SEED_PAGES);
}

/** Best first. */
async function seedsOf(chat: Chat, ranked: number[], { accepts }: MessageSearch): Promise<HistoryEntry[]> {
  const seeds: HistoryEntry[] = [];
  const told = (): HistoryEntry[] => seeds.filter((seed) => !isEcho(seed));
  for (let start = 0; start < ranked.length && told().length < SEEDS * 0.75; start += SEEDS) {
    const page = await chat.history.get(ranked.slice(start, start + SEEDS));
    seeds.push(...page.filter(accepts).sort((a, b) => ranked.indexOf(a.id) - ranked.indexOf(b.id)));
  }
  return [...told().slice(0, SEEDS), ...seeds.filter(isEcho).slice(0, SEEDS / 7)];
}

/** Whether a seed holds enough of the question to be shown unasked. To be by someone is to hold their name. */
function isRelevant(seeds: HistoryEntry[], evidence: Evidence, { asks, askerId }: Question, total: number): boolean {
  const { words, people, days, months } = evidence;
  const weightOf = (matches: Match[]): number => matches.reduce((sum, { weight }) => sum + weight, 0);
  const [plain, names] = [words.filter(({ isName }) => !isName), words.filter(({ isName }) => isName)];
  // One word that nobody has used would outweigh any number of those that are the talk of the chat.
  const counted = (some: Word[]): Match[] => some.map(({ ids, share }) => ({ ids, weight: share }));
  const isOpen = !words.length || (asks && weightOf(counted(plain)) <= OPEN_QUESTION_WORDS);
  const [floor, most] = [relevanceFloor(words, total), MOST_WORDS * weightOf(counted(words))];
  return seeds.some(({ id, sender }) => {
    const isByNamed = sender.id !== askerId && people.some((person) => holds(person, id));
    if (isOpen && (isByNamed || holds(days, id) || holds(months, id))) return true;
    const held = isByNamed ? weightOf(names) + totalOf(plain, id) : totalOf(words, id);
    return held > 0 && (held >= floor || totalOf(counted(words), id) >= most);
  });
}

/** The acceptable messages that may be wanted. None, where the chat seems to know nothing of the question. */
export async function candidatesFor(
  chat: Chat,
  ready: ReadyIndex,
  search: MessageSearch,
): Promise<[HistoryEntry, Features][]> {
  const evidence = await gather(ready, search.question);
  const proposed = await seedsOf(chat, proposals(evidence, search), search);
  const seeds = isRelevant(proposed, evidence, search.question, ready.total)
    ? proposed
    : search.close.filter(search.accepts);
  if (!seeds.length) return [];
  const features = featuresOf(await surroundings(chat, seeds), evidence, search.question, search.likeness);
  return [...features].filter(([entry]) => entry.text && search.accepts(entry));
}

/** Best first, with scores that are the log odds of a message less the price of its room, and 0 for the best. */
export async function rankMessages(
  chat: Chat,
  ready: ReadyIndex,
  search: MessageSearch,
): Promise<Scored<HistoryEntry>[]> {
  const scored = (await candidatesFor(chat, ready, search)).map(([item, features]) => ({
    item,
    score: logOddsOf(features, weightsFor(search.likeness)) - ROOM_PRICE * Math.log(item.text.length + LINE_CHARS),
  }));
  const best = bestFirst(scored)[0]?.score ?? 0;
  const hits = scored.map(({ item, score }) => ({ item, score: score - best })).filter(({ score }) => score > -NOISE);
  return withChanges(chat, ready, hits, search.accepts);
}

// What the index knows of a question: which messages hold its words, and which are by its people or of its days.
import { setImmediate as breathe } from "node:timers/promises";
import { MAX_POSTINGS, type Match, rarity, union } from "./matches.ts";
import type { ReadyIndex } from "./message-index.ts";
import type { Question } from "./question.ts";
import { CHANGE_TERM, memberTerm } from "./terms.ts";

/** A name mostly tells who spoke, which counts apart. */
const NAME_SHARE = 0.4;
/** How many common and rare words are looked up again within a facet, and how many messages that may add for each. */
const NARROWED = { common: 2, rare: 4, postings: 200 };

export interface Word extends Match {
  term: string;
  /** Its part of the query, however rare it is. */
  share: number;
  isName: boolean;
}

/** The messages that hold one of some terms. */
export interface Facet extends Match {
  terms: string[];
  /** There are older ones. */
  isCut: boolean;
}

export interface Evidence {
  words: Word[];
  /** In the order of the question's. */
  people: Facet[];
  days: Facet;
  months: Facet;
  changes: Facet;
}

const isCut = (ids: number[]): boolean => ids.length === MAX_POSTINGS;
const termsOf = (words: Word[]): string[] => words.map(({ term }) => term);

/**
 * Only the newest holders of a common term are read. This finds older ones that something else speaks for.
 * Each search walks its facets' whole lists, so they are few.
 */
async function narrow({ index }: ReadyIndex, { words, people, days, months, changes }: Evidence): Promise<void> {
  const weightiest = words.filter(({ ids }) => ids.length).sort((a, b) => b.weight - a.weight);
  const common = weightiest.filter(({ ids }) => isCut(ids));
  const rare = weightiest.filter((word) => !common.includes(word)).slice(0, NARROWED.rare);

  async function within(facets: Facet[], most: number): Promise<void> {
    if (!facets.every(({ ids }) => ids.length)) return;
    const [wanted, among] = [common.slice(0, most), facets.map(({ terms }) => terms)];
    const lists = await index.findEach(termsOf(wanted), NARROWED.postings, among);
    for (const [at, word] of wanted.entries()) word.ids = union([word.ids, lists[at] ?? []]);
    for (const facet of facets) if (facet.isCut) facet.ids = union([facet.ids, ...lists]);
    if (wanted.length) await breathe();
  }

  const time = [days, months].filter(({ ids }) => ids.length);
  const [subject] = people;
  for (const facet of time.length ? time : people.slice(0, 2)) await within([facet], NARROWED.common);
  if (subject && time[0]) await within([subject, time[0]], 1);
  await within([changes], 1);
  for (const word of rare.filter(({ isName }) => !isName).slice(0, 1))
    await within([{ ...word, terms: [word.term], isCut: false }], NARROWED.common);
  for (const facet of [...time, ...people.slice(0, 2)].filter((one) => one.isCut))
    facet.ids = union([facet.ids, ...(await index.findEach(facet.terms, MAX_POSTINGS, [termsOf(rare)]))]);
}

export async function gather(ready: ReadyIndex, question: Question): Promise<Evidence> {
  const { query, names, days, months } = question;
  const members = question.people.map(memberTerm);
  const all = [...query.keys(), ...members, ...days, ...months, CHANGE_TERM];
  const lists = await ready.index.findEach(all, MAX_POSTINGS);
  const idsOf = (term: string): number[] => lists[all.indexOf(term)] ?? [];
  const facet = (terms: string[]): Facet => {
    const own = terms.map(idsOf);
    const holders = own.reduce((sum, ids) => sum + ready.holdersOf(ids), 0);
    return { terms, ids: union(own), weight: rarity(holders, ready.total), isCut: own.some(isCut) };
  };
  const evidence = {
    words: [...query].map(([term, share]) => {
      const [ids, isName] = [idsOf(term), names.has(term)];
      const weight = share * (isName ? NAME_SHARE : 1) * rarity(ready.holdersOf(ids), ready.total);
      return { term, share, ids, isName, weight };
    }),
    people: members.map((term) => facet([term])),
    days: facet(days),
    months: facet(months),
    changes: facet([CHANGE_TERM]),
  };
  await narrow(ready, evidence);
  return evidence;
}

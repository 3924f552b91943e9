// What the index knows of a question: which messages hold its words, and which are by its people or of its days.
import { MAX_POSTINGS, type Match, rarity, union } from "./matches.ts";
import type { ReadyIndex } from "./message-index.ts";
import type { Question } from "./question.ts";
import { CHANGE_TERM, memberTerm } from "./terms.ts";

/** A name mostly tells who spoke, which counts apart. */
const NAME_SHARE = 0.4;
/** How many words are looked up again within each facet, and how many messages that may add for each. */
const NARROWED = { words: 6, postings: 200 };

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

/** Only the newest holders of a common term are read. This finds older ones that something else speaks for. */
async function narrow({ index }: ReadyIndex, { words, people, days, months, changes }: Evidence): Promise<void> {
  const weightiest = words.filter(({ ids }) => ids.length).sort((a, b) => b.weight - a.weight);
  const common = new Set(words.filter(({ ids }) => isCut(ids)));
  const [rarest] = weightiest.filter(({ isName }) => !isName);
  const time = months.terms.length ? months : days;
  const searches = [
    ...people.slice(0, 2).map((person) => [person]),
    [time],
    ...(time === months ? [[days]] : []),
    ...people.slice(0, 1).map((person) => [person, time]),
    [changes],
    rarest ? [{ ...rarest, terms: [rarest.term], isCut: false }] : [],
  ];
  for (const facets of searches.filter((some) => some.length && some.every(({ ids }) => ids.length))) {
    const unsure = weightiest.filter((word) => common.has(word) || facets.some((facet) => facet.isCut));
    const wanted = unsure.slice(0, NARROWED.words);
    const among = facets.map(({ terms }) => terms);
    const lists = await index.findEach(
      wanted.map(({ term }) => term),
      NARROWED.postings,
      among,
    );
    for (const [at, word] of wanted.entries()) word.ids = union([word.ids, lists[at] ?? []]);
    for (const facet of facets) if (facet.isCut) facet.ids = union([facet.ids, ...lists]);
  }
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
      return {
        term,
        share,
        ids,
        isName,
        weight: share * (isName ? NAME_SHARE : 1) * rarity(ready.holdersOf(ids), ready.total),
      };
    }),
    people: members.map((term) => facet([term])),
    days: facet(days),
    months: facet(months),
    changes: facet([CHANGE_TERM]),
  };
  await narrow(ready, evidence);
  return evidence;
}

// What speaks for a message being the one that is wanted. Each feature adds to its log odds.
import type { HistoryEntry } from "skald-bot/plugin";
import { isEcho } from "./echoes.ts";
import type { Evidence, Word } from "./evidence.ts";
import { TELLS_WHEN } from "./lexicon.ts";
import { holds } from "./matches.ts";
import type { Question } from "./question.ts";
import type { Neighbour } from "./surroundings.ts";

const BY_WORDS = {
  /** The question's words in the message, in those next to it, in its stretch of talk, and in what it answers. */
  words: 1,
  near: 2.6,
  stretch: 3,
  answer: 0.9,
  /** Its sender is the first whom the question names, is one of them, or talks with those who seldom write. */
  subject: 0.5,
  named: 2.2,
  company: 0.47,
  day: 1,
  month: 4.9,
  /** It tells of a time, and a time is asked for. */
  time: 2.3,
  length: 0.7,
  /** By the embeddings, it or one next to it is close in meaning. */
  meaning: 0,
  /** OpenViking found it, with those around it. */
  server: 1,
  /** It holds the question's words and tells of a change. */
  change: 0.5,
  echo: -3,
};

export type Features = Record<keyof typeof BY_WORDS, number>;

/** Where there are vectors, they tell much of what the words did. */
const WITH_VECTORS: Features = {
  ...BY_WORDS,
  words: 0.4,
  near: 1.4,
  stretch: 2.45,
  answer: 0.6,
  length: 0.8,
  meaning: 3.4,
};

/** docs/memory.md says how they were fitted. No labelled data tests `change` and `echo`. */
export function weightsFor({ meaning }: Likeness): Features {
  return meaning?.size ? WITH_VECTORS : BY_WORDS;
}

/** How much is left of a neighbour's worth after each step. What comes after a message tells less about it. */
const FADE = { near: 0.8, nearAfter: 0.5, stretch: 0.93, company: 0.85 };
const NEAR = 4;
/** So that a faint match is not made much of for being the best. About one word that one message in twenty holds. */
const LEAST_SCALE = 3;

/** From 0 to 1, by entry id. */
export interface Likeness {
  meaning?: Map<number, number>;
  server?: Map<number, number>;
}

/** A long message holds more words by chance. */
const brevityOf = ({ text }: HistoryEntry): number => 2 / (1 + Math.sqrt((text.length + 10) / 100));

const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);

export function featuresOf(
  around: Map<HistoryEntry, Neighbour[]>,
  { words, people, days, months, changes }: Evidence,
  question: Question,
  { meaning, server }: Likeness,
): Map<HistoryEntry, Features> {
  const held = new Map<HistoryEntry, Word[]>();
  for (const entry of around.keys())
    held.set(
      entry,
      words.filter((word) => holds(word, entry.id)),
    );
  const weightOf = (entry: HistoryEntry): number => sum(held.get(entry)?.map(({ weight }) => weight) ?? []);
  const scale = Math.max(LEAST_SCALE, ...[...around.keys()].filter((entry) => !isEcho(entry)).map(weightOf));
  const own = (entry: HistoryEntry): number => (weightOf(entry) * brevityOf(entry)) / scale;

  /** Each word counts once, where it counts most. */
  function wordsAmong(talk: Neighbour[], shareOf: (neighbour: Neighbour) => number): number {
    const shares = new Map<Word, number>();
    let total = 0;
    for (const neighbour of talk) {
      for (const word of held.get(neighbour.entry) ?? []) {
        const known = shares.get(word) ?? 0;
        const share = Math.max(known, shareOf(neighbour));
        total += (share - known) * word.weight;
        shares.set(word, share);
      }
    }
    return total / scale;
  }
  const most = (talk: Neighbour[], worthOf: (neighbour: Neighbour) => number): number =>
    talk.reduce((best, neighbour) => Math.max(best, worthOf(neighbour)), 0);
  const nearness = ({ offset }: Neighbour): number => FADE.near ** Math.abs(offset) * (offset > 0 ? FADE.nearAfter : 1);

  function describe(entry: HistoryEntry, neighbours: Neighbour[]): Features {
    const talk = [{ entry, offset: 0 }, ...neighbours];
    const near = talk.filter(({ offset }) => Math.abs(offset) <= NEAR);
    const asked = near.filter((one) => one.offset === -1 && (one.isLinked || /[?？]/.test(one.entry.text)));
    const place = entry.role === "user" ? question.people.indexOf(entry.sender.id) : -1;
    const presenceOf = (id: number): number =>
      most(near, (one) => (one.entry.sender.id === id ? FADE.company ** Math.abs(one.offset) : 0));
    return {
      words: own(entry),
      near: wordsAmong(near, (one) => nearness(one) * brevityOf(one.entry)),
      stretch: wordsAmong(talk, ({ offset }) => FADE.stretch ** Math.abs(offset)),
      answer: most(asked, (one) => own(one.entry)),
      subject: Number(place === 0),
      named: place < 0 ? 0 : 1 / people.length,
      company: sum(question.people.map((id, at) => (people[at]?.weight ?? 0) * presenceOf(id))),
      day: Number(holds(days, entry.id)),
      month: Number(holds(months, entry.id)),
      time: Number(question.asksWhen && TELLS_WHEN.test(entry.text.toLowerCase())),
      length: Math.log(entry.text.length + 10),
      meaning: meaning ? most(near, (one) => nearness(one) * (meaning.get(one.entry.id) ?? 0)) : 0,
      server: server?.get(entry.id) ?? 0,
      change: holds(changes, entry.id) ? own(entry) : 0,
      echo: Number(isEcho(entry)),
    };
  }
  return new Map([...around].map(([entry, neighbours]) => [entry, describe(entry, neighbours)]));
}

export function logOddsOf(features: Features, weights: Features): number {
  let odds = 0;
  for (const name in weights) odds += weights[name as keyof Features] * features[name as keyof Features];
  return odds;
}

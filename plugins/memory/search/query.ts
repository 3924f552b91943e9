import { STOP_WORDS } from "./lexicon.ts";
import { pairsOf, runsOf, stemOf } from "./terms.ts";

/** Terms, each with how much it counts, up to 1. */
export type Query = Map<string, number>;

const MAX_CHARS = 600;
export const MAX_TERMS = 32;
/** A character that is a word by itself, and one that is part of a word. */
const [LONE_CHARACTER, PART_OF_WORD] = [0.7, 0.2];
/** A pair across two words. The dictionary splits the names and slang that it does not know. */
const ACROSS_WORDS = 0.4;

let segmenter: Intl.Segmenter | undefined;

function* unspacedTerms(run: string, isWanted: (word: string) => boolean): Generator<[string, number]> {
  segmenter ??= new Intl.Segmenter("zh", { granularity: "word" });
  let previous = "";
  for (const { segment: word } of segmenter.segment(run)) {
    const characters = isWanted(word) ? [...word] : [];
    if (previous && characters.length) yield [previous + characters[0], ACROSS_WORDS];
    for (const pair of pairsOf(characters.join(""))) yield [pair, 1];
    for (const character of characters) yield [character, characters.length > 1 ? PART_OF_WORD : LONE_CHARACTER];
    previous = characters.at(-1) ?? "";
  }
}

function queryFrom(text: string, isWanted: (word: string) => boolean): Query {
  const terms: [string, number][] = [];
  for (const { text: run, unspaced } of runsOf(text.length > MAX_CHARS ? endsOf(text) : text)) {
    if (unspaced) terms.push(...unspacedTerms(run, isWanted));
    else if (isWanted(run)) terms.push([stemOf(run), 1]);
  }
  const query: Query = new Map();
  for (const [term, weight] of terms.sort((a, b) => b[1] - a[1])) {
    if (query.size < MAX_TERMS && !query.has(term)) query.set(term, weight);
  }
  return query;
}

/** The question in a long message is at its end or its start. */
function endsOf(text: string): string {
  return `${text.slice(-MAX_CHARS / 2)} ${text.slice(0, MAX_CHARS / 2)}`;
}

/** What a message is about. Empty for small talk. */
export function topicOf(text: string): Query {
  return queryFrom(text, (word) => !STOP_WORDS.has(word));
}

/** For a search that someone asked for, which looks even for common words if there are no others. */
export function queryOf(text: string): Query {
  const topic = topicOf(text);
  return topic.size ? topic : queryFrom(text, () => true);
}

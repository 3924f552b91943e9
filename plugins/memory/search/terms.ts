// Text to index terms. Changing what is indexed needs a migration that empties the indexes, which then refill.
import { LRUCache } from "lru-cache";
import { stemmer } from "stemmer";
import { BASE_FORMS, STOP_WORDS } from "./lexicon.ts";
import { inOneScript } from "./scripts.ts";

/** Scripts that are written without spaces, and Hangul, whose particles join their words. */
const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}ー\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}`;
const RUN = new RegExp(String.raw`([${UNSPACED}]+)|(?:(?![${UNSPACED}])[\p{L}\p{N}\p{M}])+`, "gu");
/** Calls to a bot, English contractions' tails, and accents. */
const NOISE = /@\w+bot\b|(?<=[a-z])(?:n['’]t|['’](?:s|d|m|ll|re|ve))\b|[\u0300-\u036f]/g;
const MAX_CACHED_STEMS = 20_000;

export interface Run {
  text: string;
  /** It may be many words. */
  unspaced: boolean;
}

/** Without case, accents, full-width forms or traditional characters. */
export function plainOf(text: string): string {
  return inOneScript(text.normalize("NFKD").toLowerCase().replace(NOISE, "").normalize("NFC"));
}

function runsIn(plain: string): Run[] {
  return Array.from(plain.matchAll(RUN), ([run, unspaced]) => ({ text: run, unspaced: unspaced !== undefined }));
}

/** The runs of letters and digits. */
export function runsOf(text: string): Run[] {
  return runsIn(plainOf(text));
}

/** With `max` in place of `maxSize`, every slot would be allocated at the start. */
const stems = new LRUCache<string, string>({ maxSize: MAX_CACHED_STEMS, sizeCalculation: () => 1 });

export function stemOf(word: string): string {
  // `get` would also reorder the cache, which costs more than stemming a dropped word again.
  let stem = stems.peek(word);
  if (stem === undefined) {
    stem = stemmer(BASE_FORMS.get(word) ?? word);
    stems.set(word, stem);
  }
  return stem;
}

export function pairsOf(run: string): string[] {
  const characters = [...run];
  return characters.slice(1).map((character, at) => characters[at] + character);
}

/** Unspaced text is indexed by characters and their pairs, so finding a word needs no dictionary to have known it. */
export function termsIn(plain: string): string[] {
  return runsIn(plain).flatMap(({ text: run, unspaced }) => (unspaced ? [...run, ...pairsOf(run)] : stemOf(run)));
}

export function termsOf(text: string): string[] {
  return termsIn(plainOf(text));
}

/** The terms that say what a text is about. */
export function topicalTermsOf(text: string): string[] {
  return runsOf(text).flatMap(({ text: run, unspaced }) => {
    if (unspaced) return run.length > 1 ? pairsOf(run) : run;
    return STOP_WORDS.has(run) ? [] : stemOf(run);
  });
}

/** What a message holds when it may take back an earlier one. */
export const CHANGE_TERM = "!change";

/** What a member's messages hold, and the memories about them. */
export function memberTerm(id: number): string {
  return `user=${id}`;
}

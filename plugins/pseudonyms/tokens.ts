// Names are compared by their words alone, so that one is found however its punctuation was rewritten or escaped.
import { UNSPACED } from "skald-bot/plugin";

const ALONE = `(?:${UNSPACED.source}|\\p{So})`;
/** The letter of an escape such as `\n`, in JSON, is no part of the word after it. */
const TOKEN = new RegExp(`(${ALONE}\\p{M}*)|(?!(?<=\\\\)[nrt])(?:(?!${ALONE})[\\p{L}\\p{N}\\p{M}])+`, "gu");

/** A word, or one emoji or character of a script without spaces. */
export interface Token {
  start: number;
  end: number;
  folded: string;
  /** Something, such as a space, stands between it and the one before. */
  isApart: boolean;
  /** It is a character that makes one word with the one before. */
  continues: boolean;
}

export const folded = (text: string): string => text.normalize("NFKC").toLowerCase();

export function tokensOf(text: string): Token[] {
  const tokens: Token[] = [];
  let wasAlone = false;
  for (const { 0: written, 1: alone, index: start } of text.matchAll(TOKEN)) {
    const isApart = start !== tokens.at(-1)?.end;
    const continues = !isApart && wasAlone && alone !== undefined;
    tokens.push({ start, end: start + written.length, folded: folded(written), isApart, continues });
    wasAlone = alone !== undefined;
  }
  return tokens;
}

export function wordsOf(tokens: Token[]): Token[][] {
  const words: Token[][] = [];
  for (const token of tokens) {
    const word = token.continues && words.at(-1);
    if (word) word.push(token);
    else words.push([token]);
  }
  return words;
}

/** What a run of tokens is looked up by, given the key of all but its last. */
export function extended(key: string, token: Token): string {
  return key + (key && token.isApart ? " " : "") + token.folded;
}

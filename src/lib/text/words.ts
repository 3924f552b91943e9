/** A character of a script that puts no spaces around a name. */
export const UNSPACED: RegExp = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}]/u;

const isInWord = (character = ""): boolean => /[\p{L}\p{N}_]/u.test(character) && !UNSPACED.test(character);

/** "Al" is in "hi Al" and "Al你好", but not in "Also". */
export function hasPhrase(text: string, phrase: string): boolean {
  const joined = (a?: string, b?: string): boolean => isInWord(a) && isInWord(b);
  for (let at = text.indexOf(phrase); at >= 0 && phrase; at = text.indexOf(phrase, at + 1)) {
    if (!joined(text[at - 1], phrase[0]) && !joined(phrase.at(-1), text[at + phrase.length])) return true;
  }
  return false;
}

// The names and ids of one chat's members, and where they stand in a text.
import type { Sender } from "skald-bot/plugin";
import { isCommon } from "./common.ts";
import { extended, type Token, tokensOf, wordsOf } from "./tokens.ts";

/** How readily a run of words is taken for a name. Each includes the ones before it. */
const Taken = {
  /** It only begins one. */
  never: 0,
  /** Everyday words: where only a name can stand, or with a capital inside a sentence. */
  inPlace: 1,
  /** A later word of a longer name: unless it is in small letters. */
  withCapital: 2,
  always: 3,
} as const;

/** Prompts cut a long name to one of these lengths. */
const CUTS = [31, 79];
const LOOK_AROUND = 40;
/** What stands beside an id or a name in the prompt. */
const BESIDE = {
  beforeId: /(?:\b(?:user|channel|id)[=:]|\S#)-?$/,
  beforeName: /(?:@|(?:\bid=-?\d+|formerly) ")$/,
  afterName: /^[^\p{L}\p{N}\n]{0,8}(?:#|\]\(user:)-?\d/u,
  beforeSpeaker: /(?:\bh\d+|\(to) [^\p{L}\p{N}\n]{0,8}$/u,
  afterSpeaker: /^[^\p{L}\p{N}\n]{0,8}[:()]/u,
};

function isInPlace(text: string, start: number, end: number): boolean {
  const [before, after] = [text.slice(Math.max(0, start - LOOK_AROUND), start), text.slice(end, end + LOOK_AROUND)];
  const written = text.slice(start, end);
  if (/^\d+$/.test(written) && BESIDE.beforeId.test(before)) return true;
  if (/^\p{Lu}\p{Ll}/u.test(written) && /[\p{L},] $/u.test(before)) return true;
  if (BESIDE.beforeName.test(before) || BESIDE.afterName.test(after)) return true;
  return BESIDE.beforeSpeaker.test(before) && BESIDE.afterSpeaker.test(after);
}

export class Roster {
  readonly #runs = new Map<string, number>();

  get size(): number {
    return this.#runs.size;
  }

  /** `formerNames` has usernames with their `@`. */
  add({ id, name, username, formerNames = [] }: Sender & { formerNames?: string[] }): void {
    for (const whole of [String(id), name, ...(username ? [`@${username}`] : []), ...formerNames]) {
      const forms = [whole, whole.normalize("NFKC")].flatMap((form) => [
        form,
        ...CUTS.map((cut) => form.slice(0, cut)),
      ]);
      for (const form of new Set(forms)) this.#addName(form);
    }
  }

  #addName(name: string): void {
    const tokens = tokensOf(name);
    const telling = wordsOf(tokens).filter((word) => !isCommon(word.reduce(extended, "")));
    this.#addRun(tokens, telling.length ? Taken.always : Taken.inPlace);
    if (name.startsWith("@")) return;
    for (const word of telling) this.#addRun(word, word[0] === tokens[0] ? Taken.always : Taken.withCapital);
  }

  #addRun(tokens: Token[], taken: number): void {
    let key = "";
    for (const token of tokens) {
      key = extended(key, token);
      this.#runs.set(key, Math.max(this.#runs.get(key) ?? 0, token === tokens.at(-1) ? taken : Taken.never));
    }
  }

  /** How many tokens the longest name has that begins at one of them, or 0. */
  lengthAt(text: string, tokens: Token[], at: number): number {
    const start = tokens[at]?.start ?? 0;
    let [key, longest] = ["", 0];
    for (let length = 1, token = tokens[at]; token; token = tokens[at + length++]) {
      key = extended(key, token);
      const taken = this.#runs.get(key);
      if (taken === undefined) break;
      const isName =
        taken === Taken.always ||
        (taken === Taken.withCapital && !/^\p{Ll}/u.test(text.slice(start, token.end))) ||
        (taken !== Taken.never && isInPlace(text, start, token.end));
      if (isName) longest = length;
    }
    return longest;
  }
}

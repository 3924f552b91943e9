// A label depends on the chat's key and the word alone, so it is the same in every call, and no table of them is kept.
import { createHmac } from "node:crypto";
import { folded } from "./tokens.ts";

/** A number's label is a number, since tools take ids as such. */
const PREFIX = { word: "Anon", number: "909" };
const DIGITS = 8;
const LABEL_OR_NUMBER = /anon\d{3,8}|\d+/gi;
const LIKE_A_LABEL = /anon\d{3}|(?<!\d)909\d{8}(?!\d)/i;
const HALF_A_LABEL = /(?:anon\d{0,7}|(?<![a-z])(?:ano|an|a)|(?<!\d)(?:909\d{0,7}|90|9))$/i;

/** What a member types in that shape gets a label of its own, so that it comes back as they typed it. */
export const isLikeLabel = (word: string): boolean => LIKE_A_LABEL.test(word);

/** The last digit tells "Mei" from "mei", which share the others. */
function spellingOf(word: string): number {
  if (!/\p{Lu}/u.test(word)) return /\p{Ll}/u.test(word) ? 1 : 0;
  return /^\p{Lu}\P{Lu}*$/u.test(word) ? 0 : 2;
}

/** Those of one call of the model. */
export class Labels {
  readonly #byWord = new Map<string, string>();
  /** By their small letters. */
  readonly #words = new Map<string, string>();

  constructor(
    private readonly key: string,
    /** What stands for a label that the model has made up. */
    private readonly stranger: string,
  ) {}

  of(word: string): string {
    return this.#byWord.get(word) ?? this.#make(word);
  }

  #make(word: string): string {
    const prefix = /^\d+$/.test(word) ? PREFIX.number : PREFIX.word;
    const stem = createHmac("sha256", this.key).update(folded(word)).digest().readUIntBE(0, 6);
    for (let number = stem * 10 + spellingOf(word); ; number++) {
      const label = prefix + String(number % 10 ** DIGITS).padStart(DIGITS, "0");
      if (this.#words.has(label.toLowerCase())) continue;
      this.#words.set(label.toLowerCase(), word);
      this.#byWord.set(word, label);
      return label;
    }
  }

  reveal(text: string, isUnfinished: boolean): string {
    return (isUnfinished ? text.replace(HALF_A_LABEL, "") : text).replace(
      LABEL_OR_NUMBER,
      (label) => this.#words.get(label.toLowerCase()) ?? (/^\d/.test(label) ? label : this.stranger),
    );
  }
}

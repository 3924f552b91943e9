// The words that a group uses in a sense of its own.
import { type Chat, changeStored, hasPhrase } from "skald-bot/plugin";
import { folded } from "./profile.ts";

export const TERM_CHARS = 24;
const MAX_TERMS = 100;
const KEY = "slang";

export interface Term {
  term: string;
  meaning: string;
  /** The message that it was picked up from, its sender and its date. */
  sourceId: number;
  memberId: number;
  at: number;
}

export const isIn = (text: string, phrase: string): boolean => hasPhrase(folded(text), folded(phrase));

/** Oldest first. */
export async function slangOf(chat: Chat): Promise<Term[]> {
  return (await chat.storage.get<Term[]>(KEY)) ?? [];
}

/** A later meaning replaces an earlier one, and the oldest term makes room. */
export function addTerm(chat: Chat, added: Term, isStillSaid: () => Promise<boolean>): Promise<void> {
  return changeStored(chat, KEY, [] as Term[], async (terms) => {
    if (!(await isStillSaid())) return;
    const others = terms.filter(({ term }) => folded(term) !== folded(added.term));
    terms.splice(0, terms.length, ...[...others, added].slice(-MAX_TERMS));
  });
}

/** False if there was none to drop. */
export function dropTerms(chat: Chat, isDoomed: (term: Term) => boolean): Promise<boolean> {
  return changeStored(chat, KEY, [] as Term[], (terms) => {
    const before = terms.splice(0, terms.length, ...terms.filter((term) => !isDoomed(term)));
    return before.length > terms.length;
  });
}

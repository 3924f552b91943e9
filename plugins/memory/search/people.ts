// Whom a question is about: members by their names, usernames and former names.
import { LRUCache } from "lru-cache";
import type { Member } from "skald-bot/plugin";
import { STOP_WORDS } from "./lexicon.ts";
import { pairsOf, plainOf, runsOf } from "./terms.ts";

/** Those seen longer ago are found only where their name is written. */
export const KNOWN_MEMBERS = 1000;
const MAX_NAMED = 8;

const parts = new LRUCache<string, string[]>({ maxSize: 5000, sizeCalculation: () => 1, memoMethod: partsOf });

/** A name's words, unstemmed. Where it has no spaces, its pairs of characters, one of which is the given name. */
function partsOf(name: string): string[] {
  const all = runsOf(name).flatMap(({ text, unspaced }) => (unspaced ? pairsOf(text) : text));
  return all.filter((part) => part.length > 1);
}

/** In the order of their mention. "Ana Lima" means her alone, and "Ana" every Ana. */
export function membersNamed(text: string, members: Member[]): Member[] {
  const plain = plainOf(text);
  // "Will" and "May" are names only where a capital says so.
  const capitalised = text.match(/(?<=[\p{L},] )\p{Lu}\p{Ll}+/gu)?.map(plainOf) ?? [];
  const telling = partsOf(text).filter((part) => !STOP_WORDS.has(part));
  const words = new Set([...telling, ...capitalised, ...(plain.match(/@\w+/g) ?? [])]);
  const handles = new Set(plain.match(/\w{4,}/g));
  const mentions = members.flatMap((member) => {
    const names = [member.name, ...(member.username ? [`@${member.username}`] : []), ...member.formerNames];
    const found = names.flatMap((name) => {
      if (!name.startsWith("@")) return parts.memo(name).filter((part) => words.has(part));
      const handle = name.slice(1).toLowerCase();
      return words.has(`@${handle}`) || handles.has(handle) ? [handle, ...parts.memo(name)] : [];
    });
    return found.length ? { member, found: [...new Set(found)] } : [];
  });
  const fullest = mentions.toSorted((a, b) => b.found.length - a.found.length).slice(0, 2 * MAX_NAMED);
  const isOutdone = (found: string[]): boolean =>
    fullest.some((other) => other.found.length > found.length && found.every((part) => other.found.includes(part)));
  const startOf = (found: string[]): number => Math.min(...found.map((part) => plain.indexOf(part)));
  return fullest
    .filter(({ found }) => !isOutdone(found))
    .sort((a, b) => startOf(a.found) - startOf(b.found))
    .slice(0, MAX_NAMED)
    .map(({ member }) => member);
}

/** An embedding gives a name much weight, and so finds all that a member said alike. */
export function withoutNames(text: string, members: Member[]): string {
  const words = members.flatMap(({ name, username = "" }) => `${name} ${username}`.match(/[\p{L}\p{N}_]{2,}/gu) ?? []);
  const pattern = new RegExp(
    `(?<![a-z])@?(?:${words.sort((a, b) => b.length - a.length).join("|")})(?:['’]s)?(?![a-z]) ?`,
    "giu",
  );
  return words.length ? text.replace(pattern, "") : text;
}

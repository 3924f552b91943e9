// A first pass over a span, which costs nothing: how much it holds, and what concerns the asker.
import type { Chat, HistoryEntry, Sender } from "skald-bot/plugin";
import { entriesIn, isTalk, type Span } from "./talk.ts";

const MAX_CONCERNS = 8;
/** A letter or digit of a script that puts spaces between words. */
const IN_WORD = String.raw`[\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Greek}\d_]`;

export interface Survey {
  messages: number;
  /** Whether a person wrote any of them. */
  hasTalk: boolean;
  threadIds: Set<number>;
  firstDate: number;
  last: { id: number; date: number };
  /** How many name the asker or reply to them, and the newest of those. */
  concerns: { count: number; ids: number[] };
}

function wordPattern(word: string, flags: string): RegExp {
  const guard = (end: string | undefined, check: string): string =>
    new RegExp(IN_WORD, "u").test(end ?? "") ? check : "";
  const literal = word.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
  return new RegExp(guard(word[0], `(?<!${IN_WORD})`) + literal + guard(word.at(-1), `(?!${IN_WORD})`), flags);
}

/** One word of a name counts only as it is written, since "Will" and "May" are ordinary words too. */
export function concernOf({ id, name, username }: Sender): (entry: HistoryEntry) => boolean {
  const words = name.normalize("NFKC").match(/[\p{L}\p{M}\p{N}'.-]+/gu) ?? [];
  const [first = ""] = words;
  const patterns = [
    ...(username ? [wordPattern(`@${username}`, "iu")] : []),
    ...(words.length > 1 ? [wordPattern(words.join(" "), "iu")] : []),
    ...(first.length > 1 ? [wordPattern(first, "u"), wordPattern(`@${first}`, "iu")] : []),
    // A Chinese name, where the family name is set apart.
    ...(words.length === 2 ? [words, words.toReversed()].map((parts) => wordPattern(parts.join(""), "u")) : []),
  ];
  return (entry) => {
    if (!isTalk(entry) || entry.sender.id === id) return false;
    const text = entry.text.normalize("NFKC");
    return entry.quote?.sender.id === id || patterns.some((pattern) => pattern.test(text));
  };
}

/** Without `threadId`, of all topics. */
export async function survey(
  { chat, signal }: { chat: Chat; signal: AbortSignal },
  span: Span,
  { threadId, asker }: { threadId?: number; asker?: Sender },
): Promise<Survey> {
  const isConcern = asker && concernOf(asker);
  const found: Survey = {
    messages: 0,
    hasTalk: false,
    threadIds: new Set(),
    firstDate: 0,
    last: { id: 0, date: 0 },
    concerns: { count: 0, ids: [] },
  };
  for await (const entry of entriesIn(chat, span, threadId)) {
    signal.throwIfAborted();
    const { id, date } = entry;
    if (!found.messages++) found.firstDate = date;
    found.hasTalk ||= isTalk(entry);
    found.threadIds.add(entry.threadId);
    found.last = { id, date };
    if (isConcern?.(entry))
      found.concerns = { count: found.concerns.count + 1, ids: [...found.concerns.ids, id].slice(-MAX_CONCERNS) };
  }
  return found;
}

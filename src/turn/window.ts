import { messagesOf } from "../agent/prompt.ts";
import { entriesToCut, withoutState, withReasoningUpTo } from "../agent/trimming.ts";
import { DECLINED, type HistoryEntry } from "../api/history.ts";
import type { AssistantMessage, ModelMessage } from "../api/model.ts";
import type { Conversation } from "../chats/conversation.ts";
import { HOUR, MINUTE } from "../lib/time.ts";
import { mostTokens, totalTokens } from "../models/tokens.ts";
import type { Store } from "../store/index.ts";

/** No entry is smaller, so this many rows are sure to overfill the window, however much talk has piled up. */
const SMALLEST_ENTRY_TOKENS = 5;
/** Nor has text more characters to a token, so long messages overfill it after few rows. */
const MOST_CHARS_PER_TOKEN = 20;
const ENTRIES_PER_READ = 500;

export interface Window {
  /** One list for each entry. */
  messages: ModelMessage[][];
  /** The id of its newest entry, or 0. */
  end: number;
  /** The usernames that it shows, by their members' ids. */
  named: ReadonlyMap<number, string | undefined>;
}

export const NO_WINDOW: Window = { messages: [], end: 0, named: new Map() };

/** What the history keeps of a turn that a content filter refused. It takes its question out of later windows. */
export function declinedAnswer(question: HistoryEntry[]): Pick<AssistantMessage, "text" | "state"> {
  return {
    text: "(The provider declined to answer.)",
    state: { origin: DECLINED, data: question.map(({ id }) => id) },
  };
}

function withoutDeclined(entries: HistoryEntry[]): HistoryEntry[] {
  const ids = new Set(entries.flatMap(({ id, state }) => (state?.origin === DECLINED ? [id, state.data].flat() : [])));
  return entries.filter(({ id }) => !ids.has(id));
}

/**
 * What the model reads of the entries. Only a speaker's first message has their username, and only the first of a
 * minute its time, which on every message would only cost tokens. A question keeps the time that it was asked with.
 */
function framed(entries: HistoryEntry[], timezone: string, withTools: boolean): Pick<Window, "messages" | "named"> {
  const named = new Map<number, string | undefined>();
  let shownMinute = NaN;
  const messages = entries.map((entry, index) => {
    const { sender, role, date } = entry;
    const isKnown = named.get(sender.id) === sender.username;
    named.set(sender.id, sender.username);
    const minute = Math.floor(date / MINUTE);
    const isTimed = minute !== shownMinute || entries[index + 1]?.role === "assistant";
    if (role === "user") shownMinute = minute;
    const shown = isKnown && sender.username ? { ...entry, sender: { ...sender, username: undefined } } : entry;
    return messagesOf(shown, isTimed ? timezone : undefined, withTools);
  });
  return { messages, named };
}

/** All since the window's start, or enough of the newest to overfill it. */
async function recentEntries(
  { history }: Store,
  conversation: Conversation,
  question: HistoryEntry[],
  maxTokens: number,
): Promise<HistoryEntry[]> {
  const { windowAfter: after } = await history.bounds(conversation);
  const most = Math.ceil(maxTokens / SMALLEST_ENTRY_TOKENS) + 2;
  for (let read: HistoryEntry[] = []; ; ) {
    const limit = Math.min(ENTRIES_PER_READ, most - read.length);
    const page = await history.latest(conversation, limit, after, read[0]?.id);
    read = page.concat(read);
    const entries = withoutDeclined(read).filter((entry) => !question.some(({ id }) => id === entry.id));
    let chars = 0;
    const first = entries.findLastIndex(({ text }) => {
      chars += text.length;
      return chars > maxTokens * MOST_CHARS_PER_TOKEN;
    });
    if (first >= 0) return entries.slice(first);
    if (page.length < limit || read.length === most) return entries;
  }
}

/** The recent history that a turn sees, without the question itself. Moves the window's start on when it is full. */
export async function loadWindow(
  store: Store,
  conversation: Conversation,
  question: HistoryEntry[],
  { withTools, maxTokens }: { withTools: boolean; maxTokens: number },
): Promise<Window> {
  const entries = await recentEntries(store, conversation, question, maxTokens);
  const whole = framed(entries, conversation.timezone, withTools);
  const cut = cutFor(whole.messages, maxTokens);
  const lastCut = entries[cut - 1];
  if (lastCut) await store.history.moveWindow(conversation, lastCut.id);
  // Framed anew, since the first usernames and times have gone with the cut.
  const { messages, named } = cut ? framed(entries.slice(cut), conversation.timezone, withTools) : whole;
  return { messages: withReasoningUpTo(messages, maxTokens), named, end: entries.at(-1)?.id ?? 0 };
}

/** Estimating tokens is slow, and needless while the window has fewer characters than its limit. */
function cutFor(messages: ModelMessage[][], maxTokens: number): number {
  const stateless = messages.map((entry) => entry.map(withoutState));
  return mostTokens(stateless.flat()) <= maxTokens ? 0 : entriesToCut(stateless.map(totalTokens), maxTokens);
}

export interface RefusedWindow {
  end: number;
  isCertain: boolean;
}

/**
 * Starts the window after talk that the provider refuses, or every turn would have to do without any history.
 * A refusal that may have been chance must happen twice in an hour.
 */
export async function leaveWindow(store: Store, conversation: Conversation, refused: RefusedWindow): Promise<void> {
  const key = `refused-window:${conversation.chatId}:${conversation.threadId}`;
  if (!refused.isCertain && (await store.limits.once(key, HOUR))) return;
  // A /reset or another turn may have moved it further since.
  const { windowAfter } = await store.history.bounds(conversation);
  if (refused.end > windowAfter) await store.history.moveWindow(conversation, refused.end);
}

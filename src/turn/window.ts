import { messagesOf } from "../agent/prompt.ts";
import { entriesToCut, withoutState, withReasoningUpTo } from "../agent/trimming.ts";
import { DECLINED, type HistoryEntry } from "../api/history.ts";
import type { AssistantMessage, ModelMessage } from "../api/model.ts";
import type { Conversation } from "../chats/conversation.ts";
import { HOUR } from "../lib/time.ts";
import { totalTokens } from "../models/tokens.ts";
import type { Store } from "../store/index.ts";

/** No entry is smaller, so this many rows are sure to overfill the window, however much talk has piled up. */
const SMALLEST_ENTRY_TOKENS = 5;

export interface Window {
  /** One list for each entry. */
  messages: ModelMessage[][];
  /** The id of its newest entry, or 0. */
  end: number;
}

export const NO_WINDOW: Window = { messages: [], end: 0 };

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

/** Each speaker's first message ties their username to them, which on every message would only cost tokens. */
function withUsernamesOnce(entries: HistoryEntry[]): HistoryEntry[] {
  const named = new Map<number, string | undefined>();
  return entries.map((entry) => {
    const { id, username } = entry.sender;
    const isKnown = named.get(id) === username;
    named.set(id, username);
    return isKnown && username ? { ...entry, sender: { ...entry.sender, username: undefined } } : entry;
  });
}

/** The recent history that a turn sees, without the question itself. Moves the window's start on when it is full. */
export async function loadWindow(
  store: Store,
  conversation: Conversation,
  question: HistoryEntry[],
  { withTools, maxTokens }: { withTools: boolean; maxTokens: number },
): Promise<Window> {
  const { windowAfter } = await store.history.bounds(conversation);
  const recent = await store.history.latest(
    conversation,
    Math.ceil(maxTokens / SMALLEST_ENTRY_TOKENS) + 2,
    windowAfter,
  );
  const entries = withoutDeclined(recent).filter((entry) => !question.some(({ id }) => id === entry.id));
  const messages = withUsernamesOnce(entries).map((entry) => messagesOf(entry, conversation.timezone, withTools));
  const sizes = messages.map((entry) => totalTokens(entry.map(withoutState)));
  const cut = entriesToCut(sizes, maxTokens);
  const lastCut = entries[cut - 1];
  if (lastCut) await store.history.moveWindow(conversation, lastCut.id);
  return { messages: withReasoningUpTo(messages.slice(cut), maxTokens), end: entries.at(-1)?.id ?? 0 };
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

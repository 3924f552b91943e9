import { messagesOf } from "../agent/prompt.ts";
import { entriesToCut } from "../agent/trimming.ts";
import type { HistoryEntry } from "../api/history.ts";
import type { ModelMessage } from "../api/model.ts";
import type { Conversation } from "../chats/conversation.ts";
import { totalTokens } from "../models/tokens.ts";
import type { Store } from "../store/index.ts";

/** No entry is smaller, so this many rows are sure to overfill the window, however much talk has piled up. */
const SMALLEST_ENTRY_TOKENS = 5;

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
  withTools: boolean,
): Promise<ModelMessage[][]> {
  const { config } = conversation;
  const { windowAfter } = await store.history.bounds(conversation);
  const recent = await store.history.latest(
    conversation,
    Math.ceil(config.CONTEXT_MAX_TOKENS / SMALLEST_ENTRY_TOKENS) + 2,
    windowAfter,
  );
  const entries = recent.filter((entry) => !question.some(({ id }) => id === entry.id));
  const messages = withUsernamesOnce(entries).map((entry) => messagesOf(entry, conversation.timezone, withTools));
  const cut = entriesToCut(messages.map(totalTokens), config.CONTEXT_MAX_TOKENS);
  const lastCut = entries[cut - 1];
  if (lastCut) await store.history.moveWindow(conversation, lastCut.id);
  return messages.slice(cut);
}

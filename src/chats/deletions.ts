import type { HistoryEntry } from "../api/history.ts";
import type { Store } from "../store/index.ts";

/** Takes deleted messages' words from all that the runtime keeps. Returns their entries, if any. Safe to repeat. */
export async function forgetDeleted(store: Store, chatId: number, messageIds: number[]): Promise<HistoryEntry[]> {
  const entries = await store.transaction(({ history }) => history.blank(chatId, messageIds));
  const [first] = entries;
  if (!first) return [];
  await store.history.dropStepsAfter(chatId, first.id);
  await store.traces.dropNotesSince(chatId, first);
  return entries;
}

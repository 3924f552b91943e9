import type { HistoryEntry, HistoryQuery, HistoryStore, WindowBounds } from "./history.ts";
import type { Conversation } from "./outbox.ts";

/** One chat's past. Only `bounds` and `moveWindow` keep to the topic. */
export interface History {
  /** Oldest first. */
  list(query: HistoryQuery): Promise<HistoryEntry[]>;
  /** Those of the ids that are this chat's, oldest first. */
  get(ids: number[]): Promise<HistoryEntry[]>;
  /** An entry with up to `radius` of its topic's on each side, oldest first. */
  around(entry: HistoryEntry, radius: number): Promise<HistoryEntry[]>;
  /** For each of the ids, those of the `radius` entries before it in its topic, its own, and those after. 0 for none. */
  neighbours(ids: number[], radius: number): Promise<number[][]>;
  /** By the time of a turn's `context` hook, these are what that turn sees. */
  bounds(): Promise<WindowBounds>;
  /** Takes the entries up to an id out of the model's window. */
  moveWindow(after: number): Promise<void>;
  /** Adds earlier talk, which never enters the window. Skips any `messageId` that is there, and counts the rest. */
  import(entries: Omit<HistoryEntry, "id" | "imported">[]): Promise<number>;
}

export function historyOf(store: HistoryStore, conversation: Conversation, redact: (text: string) => string): History {
  const { chatId } = conversation;
  return {
    list: (query) => store.list(chatId, query),
    get: (ids) => store.get(chatId, ids),
    async around(entry, limit) {
      const near = { threadId: entry.threadId, imported: entry.imported ?? false, limit };
      const before = await store.list(chatId, { ...near, before: entry.id, newest: true });
      return [...before, entry, ...(await store.list(chatId, { ...near, after: entry.id }))];
    },
    neighbours: (ids, radius) => store.neighbours(chatId, ids, radius),
    bounds: () => store.bounds(conversation),
    moveWindow: (after) => store.moveWindow(conversation, after),
    import: (entries) =>
      store.add(entries.map((entry) => ({ ...entry, text: redact(entry.text), chatId, imported: true }))),
  };
}

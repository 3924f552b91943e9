import type { ConversationKey } from "../api/events.ts";
import type { History } from "../api/history.ts";
import type { HistoryStore } from "./history.ts";

export function historyOf(
  store: HistoryStore,
  conversation: ConversationKey,
  redact: (text: string) => string,
): History {
  const { chatId } = conversation;
  return {
    list: (query) => store.list(chatId, query),
    span: (span) => store.span(chatId, span),
    byMessageId: (messageId) => store.byMessageId(chatId, messageId),
    replyLinks: (ids) => store.replyLinks(chatId, ids),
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

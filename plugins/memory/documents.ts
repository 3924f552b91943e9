// The passages of a chat's resources that match a question.
import type { Chat } from "skald-bot/plugin";
import type { Memory } from "./memory.ts";
import { searchIn } from "./search/collection.ts";
import type { Scored } from "./search/matches.ts";
import type { Query } from "./search/query.ts";
import type { Excerpt } from "./store/resources.ts";

export async function excerptsIn(memory: Memory, chat: Chat, query: Query, limit: number): Promise<Scored<Excerpt>[]> {
  const store = memory.resources(chat);
  const hits = await searchIn(store, query, limit);
  const resources = hits.length ? await store.list() : [];
  return hits.flatMap(({ item: { resourceId, position, text }, score }) =>
    resources
      .filter(({ id }) => id === resourceId)
      .map((resource) => ({ item: { resource, at: { position }, text }, score })),
  );
}

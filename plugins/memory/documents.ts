import type { Chat } from "skald-bot/plugin";
import type { Memory } from "./memory.ts";
import type { Scored } from "./search/matches.ts";
import type { Excerpt, Passage } from "./store/resources.ts";

/** Passages with the resources that they are of. */
export async function excerptsAt(memory: Memory, chat: Chat, hits: Scored<Passage>[]): Promise<Scored<Excerpt>[]> {
  const resources = hits.length ? await memory.resources(chat).list() : [];
  return hits.flatMap(({ item: { resourceId, position, text }, score }) =>
    resources
      .filter(({ id }) => id === resourceId)
      .map((resource) => ({ item: { resource, at: { position }, text }, score })),
  );
}

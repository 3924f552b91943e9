import { setImmediate as breathe } from "node:timers/promises";
import type { Chat, Erasure, HistoryEntry } from "skald-bot/plugin";
import type { Memory } from "./memory.ts";
import { Ledger } from "./store/ledger.ts";
import { emptySummaryOf, eraseSummaries } from "./store/summaries.ts";
import { SHELVES, VectorStore } from "./store/vectors.ts";
import { queueErasure } from "./viking/erasure.ts";

/** Removes what was derived from history that has just been erased. */
export async function eraseDerived(memory: Memory, chat: Chat, erasure: Erasure): Promise<void> {
  const { memberId, before } = erasure;
  await memory.exclusively(chat, memory.stopping, async () => {
    // Results expire within a day, and resources do not age.
    if (before === undefined) await eraseStored(memory, chat, memberId);
    await eraseSummaries(chat, erasure);
    await memory.facts(chat).erase(erasure);
    // The others' vectors have gone with their rows, but for one that was being written just then.
    const shelves = memberId === undefined && before === undefined ? SHELVES : (["messages"] as const);
    for (const shelf of shelves) await new VectorStore(memory.db, chat.id, shelf).erase(erasure);
    await queueErasure(chat, new Ledger(memory.db, chat.id), erasure);
  });
  await memory.messages.removeErased(chat);
}

/** Removes what was derived from a message that has just been deleted. */
export function forgetDeleted(memory: Memory, chat: Chat, entry: HistoryEntry): Promise<void> {
  return memory.exclusively(chat, memory.stopping, async () => {
    await emptySummaryOf(chat, entry);
    await memory.facts(chat).removeDrawnFrom(entry);
    await memory.results(chat).clear(entry.date);
  });
}

async function eraseStored(memory: Memory, chat: Chat, memberId: number | undefined): Promise<void> {
  await memory.results(chat).clear();
  const resources = memory.resources(chat);
  // A group's documents are the group's, whoever added them. In a private chat they are the member's own.
  if (memberId !== undefined && !chat.oneToOne) return resources.disown(memberId);
  for (const { id } of await resources.list()) {
    await breathe();
    await resources.remove(id);
  }
}

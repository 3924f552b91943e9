import { setImmediate as breathe } from "node:timers/promises";
import type { Chat, Erasure, HistoryEntry } from "skald-bot/plugin";

/** What a topic's talk came to, up to an entry. */
export interface Summary {
  text: string;
  upTo: number;
  /** The date of the oldest message in it. */
  since: number;
  /** A later /reset ends it. */
  resetAfter: number;
  /** Whose words or memories went into it. Unset if it goes back to a summary of 0.1.0, which may tell of anyone. */
  members?: number[];
}

const PREFIX = "summary ";

export async function summaryOf(chat: Chat): Promise<Summary | undefined> {
  const summary = await chat.storage.get<Summary>(PREFIX + chat.threadId);
  return summary && summary.resetAfter === (await chat.history.bounds()).resetAfter ? summary : undefined;
}

export function saveSummary(chat: Chat, summary: Summary): Promise<void> {
  return chat.storage.set(PREFIX + chat.threadId, summary);
}

export async function allSummaries(chat: Chat): Promise<Summary[]> {
  return (await chat.storage.list<Summary>(PREFIX)).map(([, summary]) => summary);
}

/** Empties a summary that may tell of a deleted message. It keeps its place, so that no call is made to write it again. */
export async function emptySummaryOf(chat: Chat, { id, threadId, date, imported }: HistoryEntry): Promise<void> {
  const summary = await chat.storage.get<Summary>(PREFIX + threadId);
  if (!summary || imported || id <= summary.resetAfter || id > summary.upTo || date < summary.since) return;
  await chat.storage.set(PREFIX + threadId, { ...summary, text: "", since: Date.now(), members: [] });
}

/** A summary cannot be edited, so one that may tell of what was erased goes. The next turn writes another. */
export async function eraseSummaries(chat: Chat, { memberId, before = Infinity }: Erasure): Promise<void> {
  for (const [key, { since, members }] of await chat.storage.list<Summary>(PREFIX)) {
    const isAboutOthers = memberId !== undefined && members !== undefined && !members.includes(memberId);
    if (since >= before || isAboutOthers) continue;
    await chat.storage.delete(key);
    await breathe();
  }
}

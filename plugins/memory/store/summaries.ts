import { setImmediate as breathe } from "node:timers/promises";
import type { Chat, Erasure } from "skald-bot/plugin";

/** What a topic's talk came to, up to an entry. */
export interface Summary {
  text: string;
  upTo: number;
  /** The date of the oldest message in it. */
  since: number;
  /** A later /reset ends it. */
  resetAfter: number;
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

/** A summary cannot be edited, so one that may tell of what was erased goes. The next turn writes another. */
export async function eraseSummaries(chat: Chat, { before = Infinity }: Erasure): Promise<void> {
  for (const [key, { since }] of await chat.storage.list<Summary>(PREFIX)) {
    if (since >= before) continue;
    await chat.storage.delete(key);
    await breathe();
  }
}

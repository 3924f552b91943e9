// One summary of a span. Nothing in it, or in what it stores, depends on who asks.
import type { Chat, HistoryEntry, Host } from "skald-bot/plugin";
import { Gaps } from "./gaps.ts";
import { Merger } from "./merger.ts";
import type { Note } from "./notes.ts";
import type { Point } from "./points.ts";
import { Summaries, type Tables } from "./store.ts";
import { piecesOf } from "./stretches.ts";
import type { Survey } from "./survey.ts";
import { entriesIn, type Span } from "./talk.ts";
import { type Halt, Outdated, type Reading, Writer } from "./writer.ts";

/** For chats with no budget, such as one on its own key. What is stored does not count. */
export const MAX_TOKENS = 1_500_000;
/** After so many new beginnings for talk that changed, the last takes only what is stored. */
const MAX_RESTARTS = 3;

export interface Outcome {
  points: Point[];
  gaps: Gaps;
  halt?: Halt;
}

export function summariesOf(host: Host, chat: Chat): Summaries {
  return new Summaries(host.database<Tables>(), chat.id);
}

/** What the survey counted, and nothing that has come since. */
async function* surveyed(
  { chat, signal }: Reading,
  span: Span,
  last: Survey["last"],
  threadId: number,
): AsyncGenerator<HistoryEntry> {
  for await (const entry of entriesIn(chat, { ...span, to: last.date + 1 }, threadId)) {
    signal.throwIfAborted();
    if (entry.date < last.date || entry.id <= last.id) yield entry;
  }
}

async function readThrough(reading: Reading, writer: Writer, span: Span, survey: Survey): Promise<Note | undefined> {
  const merger = new Merger(writer);
  // A stretch keeps to one topic, so that the digest and each topic's catch-up can share it.
  for (const threadId of survey.threadIds) {
    const entries = surveyed(reading, span, survey.last, threadId);
    for await (const piece of piecesOf(entries, writer, reading.summaries)) await merger.add(piece);
  }
  return merger.finish();
}

/** Throws only if the signal aborts or the database fails. Whatever else cuts it short is in the outcome. */
export async function summarise(
  host: Host,
  { chat, signal }: { chat: Chat; signal: AbortSignal },
  { span, survey, within, maxTokens = MAX_TOKENS }: { span: Span; survey: Survey; within: number; maxTokens?: number },
): Promise<Outcome> {
  const summaries = summariesOf(host, chat);
  const reading = { chat, signal, summaries, log: host.log, until: Date.now() + within, maxTokens };
  const writer = new Writer(reading);
  await summaries.removeExpired();
  for (let restarts = 0; ; restarts++) {
    writer.gaps = new Gaps();
    if (restarts > MAX_RESTARTS) writer.halt ??= { why: "changed" };
    try {
      const all = (await readThrough(reading, writer, span, survey))?.points ?? [];
      const stored = await summaries.among(all.map(({ source }) => source));
      const points = all.filter(({ source }) => stored.has(source));
      if (points.length === all.length || restarts > MAX_RESTARTS)
        return { points, gaps: writer.gaps, halt: writer.halt };
    } catch (error) {
      if (!(error instanceof Outdated)) throw error;
    }
  }
}

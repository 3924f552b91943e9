// A search that the model asked for: over all topics, and only messages that match by themselves.
import { setImmediate as breathe } from "node:timers/promises";
import type { Chat, HistoryEntry, HistoryQuery, Member, Turn } from "skald-bot/plugin";
import { byMeaning } from "../alike.ts";
import type { Memory } from "../memory.ts";
import { isEcho } from "./echoes.ts";
import { bestFirst, bestIds, matchesOf, merged, type Scored, totalsOf, union } from "./matches.ts";
import type { ReadyIndex } from "./message-index.ts";
import { KNOWN_MEMBERS } from "./people.ts";
import { queryOf } from "./query.ts";
import { inOneScript } from "./scripts.ts";
import { memberTerm } from "./terms.ts";

/** Messages are ranked in batches of at least this many, so that reading further never reorders earlier ones. */
const BATCH = 40;
/** Far more than recall reads, since a filter may pass only old messages. */
const MAX_POSTINGS = 20_000;
const PAGE = 500;
const CHARS_PER_STEP = 50_000;
const MAX_SENDERS = 20;

interface Filter {
  senders?: number[];
  from?: number;
  to?: number;
}

export interface Found {
  entries: HistoryEntry[];
  hasMore: boolean;
  /** There are so many to look through that some were not. */
  isPartial: boolean;
}

interface Search {
  batches: AsyncIterable<HistoryEntry[]>;
  isPartial: boolean;
}

const folded = (text: string): string => inOneScript(text.normalize("NFKC").toLowerCase().trim());

/** A name means the member who has or had it, whatever they were called when they wrote. */
async function sendersOf(chat: Chat, speaker: string): Promise<number[]> {
  const digits = /(?:^|#)(-?\d{1,15})$/.exec(speaker.trim())?.[1];
  if (digits) return [Number(digits)];
  // The store does not fold the Chinese scripts, and finds those who were seen long ago.
  const [recent, named] = await Promise.all([
    chat.members.list({ limit: KNOWN_MEMBERS }),
    chat.members.list({ limit: MAX_SENDERS, named: speaker.trim().replace(/^@/, "") }),
  ]);
  const wanted = folded(speaker).replace(/^@/, "");
  const isCalled = ({ name, formerNames }: Member): boolean =>
    [name, ...formerNames].some((one) => folded(one).includes(wanted));
  const bot = [chat.bot.name, chat.bot.username].some((name) => folded(name).includes(wanted)) ? [chat.bot] : [];
  return [...new Set([...named, ...recent.filter(isCalled), ...bot].map(({ id }) => id))].slice(0, MAX_SENDERS);
}

function passes({ sender, date }: HistoryEntry, { senders, from = -Infinity, to = Infinity }: Filter): boolean {
  return (senders?.includes(sender.id) ?? true) && date >= from && date < to;
}

/** Reads on through the ids, in their order. The last batch may be short or empty. */
async function* passing(chat: Chat, ids: number[], filter: Filter): AsyncGenerator<HistoryEntry[]> {
  const found: HistoryEntry[] = [];
  for (let start = 0; start < ids.length; start += PAGE) {
    found.push(...(await chat.history.get(ids.slice(start, start + PAGE))).filter((entry) => passes(entry, filter)));
    if (found.length >= BATCH) yield found.splice(0);
    else await breathe();
  }
  yield found;
}

async function byWords(memory: Memory, turn: Turn, ready: ReadyIndex, text: string, filter: Filter): Promise<Search> {
  const { chat } = turn;
  const [query, phrase] = [queryOf(text), folded(text)];
  const [postings, { messages: alike }] = await Promise.all([
    ready.index.findEach([...query.keys()], MAX_POSTINGS),
    byMeaning(memory, turn, text, { talk: "chat" }),
  ]);
  const totals = totalsOf(matchesOf(query, postings, ready.total), MAX_POSTINGS);
  await breathe();
  async function* batches(): AsyncGenerator<HistoryEntry[]> {
    for await (const entries of passing(chat, bestIds(totals, MAX_POSTINGS), filter)) {
      const hits: Scored<HistoryEntry>[] = [];
      let chars = 0;
      for (const entry of entries) {
        const boost = (folded(entry.text).includes(phrase) ? 2 : 1) * (isEcho(entry) ? 0.5 : 1);
        hits.push({ item: entry, score: boost * (totals.get(entry.id) ?? 0) });
        chars += entry.text.length;
        if (chars < CHARS_PER_STEP) continue;
        chars = 0;
        await breathe();
      }
      yield merged(bestFirst(hits), alike.splice(0)).map(({ item }) => item);
    }
  }
  return { batches: batches(), isPartial: totals.size >= MAX_POSTINGS };
}

async function* listed(chat: Chat, query: Omit<HistoryQuery, "limit">): AsyncGenerator<HistoryEntry[]> {
  for (let cursor = {}; ; ) {
    const entries = await chat.history.list({ ...query, ...cursor, limit: BATCH });
    yield entries;
    if (entries.length < BATCH) return;
    cursor = query.newest ? { before: entries[0]?.id } : { after: entries.at(-1)?.id };
  }
}

/** From the start of the period if there is one, and else the newest first. */
async function byFilter(chat: Chat, ready: () => Promise<ReadyIndex>, filter: Filter): Promise<Search> {
  const { from, to, senders } = filter;
  const newest = from === undefined;
  const senderId = senders?.length === 1 ? senders[0] : undefined;
  const theirs =
    senders && senderId === undefined
      ? await (await ready()).index.findEach(senders.map(memberTerm), MAX_POSTINGS)
      : undefined;
  const ids = theirs && union(theirs).slice(0, MAX_POSTINGS);
  async function* batches(): AsyncGenerator<HistoryEntry[]> {
    const all = ids
      ? passing(chat, newest ? ids : ids.toReversed(), filter)
      : listed(chat, { senderId, from, to, newest });
    for await (const entries of all) {
      const inOrder = entries.toSorted((a, b) => a.date - b.date || a.id - b.id);
      yield newest ? inOrder.reverse() : inOrder;
    }
  }
  return { batches: batches(), isPartial: ids?.length === MAX_POSTINGS };
}

/** The matches after the first `offset`, in an order that does not depend on it. `speaker` is part of a name, or an id. */
export async function findMessages(
  memory: Memory,
  turn: Turn,
  text: string,
  { speaker, ...period }: Omit<Filter, "senders"> & { speaker?: string },
  { offset, limit }: { offset: number; limit: number },
): Promise<Found> {
  const { chat, signal } = turn;
  const filter = { ...period, senders: speaker?.trim() ? await sendersOf(chat, speaker) : undefined };
  // Reading the latest messages need not wait for an index that is behind.
  const ready = (): Promise<ReadyIndex> => memory.messages.upTo(chat, Infinity);
  const { batches, isPartial } = await (text.trim()
    ? byWords(memory, turn, await ready(), text, filter)
    : byFilter(chat, ready, filter));
  const seen = new Set<number>();
  const entries: HistoryEntry[] = [];
  let read = 0;
  for await (const batch of batches) {
    for (const entry of batch.filter((one) => one.id !== turn.entryId && !seen.has(one.id) && passes(one, filter))) {
      if (seen.add(entry.id).size > offset) entries.push(entry);
    }
    if (entries.length > limit) return { entries: entries.slice(0, limit), hasMore: true, isPartial };
    read += batch.length;
    if (read > MAX_POSTINGS) return { entries, hasMore: false, isPartial: true };
    // On SQLite a query resolves at once, so awaiting one lets no other chat run.
    await breathe(undefined, { signal });
  }
  return { entries, hasMore: false, isPartial };
}

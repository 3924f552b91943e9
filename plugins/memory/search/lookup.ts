// A search that the model asked for: over all topics, and only messages that match by themselves.
import type { Chat, HistoryEntry, Turn } from "skald-bot/plugin";
import type { Memory } from "../memory.ts";
import { bestFirst, bestIds, matchesOf, merged, type Scored, totalsOf } from "./matches.ts";
import type { ReadyIndex } from "./message-index.ts";
import { isEcho } from "./messages.ts";
import { queryOf } from "./query.ts";
import { speakerTerm, topicalTermsOf } from "./terms.ts";

const WANTED = 40;
/** Far more than recall reads, since a filter may pass only old messages. */
const MAX_POSTINGS = 20_000;
const PAGE = 500;

export interface Filter {
  /** Part of a name, or a user id. */
  speaker?: string;
  from?: number;
  to?: number;
}

const folded = (text: string): string => text.normalize("NFKC").toLowerCase().trim();

function senderIdIn({ speaker = "" }: Filter): number | undefined {
  const digits = /(?:^|#)(-?\d{1,15})$/.exec(speaker.trim())?.[1];
  return digits ? Number(digits) : undefined;
}

function passes({ sender, date }: HistoryEntry, filter: Filter): boolean {
  const { speaker = "", from = -Infinity, to = Infinity } = filter;
  const isTheirs = sender.id === senderIdIn(filter) || folded(sender.name).includes(folded(speaker).replace(/^@/, ""));
  return isTheirs && date >= from && date < to;
}

/** Reads on through the ids, best first, until enough have passed. */
async function firstPassing(chat: Chat, ids: number[], filter: Filter): Promise<HistoryEntry[]> {
  const found: HistoryEntry[] = [];
  for (let start = 0; start < Math.min(ids.length, MAX_POSTINGS) && found.length < WANTED; start += PAGE) {
    found.push(...(await chat.history.get(ids.slice(start, start + PAGE))).filter((entry) => passes(entry, filter)));
  }
  return found;
}

async function byWords(
  chat: Chat,
  { index, total }: ReadyIndex,
  text: string,
  filter: Filter,
): Promise<Scored<HistoryEntry>[]> {
  const query = queryOf(text);
  const totals = totalsOf(matchesOf(query, await index.findEach([...query.keys()], MAX_POSTINGS), total));
  const phrase = folded(text);
  const hits = (await firstPassing(chat, bestIds(totals, MAX_POSTINGS), filter)).map((entry) => {
    const boost = (folded(entry.text).includes(phrase) ? 2 : 1) * (isEcho(entry) ? 0.5 : 1);
    return { item: entry, score: boost * (totals.get(entry.id) ?? 0) };
  });
  return bestFirst(hits);
}

/** From the start of the period if there is one, and else the newest first. */
async function byFilter(chat: Chat, { index }: ReadyIndex, filter: Filter): Promise<HistoryEntry[]> {
  const { from, to } = filter;
  const [senderId, [name]] = [senderIdIn(filter), topicalTermsOf(filter.speaker ?? "")];
  const newest = from === undefined;
  const entries =
    name && senderId === undefined
      ? await index
          .find(speakerTerm(name), MAX_POSTINGS)
          .then((ids) => firstPassing(chat, newest ? ids : ids.reverse(), filter))
      : await chat.history.list({ senderId, from, to, newest, limit: WANTED });
  const inOrder = entries.filter((entry) => passes(entry, filter)).sort((a, b) => a.date - b.date || a.id - b.id);
  return newest ? inOrder.reverse() : inOrder;
}

export async function findMessages(memory: Memory, turn: Turn, text: string, filter: Filter): Promise<HistoryEntry[]> {
  const { chat } = turn;
  const ready = await memory.messages.upTo(chat, Infinity);
  const isWorthShowing = (entry: HistoryEntry): boolean => entry.id !== turn.entryId && passes(entry, filter);
  if (!text.trim()) return (await byFilter(chat, ready, filter)).filter(isWorthShowing);
  const [hits, byMeaning] = await Promise.all([
    byWords(chat, ready, text, filter),
    memory.backend(chat)?.recall(turn, text, { talk: "chat" }),
  ]);
  return merged(hits, byMeaning?.messages ?? [])
    .map(({ item }) => item)
    .filter(isWorthShowing);
}

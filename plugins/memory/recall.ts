// What a turn is reminded of without asking.
import { type Chat, clip, type HistoryEntry, localTime, MINUTE, oneLine, type Turn } from "skald-bot/plugin";
import { idOf } from "./ids.ts";
import { factLine, talkLine } from "./lines.ts";
import type { Memory } from "./memory.ts";
import { searchIn } from "./search/collection.ts";
import { dateIn } from "./search/dates.ts";
import { merged, type Scored } from "./search/matches.ts";
import { type MessageSearch, rankMessages } from "./search/messages.ts";
import { topicOf } from "./search/query.ts";
import type { Fact } from "./store/facts.ts";
import { texts } from "./texts.ts";

const [FACTS_HEADING, TALK_HEADING] = ["Memories:", "Earlier messages:"];
const MAX_FACTS = 8;
/** Where there are messages too, memories take no more of the room than this. */
const FACTS_SHARE = 0.5;
/** A hit far below the best is noise. */
const SHARE_OF_BEST = 0.2;
const TRACED_HITS = 8;
/** What an unasked turn recalls by. */
const LATEST_TALK = { entries: 3, within: 10 * MINUTE, chars: 300 };

type Hits = Scored<Fact | HistoryEntry>[];

/** Whole lines, within a number of characters. */
class Page {
  readonly taken = new Set<Fact | HistoryEntry>();
  readonly #facts: string[] = [];
  readonly #days = new Map<string, HistoryEntry[]>();
  readonly #said = new Set<string>();
  #used = 0;

  constructor(private readonly timezone: string) {}

  #takes(item: Fact | HistoryEntry, lines: (string | false)[], limit: number): boolean {
    const cost = lines.reduce((sum, line) => sum + (line ? line.length + 1 : 0), 0);
    if (this.#used + cost > limit) return false;
    this.#used += cost;
    this.taken.add(item);
    return true;
  }

  addFact(fact: Fact, limit: number): void {
    const line = factLine(fact, this.timezone);
    if (this.#takes(fact, [!this.#facts.length && FACTS_HEADING, line], limit)) this.#facts.push(line);
  }

  addMessage(entry: HistoryEntry, limit: number): void {
    if (this.#used + entry.text.length > limit) return;
    const [line, day] = [talkLine(entry), `[${localTime(entry.date, this.timezone).date}]`];
    const headings = [!this.#days.size && TALK_HEADING, !this.#days.has(day) && day];
    if (this.#said.has(line) || !this.#takes(entry, [...headings, line], limit)) return;
    this.#said.add(line);
    this.#days.set(day, [...(this.#days.get(day) ?? []), entry]);
  }

  toString(): string {
    const talk = [...this.#days]
      .sort(([a], [b]) => (a < b ? -1 : 1))
      .flatMap(([day, entries]) => [day, ...entries.sort((a, b) => a.date - b.date || a.id - b.id).map(talkLine)]);
    const section = (heading: string, lines: string[]): string[] => (lines.length ? [heading, ...lines] : []);
    return [...section(FACTS_HEADING, this.#facts), ...section(TALK_HEADING, talk)].join("\n");
  }
}

function strongest<Item>(hits: Scored<Item>[]): Scored<Item>[] {
  return hits.filter(({ score }) => score >= SHARE_OF_BEST * (hits[0]?.score ?? 0));
}

function traced(hits: Hits): string {
  const shown = hits.slice(0, TRACED_HITS).map(({ item, score }) => {
    const [id, text] =
      "content" in item ? [idOf("memory", item.id), item.content] : [idOf("message", item.id), item.text];
    return `\n  ${id} ${score.toFixed(2)} ${clip(oneLine(text), 30)}`;
  });
  return `${hits.length}${shown.join("")}`;
}

async function olderMessages(
  memory: Memory,
  chat: Chat,
  last: number,
  search: MessageSearch,
): Promise<Scored<HistoryEntry>[]> {
  const { hits, relevant } = await rankMessages(chat, await memory.messages.upTo(chat, last), search);
  return relevant ? hits : [];
}

/** Nobody asked, so the turn's own text is a plugin's instruction. Its subject is what members have just said. */
async function latestTalk({ chat, messageId }: Turn): Promise<string> {
  const { entries, within, chars } = LATEST_TALK;
  const { resetAfter: after } = await chat.history.bounds();
  const recent = await chat.history.list({ threadId: chat.threadId, imported: false, after, newest: true, limit: 20 });
  const talk = recent.filter(({ role, text }) => role === "user" && text);
  const last = talk.find((entry) => messageId !== undefined && entry.messageId === messageId) ?? talk.at(-1);
  const burst = talk.filter(({ id, date }) => last && id <= last.id && last.date - date <= within);
  // Newest first, since only the start of a long query counts.
  return burst
    .slice(-entries)
    .reverse()
    .map(({ text }) => clip(text, chars))
    .join("\n");
}

export async function recall(memory: Memory, turn: Turn): Promise<string | undefined> {
  const { chat } = turn;
  const words = texts[chat.locale];
  const [asked] = turn.entryId ? await chat.history.get([turn.entryId]) : [];
  const subject = turn.kind === "unasked" ? await latestTalk(turn) : turn.text;
  const { periods, rest } = dateIn(subject, Date.now(), chat.timezone);
  // A bare "is that right?" is about the message that it replies to.
  const own = topicOf(rest);
  const text = own.size || !asked?.quote ? subject : asked.quote.text;
  const query = own.size ? own : topicOf(asked?.quote?.text ?? "");
  if (!query.size && !periods.length) return void turn.note(words.noQuery);

  const { windowAfter, resetAfter } = await chat.history.bounds();
  const accepts = ({ id, threadId, imported }: HistoryEntry): boolean =>
    threadId === chat.threadId && id > resetAfter && id !== turn.entryId && (imported === true || id <= windowAfter);
  const [imported] = await chat.history.list({ threadId: chat.threadId, imported: true, newest: true, limit: 1 });
  const lastOlder = Math.max(windowAfter, imported?.id ?? 0);
  const hasOlder = lastOlder > resetAfter;
  const [byMeaning, factsByWords, messagesByWords] = await Promise.all([
    memory.backend(chat)?.recall(turn, text, { facts: true, talk: hasOlder ? "topic" : undefined }),
    searchIn(memory.facts(chat), query, MAX_FACTS),
    hasOlder ? olderMessages(memory, chat, lastOlder, { query, periods, accepts }) : [],
  ]);
  const facts = merged(
    factsByWords.filter(({ score }) => score >= 1),
    byMeaning?.facts ?? [],
  );
  const messages = merged(messagesByWords, byMeaning?.messages.filter(({ item }) => accepts(item)) ?? []);

  const room = memory.host.config.MEMORY_RECALL_MAX_CHARS;
  const page = new Page(chat.timezone);
  for (const { item } of strongest(facts)) page.addFact(item, messages.length ? room * FACTS_SHARE : room);
  for (const { item } of strongest(messages)) page.addMessage(item, room);

  const hits: Hits = [...facts, ...messages];
  turn.note(words.recallQuery([...query.keys(), ...(periods[0]?.slice(0, 1) ?? [])].join(" ")));
  turn.note(words.recalled(traced(hits.filter(({ item }) => page.taken.has(item)))));
  if (hits.length > page.taken.size) turn.note(words.leftOut(traced(hits.filter(({ item }) => !page.taken.has(item)))));
  if (byMeaning?.missed) turn.note(words.withoutViking(byMeaning.missed));
  return page.toString() || undefined;
}

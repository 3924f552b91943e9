// What a turn is reminded of without asking.
import { type Chat, clip, type HistoryEntry, MINUTE, oneLine, type Turn } from "skald-bot/plugin";
import { excerptsIn } from "./documents.ts";
import { idOf } from "./ids.ts";
import type { Memory } from "./memory.ts";
import { Page, type Recalled } from "./page.ts";
import { searchIn } from "./search/collection.ts";
import { dateIn } from "./search/dates.ts";
import { merged, type Scored } from "./search/matches.ts";
import { type MessageSearch, rankMessages } from "./search/messages.ts";
import { topicOf } from "./search/query.ts";
import { texts } from "./texts.ts";

const MAX_FACTS = 8;
/** Where there are messages too, memories take no more of the room than this. */
const FACTS_SHARE = 0.5;
/** A passage is long and so holds many words by chance. It must match more than a memory must. */
const PASSAGES = { most: 2, leastScore: 1.75, shareOfBest: 0.7, shareOfRoom: 0.6 };
/** A hit far below the best is noise. */
const SHARE_OF_BEST = 0.2;
const TRACED_HITS = 8;
/** What an unasked turn recalls by. */
const LATEST_TALK = { entries: 3, within: 10 * MINUTE, chars: 300 };

type Hits = Scored<Recalled>[];

function strongest<Item>(hits: Scored<Item>[]): Scored<Item>[] {
  return hits.filter(({ score }) => score >= SHARE_OF_BEST * (hits[0]?.score ?? 0));
}

function traced(hits: Hits): string {
  const shown = hits.slice(0, TRACED_HITS).map(({ item, score }) => {
    const id =
      "resource" in item ? idOf("resource", item.resource.id) : idOf("content" in item ? "memory" : "message", item.id);
    const text = "content" in item ? item.content : item.text;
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
  const [byMeaning, excerpts, factsByWords, messagesByWords] = await Promise.all([
    memory.backend(chat)?.recall(turn, text, { facts: true, talk: hasOlder ? "topic" : undefined }),
    excerptsIn(memory, chat, query, PASSAGES.most),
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
  const least = Math.max(PASSAGES.leastScore, PASSAGES.shareOfBest * (excerpts[0]?.score ?? 0));
  for (const { item, score } of excerpts) if (score >= least) page.addExcerpt(item, room * PASSAGES.shareOfRoom);
  const roomForFacts = messages.length ? page.used + (room - page.used) * FACTS_SHARE : room;
  for (const { item } of strongest(facts)) page.addFact(item, roomForFacts);
  for (const { item } of strongest(messages)) page.addMessage(item, room);

  const hits: Hits = [...excerpts, ...facts, ...messages];
  turn.note(words.recallQuery([...query.keys(), ...(periods[0]?.slice(0, 1) ?? [])].join(" ")));
  turn.note(words.recalled(traced(hits.filter(({ item }) => page.taken.has(item)))));
  if (hits.length > page.taken.size) turn.note(words.leftOut(traced(hits.filter(({ item }) => !page.taken.has(item)))));
  if (byMeaning?.missed) turn.note(words.withoutViking(byMeaning.missed));
  return page.toString() || undefined;
}

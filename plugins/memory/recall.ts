// What a turn is reminded of without asking.
import { sql } from "kysely";
import { clip, type HistoryEntry, oneLine, type Turn } from "skald-bot/plugin";
import { type Found as Alike, byMeaning } from "./alike.ts";
import { excerptsAt } from "./documents.ts";
import { idOf } from "./ids.ts";
import type { Memory } from "./memory.ts";
import { Page, type Recalled } from "./page.ts";
import { searchIn } from "./search/collection.ts";
import { merged, type Scored } from "./search/matches.ts";
import type { ReadyIndex } from "./search/message-index.ts";
import { type MessageSearch, rankMessages } from "./search/messages.ts";
import { type Question, questionOf } from "./search/question.ts";
import { memberTerm } from "./search/terms.ts";
import type { Fact } from "./store/facts.ts";
import type { Excerpt } from "./store/resources.ts";
import { texts } from "./texts.ts";

/** Where there are messages too, memories take no more than this share of the room that is left. */
const FACTS = { most: 8, shareOfBest: 0.2, shareOfRoom: 0.5 };
/** A passage is long and so holds many words by chance. It must match more than a memory must. */
const PASSAGES = { most: 2, leastScore: 1.75, shareOfBest: 0.7, shareOfRoom: 0.6 };
/** The share of the room that earlier messages get where nothing is asked. */
const TELLING_SHARE = 0.25;
const TRACED_HITS = 8;

interface Found {
  excerpts: Scored<Excerpt>[];
  facts: Scored<Fact>[];
  messages: Scored<HistoryEntry>[];
}

/** Without memories or documents, a chat whose talk is all in the window has nothing to be reminded of. */
async function keepsNothing(db: Memory["db"], chatId: number): Promise<boolean> {
  const { rows } = await sql`select 1 from memory_facts where chat_id = ${chatId}
    union all select 1 from memory_passages where chat_id = ${chatId} limit 1`.execute(db);
  return !rows.length;
}

function traced(hits: Scored<Recalled>[]): string {
  const shown = hits.slice(0, TRACED_HITS).map(({ item, score }) => {
    const id =
      "resource" in item ? idOf("resource", item.resource.id) : idOf("content" in item ? "memory" : "message", item.id);
    return `\n  ${id} ${score.toFixed(2)} ${clip(oneLine("content" in item ? item.content : item.text), 30)}`;
  });
  return `${hits.length}${shown.join("")}`;
}

async function factsFor(memory: Memory, { chat }: Turn, question: Question): Promise<Scored<Fact>[]> {
  const { query, people, askerId, asks } = question;
  // "What do you know about me?" has no other words, and a member may be called by a name that no memory has.
  const sought = people.filter((id) => id !== askerId || (asks && !query.size));
  const wanted = new Map([...query, ...sought.map((id) => [memberTerm(id), 1] as const)]);
  const hits = await searchIn(memory.facts(chat), wanted, FACTS.most, people.map(memberTerm));
  return hits.filter(({ score }) => score >= 1);
}

type OlderTalk = Pick<MessageSearch, "upTo" | "accepts"> | undefined;

/** The messages that have left the topic's window since its last /reset. Undefined if there are none. */
export async function olderTalk({ chat, entryId }: Turn): Promise<OlderTalk> {
  const { windowAfter, resetAfter } = await chat.history.bounds();
  const [imported] = await chat.history.list({ threadId: chat.threadId, imported: true, newest: true, limit: 1 });
  const upTo = Math.max(windowAfter, imported?.id ?? 0);
  const accepts = ({ id, threadId, imported }: HistoryEntry): boolean =>
    threadId === chat.threadId && id > resetAfter && id !== entryId && (imported === true || id <= windowAfter);
  return upTo > resetAfter ? { upTo, accepts } : undefined;
}

/** The search for earlier messages, where there are any, and what is close in meaning. */
export async function searchFor(
  memory: Memory,
  turn: Turn,
  question: Question,
  older: OlderTalk,
): Promise<{ alike: Alike; talk?: [ReadyIndex, MessageSearch] }> {
  const [ready, alike] = await Promise.all([
    older && memory.messages.upTo(turn.chat, older.upTo),
    byMeaning(memory, turn, question.text, {
      facts: true,
      passages: true,
      talk: older && "topic",
      gist: question.gist,
    }),
  ]);
  if (!older || !ready) return { alike };
  const close = alike.messages.map(({ item }) => item);
  return { alike, talk: [ready, { ...older, question, likeness: alike.likeness, close }] };
}

async function find(memory: Memory, turn: Turn, question: Question, older: OlderTalk): Promise<Found> {
  const { chat } = turn;
  const [{ alike, talk }, passages, facts] = await Promise.all([
    searchFor(memory, turn, question, older),
    searchIn(memory.resources(chat), question.query, PASSAGES.most),
    factsFor(memory, turn, question),
  ]);
  const sure = passages.filter(({ score }) => score >= PASSAGES.leastScore);
  return {
    excerpts: await excerptsAt(memory, chat, merged(sure, alike.passages).slice(0, PASSAGES.most)),
    facts: merged(facts, alike.facts),
    messages: talk ? await rankMessages(chat, ...talk) : [],
  };
}

function strongest<Item>(hits: Scored<Item>[], shareOfBest: number): Item[] {
  return hits.filter(({ score }) => score >= shareOfBest * (hits[0]?.score ?? 0)).map(({ item }) => item);
}

export async function recall(memory: Memory, turn: Turn): Promise<string | undefined> {
  const { chat } = turn;
  const words = texts[chat.locale];
  const older = await olderTalk(turn);
  if (!older && !memory.backend(chat) && (await keepsNothing(memory.db, chat.id)))
    return void turn.note(words.nothingKept);
  const question = await questionOf(turn);
  const { query, days, months, people, asks } = question;
  const terms = [
    ...query.keys(),
    ...days.slice(0, 1),
    ...months,
    ...(query.size || asks ? people.map(memberTerm) : []),
  ];
  if (!terms.length) return void turn.note(words.noQuery);
  turn.note(words.recallQuery(terms.join(" ")));
  const { excerpts, facts, messages } = await find(memory, turn, question, older);

  const room = memory.host.config.MEMORY_RECALL_MAX_CHARS;
  const page = new Page(chat.timezone);
  const limitAt = (share: number): number => page.used + (room - page.used) * share;
  for (const item of strongest(excerpts, PASSAGES.shareOfBest)) page.addExcerpt(item, room * PASSAGES.shareOfRoom);
  const factsLimit = limitAt(messages.length ? FACTS.shareOfRoom : 1);
  for (const item of strongest(facts, FACTS.shareOfBest)) page.addFact(item, factsLimit);
  const talkLimit = limitAt(asks ? 1 : TELLING_SHARE);
  for (const [rank, { item }] of messages.entries()) page.addMessage(item, rank ? talkLimit : room);

  const hits = [...excerpts, ...facts, ...messages];
  turn.note(words.recalled(traced(hits.filter(({ item }) => page.taken.has(item)))));
  if (hits.length > page.taken.size) turn.note(words.leftOut(traced(hits.filter(({ item }) => !page.taken.has(item)))));
  return page.toString() || undefined;
}

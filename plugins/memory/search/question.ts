// What a turn asks: its words, people and dates, with those of the turn before where it is a follow-up.
import { setImmediate as breathe } from "node:timers/promises";
import { type Chat, clip, type HistoryEntry, type Member, MINUTE, type Turn } from "skald-bot/plugin";
import { datesIn, type Period } from "./dates.ts";
import { isToTheBot } from "./echoes.ts";
import { ASKS, ASKS_WHEN, FIRST_PERSON, GOES_ON, POINTS_BACK } from "./lexicon.ts";
import { KNOWN_MEMBERS, membersNamed, withoutNames } from "./people.ts";
import { MAX_TERMS, type Query, topicOf } from "./query.ts";
import { plainOf, termsOf } from "./terms.ts";

const RECENT = { entries: 30, within: 10 * MINUTE };
/** What an unasked turn recalls by. */
const LATEST_TALK = { entries: 3, chars: 300 };
/** A follow-up has little of its own: about so many words. */
const FOLLOW_UP_WEIGHT = 3;
const BORROWED_SHARE = 0.7;

export interface Question extends Period {
  text: string;
  /** For the embeddings: the text without its names, unless they are all that it has. */
  gist: string;
  query: Query;
  /** The query's terms that are part of the name of someone it is about. */
  names: Set<string>;
  /** The ids of those whom it is about, in the order of their mention. */
  people: number[];
  /** Set where it says "I" or "my". The asker is then among the people. */
  askerId?: number;
  /** It asks for something, where other talk only tells. */
  asks: boolean;
  asksWhen: boolean;
}

function read(text: string, senderId: number | undefined, members: Member[], timezone: string): Question {
  const { days, months, rest } = datesIn(text, Date.now(), timezone);
  const [plain, query, named] = [plainOf(text), topicOf(rest), membersNamed(text, members)];
  const namesOf = ({ name, username = "", formerNames }: Member): string[] => [name, username, ...formerNames];
  const names = new Set(termsOf(named.flatMap(namesOf).join(" ")));
  // Others call a member by their name, whatever the question calls them.
  for (const own of named.map(({ name }) => [...topicOf(name)])) {
    if (!own.some(([term]) => query.has(term))) for (const [term, weight] of own) query.set(term, weight);
  }
  const gist = [...query.keys()].every((term) => names.has(term)) ? text : withoutNames(text, named);
  const askerId = FIRST_PERSON.test(plain) ? senderId : undefined;
  const people = [...new Set([...named.map(({ id }) => id), askerId ?? []].flat())];
  return {
    text,
    gist,
    query,
    names,
    people,
    askerId,
    days,
    months,
    asks: ASKS.test(plain),
    asksWhen: ASKS_WHEN.test(plain),
  };
}

function isFollowUp({ text, query, people, asks }: Question): boolean {
  const plain = plainOf(text);
  const isShort = [...query.values()].reduce((sum, weight) => sum + weight, 0) <= FOLLOW_UP_WEIGHT;
  return asks && isShort && (GOES_ON.test(plain) || (!people.length && POINTS_BACK.test(plain)));
}

/** Its own people and dates take the place of the earlier ones. */
function following(own: Question, earlier: Question): Question {
  const borrowed = [...earlier.query].filter(([term]) => !own.people.length || !earlier.names.has(term));
  const share = own.query.size ? BORROWED_SHARE : 1;
  const query = new Map([...borrowed.map(([term, weight]) => [term, weight * share] as const), ...own.query]);
  const { people, askerId } = own.people.length ? own : earlier;
  const { days, months } = own.days.length || own.months.length ? own : earlier;
  const names = new Set([...earlier.names, ...own.names]);
  const asksWhen = own.asksWhen || earlier.asksWhen;
  const [text, gist] = [`${earlier.text}\n${own.text}`, `${earlier.gist}\n${own.gist}`];
  return {
    ...own,
    text,
    gist,
    query: new Map([...query].slice(-MAX_TERMS)),
    names,
    people,
    askerId,
    days,
    months,
    asksWhen,
  };
}

/** What members wrote in the minutes up to a message, that one included. Newest first. */
async function talkUpTo(chat: Chat, isLast: (entry: HistoryEntry) => boolean): Promise<HistoryEntry[]> {
  const { resetAfter: after } = await chat.history.bounds();
  const range = { threadId: chat.threadId, imported: false, after };
  const recent = await chat.history.list({ ...range, newest: true, limit: RECENT.entries });
  const talk = recent.filter(({ role, text }) => role === "user" && text);
  const last = talk.find(isLast) ?? talk.at(-1);
  return talk.filter(({ id, date }) => last && id <= last.id && last.date - date <= RECENT.within).reverse();
}

export async function questionOf(turn: Turn): Promise<Question> {
  const { chat, speaker, entryId } = turn;
  const members = await chat.members.list({ limit: KNOWN_MEMBERS });
  // Finding the latest among thousands is a step of its own.
  if (members.length === KNOWN_MEMBERS) await breathe();
  const reading = (text: string, senderId?: number): Question => read(text, senderId, members, chat.timezone);
  if (turn.kind === "unasked") {
    // The turn's own text is a plugin's instruction. Its subject is what members have just said.
    const talk = await talkUpTo(chat, ({ messageId }) => messageId !== undefined && messageId === turn.messageId);
    const latest = talk.slice(0, LATEST_TALK.entries).map(({ text }) => clip(text, LATEST_TALK.chars));
    return reading(latest.join("\n"), talk[0]?.sender.id);
  }
  let question = reading(turn.text, speaker.id);
  if (!entryId || (question.query.size && !isFollowUp(question))) return question;

  // A bare "is that right?" is about the message that it replies to.
  const quote = (await chat.history.get([entryId]))[0]?.quote;
  const repliesToMember = quote && quote.sender.id !== chat.bot.id;
  if (isFollowUp(question) && !repliesToMember) {
    const turns = (await talkUpTo(chat, ({ id }) => id === entryId)).filter(
      (one) => one.id < entryId && isToTheBot(one),
    );
    const theirs = turns.filter(({ sender }) => sender.id === speaker.id);
    for (const { text, sender } of theirs.length ? theirs : turns) {
      const earlier = reading(text, sender.id);
      question = following(question, earlier);
      if (!isFollowUp(earlier)) return question;
    }
  }
  return quote ? following(question, reading(quote.text, quote.sender.id)) : question;
}

// Polls as MSC3381 has them. Votes are events in the room, and nobody counts them but the clients.

import * as z from "zod";
import type { PollLimits } from "../../api/channel.ts";
import type { PollDraft, PollNews } from "../../api/group.ts";
import type { Account } from "./account.ts";
import { path } from "./client.ts";
import type { Content, RoomEvent } from "./wire.ts";
import {
  contentOf,
  ENCRYPTED,
  listOf,
  POLL_END,
  POLL_RESPONSE,
  POLL_START,
  POLL_TEXT,
  pageSchema,
  relationOf,
} from "./wire.ts";

export const POLL_LIMITS: PollLimits = { questionChars: 340, options: 20, optionChars: 120 };
const UNDISCLOSED = "org.matrix.msc3381.poll.undisclosed";
const MAX_PAGES = 50;

const startSchema = z.object({
  kind: z.string(),
  max_selections: z.number(),
  answers: z.array(z.object({ id: z.string() })),
});
type Start = z.infer<typeof startSchema>;

/** With the room, so that a vote from another cannot count. */
export function pollIdOf(room: string, messageId: string): string {
  return `${room} ${messageId}`;
}

export function startContent({ question, options, anonymous, multiple }: PollDraft): Content {
  return {
    [POLL_TEXT]: [question, ...options.map((option, index) => `${index + 1}. ${option}`)].join("\n"),
    [POLL_START]: {
      kind: anonymous ? UNDISCLOSED : "org.matrix.msc3381.poll.disclosed",
      max_selections: multiple ? options.length : 1,
      question: { [POLL_TEXT]: question },
      answers: options.map((option, index) => ({ id: String(index), [POLL_TEXT]: option })),
    },
  };
}

export function endContent(messageId: string): Content {
  return { [POLL_END]: {}, [POLL_TEXT]: "🏁", "m.relates_to": { rel_type: "m.reference", event_id: messageId } };
}

/** An answer that the poll does not have spoils the vote. */
function choiceIn({ content }: RoomEvent, { answers, max_selections }: Start): number[] {
  const chosen = listOf(z.string()).parse(contentOf(content[POLL_RESPONSE]).answers);
  const choice = chosen.map((id) => answers.findIndex((answer) => answer.id === id));
  return choice.includes(-1) ? [] : [...new Set(choice.slice(0, max_selections))];
}

async function ownPoll(account: Account, room: string, id: string): Promise<Start | undefined> {
  const event = await account.event(room, id);
  return event?.sender === account.me.id ? startSchema.safeParse(event.content[POLL_START]).data : undefined;
}

/** Each voter's last word before the poll's end. */
async function count(account: Account, room: string, id: string, start: Start): Promise<PollNews<string>> {
  const route = path`/rooms/${room}/relations/${id}/m.reference`.replace("/v3/", "/v1/");
  const isEncrypted = account.notes.get("room", room)?.isEncrypted;
  const choices = new Map<string, number[]>();
  let closed = false;
  let from: string | undefined;
  for (let pages = 0; pages < MAX_PAGES && !closed && (from || !pages); pages++) {
    const page = pageSchema.parse(await account.client.get(route, { query: { dir: "f", limit: "100", from } }));
    for (const raw of page.chunk.filter(({ type }) => !isEncrypted || type === ENCRYPTED)) {
      const event = await account.opened(room, raw);
      closed ||= event.type === POLL_END && event.sender === account.me.id;
      if (!closed && event.type === POLL_RESPONSE) choices.set(event.sender, choiceIn(event, start));
    }
    from = page.next_batch;
  }
  const votes = [...choices.values()].filter(({ length }) => length);
  const counts = start.answers.map((_, option) => votes.filter((choice) => choice.includes(option)).length);
  return { pollId: pollIdOf(room, id), counts, voters: votes.length, closed };
}

export async function totalsOf(account: Account, room: string, id: string): Promise<PollNews<string> | undefined> {
  const start = await ownPoll(account, room, id);
  return start && count(account, room, id, start);
}

/** Undefined for a vote in someone else's poll. Of an anonymous one only the totals are passed on. */
export async function readVote(account: Account, room: string, vote: RoomEvent): Promise<PollNews<string> | undefined> {
  const id = relationOf(vote).event_id;
  const start = id && (await ownPoll(account, room, id));
  if (!id || !start) return undefined;
  if (start.kind === UNDISCLOSED) return count(account, room, id, start);
  return { pollId: pollIdOf(room, id), voter: await account.sender(room, vote.sender), choice: choiceIn(vote, start) };
}

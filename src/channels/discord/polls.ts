// Discord reports each tick by itself, so the choices of an open poll are kept here. A poll goes by its message's id.

import type { Capabilities, StateChanges } from "../../api/channel.ts";
import { refused } from "../../api/channel.ts";
import type { PollNews } from "../../api/group.ts";
import { DAY, HOUR } from "../../lib/time.ts";
import type { Client } from "./client.ts";
import type { Courier } from "./delivery.ts";
import { delivering } from "./delivery.ts";
import { senderOf } from "./messages.ts";
import { unlessRefused } from "./rest.ts";
import { memberOf } from "./rights.ts";
import type { WireMessage, WireVote } from "./wire.ts";
import { messageSchema, timeOf, userSchema } from "./wire.ts";

const LONGEST = 32 * DAY;
const ALREADY_CLOSED = 520001;
const POLL = "poll:";

/** By voter. Discord numbers the answers from 1, and the runtime from 0. */
type Choices = Record<string, number[]>;

function totalsOf({ id, poll }: WireMessage, choices: Choices = {}): PollNews<string> | undefined {
  if (!poll?.results) return undefined;
  const { answers, allow_multiselect, results } = poll;
  const counts = answers.map(({ answer_id }) => results.answer_counts.find(({ id }) => id === answer_id)?.count ?? 0);
  const voters = allow_multiselect
    ? Math.max(...counts, Object.values(choices).filter(({ length }) => length).length)
    : counts.reduce((sum, count) => sum + count, 0);
  return { pollId: id, counts, voters, closed: true };
}

export function polls(connected: () => { client: Client; courier: Courier }): Capabilities["poll"] {
  return {
    limits: { questionChars: 300, options: 10, optionChars: 55 },
    async send(to, { question, options, anonymous, multiple = false }, sending) {
      if (anonymous) throw refused("a poll on Discord cannot be anonymous");
      const { client, courier } = connected();
      const answers = options.map((text) => ({ poll_media: { text } }));
      const poll = { question: { text: question }, answers, allow_multiselect: multiple, duration: LONGEST / HOUR };
      const id = await delivering(to, courier.post(to, { poll, allowed_mentions: { parse: [] } }, sending));
      if (!(await client.state.get(POLL + id))) await client.state.save({ [POLL + id]: {} });
      return { messageId: id, pollId: id };
    },
    async close(to, id) {
      const { client, courier } = connected();
      const choices = await client.state.get<Choices>(POLL + id);
      const closing = courier
        .call(to, "POST", `/polls/${id}/expire`)
        .catch(unlessRefused(ALREADY_CLOSED))
        .then((closed) => closed ?? courier.call(to, "GET", `/messages/${id}`));
      return totalsOf(messageSchema.parse(await delivering(to, closing)), choices);
    },
  };
}

/** `changes` is what is about to be saved. It may hold earlier votes, and takes this one. */
async function choicesOf({ state }: Client, id: string, changes: StateChanges): Promise<Choices | undefined> {
  return POLL + id in changes ? (changes[POLL + id] as Choices | undefined) : state.get<Choices>(POLL + id);
}

/** Undefined for a poll that is not the bot's. */
export async function readVote(
  client: Client,
  { message_id: pollId, user_id, guild_id, answer_id, isAdded }: WireVote & { isAdded: boolean },
  changes: StateChanges,
  signal: AbortSignal,
): Promise<PollNews<string> | undefined> {
  const choices = await choicesOf(client, pollId, changes);
  if (!choices) return undefined;
  const member = guild_id ? await memberOf(client, guild_id, user_id, signal) : undefined;
  const user = member?.user ?? (await client.rest.get(`/users/${user_id}`, userSchema, signal));
  const others = choices[user_id]?.filter((option) => option !== answer_id - 1) ?? [];
  const choice = isAdded ? [...others, answer_id - 1].sort((a, b) => a - b) : others;
  changes[POLL + pollId] = { ...choices, [user_id]: choice };
  return { pollId, voter: senderOf(user, member), choice };
}

/** The totals, if this change to a message of the bot's is the end of its poll. */
export async function readPollEnd(
  client: Client,
  wire: WireMessage,
  changes: StateChanges,
): Promise<PollNews<string> | undefined> {
  if (!wire.poll?.results?.is_finalized) return undefined;
  const totals = totalsOf(wire, await choicesOf(client, wire.id, changes));
  changes[POLL + wire.id] = undefined;
  return totals;
}

/** For those whose end was missed. */
export async function dropOldPolls({ state }: Client): Promise<void> {
  for (const [key] of await state.list(POLL))
    if (Date.now() - timeOf(key.slice(POLL.length)) > LONGEST + DAY) await state.save({ [key]: undefined });
}

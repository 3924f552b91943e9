import type { ChannelEvent } from "../../api/channel.ts";
import type { ChatEvent } from "../../api/events.ts";
import { GUEST_CHAT_ID } from "../../api/events.ts";
import type { PollNews } from "../../api/group.ts";
import type { Me } from "./mentions.ts";
import { readMessage, senderOfUser } from "./messages.ts";
import {
  updateSchema,
  type WireMembership,
  type WirePlace,
  type WireTotals,
  type WireUpdate,
} from "./update-schema.ts";

type Located = { place: WirePlace; event: ChatEvent<string> };

function isPresent({ status, is_member }: WireMembership): boolean {
  return status === "restricted" ? is_member === true : status !== "left" && status !== "kicked";
}

function mutedUntil({ status, can_send_messages, until_date }: WireMembership): number {
  if (status !== "restricted" || can_send_messages !== false) return 0;
  return until_date ? until_date * 1000 : Number.MAX_SAFE_INTEGER;
}

function locate(update: WireUpdate, me: Me): Located | undefined {
  const { callback_query: query, my_chat_member: change, stopped_message_generation: stopped } = update;
  const wire = update.message ?? update.edited_message;
  if (wire?.migrate_to_chat_id) return { place: wire, event: { type: "moved", to: String(wire.migrate_to_chat_id) } };
  if (wire?.migrate_from_chat_id) {
    const chat = { ...wire.chat, id: wire.migrate_from_chat_id };
    return { place: { chat }, event: { type: "moved", to: String(wire.chat.id) } };
  }
  const members = update.message?.new_chat_members?.filter(({ id }) => id !== me.id).map(senderOfUser);
  if (wire && members?.length) return { place: wire, event: { type: "joined", members } };
  if (wire) {
    const message = readMessage(wire, me);
    return message && { place: wire, event: { type: "message", message, edited: !update.message } };
  }
  if (query?.message) {
    const sender = senderOfUser(query.from);
    const press = { id: query.id, sender, messageId: String(query.message.message_id), data: query.data ?? "" };
    return { place: query.message, event: { type: "button", press } };
  }
  if (change && !isPresent(change.new_chat_member)) return { place: change, event: { type: "removed" } };
  if (change && !isPresent(change.old_chat_member)) {
    // A group that becomes a supergroup adds the bot anew, in no set order with the news of that.
    const mayBeMove = change.chat.type === "supergroup";
    return { place: change, event: { type: "added", by: senderOfUser(change.from), mayBeMove } };
  }
  if (change) return { place: change, event: { type: "muted", until: mutedUntil(change.new_chat_member) } };
  // Large groups get no message about a join, and only a bot that is an admin gets this.
  const other = update.chat_member;
  if (other && isPresent(other.new_chat_member) && !isPresent(other.old_chat_member))
    return { place: other, event: { type: "joined", members: [senderOfUser(other.new_chat_member.user)] } };
  if (stopped) {
    const sender = { id: String(stopped.chat.id), name: stopped.chat.first_name ?? "", kind: "user" } as const;
    return { place: { ...stopped, is_topic_message: true }, event: { type: "stop", sender } };
  }
  return undefined;
}

export function totalsOf({ id, options, total_voter_count, is_closed }: WireTotals): PollNews<string> {
  return {
    pollId: id,
    counts: options.map(({ voter_count }) => voter_count),
    voters: total_voter_count,
    closed: is_closed,
  };
}

function voteOf({
  poll_id,
  user,
  voter_chat: chat,
  option_ids,
}: NonNullable<WireUpdate["poll_answer"]>): PollNews<string> | undefined {
  const voter = chat
    ? ({ id: String(chat.id), name: chat.title ?? "", kind: "channel" } as const)
    : user && senderOfUser(user);
  return voter && { pollId: poll_id, voter, choice: option_ids };
}

/** Turns an update into an event, or into nothing if it does not concern the bot. Throws on a malformed one. */
export function readUpdate(raw: unknown, me: Me): ChannelEvent | PollNews<string> | undefined {
  const update = updateSchema.parse(raw);
  if (update.poll) return totalsOf(update.poll);
  if (update.poll_answer) return voteOf(update.poll_answer);
  const key = `${me.id}:${update.update_id}`;
  if (update.guest_message) {
    // That chat's id is left behind here, because nothing may ever be sent to it.
    const message = readMessage(update.guest_message, me);
    const chat = { chat: String(GUEST_CHAT_ID), kind: "guest", title: "" } as const;
    const queryId = update.guest_message.guest_query_id;
    return message && { key, ...chat, topic: message.sender.id, event: { type: "guest", queryId, message } };
  }
  const { place, event } = locate(update, me) ?? {};
  // A channel's direct messages are one chat that holds every reader's private talk, with one history and one memory.
  if (!place || !event || place.chat.type === "channel" || place.chat.is_direct_messages) return undefined;
  const { id, type, title, first_name } = place.chat;
  // A plain reply in a supergroup carries a thread id too, and General must be sent none.
  const topic = place.is_topic_message && place.message_thread_id !== 1 ? place.message_thread_id : undefined;
  const kind = type === "private" ? "private" : "group";
  return {
    key,
    chat: String(id),
    kind,
    title: title ?? first_name ?? "",
    topic: topic ? String(topic) : undefined,
    event,
  };
}

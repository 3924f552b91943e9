// A channel's event, with its ids as numbers.

import type { ChannelEvent } from "../api/channel.ts";
import type { ChatEvent, Inbound, Message, Sender } from "../api/events.ts";
import type { PollNews } from "../api/group.ts";
import { storable } from "../lib/text/clip.ts";
import type { IdReader } from "./ids.ts";

export function senderIn(read: IdReader, { id, name, kind, username }: Sender<string>): Sender {
  return {
    id: kind === "user" || kind === "bot" ? read.person(id) : read.group(id),
    name: storable(name),
    kind,
    username,
  };
}

function messageIn(read: IdReader, address: number, message: Message<string>): Message {
  const { id, sender, text, replyTo } = message;
  return {
    ...message,
    id: read.part(address, id, "message"),
    sender: senderIn(read, sender),
    text: storable(text),
    replyTo: replyTo && {
      ...replyTo,
      id: replyTo.id === undefined ? undefined : read.part(address, replyTo.id, "message"),
      sender: senderIn(read, replyTo.sender),
    },
  };
}

function eventIn(read: IdReader, address: number, event: ChatEvent<string>): ChatEvent {
  switch (event.type) {
    case "message":
    case "guest":
      return { ...event, message: messageIn(read, address, event.message) };
    case "button": {
      const { id, data, sender, messageId, input } = event.press;
      return {
        ...event,
        press: {
          id,
          data,
          input: input && storable(input),
          sender: senderIn(read, sender),
          messageId: read.part(address, messageId, "message"),
        },
      };
    }
    case "stop":
      return { ...event, sender: senderIn(read, event.sender) };
    case "added":
      return { ...event, by: senderIn(read, event.by) };
    case "joined":
      return { ...event, members: event.members.map((member) => senderIn(read, member)) };
    case "deleted":
      return { ...event, messageIds: event.messageIds.map((id) => read.part(address, id, "message")) };
    case "moved":
      return { ...event, to: read.group(event.to) };
    case "removed":
    case "muted":
      return event;
  }
}

export function inboundOf(channel: string, read: IdReader, given: ChannelEvent): Inbound {
  const { key, chat, kind, title, parent, ownerId = null, topic, event } = given;
  const address = kind === "private" ? read.person(chat) : read.group(chat);
  return {
    key: read.key(key),
    chat: {
      channel,
      address,
      kind,
      title: storable(title),
      parent: parent === undefined ? ownerId : read.group(parent),
    },
    threadId: topic === undefined ? 0 : read.part(address, topic, "topic"),
    event: eventIn(read, address, event),
  };
}

/** Two platforms may give their polls the same id. */
export function pollRef(channel: string, pollId: string): string {
  return `${channel}:${storable(pollId)}`;
}

export function pollNewsIn(channel: string, read: IdReader, news: PollNews<string>): PollNews {
  const pollId = pollRef(channel, news.pollId);
  return "voter" in news ? { ...news, pollId, voter: senderIn(read, news.voter) } : { ...news, pollId };
}

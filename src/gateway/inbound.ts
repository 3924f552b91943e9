// A channel's event, with its ids as numbers.

import type { ChannelEvent } from "../api/channel.ts";
import type { ChatEvent, ChatKind, Inbound, Message, Sender } from "../api/events.ts";
import { storable } from "../lib/text/clip.ts";
import type { Numbering } from "./ids.ts";

/** An id's number is taken by another id. Letting it in would give one the other's rights and data. */
export class IdClash extends Error {}

function unique(number: number | undefined, id: string): number {
  if (number === undefined) throw new IdClash(`the number of ${id} is taken by another id`);
  return number;
}

export async function numberOfChat(ids: Numbering, id: string, kind: ChatKind): Promise<number> {
  return unique(await (kind === "private" ? ids.ofPerson(id) : ids.ofGroup(id)), id);
}

async function senderIn(ids: Numbering, { id, name, kind }: Sender<string>): Promise<Sender> {
  const isPerson = kind === "user" || kind === "bot";
  return { id: unique(await (isPerson ? ids.ofPerson(id) : ids.ofGroup(id)), id), name: storable(name), kind };
}

async function messageIn(ids: Numbering, address: number, message: Message<string>): Promise<Message> {
  const { id, sender, text, replyTo } = message;
  return {
    ...message,
    id: await ids.ofPart(address, id, "message"),
    sender: await senderIn(ids, sender),
    text: storable(text),
    replyTo: replyTo && {
      ...replyTo,
      id: replyTo.id === undefined ? undefined : await ids.ofPart(address, replyTo.id, "message"),
      sender: await senderIn(ids, replyTo.sender),
    },
  };
}

async function eventIn(ids: Numbering, address: number, event: ChatEvent<string>): Promise<ChatEvent> {
  switch (event.type) {
    case "message":
    case "guest":
      return { ...event, message: await messageIn(ids, address, event.message) };
    case "button": {
      const { press } = event;
      const messageId = await ids.ofPart(address, press.messageId, "message");
      return {
        ...event,
        press: { id: press.id, data: press.data, sender: await senderIn(ids, press.sender), messageId },
      };
    }
    case "stop":
      return { ...event, sender: await senderIn(ids, event.sender) };
    case "added":
      return { ...event, by: await senderIn(ids, event.by) };
    case "joined":
      return { ...event, members: await Promise.all(event.members.map((member) => senderIn(ids, member))) };
    case "moved":
      return { ...event, to: await numberOfChat(ids, event.to, "group") };
    case "removed":
      return event;
  }
}

/** Throws `IdClash`. */
export async function inboundOf(channel: string, ids: Numbering, given: ChannelEvent): Promise<Inbound> {
  const { key, chat, kind, title, topic, event } = given;
  const address = await numberOfChat(ids, chat, kind);
  const parent = given.parent === undefined ? null : await numberOfChat(ids, given.parent, "group");
  return {
    key: ids.keyPrefix + key,
    chat: { channel, address, kind, title: storable(title), parent },
    threadId: topic === undefined ? 0 : await ids.ofPart(address, topic, "topic"),
    event: await eventIn(ids, address, event),
  };
}

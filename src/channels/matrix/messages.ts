import type { Message, Quoted } from "../../api/events.ts";
import type { Account } from "./account.ts";
import { attachmentsIn, commandIn, edited, isFromBot, mentionsMe, textOf } from "./content.ts";
import type { RoomEvent } from "./wire.ts";
import { relationOf } from "./wire.ts";

export interface Said {
  message: Message<string>;
  edited?: boolean;
  topic?: string;
}

/** Finds an earlier event of the same room. */
type LookUp = (id: string) => Promise<RoomEvent | undefined>;

async function quoted(account: Account, room: string, event: RoomEvent): Promise<Quoted<string>> {
  return {
    id: event.event_id,
    sender: await account.sender(room, event.sender),
    text: textOf(event),
    attachments: attachmentsIn(event),
    fromMe: event.sender === account.me.id,
    date: event.origin_server_ts,
  };
}

/** Some clients and bridges reply to a message's last edit. */
async function originalOf(id: string, lookUp: LookUp): Promise<RoomEvent | undefined> {
  const event = await lookUp(id);
  const relation = event && relationOf(event);
  return relation?.rel_type === "m.replace" && relation.event_id ? lookUp(relation.event_id) : event;
}

async function read(account: Account, room: string, event: RoomEvent, lookUp: LookUp): Promise<Said | undefined> {
  const [text, attachments] = [textOf(event), attachmentsIn(event)];
  if (!text && !attachments.length) return undefined;
  const relation = relationOf(event);
  const topic = relation.rel_type === "m.thread" ? relation.event_id : undefined;
  // In a thread every message "replies" to the one before, for clients that know no threads.
  const repliedTo = topic && relation.is_falling_back ? undefined : relation["m.in_reply_to"]?.event_id;
  const original = repliedTo ? await originalOf(repliedTo, lookUp) : undefined;
  const sender = await account.sender(room, event.sender);
  const message: Message<string> = {
    id: event.event_id,
    // The sender's server sets it, and its clock may be ahead.
    date: Math.min(event.origin_server_ts, Date.now()),
    sender: isFromBot(event) ? { ...sender, kind: "bot" } : sender,
    text,
    attachments,
    mentionsMe: mentionsMe(event, account.me, original),
    command: commandIn(event, account.me),
    replyTo: original && (await quoted(account, room, original)),
  };
  return { message, topic };
}

/** Undefined where there is nothing to read, and for an edit that does not count. */
export async function readMessage(
  account: Account,
  room: string,
  event: RoomEvent,
  lookUp: LookUp,
): Promise<Said | undefined> {
  const { rel_type, event_id } = relationOf(event);
  if (rel_type !== "m.replace") return read(account, room, event, lookUp);
  const original = event_id && (await lookUp(event_id));
  const changed = original && edited(original, event);
  const said = changed && (await read(account, room, changed, lookUp));
  return said ? { ...said, edited: true } : undefined;
}

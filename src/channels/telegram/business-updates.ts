import type { ChannelEvent } from "../../api/channel.ts";
import type { ChatEvent } from "../../api/events.ts";
import { DAY } from "../../lib/time.ts";
import { readMessage, senderOfUser } from "./messages.ts";
import type { WireBusinessUpdate, WireConnection } from "./update-schema.ts";

/** Telegram lets a bot answer for this long. */
const ANSWERABLE = DAY;

export interface Connection {
  ownerId: number;
  ownerName: string;
  mayReply: boolean;
}

export function connectionOf({ user, is_enabled, rights, can_reply }: WireConnection): Connection {
  const mayReply = is_enabled && (rights?.can_reply ?? can_reply) === true;
  return { ownerId: user.id, ownerName: senderOfUser(user).name, mayReply };
}

function eventsOf(
  update: WireBusinessUpdate,
  chat: string,
  connection: Connection,
  silenceMs: number,
): ChatEvent<string>[] {
  const { deleted_business_messages: deleted } = update;
  if (deleted) return [{ type: "deleted", messageIds: deleted.message_ids.map(String) }];
  const wire = update.business_message ?? update.edited_business_message;
  // A bot's own words come back, and so do the account's automatic ones.
  if (!wire || wire.sender_business_bot || wire.is_from_offline || !connection.mayReply) return [];
  const read = readMessage(wire, { id: 0, usernames: [] });
  if (!read) return [];
  const isOwner = wire.from?.id === connection.ownerId;
  const edited = !update.business_message;
  const customer = { ...read.sender, id: chat };
  // The commands are the bot's, and a customer is not talking to that.
  const message = { ...read, sender: isOwner ? read.sender : customer, command: undefined };
  const said: ChatEvent<string> = { type: "message", message, edited };
  if (edited) return [said];
  if (!isOwner) return Date.now() - read.date < ANSWERABLE ? [said] : [];
  return [{ type: "muted", until: read.date + silenceMs }, { type: "stop", sender: customer }, said];
}

/** A chat's id is `<owner>/<customer>`, since one customer may write to several owners. */
export function readBusinessUpdate(
  update: WireBusinessUpdate,
  connection: Connection,
  silenceMs: number,
): ChannelEvent[] {
  const { ownerId, ownerName: title } = connection;
  const place = update.business_message ?? update.edited_business_message ?? update.deleted_business_messages;
  const chat = `${ownerId}/${place?.chat.id}`;
  return eventsOf(update, chat, connection, silenceMs).map((event) => ({
    key: `${update.update_id}:${chat}:${event.type}`,
    chat,
    kind: "private",
    title,
    ownerId,
    event,
  }));
}

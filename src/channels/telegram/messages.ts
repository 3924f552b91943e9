import type { Message, Quoted, Sender } from "../../api/events.ts";
import { storable } from "../../lib/text/clip.ts";
import { attachmentsIn, summaryOf, textOf } from "./content.ts";
import type { Me } from "./mentions.ts";
import { commandIn, mentionsIn } from "./mentions.ts";
import { richTextOf } from "./rich-message.ts";
import type { WireChat, WireContent, WireMessage, WireOrigin, WireUser } from "./update-schema.ts";

export function senderOfUser(user: WireUser): Sender<string> {
  const name = user.last_name ? `${user.first_name} ${user.last_name}` : user.first_name;
  return { id: String(user.id), name, kind: user.is_bot ? "bot" : "user", username: user.username };
}

/** With `sender_chat`, `from` is a placeholder that all such senders share. */
function senderOf({ from, sender_chat }: WireContent, chat: WireChat): Sender<string> {
  if (from && !sender_chat) return senderOfUser(from);
  const id = sender_chat?.id ?? 0;
  return {
    id: String(id),
    name: sender_chat?.title ?? "Unknown",
    kind: id === chat.id ? "anonymous_admin" : "channel",
  };
}

function senderOfOrigin(origin: WireOrigin): Sender<string> {
  if (origin.sender_user) return senderOfUser(origin.sender_user);
  const chat = origin.sender_chat ?? origin.chat;
  return { id: String(chat?.id ?? 0), name: chat?.title ?? origin.sender_user_name ?? "Unknown", kind: "channel" };
}

function quotedBy(
  { reply_to_message: original, external_reply: external, quote, chat }: WireMessage,
  me: Me,
): Quoted<string> | undefined {
  const selected =
    quote && (quote.text || storable((quote.rich_texts ?? []).map((part) => richTextOf(part)).join("\n")));
  if (external) {
    const sender = senderOfOrigin(external.origin);
    // From another topic of this chat, the message is in our own log.
    const id = external.chat?.id === chat.id ? external.message_id?.toString() : undefined;
    const attachments = attachmentsIn(external, id ?? "quoted");
    return {
      id,
      sender,
      text: selected || summaryOf(external),
      attachments,
      fromMe: id !== undefined && sender.id === String(me.id),
    };
  }
  // Every post in a topic "replies" to the message that created the topic.
  if (!original || original.forum_topic_created) return undefined;
  const [sender, whole] = [senderOf(original, chat), textOf(original)];
  return {
    id: String(original.message_id),
    sender,
    text: selected || whole,
    whole: selected && selected !== whole ? whole : undefined,
    attachments: attachmentsIn(original, original.message_id),
    fromMe: sender.id === String(me.id),
    date: original.date ? original.date * 1000 : undefined,
    albumId: original.media_group_id,
  };
}

/** Undefined for a service message, which has nothing to read. */
export function readMessage(wire: WireMessage, me: Me): Message<string> | undefined {
  const text = textOf(wire);
  const attachments = attachmentsIn(wire, wire.message_id);
  if (!text && !attachments.length) return undefined;
  return {
    id: String(wire.message_id),
    date: wire.date * 1000,
    sender: senderOf(wire, wire.chat),
    text,
    attachments,
    ...mentionsIn(wire, me),
    // A forwarded command was typed by someone else, somewhere else.
    command: wire.forward_origin ? undefined : commandIn(wire, text, me),
    replyTo: quotedBy(wire, me),
    forwardedFrom: wire.forward_origin && senderOfOrigin(wire.forward_origin).name,
    albumId: wire.media_group_id,
    // Such as the comments under a channel's post.
    inReplyThread: wire.message_thread_id && !wire.is_topic_message ? true : undefined,
  };
}

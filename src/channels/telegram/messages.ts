import { parseCommand } from "../../api/command-line.ts";
import type { Attachment, Message, Quoted, Sender } from "../../api/events.ts";
import { storable } from "../../lib/text/clip.ts";
import type { WireChat, WireContent, WireMedia, WireMessage, WireOrigin, WireUser } from "./update-schema.ts";

export interface Me {
  id: number;
  username: string;
}

/** Models scale larger pictures down anyway, and charge for the pixels. */
const PHOTO_SIDE = 1600;

export function senderOfUser(user: WireUser): Sender<string> {
  const name = user.last_name ? `${user.first_name} ${user.last_name}` : user.first_name;
  return { id: String(user.id), name, kind: user.is_bot ? "bot" : "user" };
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

function attachmentsOf(media: WireMedia, label: number | string): Attachment[] {
  const photo = media.photo?.findLast((size) => Math.max(size.width, size.height) <= PHOTO_SIDE) ?? media.photo?.[0];
  const candidates = [
    ["photo", photo, "jpg"],
    ["document", media.document, "bin"],
    ["voice", media.voice, "ogg"],
    ["audio", media.audio, "mp3"],
    ["video", media.video ?? media.video_note, "mp4"],
  ] as const;
  return candidates.flatMap(([kind, file, extension]) => {
    if (!file) return [];
    const name = file.file_name ?? `${kind}-${label}.${extension}`;
    return [
      { kind, fileId: file.file_id, name, mimeType: file.mime_type, size: file.file_size, seconds: file.duration },
    ];
  });
}

/** The words of a rich message, whose blocks nest freely. */
function wordsIn(node: unknown, isText = false): string {
  if (typeof node === "string") return isText ? node : "";
  if (Array.isArray(node)) return node.map((child) => wordsIn(child, isText)).join(isText ? "" : "\n");
  const fields = typeof node === "object" && node !== null ? Object.entries(node) : [];
  return fields.map(([name, child]) => wordsIn(child, name === "text")).join("");
}

/** What is neither text nor a file, in a few words. A contact's number is left out. */
function summaryOf({ sticker, dice, poll, location, venue, contact }: WireMedia): string {
  if (sticker) return `[sticker ${sticker.emoji ?? ""}]`;
  if (dice) return `[dice ${dice.emoji} ${dice.value}]`;
  if (poll) return `[poll] ${poll.question} (${poll.options.map(({ text }) => text).join(" / ")})`;
  if (location)
    return `[location ${location.latitude}, ${location.longitude}]${venue ? ` ${venue.title}, ${venue.address}` : ""}`;
  return contact ? `[contact] ${[contact.first_name, contact.last_name].join(" ").trim()}` : "";
}

/** The text or caption, with the address of each hidden link spelt out after its words. */
function textOf(content: WireContent): string {
  const links = (content.entities ?? content.caption_entities ?? []).filter((entity) => entity.url);
  const written = content.text ?? content.caption ?? (wordsIn(content.rich_message) || summaryOf(content));
  return storable(
    links.reduceRight(
      (text, { offset, length, url }) => `${text.slice(0, offset + length)} (${url})${text.slice(offset + length)}`,
      written,
    ),
  );
}

function mentions(content: WireContent, me: Me): boolean {
  const text = content.text ?? content.caption ?? "";
  const handle = `@${me.username.toLowerCase()}`;
  if (content.rich_message) return new RegExp(`${handle}\\b`, "i").test(wordsIn(content.rich_message));
  return (content.entities ?? content.caption_entities ?? []).some(({ type, offset, length, user }) =>
    type === "mention" ? text.slice(offset, offset + length).toLowerCase() === handle : user?.id === me.id,
  );
}

function quotedBy(
  { reply_to_message: original, external_reply, quote, chat }: WireMessage,
  me: Me,
): Quoted<string> | undefined {
  if (external_reply) {
    const attachments = attachmentsOf(external_reply, "quoted");
    return {
      sender: senderOfOrigin(external_reply.origin),
      text: quote?.text ?? summaryOf(external_reply),
      attachments,
      fromMe: false,
    };
  }
  // Every post in a topic "replies" to the message that created the topic.
  if (!original || original.forum_topic_created) return undefined;
  const sender = senderOf(original, chat);
  return {
    id: String(original.message_id),
    sender,
    text: quote?.text ?? textOf(original),
    attachments: attachmentsOf(original, original.message_id),
    fromMe: sender.id === String(me.id),
  };
}

/** Undefined for a service message, which has nothing to read. */
export function readMessage(wire: WireMessage, me: Me): Message<string> | undefined {
  const text = textOf(wire);
  const attachments = attachmentsOf(wire, wire.message_id);
  if (!text && !attachments.length) return undefined;
  const opensWithCommand = (wire.entities ?? wire.caption_entities)?.some(
    (entity) => entity.type === "bot_command" && entity.offset === 0,
  );
  return {
    id: String(wire.message_id),
    date: wire.date * 1000,
    sender: senderOf(wire, wire.chat),
    text,
    attachments,
    mentionsMe: mentions(wire, me),
    // A forwarded command was typed by someone else, somewhere else.
    command: opensWithCommand && !wire.forward_origin ? parseCommand(text, me.username) : undefined,
    replyTo: quotedBy(wire, me),
    forwardedFrom: wire.forward_origin && senderOfOrigin(wire.forward_origin).name,
    albumId: wire.media_group_id,
  };
}

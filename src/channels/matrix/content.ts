// What a message holds: its words, its file, whom it names, and a command.

import * as z from "zod";
import { parseCommand } from "../../api/command-line.ts";
import type { Attachment, Message } from "../../api/events.ts";
import { storable } from "../../lib/text/clip.ts";
import { SECOND } from "../../lib/time.ts";
import { fileIdOf } from "./media.ts";
import type { Content, RoomEvent } from "./wire.ts";
import {
  AUTOMATED,
  contentOf,
  listOf,
  MESSAGE,
  maybe,
  POLL_START,
  POLL_TEXT,
  relationOf,
  textIn,
  VOICE,
} from "./wire.ts";

export interface Me {
  id: string;
  name: string;
}

const STICKER = "m.sticker";
export const SAYINGS: string[] = [MESSAGE, STICKER, POLL_START];

const FILE_KINDS = new Map<unknown, Attachment["kind"]>([
  ["m.image", "photo"],
  ["m.file", "document"],
  ["m.audio", "audio"],
  ["m.video", "video"],
]);
const AFTER_NAME = /^[\s:：,，]+/;
const ODD_PICTURE = /^image\/(?!(png|jpeg|gif|webp)$)/;

const amount = maybe(z.number().nonnegative());
const infoSchema = z.object({ mimetype: maybe(z.string().max(255)), size: amount, duration: amount }).catch({});
const mentionsSchema = maybe(z.object({ user_ids: listOf(z.string()) }));

export function attachmentsIn({ type, content }: RoomEvent): Attachment[] {
  const stated = type === STICKER ? "photo" : FILE_KINDS.get(content.msgtype);
  const fileId = stated && fileIdOf(content.file ?? content.url);
  if (!stated || !fileId) return [];
  const { mimetype, size, duration } = infoSchema.parse(content.info);
  const isVoice = stated === "audio" && VOICE in content;
  return [
    {
      kind: isVoice ? "voice" : stated === "photo" && ODD_PICTURE.test(mimetype ?? "") ? "document" : stated,
      fileId,
      name: storable(textIn(content.filename) || textIn(content.body) || stated),
      mimeType: mimetype && storable(mimetype),
      size,
      seconds: duration && duration / SECOND,
      ...(type === STICKER && { isSticker: true }),
    },
  ];
}

/** Older clients begin a reply with a copy of what it answers. */
function ownWords(event: RoomEvent): string {
  const body = textIn(event.content.body) ?? "";
  const quotes = relationOf(event)["m.in_reply_to"] && /^> (\* )?<@/.test(body);
  return quotes ? body.replace(/^(>[^\n]*(\n|$))+(\r?\n)?/, "") : body;
}

export function textOf(event: RoomEvent): string {
  const { type, content } = event;
  if (type === POLL_START) {
    const { question, answers } = contentOf(content[POLL_START]);
    const lines = [question, ...listOf(z.unknown()).parse(answers)].map((part) => textIn(contentOf(part)[POLL_TEXT]));
    return lines[0] ? `[poll] ${lines.filter(Boolean).join(" / ")}` : "";
  }
  if (type === STICKER || content.msgtype === "m.key.verification.request") return "";
  const words = ownWords(event);
  // A file's body is its name, unless it has another.
  if (FILE_KINDS.has(content.msgtype)) return content.filename && content.filename !== words ? words : "";
  if (content.msgtype === "m.location") return `[location] ${words} ${textIn(content.geo_uri) ?? ""}`.trim();
  return content.msgtype === "m.emote" ? `* ${words}` : words;
}

export function isFromBot({ content }: RoomEvent): boolean {
  return content.msgtype === "m.notice" || content[AUTOMATED] === true;
}

/** Undefined for a message from a client that does not say. */
export function listedIn(content: Content): string[] | undefined {
  return mentionsSchema.parse(content["m.mentions"])?.user_ids;
}

/** The labels of the links to a user, which is how clients write a mention. */
function pillsFor(user: string, { content }: RoomEvent): string[] {
  const html = (textIn(content.formatted_body) ?? "").split("</mx-reply>").at(-1) ?? "";
  const links = html.matchAll(/href=["']https:\/\/matrix\.to\/#\/([^"'?]{1,800})[^<>]{0,200}>([^<]{0,300})/g);
  const spellings = [user, encodeURIComponent(user), `@${encodeURIComponent(user.slice(1))}`];
  return [...links].flatMap(([, target = "", label = ""]) => (spellings.includes(target) ? label : []));
}

function spells(text: string, user: string): boolean {
  return text
    .split(user)
    .slice(1)
    .some((rest) => !/^([\w-]|\.\w|:\d)/.test(rest));
}

/** `original` is what it replies to. Clients list its author in a reply, and some list all whom it named. */
export function mentionsMe(event: RoomEvent, me: Me, original?: RoomEvent): boolean {
  const listed = listedIn(event.content);
  const isWritten = pillsFor(me.id, event).length > 0 || spells(ownWords(event), me.id);
  if (!listed) return isWritten;
  const isInherited = original && (original.sender === me.id || listedIn(original.content)?.includes(me.id));
  return listed.includes(me.id) && (!isInherited || isWritten || ownWords(event).includes(me.name));
}

/** Element keeps some `/commands` for itself, so `!` does as well. The bot's name may come first, or follow the command. */
export function commandIn(event: RoomEvent, me: Me): Message["command"] {
  const text = textOf(event).trimStart();
  const name = [me.id, ...pillsFor(me.id, event), `@${me.name}`, me.name].find(
    (one) => one && text.startsWith(one) && AFTER_NAME.test(text.slice(one.length)),
  );
  const line = (name ? text.slice(name.length).replace(AFTER_NAME, "") : text).replace(/^[!！／](?=[a-z])/i, "/");
  const [opening = ""] = /^\/\w+/.exec(line) ?? [];
  const isSuffixed = line.startsWith(me.id, opening.length);
  const localpart = me.id.slice(1, me.id.indexOf(":"));
  const command = opening ? parseCommand(isSuffixed ? line.replace(me.id, "") : line, localpart) : undefined;
  return command && (name || isSuffixed) ? { ...command, addressee: "me" } : command;
}

/** A message as an edit leaves it. Undefined if the edit does not count: the homeserver lets anyone send one. */
export function edited(original: RoomEvent, edit: RoomEvent): RoomEvent | undefined {
  const { rel_type, event_id } = relationOf(edit);
  const isOfIt = rel_type === "m.replace" && event_id === original.event_id && edit.type === original.type;
  const isOpen = relationOf(original).rel_type !== "m.replace" && !original.unsigned?.redacted_because;
  const content = contentOf(edit.content["m.new_content"]);
  if (!isOfIt || !isOpen || edit.sender !== original.sender || !Object.keys(content).length) return undefined;
  const kept = { [AUTOMATED]: isFromBot(original), "m.relates_to": original.content["m.relates_to"] };
  return { ...original, content: { ...content, ...kept } };
}

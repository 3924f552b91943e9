// What is sent, as segments. A message is never a string, in which the program would look for CQ codes.

import type { Destination, OutgoingFile } from "../../api/channel.ts";
import type { Sender } from "../../api/events.ts";
import { imageType } from "../../lib/image-type.ts";
import { plainText, type RichText, splitRichText, withLinksSpelt } from "../../lib/text/rich-text.ts";
import { fileNameOf } from "./files.ts";
import { bareWords, type Segment, textSegment } from "./wire.ts";

/** QQ publishes no limit, and begins to refuse at a few thousand. */
export const TEXT_CHARS = 1500;
const SPELT_CHARS = 2 * TEXT_CHARS;
const FORWARD_BYTES = 150_000;

const LINK = /(?:https?:\/\/|\bwww\.)[!-~]+/gi;
const NO_LINK = "[链接被拦截 link blocked]";

/** Texts that go as one merged forward, segments that go as one message, or a file for the chat's folder. */
export type Parcel = { nodes: Segment[] } | { segments: Segment[] } | { upload: { file: string; name: string } };

function merged(text: string, me: Sender<string>): Parcel {
  // The programs know the writer by different fields.
  const writer = { uin: me.id, name: me.name, user_id: me.id, nickname: me.name };
  const parts = splitRichText(plainText(text), TEXT_CHARS);
  return { nodes: parts.map((part) => ({ type: "node", data: { ...writer, content: [textSegment(part.text)] } })) };
}

export function textParcel(to: Destination, content: RichText, me: Sender<string>, notify?: string): Parcel {
  const text = withLinksSpelt(content);
  if (text.length > SPELT_CHARS) return merged(text, me);
  const segments: Segment[] = notify ? [{ type: "at", data: { qq: notify } }, textSegment(" ")] : [];
  let at = 0;
  for (const entity of content.entities.toSorted((a, b) => a.offset - b.offset)) {
    // Only a number: "all" would call the whole group.
    if (entity.type !== "mention" || to.kind !== "group" || !/^[1-9]\d*$/.test(entity.user) || entity.offset < at)
      continue;
    if (entity.offset > at) segments.push(textSegment(text.slice(at, entity.offset)));
    segments.push({ type: "at", data: { qq: entity.user } });
    at = entity.offset + entity.length;
  }
  return { segments: at < text.length ? [...segments, textSegment(text.slice(at))] : segments };
}

export function withoutLinks(parcel: Parcel): Parcel {
  const cleared = ({ type, data }: Segment): Segment => {
    if (type === "node") return { type, data: { ...data, content: (data.content as Segment[]).map(cleared) } };
    return type === "text" ? textSegment(String(data.text).replace(LINK, NO_LINK)) : { type, data };
  };
  if ("nodes" in parcel) return { nodes: parcel.nodes.map(cleared) };
  return "segments" in parcel ? { segments: parcel.segments.map(cleared) } : parcel;
}

export function fileParcel({ name, bytes, isVoice }: OutgoingFile): Parcel {
  const file = `base64://${Buffer.from(bytes).toString("base64")}`;
  if (isVoice || imageType(bytes)) return { segments: [{ type: isVoice ? "record" : "image", data: { file } }] };
  // The program makes a path of the name.
  return { upload: { file, name: name.replace(/[\\/:*?"<>|\p{Cc}]/gu, "_").replace(/^\.+/, "") || "file" } };
}

/** For a program that uploads nothing. Undefined unless the file is a text of a size that can be read in a chat. */
export function fileAsText({ name, bytes }: OutgoingFile, me: Sender<string>): Parcel | undefined {
  const text = bytes.length <= FORWARD_BYTES ? Buffer.from(bytes).toString() : "\0";
  return text.includes("\0") || text.includes("\ufffd") ? undefined : merged(`${name}\n\n${text}`, me);
}

/** Whether a message in the history is what a parcel becomes, with its links or without. */
export function shows(message: Segment[], parcel: Parcel): boolean {
  const has = (...types: string[]): boolean => message.some(({ type }) => types.includes(type));
  if ("nodes" in parcel) return has("forward", "json");
  if ("upload" in parcel) return message.some((one) => one.type === "file" && fileNameOf(one) === parcel.upload.name);
  const isSame = (form: Parcel): boolean => "segments" in form && bareWords(form.segments) === bareWords(message);
  return parcel.segments.every(({ type }) => has(type)) && [parcel, withoutLinks(parcel)].some(isSame);
}

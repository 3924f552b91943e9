// How outside text is shown to the model. Only the runtime can write these tags, so no text can pose as a speaker.

import { localTime } from "../lib/local-time.ts";
import { clip, oneLine } from "../lib/text/clip.ts";
import { writtenId } from "./entry-id.ts";
import type { Attachment, Sender } from "./events.ts";

const FRAME_TAG =
  /[<＜﹤](?=[\s\p{Cf}]*(?:[/／][\s\p{Cf}]*)?(?:msg|quote|file|context|event)\b|[|｜][\w▁]+[|｜]>|(?:start|end)_of_turn>)/giu;
const QUOTE_CHARS = 4096;
const NAME_CHARS = 80;

/** Defuses the runtime's tags, and chat templates' `<|tokens|>`, in outside text. All else stays as written. */
export function asData(text: string): string {
  return text.replace(FRAME_TAG, "‹");
}

/** A name or a title, as an attribute's value. */
export function quoted(value: string): string {
  return `"${clip(oneLine(value), NAME_CHARS).replace(/["<>＂＜＞﹤]/g, "'")}"`;
}

function identity({ id, name, kind, username }: Sender): string {
  return `${quoted(name)} ${kind}=${id}${username ? ` username=${quoted(`@${username}`)}` : ""}`;
}

export interface Framable {
  sender: Sender;
  date: number;
  text: string;
  attachments?: Attachment[];
  quote?: { sender: Sender; text: string };
  forwardedFrom?: string;
}

function stampOf(at: number, timezone: string): string {
  const { date, time } = localTime(at, timezone);
  return ` at="${date.slice(5)} ${time}"`;
}

/**
 * `id` is that of its entry in the history, by which the model can point at it. With no `timezone` it has no time,
 * which stands for that of the message before.
 */
export function frameMessage(message: Framable, timezone: string | undefined, id?: number): string {
  const { sender, quote, forwardedFrom, attachments = [] } = message;
  return [
    `<msg ${identity(sender)}${timezone ? stampOf(message.date, timezone) : ""}${forwardedFrom ? ` forwarded_from=${quoted(forwardedFrom)}` : ""}${id ? ` ${writtenId(id)}` : ""}>`,
    quote ? `<quote ${identity(quote.sender)}>${asData(clip(quote.text, QUOTE_CHARS))}</quote>` : "",
    ...attachments.map(({ kind, name }) => `<file ${kind}=${quoted(name)}/>`),
    `${asData(message.text)}</msg>`,
  ].join("");
}

/** Background that is not something a member said: the time, recalled text, a summary. */
export function frameContext(text: string): string {
  return `<context>${asData(text)}</context>`;
}

/** Something that the runtime asks for on a member's behalf, such as a task that has come due. */
export function frameEvent(sender: Sender, text: string): string {
  return `<event ${identity(sender)}>${asData(text)}</event>`;
}

const ECHOED_FRAME = /<context>Now: [\s\S]*?(<\/context>|$)|<msg "[^>]{0,300}(>|$)|<\/msg>(?=\s*(<context>|$))/g;

/** An answer without the frames that small models copy from their prompt. */
export function withoutFrames(answer: string): string {
  return answer.replace(ECHOED_FRAME, "").trimStart();
}

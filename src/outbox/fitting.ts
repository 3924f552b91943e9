// A reply as the messages that one channel can show.

import type { KeyboardButton } from "../api/channel.ts";
import type { AnswerPart } from "../api/contract.ts";
import type { Button, Reply } from "../api/scope.ts";
import type { ChannelProfile } from "../gateway/port.ts";
import { blocksOfParts } from "../lib/text/block-cutting.ts";
import type { MarkedText } from "../lib/text/blocks.ts";
import { oneLine, storable } from "../lib/text/clip.ts";
import type { Locale } from "../lib/text/locale.ts";
import { defineTexts } from "../lib/text/locale.ts";
import { renderMarked, type Targets } from "../lib/text/markdown.ts";
import { inert, withFewPings } from "../lib/text/pings.ts";
import type { RichText } from "../lib/text/rich-text.ts";
import { plainText, splitRichText } from "../lib/text/rich-text.ts";
import { SECOND } from "../lib/time.ts";
import type { Delivery } from "../store/outbox.ts";

const MAX_BUTTON_BYTES = 64;
/** A longer answer would bury the chat, and use up its rate for minutes. */
export const MAX_ANSWER_MESSAGES = 10;
const LONGEST_PAUSE = 5 * SECOND;

const words = defineTexts({
  en: { pick: "Reply with a number, or send /pick and the number.", inFile: "(The whole answer is in the file.)" },
  "zh-CN": { pick: "回复数字，或发送 /pick 加数字。", inFile: "（完整回答见文件。）" },
});

export interface Answer {
  text: string;
  markdown?: boolean;
  inert?: boolean;
  /** Its entry in the history, which learns the id of its first message. */
  entryId?: number;
  /** The messages to send it as, where a plugin has said. */
  parts?: AnswerPart[];
}

/** Those whom a reply is for. */
export interface Audience {
  profile: ChannelProfile;
  locale: Locale;
  redact(text: string): string;
}

export interface Placement {
  replyTo?: number;
  notify?: number;
  replaces?: number;
  /** What every message replies to that replies to nothing else, so that it stays in its thread. */
  anchor?: number;
  isAnswer?: boolean;
  targets?: Targets;
  entryId?: number;
}

function keyboardButton(button: Button): KeyboardButton {
  if ("url" in button) return button;
  const data = `${button.action}:${button.argument ?? ""}`;
  if (Buffer.byteLength(data) > MAX_BUTTON_BYTES)
    throw new Error(`The data of button "${button.label}" is over 64 bytes.`);
  return { label: button.label, data };
}

export function parseButtonData(data: string): { action: string; argument: string } {
  const [action = "", ...rest] = data.split(":");
  return { action, argument: rest.join(":") };
}

function redacted({ text, markdown }: Answer, audience: Pick<Audience, "redact">, targets?: Targets): MarkedText {
  const safe = audience.redact(storable(text));
  if (!markdown) return plainText(safe);
  const rendered = renderMarked(safe, targets);
  // Rendering drops escapes, which can join a secret up again.
  const again = audience.redact(rendered.text);
  return again === rendered.text ? rendered : plainText(again);
}

function marked(answer: Answer, audience: Pick<Audience, "redact">, targets?: Targets): MarkedText {
  return (answer.inert ? inert : withFewPings)(redacted(answer, audience, targets));
}

export function render(answer: Answer, audience: Pick<Audience, "redact">): RichText {
  const { text, entities } = marked(answer, audience);
  return { text, entities };
}

export function splitFor({ limits }: ChannelProfile, content: RichText, reserved = 0): RichText[] {
  return splitRichText(content, limits.textChars - reserved, limits.textEntities ?? Infinity, limits.lengthOf);
}

function followedBy(content: MarkedText, text: string): MarkedText {
  return { ...content, text: `${content.text}\n${text}` };
}

/** The buttons as lines of text, and the data behind each number. */
function numbered(keyboard: KeyboardButton[][], { profile, locale }: Audience): { text: string; buttons: string[] } {
  const buttons: string[] = [];
  const offer = (button: KeyboardButton): string => {
    // A label may be a member's text, which must not pass for another button.
    const label = oneLine(button.label).replace(/\[(\d+)\]/g, "($1)");
    return "url" in button ? `${label}: ${button.url}` : `[${buttons.push(button.data)}] ${label}`;
  };
  const rows = keyboard.map((row) => row.map(offer).join("  "));
  return { text: [...rows, ...(buttons.length && !profile.solo ? [words[locale].pick] : [])].join("\n"), buttons };
}

function asStartAndFile(
  answer: Answer,
  content: RichText,
  audience: Audience,
  placement: Placement,
): Delivery[] | undefined {
  const source = audience.redact(storable(answer.text));
  // The source may spell a secret with escapes, which only the rendered text has had taken out.
  const bytes = Buffer.from(content.entities.length ? source : content.text);
  if (bytes.length > audience.profile.limits.fileBytes) return undefined;
  const note = `\n${words[audience.locale].inFile}`;
  const [start = plainText("")] = splitFor(audience.profile, content, note.length + 1);
  const { replyTo, replaces, entryId, anchor } = placement;
  return [
    { type: "text", content: followedBy(start, note), replyTo, replaces, entryId },
    { type: "file", name: "answer.md", bytes, replyTo: anchor },
  ];
}

/** The first message replies or replaces, and the last one has the buttons. */
export function deliveriesOf(reply: Reply, audience: Audience, placement: Placement = {}): Delivery[] {
  const { profile } = audience;
  const { anchor, replyTo = anchor, notify, replaces, isAnswer, targets, entryId } = placement;
  const { buttons: rows, ...answer }: Exclude<Reply, string> = typeof reply === "string" ? { text: reply } : reply;
  const keyboard = rows
    ?.filter((row) => row.length)
    .map((row) => row.map((button) => keyboardButton({ ...button, label: audience.redact(button.label) })));
  const menu = keyboard?.length && !profile.can("buttons") ? numbered(keyboard, audience) : undefined;
  const content = marked(answer, audience, targets);
  const whole = menu ? followedBy(content, menu.text) : content;
  const parts = splitFor(profile, whole);
  const shortened =
    isAnswer && parts.length > MAX_ANSWER_MESSAGES && asStartAndFile(answer, content, audience, placement);
  if (shortened) return shortened;

  const changesScreen = replaces !== undefined && !isAnswer && !(profile.can("buttons") && profile.can("edit"));
  const screen = menu || changesScreen ? { id: replaces, buttons: menu?.buttons ?? [] } : undefined;
  const blocks = profile.can("blocks") ? blocksOfParts(whole, parts) : [];
  return parts.map((part, index) => ({
    type: "text",
    content: part,
    ...(blocks[index] && { blocks: blocks[index] }),
    ...(index === 0 ? { replyTo, notify, replaces, entryId } : { replyTo: anchor }),
    ...(index === parts.length - 1 && { keyboard: menu ? undefined : keyboard, screen }),
  }));
}

/** Gives a part's messages their pause, or sends its recording in place of the one message that has its words. */
export function asPart(deliveries: Delivery[], { pauseMs = 0, voice }: AnswerPart, { profile }: Audience): Delivery[] {
  const [first, ...rest] = deliveries;
  if (first?.type !== "text") return deliveries;
  const isOneMessage = rest.every(({ type }) => type === "delete");
  if (!voice?.bytes.length || !isOneMessage || !profile.can("voice") || voice.bytes.length > profile.limits.fileBytes)
    return [{ ...first, pauseMs: Math.min(pauseMs, LONGEST_PAUSE) || undefined }, ...rest];
  const { content: spoken, replyTo, replaces, entryId } = first;
  const preview: Delivery[] = replaces && profile.can("delete") ? [{ type: "delete", messageId: replaces }] : [];
  return [{ type: "file", name: voice.name, bytes: voice.bytes, spoken, replyTo, entryId }, ...preview, ...rest];
}

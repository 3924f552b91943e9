// The admin's words and the newcomers' names as one message, in which both stay as they were written.
import { asMarkdownCode, asMarkdownText, clip, type Locale, type Reply } from "skald-bot/plugin";
import { words } from "./texts.ts";

const PLACEHOLDER = /(?:[{｛]\s*(?:name|名字)\s*[}｝])+/i;
/** For all the names of a message, so that it stays one message. */
const NAMES_CHARS = 2400;
/** Telegram's longest. */
const NAME_CHARS = 129;
/** What a platform might turn into a link, a command or a ping, should the name not become a mention. */
const LIVE = /[@/#$:]|[.。]\S|\d{5}/;

export interface Newcomer {
  memberId: number;
  name: string;
  /** When they joined. */
  at: number;
}

export interface Batch {
  named: Newcomer[];
  /** How many more there were. */
  unnamed: number;
}

/** Unlike `asMarkdownText`, it keeps lines and spaces. */
function asWritten(text: string): string {
  return text.replace(/[\t\n\p{Zs}\p{P}\p{S}]/gu, (mark) => `&#${mark.codePointAt(0)};`);
}

function shown({ memberId, name }: Newcomer): string {
  const short = clip(name.trim(), NAME_CHARS) || "?";
  return LIVE.test(short) ? asMarkdownCode(short) : `[${asMarkdownText(short)}](user:${memberId})`;
}

function listOf({ named, unnamed }: Batch, room: number, locale: Locale): string {
  const { comma, more } = words[locale];
  let used = 0;
  const fitting = named.filter(({ name }, index) => {
    used += Math.min(name.length, NAME_CHARS) + comma.length;
    return index === 0 || used <= room;
  });
  const others = unnamed + named.length - fitting.length;
  return fitting.map(shown).join(comma) + (others ? more(others) : "");
}

export function greeting(text: string, batch: Batch, locale: Locale): Reply {
  const parts = text.split(PLACEHOLDER).map(asWritten);
  return { text: parts.join(listOf(batch, NAMES_CHARS / (parts.length - 1), locale)), markdown: true };
}

// Memories and messages as the model reads them: a line each, so that no text can pose as another's.
import { clip, type HistoryEntry, localTime, oneLine } from "skald-bot/plugin";
import { idOf } from "./ids.ts";
import type { Fact, Member } from "./store/facts.ts";

const NAME_CHARS = 32;

/** A name can be copied, so the id goes with it. */
export function who({ id, name }: Member): string {
  return `${clip(oneLine(name.normalize("NFKC").replace(/[#:()[\]=]/g, " ")), NAME_CHARS)}#${id}`;
}

export function factLine({ id, about, author, date, content }: Fact, timezone: string): string {
  const notes = [
    `about ${about ? who(about) : "the group"}`,
    author && `from ${who(author)}`,
    localTime(date, timezone).date,
  ];
  return `id=${idOf("memory", id)} (${notes.filter(Boolean).join(", ")}): ${oneLine(content)}`;
}

export function talkLine({ role, sender, text, forwardedFrom }: HistoryEntry): string {
  return `${role === "user" ? who(sender) : "You"}${forwardedFrom ? " (forwarded)" : ""}: ${oneLine(text)}`;
}

/** With the exact words. Their later lines are indented, so that none looks like the start of another message. */
export function entryLine(entry: HistoryEntry, timezone: string): string {
  const { date, time } = localTime(entry.date, timezone);
  const files = entry.attachments?.map(({ kind, name }) => ` [${kind} ${JSON.stringify(name)}]`) ?? [];
  const speaker = entry.role === "user" ? who(entry.sender) : "You";
  const words = entry.text.replace(/\r\n|[\n\r\u0085\u2028\u2029]/g, "$&  ");
  return `id=${idOf("message", entry.id)} ${date} ${time} ${speaker}${files.join("")}: ${words}`;
}

/** The first of the lines that fit, and always one. */
export function fitting(lines: string[], chars: number): string[] {
  let left = chars;
  return lines.filter((line, at) => {
    left -= line.length + 1;
    return left >= 0 || at === 0;
  });
}

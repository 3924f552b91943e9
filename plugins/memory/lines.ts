// Memories and messages as the model reads them: a line each, so that no text can pose as another's.
import { clip, type HistoryEntry, localTime, oneLine } from "skald-bot/plugin";
import { idOf } from "./ids.ts";
import type { Fact, Member } from "./store/facts.ts";
import { type Excerpt, PASSAGES_PER_PAGE, type Resource } from "./store/resources.ts";

const NAME_CHARS = 32;

/** Without the marks that the lines themselves are made of. */
export function nameOf({ name }: Member): string {
  const plain = clip(oneLine(name.normalize("NFKC").replace(/[#:,()[\]=\p{Cf}]/gu, " ")), NAME_CHARS);
  // That is what the bot is called.
  return /^you$/i.test(plain) ? `"${plain}"` : plain;
}

/** A name can be copied, so the id goes with it. */
export function who(member: Member): string {
  return `${nameOf(member)}#${member.id}`;
}

/** Later lines are indented, so that none looks like the start of another item. */
export function indented(text: string): string {
  return text.replace(/\r\n|[\n\r\v\f\u0085\u2028\u2029]/g, "$&  ");
}

/** An admin's mark stands before anything that a member can choose, such as a name. */
export function factLine({ id, about, author, byAdmin, date, content }: Fact, timezone: string): string {
  const notes = [
    byAdmin && "from an admin",
    `about ${about ? who(about) : "the group"}`,
    author && `from ${who(author)}`,
    localTime(date, timezone).date,
  ];
  return `id=${idOf("memory", id)} (${notes.filter(Boolean).join(", ")}): ${oneLine(content)}`;
}

export function resourceHeading({ id, byAdmin, title }: Resource): string {
  return `id=${idOf("resource", id)} (${byAdmin ? "an admin's" : "unconfirmed"}) ${title}`;
}

export function excerptText({ resource, at, text }: Excerpt): string {
  const place = "path" in at ? `path ${oneLine(at.path)}` : `page ${Math.floor(at.position / PASSAGES_PER_PAGE) + 1}`;
  return indented(`${resourceHeading(resource)}, ${place}:\n${text.trim().replace(/\n\s*\n/g, "\n")}`);
}

export function talkLine({ role, sender, text, forwardedFrom }: HistoryEntry, withUserId = true): string {
  const member = withUserId ? who(sender) : nameOf(sender);
  return `${role === "user" ? member : "You"}${forwardedFrom ? " (forwarded)" : ""}: ${oneLine(text)}`;
}

/** With the exact words. */
export function entryLine(entry: HistoryEntry, timezone: string): string {
  const { date, time } = localTime(entry.date, timezone);
  const files = entry.attachments?.map(({ kind, name }) => ` [${kind} ${JSON.stringify(name)}]`) ?? [];
  const speaker = entry.role === "user" ? who(entry.sender) : "You";
  return `id=${idOf("message", entry.id)} ${date} ${time} ${speaker}${files.join("")}: ${indented(entry.text)}`;
}

/** The first of the lines that fit, and always one. */
export function fitting(lines: string[], chars: number): string[] {
  let left = chars;
  return lines.filter((line, at) => {
    left -= line.length + 1;
    return left >= 0 || at === 0;
  });
}

// Which entries a span holds, and how they are shown to the model.
import { type Chat, clip, type HistoryEntry, oneLine, type Sender, writtenId } from "skald-bot/plugin";

const NAME_CHARS = 32;
/** The bot's answers are long, and only the background of the talk. */
const ANSWER_CHARS = 600;
const BYTES_PER_TOKEN = 3;
const LIKE_AN_ID = /(?<![\w?&])(id|msg)\s*[=＝:：]\s*(?=h?\p{Nd})/giu;

export interface Span {
  from: number;
  /** Of the entries dated exactly `from`, only those after this one. */
  afterId?: number;
  /** Itself left out. */
  to?: number;
  /** The entry that asks for the summary. */
  exceptId?: number;
}

/** A message, or a part of a very long one. */
export interface Line {
  id: number;
  date: number;
  text: string;
  /** Those whose erasure changes it. */
  members: number[];
  /** 1 for a message's last part, and else 0. */
  messages: number;
  tokens: number;
}

/** Rather too many than too few, in Chinese too. */
export function tokensIn(text: string): number {
  return Math.ceil((Buffer.byteLength(text) + 1) / BYTES_PER_TOKEN);
}

export function total(parts: { tokens: number }[]): number {
  return parts.reduce((sum, { tokens }) => sum + tokens, 0);
}

/** Not the bot's own post, nor another bot's. */
export function isTalk({ role, sender }: HistoryEntry): boolean {
  return role === "user" && sender.kind !== "bot";
}

export async function* entriesIn(chat: Chat, span: Span, threadId?: number): AsyncGenerator<HistoryEntry> {
  const { from, to, afterId = 0, exceptId } = span;
  for await (const entry of chat.history.span({ from, to, threadId })) {
    const { id, date, sender, text, attachments } = entry;
    if (id === exceptId || (date === from && id <= afterId) || chat.isBlocked(sender.id)) continue;
    if (!entry.deleted && (text.trim() || attachments?.length)) yield entry;
  }
}

/** Without the marks that a line is made of. */
export function nameOf({ name }: Sender): string {
  return clip(oneLine(name.normalize("NFKC").replace(/[:=()[\]\p{Cf}]/gu, " ")), NAME_CHARS) || "?";
}

/** On one line and with nothing that looks like an id, so that no text can pose as another's message. */
function wordsOf({ role, text, attachments = [] }: HistoryEntry): string {
  const files = attachments.map(({ kind, name }) => (kind === "document" ? `[${kind} ${name}]` : `[${kind}]`));
  const words = oneLine([...files, text].join(" ")).replace(LIKE_AN_ID, "$1 ");
  return role === "user" ? words : clip(words, ANSWER_CHARS);
}

/** A message is cut into parts of `partChars`, between words where it can be. */
export function linesOf(entry: HistoryEntry, partChars: number): Line[] {
  const { id, date, sender, quote, askedBy, forwardedFrom } = entry;
  const marks = [
    !isTalk(entry) && "bot",
    forwardedFrom !== undefined && "forwarded",
    quote && `to ${nameOf(quote.sender)}`,
  ];
  const head = `${writtenId(id)} ${nameOf(sender)}${marks.map((mark) => (mark ? ` (${mark})` : "")).join("")}: `;
  const members = [sender.id, askedBy, quote?.sender.id].filter((member) => member !== undefined);
  const words = wordsOf(entry);
  const parts =
    words.length <= partChars
      ? [words]
      : (words.match(new RegExp(`.{1,${partChars}}(?: |$)|.{1,${partChars}}`, "gsu")) ?? []);
  return parts.map((part, at) => {
    const text = head + part;
    return { id, date, text, members, messages: Number(at === parts.length - 1), tokens: tokensIn(text) };
  });
}

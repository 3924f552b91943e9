// All that belongs to a question. People send one thing as several messages: an album, a comment and then its forward,
// a photo and then the question, or a text that their app had to split.

import type { Message } from "../api/events.ts";
import { isPicture } from "../api/events.ts";
import type { HistoryEntry } from "../api/history.ts";
import type { Conversation } from "../chats/conversation.ts";
import type { Job } from "../inbox/job.ts";
import { MINUTE, pause, SECOND } from "../lib/time.ts";
import type { Store } from "../store/index.ts";

/** An album comes as one event for each item, with nothing to mark the last. */
const ALBUM_SETTLE = SECOND;
const MAX_PARTS = 30;
const LOOK_AHEAD = 200;
/** What an app sends by itself follows at once. A question about a photo has to be typed. */
const GAP = { sent: 3 * SECOND, typed: 20 * SECOND };
/** An app splits a text at a line or a word near the limit. */
const SPLIT_SHARE = 0.7;
const RECENT = { entries: 12, ms: 30 * MINUTE, documents: 5 };

/** A question, and the messages after it that are part of it. */
export type Act = Message & { rest?: Message[] };

interface Waiting {
  rowId: number;
  receivedAt: number;
  message: Message;
}

/** Its sender has said nothing of their own with it. */
function isBare({ text, forwardedFrom }: Message): boolean {
  return !text || forwardedFrom !== undefined;
}

/** Whether `next`, by the same sender, goes on with what the parts began. */
export function continuesAct(parts: Message[], next: Message, textChars: number): boolean {
  const last = parts.at(-1) as Message;
  const gap = next.date - last.date;
  if (next.command || parts.length >= MAX_PARTS) return false;
  if (next.albumId && next.albumId === last.albumId) return true;
  if (parts.every(isBare) && gap <= GAP.typed) return true;
  return gap <= GAP.sent && (isBare(next) || last.text.length >= SPLIT_SHARE * textChars);
}

async function waitingFrom(job: Job, { sender }: Message): Promise<Waiting[]> {
  return (await job.following(LOOK_AHEAD)).flatMap(({ id: rowId, event, receivedAt }) =>
    event.type === "message" && !event.edited && event.message.sender.id === sender.id
      ? { rowId, receivedAt, message: event.message }
      : [],
  );
}

/** The job takes the other messages' place for good. */
function absorb(job: Job, whole: Act, taken: Waiting[]): Promise<void> {
  return job.write(async (store) => {
    await job.saveMessage(whole, store);
    for (const { rowId } of taken) await store.inbox.finish(rowId);
  });
}

/** Waits for the rest of an album, which is routed and stored as one message. */
export async function collectAlbum(job: Job, first: Message): Promise<Message> {
  if (!first.albumId || first.albumItems) return first;
  let items: Waiting[] = [];
  for (let known = -1; items.length > known && items.length < MAX_PARTS; ) {
    known = items.length;
    // No longer than that, even if the clock has been set back.
    await pause(Math.min(ALBUM_SETTLE, (items.at(-1) ?? job).receivedAt + ALBUM_SETTLE - Date.now()));
    items = (await waitingFrom(job, first)).filter(({ message }) => message.albumId === first.albumId);
  }
  const all = [first, ...items.map(({ message }) => message)];
  const album = {
    ...(all.find(({ text }) => text) ?? first),
    text: all.flatMap(({ text }) => text || []).join("\n"),
    attachments: all.flatMap(({ attachments }) => attachments),
    mentionsMe: all.some(({ mentionsMe }) => mentionsMe),
    replyTo: all.find(({ replyTo }) => replyTo)?.replyTo,
    albumItems: all.map(({ id }) => id),
  };
  await absorb(job, album, items);
  return album;
}

/** The messages that have arrived and belong to the question. It waits for none. */
export async function restOf(job: Job, act: Act): Promise<Waiting[]> {
  const parts = [act, ...(act.rest ?? [])];
  const rest: Waiting[] = [];
  for (const waiting of await waitingFrom(job, act)) {
    if (!continuesAct(parts, waiting.message, job.conversation.profile.limits.textChars)) break;
    parts.push(waiting.message);
    rest.push(waiting);
  }
  return rest;
}

export async function gather(job: Job, act: Act): Promise<Act> {
  const taken = await restOf(job, act);
  if (!taken.length) return act;
  const whole = { ...act, rest: [...(act.rest ?? []), ...taken.map(({ message }) => message)] };
  await absorb(job, whole, taken);
  return whole;
}

/** A reply shows one item of an album, and from another topic none of its words. Our own log has the rest. */
export async function withWholeQuote({ history }: Store, { chatId }: Conversation, act: Act): Promise<Act> {
  const { replyTo } = act;
  if (!replyTo?.id || (replyTo.fromMe && replyTo.text)) return act;
  const album = replyTo.albumId ? await history.ofAlbum(chatId, replyTo.albumId) : [];
  const entries = album.length ? album : [(await history.byMessageId(chatId, replyTo.id)) ?? []].flat();
  const [stored] = entries;
  if (!stored) return act;
  if (stored.deleted) return { ...act, replyTo: { ...replyTo, text: stored.text, whole: undefined, attachments: [] } };
  const attachments = entries.flatMap((entry) => entry.attachments ?? []);
  const isAlbum = album.length > 0 || attachments.length > replyTo.attachments.length;
  const whole =
    replyTo.whole ??
    (stored.text.length > replyTo.text.length && !stored.text.startsWith(`${replyTo.text}\n[`)
      ? stored.text
      : undefined);
  return {
    ...act,
    replyTo: {
      ...replyTo,
      ...(isAlbum && { id: stored.messageId, attachments }),
      ...(replyTo.text ? { whole } : { text: stored.text }),
    },
  };
}

/**
 * The entries whose files a question with none of its own is probably about, newest first: those with documents, and
 * the last pictures that one member sent in a row.
 */
export async function recentFiles(
  { history }: Store,
  conversation: Conversation,
  question: HistoryEntry,
): Promise<HistoryEntry[]> {
  const { chatId, threadId } = conversation;
  const latest = await history.list(chatId, {
    threadId,
    imported: false,
    before: question.id,
    limit: RECENT.entries,
    newest: true,
  });
  if (!latest.some(({ attachments }) => attachments)) return [];
  const { windowAfter } = await history.bounds(conversation);
  const recent = latest.filter(({ id, date }) => id > windowAfter && question.date - date <= RECENT.ms).reverse();
  // A sticker is seldom what a question is about, unless its asker has just sent it.
  const showsPicture = ({ attachments = [], sender }: HistoryEntry, index: number): boolean =>
    attachments.some(
      (file) => isPicture(file) && (!file.isSticker || (index === 0 && sender.id === question.sender.id)),
    );
  const start = recent.findIndex(showsPicture);
  const end = recent.findIndex(
    (entry, index) => index > start && !(showsPicture(entry, index) && entry.sender.id === recent[start]?.sender.id),
  );
  const pictures = start < 0 ? [] : recent.slice(start, end < 0 ? undefined : end);
  const documents = recent.filter(({ attachments = [] }) =>
    attachments.some((file) => file.kind === "document" && !isPicture(file)),
  );
  return recent.filter((entry) => pictures.includes(entry) || documents.slice(0, RECENT.documents).includes(entry));
}

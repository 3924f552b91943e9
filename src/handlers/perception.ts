// Attachments that plugins can put into words, such as voice notes. The words join the message, and so the history.

import type { Attachment, Message } from "../api/events.ts";
import type { HistoryEntry } from "../api/history.ts";
import { chatFor, scopeFor } from "../host/chat.ts";
import type { Job } from "../inbox/job.ts";
import { encodePayload } from "../inbox/payload.ts";
import { describeError } from "../lib/errors.ts";
import { clip, storable } from "../lib/text/clip.ts";
import { MINUTE, withDeadline } from "../lib/time.ts";
import { attachmentsOf, entryOf } from "../router/talk.ts";

const DEADLINE = 3 * MINUTE;
const MAX_ATTACHMENTS = 10;
const MAX_CHARS = 12_000;

type Part = { text: string; attachments?: Attachment[] };

export interface Perceived {
  message: Message;
  entry: HistoryEntry;
  /** What the model should know about those that could not be put into words. */
  problems: string[];
}

function withWords<Whole extends Part>(part: Whole, found: Map<string, string>): Whole {
  const isNews = ({ fileId, words }: Attachment): boolean => words === undefined && found.has(fileId);
  const lines = (part.attachments ?? []).filter(isNews).map(({ kind, fileId }) => `[${kind}] ${found.get(fileId)}`);
  const attachments = part.attachments?.map((file) =>
    isNews(file) ? { ...file, words: found.get(file.fileId) } : file,
  );
  return { ...part, text: [part.text, ...lines].filter(Boolean).join("\n"), attachments };
}

async function describe({ place, signal }: Job, message: Message, attachment: Attachment): Promise<string | undefined> {
  for (const { owner, item: hook } of place.runtime.registry.parts("describe")) {
    const words = await withDeadline(DEADLINE, signal, (bounded) =>
      hook(attachment, scopeFor(place, owner, message.sender, bounded)),
    );
    if (words) return clip(place.redact(storable(words)), MAX_CHARS);
  }
  if (attachment.kind === "voice" || attachment.kind === "audio")
    throw new Error("this bot cannot listen to audio here.");
  return undefined;
}

/** Stores what it finds, in the job too, so that neither a crash nor a second question pays for it again. */
export async function perceive(job: Job, message: Message, entry: HistoryEntry): Promise<Perceived> {
  const { place } = job;
  const { store, registry, channel } = place.runtime;
  const unread = attachmentsOf(message).filter(({ words }) => words === undefined);
  if (!unread.length) return { message, entry, problems: [] };

  channel.showTyping(place).catch(() => {});
  const { replyTo } = message;
  const quoted = replyTo?.id ? await store.history.byMessageId(place.chatId, replyTo.id) : undefined;
  const found = new Map<string, string>();
  const problems: string[] = [];
  const read = async (attachment: Attachment): Promise<void> => {
    // A file's id may differ from one update to the next.
    const stored = replyTo?.attachments.includes(attachment)
      ? quoted?.attachments?.find(({ name }) => name === attachment.name)
      : undefined;
    try {
      const words = stored?.words ?? (await describe(job, message, attachment));
      for (const file of [attachment, stored]) if (words && file) found.set(file.fileId, words);
    } catch (error) {
      problems.push(`The ${attachment.kind} ${attachment.name} could not be put into words: ${describeError(error)}`);
    }
  };
  await Promise.all(unread.slice(0, MAX_ATTACHMENTS).map(read));
  if (!found.size) return { message, entry, problems };

  const worded = { ...withWords(message, found), replyTo: replyTo && withWords(replyTo, found) };
  const [own, earlier] = await store.transaction(async ({ history, inbox }) => {
    await inbox.update(job.id, { payload: encodePayload(place, { type: "message", message: worded }) });
    const changed = quoted && withWords(quoted, found);
    return [
      await history.put(entryOf(place, worded, entry.reason ?? "")),
      changed && changed.text !== quoted.text ? await history.put({ ...changed, chatId: place.chatId }) : undefined,
    ] as const;
  });
  for (const { owner, item: hook } of registry.parts("onEdit")) {
    for (const edited of earlier ? [earlier, own] : [own]) await hook(edited, chatFor(place, owner));
  }
  return { message: worded, entry: own, problems };
}

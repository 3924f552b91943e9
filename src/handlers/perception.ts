// Attachments that plugins can put into words, such as voice notes. The words join the message, and so the history.

import type { Attachment, Message } from "../api/events.ts";
import type { HistoryEntry } from "../api/history.ts";
import type { Gateway } from "../gateway/gateway.ts";
import type { Hooks } from "../host/hooks.ts";
import type { Job } from "../inbox/job.ts";
import { describeError } from "../lib/errors.ts";
import { attachmentsOf, entryOf } from "../router/talk.ts";
import type { Store } from "../store/index.ts";

const MAX_ATTACHMENTS = 10;

type Part = { text: string; attachments?: Attachment[] };

export interface PerceptionNeeds {
  store: Store;
  gateway: Gateway;
  hooks: Hooks;
}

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

async function describe(
  hooks: Hooks,
  { conversation, signal }: Job,
  message: Message,
  attachment: Attachment,
): Promise<string | undefined> {
  const words = await hooks.describe(conversation, message.sender, attachment, signal);
  if (words) return words;
  if (attachment.kind === "voice" || attachment.kind === "audio")
    throw new Error("this bot cannot listen to audio here.");
  return undefined;
}

/** Stores what it finds, in the job too, so that neither a crash nor a second question pays for it again. */
export async function perceive(
  { store, gateway, hooks }: PerceptionNeeds,
  job: Job,
  message: Message,
  entry: HistoryEntry,
): Promise<Perceived> {
  const { conversation } = job;
  const unread = attachmentsOf(message).filter(({ words }) => words === undefined);
  if (!unread.length) return { message, entry, problems: [] };

  gateway.port(conversation.channel).showTyping(conversation);
  const { replyTo } = message;
  const quoted = replyTo?.id ? await store.history.byMessageId(conversation.chatId, replyTo.id) : undefined;
  const found = new Map<string, string>();
  const problems: string[] = [];
  const read = async (attachment: Attachment): Promise<void> => {
    // A file's id may differ from one update to the next.
    const stored = replyTo?.attachments.includes(attachment)
      ? quoted?.attachments?.find(({ name }) => name === attachment.name)
      : undefined;
    try {
      const words = stored?.words ?? (await describe(hooks, job, message, attachment));
      for (const file of [attachment, stored]) if (words && file) found.set(file.fileId, words);
    } catch (error) {
      problems.push(`The ${attachment.kind} ${attachment.name} could not be put into words: ${describeError(error)}`);
    }
  };
  await Promise.all(unread.slice(0, MAX_ATTACHMENTS).map(read));
  if (!found.size) return { message, entry, problems };

  const worded = { ...withWords(message, found), replyTo: replyTo && withWords(replyTo, found) };
  const [own, earlier] = await job.write(async (inside) => {
    const { history } = inside;
    await job.saveMessage(worded, inside);
    const changed = quoted && withWords(quoted, found);
    return [
      await history.put(entryOf(conversation, worded, entry.reason ?? "")),
      changed && changed.text !== quoted.text
        ? await history.put({ ...changed, chatId: conversation.chatId })
        : undefined,
    ] as const;
  });
  await hooks.onEdit(conversation, earlier ? [earlier, own] : [own]);
  return { message: worded, entry: own, problems };
}

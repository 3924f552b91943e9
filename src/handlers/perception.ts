// Attachments that plugins can put into words, such as voice notes. The words join their message in the history.

import type { Attachment, Sender } from "../api/events.ts";
import type { Gateway } from "../gateway/gateway.ts";
import type { Hooks } from "../host/hooks.ts";
import type { Job } from "../inbox/job.ts";
import { describeError } from "../lib/errors.ts";
import type { Store } from "../store/index.ts";

const MAX_ATTACHMENTS = 10;

export interface PerceptionNeeds {
  store: Store;
  gateway: Gateway;
  hooks: Hooks;
}

type Part = { text: string; attachments?: Attachment[] };

/** A file's id may differ from one event to the next. */
export function isSameFile(a: Attachment, b: Attachment): boolean {
  return a.kind === b.kind && a.name === b.name && a.size === b.size;
}

/** The part, with the words that `known` has for its attachments. */
export function withWords<Whole extends Part>(part: Whole, known: Attachment[]): Whole {
  const newsOf = (file: Attachment): string | undefined =>
    file.words === undefined ? known.find((other) => other.words && isSameFile(other, file))?.words : undefined;
  const lines = (part.attachments ?? []).flatMap((file) => (newsOf(file) ? `[${file.kind}] ${newsOf(file)}` : []));
  if (!lines.length) return part;
  const attachments = part.attachments?.map((file) => ({ ...file, words: file.words ?? newsOf(file) }));
  return { ...part, text: [part.text, ...lines].filter(Boolean).join("\n"), attachments };
}

export interface Perceived {
  /** Those of the files that have words. */
  described: Attachment[];
  /** What the model should know about those that could not be put into words. */
  problems: string[];
}

/** `known` are the history's copies of the files, whose words are not paid for again. */
export async function perceive(
  { gateway, hooks }: PerceptionNeeds,
  job: Job,
  sender: Sender,
  files: Attachment[],
  known: Attachment[],
): Promise<Perceived> {
  const { conversation, signal } = job;
  const perceived: Perceived = { described: [], problems: [] };
  const read = async (file: Attachment): Promise<void> => {
    try {
      const words =
        known.find((other) => other.words && isSameFile(other, file))?.words ??
        (await hooks.describe(conversation, sender, file, signal));
      if (words) perceived.described.push({ ...file, words });
      else if (file.kind === "voice" || file.kind === "audio") throw new Error("this bot cannot listen to audio here.");
    } catch (error) {
      perceived.problems.push(`The ${file.kind} ${file.name} could not be put into words: ${describeError(error)}`);
    }
  };
  const unread = files.filter(({ words }) => words === undefined).slice(0, MAX_ATTACHMENTS);
  if (unread.length) gateway.port(conversation.channel).showTyping(conversation);
  await Promise.all(unread.map(read));
  return perceived;
}

import { writtenId } from "../api/entry-id.ts";
import type { Attachment, Message } from "../api/events.ts";
import { isPicture } from "../api/events.ts";
import { frameMessage } from "../api/frames.ts";
import type { HistoryEntry } from "../api/history.ts";
import type { Conversation } from "../chats/conversation.ts";
import type { Muting } from "../chats/muting.ts";
import { takeQuota } from "../chats/quotas.ts";
import type { Job } from "../inbox/job.ts";
import type { AnswerReason } from "../router/route.ts";
import { CONTINUATION } from "../router/route.ts";
import { attachmentsOf, entryOf } from "../router/talk.ts";
import type { Store } from "../store/index.ts";
import type { Question } from "../turn/question.ts";
import type { TurnProgress } from "../turn/run.ts";
import type { Turns } from "../turn/turns.ts";
import { FRESH_TURN } from "../turn/turns.ts";
import type { Admission } from "./admission.ts";
import type { Act } from "./gathering.ts";
import { gather, recentFiles, restOf, withWholeQuote } from "./gathering.ts";
import type { PerceptionNeeds } from "./perception.ts";
import { perceive, withWords } from "./perception.ts";

export interface QuestionsNeeds extends PerceptionNeeds {
  turns: Turns;
  admission: Admission;
  muting: Muting;
}

/** A question as the history has it: an entry for each of its messages. */
interface Stored {
  act: Act;
  entries: [HistoryEntry, ...HistoryEntry[]];
}

function partsOf(act: Act): Message[] {
  return [act, ...(act.rest ?? [])];
}

/** No tool has run and nothing is on show, so the turn can still begin again. */
function isUntouched(job: Job): boolean {
  const progress = job.progress<TurnProgress>();
  return !progress?.rounds.length && !progress?.standing.messageId;
}

async function putAll({ history }: Store, conversation: Conversation, act: Act, reason: string): Promise<Stored> {
  const entries: Stored["entries"] = [await history.put(entryOf(conversation, act, reason))];
  for (const part of act.rest ?? []) entries.push(await history.put(entryOf(conversation, part, CONTINUATION)));
  return { act, entries };
}

/** Takes a message that calls the bot to its turn, with all that belongs to it. */
export class Questions {
  constructor(private readonly needs: QuestionsNeeds) {}

  async answer(job: Job, asked: Act, reason: AnswerReason): Promise<void> {
    const { store, admission, muting, turns } = this.needs;
    const { conversation } = job;
    const act = await withWholeQuote(store, conversation, isUntouched(job) ? await gather(job, asked) : asked);
    const isMuted = await muting.isMuted(conversation);
    const admitted = await this.#admit(job, act, isMuted ? "bot_muted" : reason, {
      announced: job.progress() ? partsOf(asked).length : 0,
    });
    if (conversation.record.gone || isMuted) return;
    if (!admitted) return admission.slowDown(job, act.sender);
    job.restartIf(async () => (await restOf(job, act)).length > 0 && isUntouched(job));
    await turns.run(job, await this.#questionOf(job, admitted, reason));
  }

  /** Stores a question and takes it from the sender's quota, once however often its turn resumes. */
  #admit(
    job: Job,
    act: Act,
    reason: AnswerReason | "bot_muted",
    { announced }: { announced: number },
  ): Promise<Stored | undefined> {
    const { conversation } = job;
    const resumed = job.progress() !== undefined;
    const use = { kind: "turns", sender: act.sender, at: job.sentAt } as const;
    return job.write(async (store) => {
      const admitted = reason !== "bot_muted" && (resumed || (await takeQuota(store, conversation, use)));
      const stored = await putAll(
        store,
        conversation,
        act,
        admitted || reason === "bot_muted" ? reason : "rate_limited",
      );
      for (const part of partsOf(act).slice(announced))
        store.afterCommit(() => this.needs.hooks.onMessage(conversation, part, admitted));
      if (admitted && !resumed) await job.saveProgress(FRESH_TURN, store);
      return admitted ? stored : undefined;
    });
  }

  async #questionOf(job: Job, admitted: Stored, reason: AnswerReason): Promise<Question> {
    const { store } = this.needs;
    const { conversation } = job;
    const { sender, replyTo } = admitted.act;
    const own = partsOf(admitted.act).flatMap(attachmentsOf);
    const recent = own.length ? [] : await recentFiles(store, conversation, admitted.entries[0]);
    const repliedTo = replyTo?.id ? await store.history.byMessageId(conversation.chatId, replyTo.id) : undefined;
    const quoted = replyTo?.attachments.length ? repliedTo : undefined;
    const nearby = recent
      .flatMap(({ attachments = [] }) => attachments)
      .filter((file) => isPicture(file) || file.kind === "document");
    const { described, problems } = await perceive(
      this.needs,
      job,
      sender,
      [...own, ...nearby.filter(isPicture)],
      quoted?.attachments ?? [],
    );
    const { act, entries } = described.length
      ? await this.#keepWords(job, admitted.act, reason, [...recent, ...(quoted ? [quoted] : [])], described)
      : admitted;
    const { attachments: earlier } = withWords({ text: "", attachments: nearby }, described);
    // Later prompts give a username once, so this one's frames match theirs and stay cached.
    const frames = entries.map((entry) =>
      frameMessage({ ...entry, sender: { ...entry.sender, username: undefined } }, conversation.timezone, entry.id),
    );
    return {
      kind: "asked",
      reason,
      sender,
      text: entries
        .map(({ text }) => text)
        .filter(Boolean)
        .join("\n"),
      framed: frames.join("\n"),
      attachments: partsOf(act).flatMap(attachmentsOf),
      recentAttachments: earlier,
      remarks: [
        ...(repliedTo ? [`The quoted message has ${writtenId(repliedTo.id)}.`] : []),
        ...(earlier.some((file) => isPicture(file) && !file.words)
          ? ["The pictures are from earlier messages, and may not matter."]
          : []),
        ...problems,
      ],
      messageId: act.id,
      entries,
    };
  }

  /** Stores the words in the history and in the job, so that neither a crash nor a second question pays for them again. */
  async #keepWords(
    job: Job,
    act: Act,
    reason: AnswerReason,
    earlier: HistoryEntry[],
    described: Attachment[],
  ): Promise<Stored> {
    const { conversation } = job;
    const worded = (part: Message): Message => ({
      ...withWords(part, described),
      replyTo: part.replyTo && withWords(part.replyTo, described),
    });
    const whole: Act = { ...worded(act), rest: act.rest?.map(worded) };
    const changed = earlier
      .map((entry) => withWords(entry, described))
      .filter((entry) => !earlier.includes(entry) && entry.messageId);
    const stored = await job.write(async (store) => {
      await job.saveMessage(whole, store);
      for (const entry of changed) await store.history.put({ ...entry, chatId: conversation.chatId });
      return putAll(store, conversation, whole, reason);
    });
    await this.needs.hooks.onEdit(conversation, [...changed, ...stored.entries]);
    return stored;
  }
}

import type { Message } from "../api/events.ts";
import { frameMessage } from "../api/frames.ts";
import type { HistoryEntry } from "../api/history.ts";
import { takeQuota } from "../chats/quotas.ts";
import { texts } from "../chats/texts.ts";
import type { Job } from "../inbox/job.ts";
import type { AnswerReason } from "../router/route.ts";
import { ANSWER_REASONS } from "../router/route.ts";
import { attachmentsOf, entryOf, routeIn } from "../router/talk.ts";
import type { Turns } from "../turn/turns.ts";
import { FRESH_TURN } from "../turn/turns.ts";
import type { Actions } from "./actions.ts";
import type { Admission } from "./admission.ts";
import { collectAlbum } from "./albums.ts";
import type { AnswersNeeds } from "./answers.ts";
import { questionAnsweredBy } from "./answers.ts";
import type { PerceptionNeeds } from "./perception.ts";
import { perceive } from "./perception.ts";

export interface MessagesNeeds extends AnswersNeeds, PerceptionNeeds {
  turns: Turns;
  actions: Actions;
  admission: Admission;
}

/** Messages and their edits. */
export class Messages {
  constructor(private readonly needs: MessagesNeeds) {}

  async onMessage(job: Job, first: Message): Promise<void> {
    const { actions, admission, hooks, registry } = this.needs;
    const { conversation } = job;
    const message = first.albumId ? await collectAlbum(job, first) : first;
    const question = job.progress() === undefined ? await questionAnsweredBy(this.needs, job, message) : undefined;
    if (question) return actions.takeAnswer(job, message, question);
    if (job.finished) return;
    const verdict = routeIn(conversation, message, registry.current);
    switch (verdict.action) {
      case "answer":
        return this.#answer(job, message, verdict.reason);
      case "command":
        return actions.runCommand(job, message, verdict);
      case "store":
        await job.finish(({ history }) => history.add([entryOf(conversation, message, verdict.reason)]));
        return hooks.onMessage(conversation, message, false);
      case "refuse":
        if (verdict.reason === "not_allowed") return admission.refuseStranger(job, message.sender);
        if (await admission.admitCommand(job, message.sender))
          await job.reply(texts[conversation.locale].unknownCommand);
        return;
      case "drop":
        return;
    }
  }

  /** An edit corrects the history. It earns an answer only if the message had none and now calls the bot. */
  async onEdit(job: Job, message: Message): Promise<void> {
    const { store, hooks, registry } = this.needs;
    const { conversation } = job;
    const stored = await store.history.byMessageId(conversation.chatId, message.id);
    if (!stored || !conversation.allowed) return;
    // An album was stored as one message, and the edit shows only one of its items.
    const edited = message.albumId ? { ...message, attachments: stored.attachments ?? [] } : message;
    const verdict = routeIn(conversation, edited, registry.current);
    if (verdict.action === "drop") return;
    const answeredBefore = ANSWER_REASONS.some((reason) => reason === stored.reason) && job.progress() === undefined;
    await hooks.onEdit(conversation, [
      await store.history.put(entryOf(conversation, edited, stored.reason ?? "unaddressed")),
    ]);
    if (verdict.action === "answer" && !answeredBefore) await this.#answer(job, edited, verdict.reason);
  }

  async #answer(job: Job, asked: Message, reason: AnswerReason): Promise<void> {
    const { conversation } = job;
    const admitted = await this.#admit(job, asked, reason);
    if (conversation.record.gone) return;
    if (!admitted) return this.needs.admission.slowDown(job, asked.sender);
    const { message, entry, problems } = await perceive(this.needs, job, asked, admitted);
    await this.needs.turns.run(job, {
      kind: "asked",
      reason,
      sender: message.sender,
      text: entry.text,
      framed: frameMessage(entry, conversation.timezone),
      attachments: attachmentsOf(message),
      remarks: problems,
      messageId: message.id,
      entry,
    });
  }

  /** Stores a question and takes it from the sender's quota, once however often its turn resumes. */
  #admit(job: Job, message: Message, reason: AnswerReason): Promise<HistoryEntry | undefined> {
    const { conversation } = job;
    const resumed = job.progress() !== undefined;
    return job.write(async (store) => {
      const admitted =
        resumed || (await takeQuota(store, conversation, { kind: "turns", sender: message.sender, at: job.sentAt }));
      const entry = await store.history.put(entryOf(conversation, message, admitted ? reason : "rate_limited"));
      if (!resumed) store.afterCommit(() => this.needs.hooks.onMessage(conversation, message, admitted));
      if (admitted && !resumed) await job.saveProgress(FRESH_TURN, store);
      return admitted ? entry : undefined;
    });
  }
}

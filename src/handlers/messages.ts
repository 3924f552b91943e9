import type { Message } from "../api/events.ts";
import type { Conversation } from "../chats/conversation.ts";
import { forgetDeleted } from "../chats/deletions.ts";
import type { Hooks } from "../host/hooks.ts";
import type { Job } from "../inbox/job.ts";
import { redactedJson } from "../inbox/payload.ts";
import { ANSWER_REASONS, CONTINUATION } from "../router/route.ts";
import { entryOf, routeIn } from "../router/talk.ts";
import type { Actions } from "./actions.ts";
import type { Admission } from "./admission.ts";
import type { AnswersNeeds } from "./answers.ts";
import { questionAnsweredBy } from "./answers.ts";
import { changeTo, isNewWording } from "./edits.ts";
import { collectAlbum } from "./gathering.ts";
import type { Questions } from "./questions.ts";

export interface MessagesNeeds extends AnswersNeeds {
  hooks: Hooks;
  actions: Actions;
  admission: Admission;
  questions: Questions;
}

/** Messages, their edits and their deletion. */
export class Messages {
  constructor(private readonly needs: MessagesNeeds) {}

  async onMessage(job: Job, first: Message): Promise<void> {
    const { store, actions, admission, questions, hooks, registry } = this.needs;
    const { conversation } = job;
    const asSent = await collectAlbum(job, first);
    const question = job.progress() === undefined ? await questionAnsweredBy(this.needs, job, asSent) : undefined;
    if (question) return actions.takeAnswer(job, asSent, question);
    if (job.finished) return;
    const message = withoutSecrets(conversation, asSent);
    const verdict = routeIn(conversation, message, registry.current);
    switch (verdict.action) {
      case "answer":
        return questions.answer(job, message, verdict.reason);
      case "command":
        if (this.#takesEdits(job, verdict.name)) await isNewWording(store, conversation, message);
        return actions.runCommand(job, message, verdict);
      case "store":
        await job.finish(({ history }) => history.add([entryOf(conversation, message, verdict.reason)]));
        return hooks.onMessage(conversation, message, false);
      case "refuse":
        if (verdict.reason === "not_allowed") return admission.refuseStranger(job, message.sender);
        if (await admission.admitCommand(job, message.sender)) await job.reply(conversation.say.unknownCommand);
        return;
      case "drop":
        return;
    }
  }

  /** An edit corrects the history. It earns an answer only if the message had none and now calls the bot. */
  async onEdit(job: Job, asSent: Message): Promise<void> {
    const { store, hooks, registry, actions, questions } = this.needs;
    const { conversation } = job;
    const message = withoutSecrets(conversation, asSent);
    const verdict = routeIn(conversation, message, registry.current);
    if (!conversation.allowed || verdict.action === "drop") return;
    if (verdict.action === "command" && this.#takesEdits(job, verdict.name)) {
      if ((await isNewWording(store, conversation, message)) || job.isRetry)
        await actions.runCommand(job, message, verdict);
      return;
    }
    const stored = await store.history.byMessageId(conversation.chatId, message.id);
    // An earlier run may have stored the change and got no further.
    const edited =
      stored &&
      (changeTo(stored, message, conversation) ??
        (job.isRetry
          ? { ...message, text: stored.text, attachments: stored.attachments ?? [], albumItems: stored.albumItems }
          : undefined));
    if (!stored || !edited || stored.deleted) return;
    const answeredBefore =
      [...ANSWER_REASONS, CONTINUATION].some((reason) => reason === stored.reason) && job.progress() === undefined;
    await hooks.onEdit(conversation, [
      await store.history.put(entryOf(conversation, edited, stored.reason ?? "unaddressed")),
    ]);
    if (verdict.action === "answer" && !answeredBefore) await questions.answer(job, edited, verdict.reason);
  }

  /** The words leave the history, and plugins hear of that as of an edit. */
  async onDeleted({ conversation }: Job, messageIds: number[]): Promise<void> {
    const { store, hooks } = this.needs;
    await hooks.onEdit(conversation, await forgetDeleted(store, conversation.chatId, messageIds));
  }

  #takesEdits({ conversation }: Job, command: string): boolean {
    return conversation.allowed && this.needs.registry.current.commands.get(command)?.item.onEdit === true;
  }
}

/** A one-to-one chat's events are stored as they were sent, since one may be a key's entry. Any other loses its secrets here. */
function withoutSecrets(conversation: Conversation, message: Message): Message {
  return conversation.oneToOne ? JSON.parse(redactedJson(conversation, message)) : message;
}

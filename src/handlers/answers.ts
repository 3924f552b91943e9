// Text typed in answer to a screen's question. It goes to the action that asked, and never to history or a model.

import { deletesTheirs } from "../api/channel.ts";
import type { Message } from "../api/events.ts";
import type { Conversation } from "../chats/conversation.ts";
import type { OpenQuestion, OpenQuestions } from "../chats/open-questions.ts";
import { ANSWER_PATIENCE, isOpenAt } from "../chats/open-questions.ts";
import type { Replies } from "../chats/replies.ts";
import type { Registry } from "../host/registry.ts";
import type { Job } from "../inbox/job.ts";
import { HOUR } from "../lib/time.ts";
import { mayBeAnswer } from "../router/talk.ts";
import type { Store } from "../store/index.ts";

/** How long after a question for a secret has closed a late one is still caught. */
const AFTERMATH = HOUR;

export interface AnswersNeeds {
  store: Store;
  replies: Replies;
  openQuestions: OpenQuestions;
  registry: Registry;
}

function isShapedLikeKey(word: string): boolean {
  if (/^(sk|tvly)-[\w-]{8}/.test(word)) return true;
  const isCommitHash = /^[a-f\d]{40}$/.test(word);
  return /^[\w-]{20,}\.?$/.test(word) && /\d|[a-z][A-Z].*[a-z][A-Z].*[a-z][A-Z]/.test(word) && !isCommitHash;
}

/** Just after an entry, one odd word is enough. */
function looksLikeSecret(text: string, justNow: boolean): boolean {
  const isOneOddWord = /^(?!https?:)((?=.*\d)[!-~]{8,}|[!-~]{14,})$/.test(text.trim());
  return (justNow && isOneOddWord) || text.split(/[^\w/.-]+/).some(isShapedLikeKey);
}

function isLateSecret({ secret, closed, until }: OpenQuestion, text: string, receivedAt: number): boolean {
  const since = receivedAt - until;
  if (!secret) return false;
  return since <= AFTERMATH
    ? !closed || looksLikeSecret(text, since <= ANSWER_PATIENCE)
    : !closed && looksLikeSecret(text, true);
}

/** Where a message cannot be edited, the question stands in a later one of the same screen. */
async function repliesTo(
  store: Store,
  conversation: Conversation,
  { replyTo }: Message,
  { messageId }: OpenQuestion,
): Promise<boolean> {
  if (replyTo?.id === undefined || messageId === undefined) return false;
  return replyTo.id === messageId || (await store.screens.find(conversation, replyTo.id))?.id === messageId;
}

/** The open question that a message answers. An answer that came too late is dealt with here, and finishes the job. */
export async function questionAnsweredBy(
  needs: AnswersNeeds,
  job: Job,
  message: Message,
): Promise<OpenQuestion | undefined> {
  const { store, replies, openQuestions, registry } = needs;
  const { conversation, receivedAt } = job;
  const question = mayBeAnswer(conversation, message, registry.current)
    ? await openQuestions.load(store, conversation)
    : undefined;
  if (!question) return undefined;
  const isReply = await repliesTo(store, conversation, message, question);
  if (isOpenAt(question, receivedAt)) return conversation.oneToOne || isReply ? question : undefined;

  const lateSecret = isLateSecret(question, message.text, receivedAt);
  if (lateSecret || (isReply && !question.secret && !question.closed)) {
    const deletes = lateSecret && deletesTheirs(conversation.profile, conversation.kind);
    const notice = !lateSecret ? "lateValue" : deletes ? "lateSecret" : "lateSecretKept";
    await job.finish(async (inside) => {
      await openQuestions.close(inside, conversation);
      if (deletes) await replies.delete(conversation, message.id, inside);
      await replies.send(conversation, conversation.say[notice], { store: inside });
    });
  } else if (conversation.oneToOne) await openQuestions.close(store, conversation);
  return undefined;
}

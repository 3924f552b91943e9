// Text typed in answer to a screen's question. It goes to the action that asked, and never to history or a model.

import type { Message } from "../api/events.ts";
import type { Asking } from "../chats/asking.ts";
import { ASKING_PATIENCE, loadAsking, stopAsking } from "../chats/asking.ts";
import type { Place } from "../chats/place.ts";
import { texts } from "../chats/texts.ts";
import type { Job } from "../inbox/job.ts";
import { HOUR } from "../lib/time.ts";
import { mayBeAnswer } from "../router/talk.ts";
import type { Store } from "../store/index.ts";

/** How long after a question for a secret has closed a late one is still caught. */
const AFTERMATH = HOUR;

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

export function deleteMessage(place: Place, { id }: Message, store: Store): Promise<void> {
  return place.runtime.outbox.post(place, [{ type: "delete", messageId: id }], { store });
}

/** The open question that a message answers. An answer that came too late is dealt with here, and finishes the job. */
export async function askingFor(job: Job, message: Message): Promise<Asking | undefined> {
  const { place, receivedAt } = job;
  const asking = mayBeAnswer(place, message) ? await loadAsking(place, place.runtime.store) : undefined;
  if (!asking) return undefined;
  if (!asking.closed && receivedAt <= asking.until) {
    return place.isOneToOne || message.replyTo?.id === asking.messageId ? asking : undefined;
  }
  const since = receivedAt - asking.until;
  const ranOut = !asking.closed;
  const isLateSecret =
    asking.secret &&
    (since <= AFTERMATH
      ? ranOut || looksLikeSecret(message.text, since <= ASKING_PATIENCE)
      : ranOut && looksLikeSecret(message.text, true));
  const isLateValue = !asking.secret && ranOut && asking.messageId === message.replyTo?.id;
  if (isLateSecret || isLateValue) {
    await job.finish(async (store) => {
      await stopAsking(place, store);
      if (isLateSecret) await deleteMessage(place, message, store);
      await place.send(texts[place.locale][isLateSecret ? "lateSecret" : "lateValue"], { store });
    });
  } else if (place.isOneToOne) await stopAsking(place);
  return undefined;
}

// Text typed in answer to a screen's question. It goes to the action that asked, and never to history or a model.
import type { Message } from "../channels/events.ts";
import type { Screen } from "../host/contract.ts";
import type { Place } from "../host/place.ts";
import type { Store } from "../store/index.ts";
import { HOUR, MINUTE } from "../util/time.ts";
import type { Job } from "./job.ts";
import { texts } from "./texts.ts";

export const ASKING_OWNER = "skald.asking";
const KEY = "open";
const PATIENCE = 5 * MINUTE;
/** How long after a question for a secret has closed a late one is still caught. */
const AFTERMATH = HOUR;

/** A chat has one open question at most. */
export interface Asking extends NonNullable<Screen["ask"]> {
  /** The message with the buttons. */
  messageId: number | undefined;
  until: number;
  /** It was answered or cancelled, as opposed to running out. */
  closed?: boolean;
}

const CLOSED = { action: "", messageId: undefined, closed: true };

export function askingBinding(chatId: number): string {
  return `asking:${chatId}`;
}

/** It may hold the first steps of a key entry, so it is sealed. */
async function load(place: Place, store: Store): Promise<Asking | undefined> {
  const sealed = await store.storage(place.chatId, ASKING_OWNER).get<string>(KEY);
  return sealed === undefined
    ? undefined
    : JSON.parse(place.runtime.masterKey.open(sealed, askingBinding(place.chatId)));
}

function save(place: Place, store: Store, asking: Asking): Promise<void> {
  const sealed = place.runtime.masterKey.seal(JSON.stringify(asking), askingBinding(place.chatId));
  return store.storage(place.chatId, ASKING_OWNER).set(KEY, sealed);
}

/** Returns whether a question was open. */
export async function stopAsking(place: Place, store: Store = place.runtime.store): Promise<boolean> {
  const asking = await load(place, store);
  if (!asking || asking.closed) return false;
  await save(place, store, { ...CLOSED, secret: asking.secret, until: Date.now() });
  return asking.until > Date.now();
}

/** Starts the time in which a message that looks like a key is caught, though none is being asked for. */
export function expectSecrets(place: Place): Promise<void> {
  return save(place, place.runtime.store, { ...CLOSED, secret: true, until: Date.now() });
}

export async function ask(place: Place, store: Store, question: Screen["ask"], messageId?: number): Promise<void> {
  if (question) return save(place, store, { ...question, messageId, until: Date.now() + PATIENCE });
  // In a group, a press on some other message must not end an admin's question.
  if (place.isOneToOne || (await load(place, store))?.messageId === messageId) await stopAsking(place, store);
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

export function deleteMessage(place: Place, { id }: Message, store: Store): Promise<void> {
  return place.runtime.outbox.post(place, [{ type: "delete", messageId: id }], { store });
}

/** Whether a message could be an answer at all, which spares the others a query. */
export function mayBeAnswer(place: Place, message: Message): boolean {
  if (message.command && place.runtime.registry.commands.has(message.command.name)) return false;
  return place.isOneToOne || message.replyTo?.fromMe === true;
}

/** The open question that a message answers. An answer that came too late is dealt with here, and finishes the job. */
export async function askingFor(job: Job, message: Message): Promise<Asking | undefined> {
  const { place, receivedAt } = job;
  const asking = mayBeAnswer(place, message) ? await load(place, place.runtime.store) : undefined;
  if (!asking) return undefined;
  if (!asking.closed && receivedAt <= asking.until) {
    return place.isOneToOne || message.replyTo?.id === asking.messageId ? asking : undefined;
  }
  const since = receivedAt - asking.until;
  const ranOut = !asking.closed;
  const isLateSecret =
    asking.secret &&
    (since <= AFTERMATH
      ? ranOut || looksLikeSecret(message.text, since <= PATIENCE)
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

import type { Screen } from "../api/contract.ts";
import { MINUTE } from "../lib/time.ts";
import type { Store } from "../store/index.ts";
import type { Place } from "./place.ts";

export const ASKING_OWNER = "skald.asking";

const KEY = "open";

export const ASKING_PATIENCE = 5 * MINUTE;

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
export async function loadAsking(place: Place, store: Store): Promise<Asking | undefined> {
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
  const asking = await loadAsking(place, store);
  if (!asking || asking.closed) return false;
  await save(place, store, { ...CLOSED, secret: asking.secret, until: Date.now() });
  return asking.until > Date.now();
}

/** Starts the time in which a message that looks like a key is caught, though none is being asked for. */
export function expectSecrets(place: Place): Promise<void> {
  return save(place, place.runtime.store, { ...CLOSED, secret: true, until: Date.now() });
}

export async function ask(place: Place, store: Store, question: Screen["ask"], messageId?: number): Promise<void> {
  if (question) return save(place, store, { ...question, messageId, until: Date.now() + ASKING_PATIENCE });
  // In a group, a press on some other message must not end an admin's question.
  if (place.isOneToOne || (await loadAsking(place, store))?.messageId === messageId) await stopAsking(place, store);
}

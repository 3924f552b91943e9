import type { Reply } from "../api/scope.ts";
import { describeError } from "../lib/errors.ts";
import { clip } from "../lib/text/clip.ts";
import { MINUTE } from "../lib/time.ts";
import type { Parts } from "./parts.ts";
import { Place } from "./place.ts";
import type { ChatSecret } from "./secrets.ts";
import { texts } from "./texts.ts";

const ALERT_EVERY = 10 * MINUTE;

/** Writes to a user's private chat, which works once they have started the bot. */
export async function tellUser(runtime: Parts, userId: number, reply: Reply): Promise<void> {
  // The terminal chat has no private chats, and shows the log instead.
  if (runtime.channel.serves(userId)) await new Place(runtime, await runtime.store.chats.at(userId), 0).send(reply);
}

export async function tellOperators(runtime: Parts, reply: Reply): Promise<void> {
  for (const id of runtime.config.ADMIN_IDS) await tellUser(runtime, id, reply);
}

/** Tells the operators something once in ten minutes for each `kind`, however many chats it hits. */
export async function alert(runtime: Parts, kind: string, text: string): Promise<void> {
  if (await runtime.store.limits.once(`alert:${kind}`, ALERT_EVERY)) await tellOperators(runtime, text);
}

function causeIn(place: Place, cause: unknown): string {
  return clip(place.redact(describeError(cause)), 1000);
}

export function alertOperators(place: Place, kind: string, cause: unknown): Promise<void> {
  const { runtime, record } = place;
  return alert(runtime, kind, texts[runtime.config.LOCALE].alert(record, causeIn(place, cause)));
}

/** Tells the admin who set the group's own key, or where it has none, the operators. */
export async function reportKeyFailure(
  place: Place,
  ownKey: ChatSecret | undefined,
  kind: string,
  cause: unknown,
): Promise<void> {
  const { runtime, record, chatId, locale } = place;
  if (!ownKey) return alertOperators(place, kind, cause);
  if (ownKey.setBy && (await runtime.store.limits.once(`alert:${chatId}:${kind}`, ALERT_EVERY)))
    await tellUser(runtime, ownKey.setBy, texts[locale].ownKeyFailed(record, causeIn(place, cause)));
}

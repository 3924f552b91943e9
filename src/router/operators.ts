import { Place } from "../host/place.ts";
import type { Reply } from "../host/scope.ts";
import type { Runtime } from "../runtime.ts";
import { clip } from "../text/clip.ts";
import { describeError } from "../util/errors.ts";
import { MINUTE } from "../util/time.ts";
import { texts } from "./texts.ts";

const ALERT_EVERY = 10 * MINUTE;

/** Writes to a user's private chat, which works once they have started the bot. */
export async function tellUser(runtime: Runtime, userId: number, reply: Reply): Promise<void> {
  // The terminal chat has no private chats, and shows the log instead.
  if (runtime.channel.serves(userId)) await new Place(runtime, await runtime.store.chats.at(userId), 0).send(reply);
}

export async function tellOperators(runtime: Runtime, reply: Reply): Promise<void> {
  for (const id of runtime.config.ADMIN_IDS) await tellUser(runtime, id, reply);
}

/** Gives the operators the cause of a failure, once in ten minutes for each `kind`, however many chats it hits. */
export async function alertOperators(place: Place, kind: string, cause: unknown): Promise<void> {
  const { runtime, record } = place;
  if (!(await runtime.store.limits.once(`alert:${kind}`, ALERT_EVERY))) return;
  await tellOperators(
    runtime,
    texts[runtime.config.LOCALE].alert(record, clip(place.redact(describeError(cause)), 1000)),
  );
}

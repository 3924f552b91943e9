// How often one member may ask. Operators are exempt.
import type { Sender } from "../api/events.ts";
import type { Place } from "../chats/place.ts";
import { texts } from "../chats/texts.ts";
import type { Job } from "../inbox/job.ts";
import { MINUTE } from "../lib/time.ts";
import type { Store } from "../store/index.ts";

/** Commands come at the same rate as questions, with this many minutes' worth at once. */
const COMMAND_BURST = 3;

function perMinute(place: Place, sender: Sender): number {
  return place.speaker(sender).isOperator ? 0 : place.runtime.config.USER_TURNS_PER_MINUTE;
}

export function takeTurnQuota(place: Place, sender: Sender, store: Store): Promise<boolean> {
  return store.limits.tryTake(`turns:${sender.id}`, { count: perMinute(place, sender), ms: MINUTE });
}

/** Commands cost no tokens, but their replies use up the chat's share of Telegram's rate. */
export function takeCommandQuota(place: Place, sender: Sender): Promise<boolean> {
  const rate = { count: COMMAND_BURST * perMinute(place, sender), ms: COMMAND_BURST * MINUTE };
  return place.runtime.store.limits.tryTake(`commands:${sender.id}`, rate);
}

/** True once a minute. */
export function mayWarn(place: Place, sender: Sender): Promise<boolean> {
  return place.runtime.store.limits.once(`slow down:${place.chatId}:${sender.id}`, MINUTE);
}

export async function slowDown(job: Job, sender: Sender): Promise<void> {
  if (await mayWarn(job.place, sender)) await job.reply(texts[job.place.locale].slowDown);
}

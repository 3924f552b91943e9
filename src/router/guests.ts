// Mentions from chats that the bot is not in. Each is answered once, from itself alone, and then forgotten.
import { frameMessage } from "../agent/frames.ts";
import type { GuestQuery } from "../channels/events.ts";
import type { Place } from "../host/place.ts";
import { GuestDisplay } from "../outbox/guest.ts";
import { FRESH_TURN, type Turns } from "../turn/turns.ts";
import type { Job } from "./job.ts";
import { mayWarn, takeTurnQuota } from "./quota.ts";
import { attachmentsOf, entryOf } from "./talk.ts";
import { texts } from "./texts.ts";

export function welcomesGuest(place: Place, { message: { sender } }: GuestQuery): boolean {
  const invited = place.runtime.config.GUEST_ALLOWED_USER_IDS;
  const named = place.speaker(sender).isOperator || invited.includes("*") || invited.includes(sender.id);
  return place.allowed && named && sender.kind !== "bot";
}

export async function answerGuest(job: Job, turns: Turns, { queryId, message }: GuestQuery): Promise<void> {
  const { place } = job;
  const { store } = place.runtime;
  const { sender } = message;
  if (job.progress() === undefined) {
    if (!(await takeTurnQuota(place, sender, store))) {
      if (!(await mayWarn(place, sender))) return;
      const display = new GuestDisplay(place, queryId, { standing: {}, save: async () => {} });
      return job.finish((store) => display.conclude({ text: texts[place.locale].slowDown }, store));
    }
    await job.saveProgress(FRESH_TURN);
  }
  const entry = entryOf(place, message, "guest");
  const framed = frameMessage(entry, place.timezone);
  await turns.run(job, {
    kind: "guest",
    reason: "guest",
    queryId,
    sender,
    text: entry.text,
    framed,
    attachments: attachmentsOf(message),
  });
}

// Mentions from chats that the bot is not in. Each is answered once, from itself alone, and then forgotten.

import type { GuestQuery } from "../api/events.ts";
import { frameMessage } from "../api/frames.ts";
import { texts } from "../chats/texts.ts";
import type { Job } from "../inbox/job.ts";
import { attachmentsOf, entryOf } from "../router/talk.ts";
import { GuestDisplay } from "../turn/guest-display.ts";
import { FRESH_TURN, type Turns } from "../turn/turns.ts";
import { mayWarn, takeTurnQuota } from "./quota.ts";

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

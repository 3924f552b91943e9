// Mentions from chats that the bot is not in. Each is answered once, from itself alone, and then forgotten.

import type { GuestQuery } from "../api/events.ts";
import { frameMessage } from "../api/frames.ts";
import { mayWarn, takeQuota } from "../chats/quotas.ts";
import type { Job } from "../inbox/job.ts";
import { attachmentsOf, entryOf } from "../router/talk.ts";
import type { Store } from "../store/index.ts";
import type { DisplayNeeds } from "../turn/display.ts";
import { GuestDisplay } from "../turn/guest-display.ts";
import type { Turns } from "../turn/turns.ts";
import { FRESH_TURN } from "../turn/turns.ts";

export async function answerGuest(
  needs: DisplayNeeds & { store: Store; turns: Turns },
  job: Job,
  { queryId, message }: GuestQuery,
): Promise<void> {
  const { store, turns } = needs;
  const { conversation } = job;
  const { sender } = message;
  if (job.progress() === undefined) {
    if (!(await takeQuota(store, conversation, { kind: "turns", sender, at: job.sentAt }))) {
      if (!(await mayWarn(store, conversation, sender))) return;
      const display = new GuestDisplay(needs, conversation, queryId, { placeholder: {}, save: async () => {} });
      return job.finish((inside) => display.conclude({ text: conversation.say.slowDown }, inside));
    }
    await job.saveProgress(FRESH_TURN);
  }
  const entry = entryOf(conversation, message, "guest");
  await turns.run(job, {
    kind: "guest",
    reason: "guest",
    queryId,
    sender,
    text: entry.text,
    framed: frameMessage(entry, conversation.timezone),
    attachments: attachmentsOf(message),
  });
}

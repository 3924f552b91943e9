import type { Sender } from "../api/events.ts";
import type { Hooks } from "../host/hooks.ts";
import type { Job } from "../inbox/job.ts";
import { MINUTE } from "../lib/time.ts";

/** A platform may report one join in two ways, and someone who leaves and comes straight back is not new. */
const SAME_JOIN = 10 * MINUTE;

/** Saved with the job, since a later run would take them all for known. */
function noteNewcomers(job: Job, members: Sender[]): Promise<Sender[]> {
  const { conversation, receivedAt: date } = job;
  const { chatId, record } = conversation;
  return job.write(async (store) => {
    const fresh: Sender[] = [];
    for (const member of members)
      if (await store.limits.once(`joined:${chatId}:${member.id}`, SAME_JOIN)) fresh.push(member);
    const known = fresh.filter(({ id }) => !record.settings.muted?.includes(id));
    await store.members.note(known.map((sender) => ({ chatId, sender, date })));
    await job.saveProgress({ fresh }, store);
    return fresh;
  });
}

export async function onJoined({ hooks }: { hooks: Hooks }, job: Job, members: Sender[]): Promise<void> {
  const fresh = job.progress<{ fresh: Sender[] }>()?.fresh ?? (await noteNewcomers(job, members));
  if (fresh.length) await hooks.onJoin(job.conversation, fresh);
}

import type { TimerScope, TurnRequest } from "../api/contract.ts";
import { frameEvent } from "../api/frames.ts";
import { chatFor } from "../host/chat.ts";
import type { Job } from "../inbox/job.ts";
import { HOUR, withDeadline } from "../lib/time.ts";
import type { Question } from "../turn/question.ts";
import type { Turns } from "../turn/turns.ts";

const HANDLER_DEADLINE = 2 * HOUR;

function questionOf({ place }: Job, request: TurnRequest): Question {
  const text = place.redact(request.text);
  return { ...request, text, framed: frameEvent(request.sender, text), attachments: [] };
}

/** Hands a due timer to its plugin, and stores the outcome together with the end of the job. */
export async function runTimer(job: Job, turns: Turns): Promise<void> {
  const { place } = job;
  const { registry, store, clock } = place.runtime;
  const claimed = await store.timers.claimedBy(job.id);
  if (!claimed) return;
  const { owner, timer } = claimed;
  const handler = registry.parts("onTimer").find((part) => part.owner === owner)?.item;
  if (!handler || !place.allowed) return job.finish(({ timers }) => timers.pause(job.id));

  const startTurn: TimerScope["startTurn"] = (request) => turns.run(job, questionOf(job, request));
  // /stop ends the turn alone: the handler must go on, or a repeating timer would never be set again.
  const outcome = await withDeadline(HANDLER_DEADLINE, undefined, (signal) =>
    handler(timer, { chat: chatFor(place, owner, job.id), signal, startTurn }),
  );
  await job.finish(async (store) => {
    if (outcome?.say) await place.send(outcome.say, { store, turnId: job.id, replyTo: outcome.replyTo });
    await store.timers.settle(job.id, outcome?.next ?? undefined);
  });
  if (outcome?.next?.at !== undefined) clock.wakeBy(outcome.next.at);
}

import type { TimerScope, TurnRequest } from "../api/contract.ts";
import { frameEvent } from "../api/frames.ts";
import type { Conversation } from "../chats/conversation.ts";
import type { Replies } from "../chats/replies.ts";
import { isBlocked } from "../chats/rights.ts";
import type { Hooks } from "../host/hooks.ts";
import type { Clock } from "../inbox/clock.ts";
import type { Job } from "../inbox/job.ts";
import type { Store } from "../store/index.ts";
import type { Question } from "../turn/question.ts";
import type { Turns } from "../turn/turns.ts";

export interface TimersNeeds {
  store: Store;
  replies: Replies;
  hooks: Hooks;
  turns: Turns;
  clock: Clock;
}

function questionOf(conversation: Conversation, request: TurnRequest): Question {
  const text = conversation.redact(request.text);
  return { ...request, text, framed: frameEvent(request.sender, text), attachments: [] };
}

/** Hands a due timer to its plugin, and stores the outcome together with the end of the job. */
export async function runTimer({ store, replies, hooks, turns, clock }: TimersNeeds, job: Job): Promise<void> {
  const { conversation, id: turnId, isBackground: background } = job;
  const claimed = await store.timers.claimedBy(turnId);
  if (!claimed) return;
  const startTurn: TimerScope["startTurn"] = async (request) =>
    isBlocked(conversation, request.sender.id)
      ? { outcome: "stopped", answer: "" }
      : turns.run(job, questionOf(conversation, request));
  const outcome = conversation.allowed
    ? await hooks.onTimer(conversation, claimed, { turnId, background, startTurn })
    : undefined;
  if (!outcome) return job.finish(({ timers }) => timers.pause(turnId));
  await job.finish(async (inside) => {
    const { say, replyTo, notify } = outcome;
    if (say) await replies.send(conversation, say, { store: inside, turnId, replyTo, notify });
    await inside.timers.settle(turnId, outcome.next ?? undefined);
  });
  if (outcome.next?.at !== undefined) clock.wakeBy(outcome.next.at);
}

import type { Job } from "../inbox/job.ts";
import type { ActionsNeeds } from "./actions.ts";
import { Actions } from "./actions.ts";
import type { AdmissionNeeds } from "./admission.ts";
import { Admission } from "./admission.ts";
import { answerGuest } from "./guests.ts";
import { onJoined } from "./joins.ts";
import type { MessagesNeeds } from "./messages.ts";
import { Messages } from "./messages.ts";
import type { QuestionsNeeds } from "./questions.ts";
import { Questions } from "./questions.ts";
import type { TimersNeeds } from "./timers.ts";
import { runTimer } from "./timers.ts";

export type HandlerNeeds = Omit<MessagesNeeds & ActionsNeeds & QuestionsNeeds, "actions" | "admission" | "questions"> &
  AdmissionNeeds &
  TimersNeeds;

/** Returns what handles one event from the inbox. */
export function createHandler(needs: HandlerNeeds): (job: Job) => Promise<void> {
  const admission = new Admission(needs);
  const actions = new Actions({ ...needs, admission });
  const messages = new Messages({ ...needs, admission, actions, questions: new Questions({ ...needs, admission }) });
  return async (job) => {
    const { event } = job;
    switch (event.type) {
      case "message":
        return event.edited ? messages.onEdit(job, event.message) : messages.onMessage(job, event.message);
      case "deleted":
        return messages.onDeleted(job, event.messageIds);
      case "button":
        return actions.pressButton(job, event.press);
      case "added":
        return admission.onAdded(job, event);
      case "joined":
        return onJoined(needs, job, event.members);
      case "guest":
        return answerGuest(needs, job, event);
      case "timer":
        return runTimer(needs, job);
      case "stop":
        // The intake has acted on it.
        return;
    }
  };
}

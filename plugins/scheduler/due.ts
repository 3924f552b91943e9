import { choosesSilence, type DueTimer, MINUTE, type TimerOutcome, type TimerScope } from "skald-bot/plugin";
import { nextDue, repeats } from "./repeat.ts";
import { shownTime, type TaskData } from "./tasks.ts";
import { words } from "./texts.ts";

const LATE_AFTER = MINUTE;
const MAX_FAILURES = 3;

const SILENCE = "NO_REPLY";
const MAY_BE_SILENT = `If it says to speak only in some case, and you find that is not the case, answer just ${SILENCE}.`;

const lines = (...parts: (string | false)[]): string => parts.filter(Boolean).join("\n");

/** Runs a due task. However many runs were missed, it runs once, and the next is counted from now. */
export async function runTask(
  { at, data: task }: DueTimer<TaskData>,
  { chat, startTurn }: TimerScope,
  runningSince: number,
): Promise<TimerOutcome> {
  const say = words[chat.locale];
  const late = (at < runningSince || Date.now() - at > LATE_AFTER) && say.late(shownTime(at, task.timezone));
  const replyTo = task.origin?.address === chat.address && !repeats(task) ? task.origin.messageId : undefined;
  if (task.kind === "reminder") {
    const nextAt = nextDue(task, task.timezone, Math.max(at, Date.now()));
    const next = nextAt === undefined ? undefined : { at: nextAt, data: task, urgent: true };
    return {
      say: lines(`⏰ ${task.text}`, late),
      replyTo,
      notify: task.creator.kind === "user" ? task.creator.id : undefined,
      next,
    };
  }

  const { outcome, retryAt } = await startTurn({
    kind: "scheduled",
    sender: task.creator,
    text: `A task that this member scheduled is due${late ? " (it is running late)" : ""}. ${MAY_BE_SILENT} Do it now: ${task.text}`,
    reason: say.reason,
    messageId: replyTo,
    quiet: true,
    revise(answer) {
      if (choosesSilence(answer, SILENCE)) return "";
      return late ? `${late}\n\n${answer}` : answer;
    },
  });
  const failed = outcome === "failed";
  // A spent budget is no fault of the task's, which waits for the reset.
  const failures = failed ? (task.failures ?? 0) + (retryAt ? 0 : 1) : 0;
  const nextAt = nextDue(task, task.timezone, Math.max(at, Date.now(), (retryAt ?? 0) - 1));
  const paused = nextAt !== undefined && failures >= MAX_FAILURES;
  const cause = retryAt ? say.noBudget(shownTime(retryAt, chat.timezone)) : say.couldNotRun;
  return {
    say: failed ? lines(`⏰ ${task.text}`, cause, late, paused && say.pausedAfter(failures)) : undefined,
    replyTo,
    next: nextAt === undefined ? undefined : { at: paused ? undefined : nextAt, data: { ...task, failures } },
  };
}

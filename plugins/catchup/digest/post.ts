import {
  asMarkdownText,
  DAY,
  type DueTimer,
  type Host,
  MINUTE,
  type TimerOutcome,
  type TimerScope,
} from "skald-bot/plugin";
import { report } from "../report.ts";
import { MAX_TOKENS, summarise } from "../summarise.ts";
import { survey } from "../survey.ts";
import { texts } from "../texts.ts";
import { digestTimer, dueAt, type Plan, waiting } from "./schedule.ts";

/** A background step has ten minutes. The next finds this one's work stored. */
const STEP_TIME = 7 * MINUTE;
const MAX_STEPS = 8;
const STEP_TOKENS = MAX_TOKENS / MAX_STEPS;
/** After days without a digest, older talk is no news. */
const MAX_REACH = 7 * DAY;

/** Covers all topics of the chat. */
async function digest(host: Host, timer: DueTimer<Plan>, scope: TimerScope): Promise<TimerOutcome> {
  const { chat } = scope;
  const { data: plan } = timer;
  const { since = { from: dueAt(plan, chat.timezone) - DAY }, steps = 0 } = plan;
  const oldest = Date.now() - MAX_REACH;
  const span = since.from < oldest ? { from: oldest } : since;
  const tomorrow = (change: Partial<Plan>): TimerOutcome => ({ next: waiting({ ...plan, ...change }, chat.timezone) });
  const found = await survey(scope, span, {});
  if (!found.hasTalk) return tomorrow({ since });

  const outcome = await summarise(host, scope, { span, survey: found, within: STEP_TIME, maxTokens: STEP_TOKENS });
  const isStepFull = outcome.halt?.why === "time" || outcome.halt?.why === "size";
  if (isStepFull && steps + 1 < MAX_STEPS)
    return { next: { at: Date.now(), data: { ...plan, steps: steps + 1 }, background: true } };
  // With nothing to show, the next digest covers this day too.
  if (outcome.halt && !outcome.points.length) return tomorrow({ since });
  const text = await report(chat, { title: texts[chat.locale].digest, survey: found, outcome }, asMarkdownText);
  const wasChanged = (await digestTimer(chat))?.data.after !== plan.after;
  return {
    say: wasChanged ? undefined : { text, markdown: true },
    ...tomorrow({ postedAt: Date.now(), since: { from: found.last.date, afterId: found.last.id } }),
  };
}

export async function onDigestTimer(host: Host, timer: DueTimer<Plan>, scope: TimerScope): Promise<TimerOutcome> {
  const { timezone } = scope.chat;
  const now = Date.now();
  if (now < dueAt(timer.data, timezone)) return { next: waiting(timer.data, timezone, now) };
  try {
    return await digest(host, timer, scope);
  } catch (err) {
    // Three throws would pause the digest for good.
    host.log.warn({ chat: scope.chat.id, err }, "the daily digest failed");
    return { next: waiting(timer.data, timezone) };
  }
}

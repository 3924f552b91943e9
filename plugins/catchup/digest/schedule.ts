// When a chat's daily digest is due. All of its state is the data of one timer.
import { type Chat, HOUR, localTime, momentOf, type Scope, type TimerChange } from "skald-bot/plugin";
import type { Span } from "../talk.ts";
import { label } from "../texts.ts";
import { dayAfter } from "../when.ts";

const TIMER = "digest";
/** Nothing tells a plugin that the chat's time zone has changed. */
const LOOK_EVERY = HOUR;
/** So that a new time or zone brings no second digest on the heels of one. */
const LEAST_APART = 12 * HOUR;

export interface Plan {
  /** `21:00`, by the chat's clocks. */
  time: string;
  /** The digest is due at the first such time after this. */
  after: number;
  postedAt?: number;
  /** Where the talk begins that no digest has covered. */
  since?: Pick<Span, "from" | "afterId">;
  /** The steps that the digest in progress has taken. */
  steps?: number;
}

export interface DigestState {
  time: string;
  /** The topic that it is posted in. */
  threadId: number;
  /** Undefined if the runtime has paused it. Setting it again resumes it. */
  nextAt: number | undefined;
}

export function dueAt({ time, after, postedAt = 0 }: Plan, timezone: string): number {
  const earliest = Math.max(after, postedAt + LEAST_APART);
  for (let { date } = localTime(earliest, timezone); ; date = dayAfter(date, 1)) {
    const at = momentOf(`${date}T${time}`, timezone);
    if (at > earliest) return at;
  }
}

/** The timer for the next digest from now on. */
export function waiting(plan: Plan, timezone: string, now: number = Date.now()): TimerChange<Plan> {
  const data = { ...plan, after: now, steps: undefined };
  return { at: Math.min(dueAt(data, timezone), now + LOOK_EVERY), data, background: true };
}

export async function digestTimer(chat: Chat): Promise<(TimerChange<Plan> & { threadId: number }) | undefined> {
  return (await chat.timers.list<Plan>()).find(({ key }) => key === TIMER);
}

/** Undefined while it is off. */
export async function digestOf(chat: Chat): Promise<DigestState | undefined> {
  const timer = await digestTimer(chat);
  if (!timer) return undefined;
  const { at, data, threadId } = timer;
  return { time: data.time, threadId, nextAt: at === undefined ? undefined : dueAt(data, chat.timezone) };
}

/** Takes `21:00`, or undefined for off, and logs the change. The caller checks that the speaker is an admin. */
export async function setDigest(
  { chat, audit }: Pick<Scope, "chat" | "audit">,
  time: string | undefined,
): Promise<void> {
  const timer = await digestTimer(chat);
  if (!timer && !time) return;
  // A timer stays in the topic in which it was first set.
  if (!time || timer?.threadId !== chat.threadId) await chat.timers.delete(TIMER);
  if (time) await chat.timers.set(TIMER, waiting({ ...timer?.data, time, after: 0 }, chat.timezone));
  await audit(label((say) => (time ? say.loggedDigest(time) : say.loggedDigestOff)));
}

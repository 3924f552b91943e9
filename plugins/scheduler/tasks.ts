// A task is one of the chat's timers, with its id as the key.
import { randomBytes } from "node:crypto";
import { type Chat, DAY, describeError, localTime, type Scope, type Sender, type Timer } from "skald-bot/plugin";
import { nextDue, nextRun, type Schedule } from "./repeat.ts";
import { words } from "./texts.ts";

const MAX_TASKS = 20;
const MAX_CHARS = 4096;
const MAX_YEARS = 10;

export interface TaskData extends Schedule {
  /** A reminder is delivered as it stands. A prompt starts a turn. */
  kind: "reminder" | "prompt";
  text: string;
  creator: Sender;
  /** The chat's when the task was made, so that what was confirmed is what happens. */
  timezone: string;
  /** The message that asked for it. Its id holds only while the chat keeps that address. */
  origin?: { address: number; messageId: number };
  /** The name of a ready-made task that nobody waits for. */
  remark?: string;
  /** In a row. */
  failures?: number;
}

export type Task = Timer<TaskData>;

/** A reason that can be shown as it is. */
export class TaskRefused extends Error {}

export function reasonOf(error: unknown): string {
  if (error instanceof TaskRefused) return error.message;
  throw error;
}

export function firstRun(cron: string, timezone: string): number {
  const fields = cron.split(/\s+/);
  const byTheMinute = fields.length === 5 || /^@\w+$/.test(cron) || (fields.length === 6 && /^\d+ /.test(cron));
  if (!byTheMinute || cron.includes(":"))
    throw new TaskRefused("cron takes five fields, and repeats at most once a minute.");
  let first: number | undefined;
  try {
    first = nextRun(cron, timezone, Date.now());
  } catch (error) {
    throw new TaskRefused(`cron is invalid: ${describeError(error)}`);
  }
  if (first === undefined) throw new TaskRefused("that cron pattern never comes due.");
  return first;
}

export function shownTime(at: number, timezone: string): string {
  const { date, time, iso } = localTime(at, timezone);
  return `${date} ${iso.slice(17, 19) === "00" ? time : iso.slice(11, 19)} (${timezone})`;
}

async function reminderFrom(chat: Chat, messageId: number | undefined, creatorId: number): Promise<Task | undefined> {
  return (await chat.timers.list<TaskData>()).find(
    ({ data: { kind, origin, creator } }) =>
      kind === "reminder" &&
      creator.id === creatorId &&
      origin?.address === chat.address &&
      origin.messageId === messageId,
  );
}

/** True if that message had set a reminder. */
export async function withdrawReminder({ chat, speaker }: Scope, messageId: number): Promise<boolean> {
  const earlier = await reminderFrom(chat, messageId, speaker.id);
  return earlier !== undefined && chat.timers.delete(earlier.key);
}

export async function createTask(
  { chat, speaker: { id, name, kind }, signal }: Scope,
  {
    at,
    askedAt = Date.now(),
    messageId,
    ...task
  }: Pick<TaskData, "kind" | "text" | "cron" | "every" | "remark"> & {
    at: number;
    askedAt?: number;
    messageId: number | undefined;
  },
): Promise<string> {
  const say = words[chat.locale];
  if (at < askedAt - 1000) throw new TaskRefused(say.past(shownTime(at, chat.timezone)));
  if (at > Date.now() + MAX_YEARS * 366 * DAY) throw new TaskRefused(say.tooFar(MAX_YEARS));
  if (task.text.length > MAX_CHARS) throw new TaskRefused(say.tooLong(MAX_CHARS));
  const origin = messageId ? { address: chat.address, messageId } : undefined;
  const data: TaskData = { ...task, creator: { id, name, kind }, timezone: chat.timezone, origin };
  return chat.exclusively(signal, async () => {
    // A command runs again when its message is edited, or if the process dies before its reply is stored.
    const earlier = task.kind === "reminder" ? await reminderFrom(chat, messageId, id) : undefined;
    const tasks = await chat.timers.list<TaskData>();
    const same = task.remark && tasks.find((other) => other.data.remark === task.remark);
    if (same) return same.key;
    if (!earlier && tasks.length >= MAX_TASKS) throw new TaskRefused(say.tooMany(MAX_TASKS));
    const key = earlier?.key ?? `t${randomBytes(4).toString("hex")}`;
    await chat.timers.set(key, { at, data, urgent: task.kind === "reminder" });
    return key;
  });
}

async function ownTask({ chat, speaker }: Scope, key: string): Promise<Task> {
  const task = (await chat.timers.list<TaskData>()).find((candidate) => candidate.key === key);
  if (!task) throw new TaskRefused(words[chat.locale].unknown);
  if (task.data.creator.id !== speaker.id && !(await speaker.isAdmin()))
    throw new TaskRefused(words[chat.locale].notYours);
  return task;
}

export async function cancelTask(scope: Scope, key: string): Promise<void> {
  const { data } = await ownTask(scope, key);
  await scope.chat.timers.delete(key);
  if (data.creator.id !== scope.speaker.id)
    await scope.audit({ en: `Cancelled task ${key}`, "zh-CN": `取消了任务 ${key}` });
}

export async function resumeTask(scope: Scope, key: string): Promise<void> {
  const { at, data } = await ownTask(scope, key);
  if (at !== undefined) return;
  const next = nextDue(data, data.timezone, Date.now()) ?? Date.now();
  await scope.chat.timers.set(key, { at: next, data: { ...data, failures: 0 }, urgent: data.kind === "reminder" });
}

export async function eraseTasksOf(chat: Chat, memberId: number): Promise<void> {
  for (const { key, data } of await chat.timers.list<TaskData>()) {
    if (data.creator.id === memberId) await chat.timers.delete(key);
  }
}

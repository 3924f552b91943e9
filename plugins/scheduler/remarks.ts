// Tasks that other plugins offer ready-made, such as a greeting.
import {
  type Chat,
  DAY,
  type DueTimer,
  HOUR,
  type Host,
  lastHeard,
  Refused,
  THE_GROUP,
  type TimerOutcome,
  type TimerScope,
} from "skald-bot/plugin";
import type { SchedulerApi } from "./api.ts";
import { nextDue } from "./repeat.ts";
import { createTask, firstRun, reasonOf, type TaskData } from "./tasks.ts";
import { words } from "./texts.ts";

const TOO_LATE = HOUR;

export function remarksApi(host: Host): SchedulerApi {
  const tasksOf = (chat: Chat) => chat.timers.list<TaskData>();
  return {
    remarksIn: async (chatId) => (await tasksOf(await host.chat(chatId))).flatMap(({ data }) => data.remark ?? []),
    async addRemark(scope, { name, text, cron }) {
      // The caller's handle has the caller's timers.
      const chat = await host.chat(scope.chat.id, scope.chat.threadId);
      const at = firstRun(cron, chat.timezone);
      await createTask(
        { ...scope, chat },
        { kind: "prompt", remark: name, text, cron, at, messageId: undefined },
      ).catch((error: unknown) => Promise.reject(new Refused(reasonOf(error))));
    },
    async removeRemark(chatId, name) {
      const chat = await host.chat(chatId);
      for (const { key, data } of await tasksOf(chat)) if (data.remark === name) await chat.timers.delete(key);
    },
  };
}

export async function runRemark(
  { at, data: task }: DueTimer<TaskData>,
  { chat, startTurn }: TimerScope,
): Promise<TimerOutcome> {
  const heardAt = (await lastHeard(chat.history))?.date ?? 0;
  if (Date.now() - at < TOO_LATE && heardAt > at - DAY) {
    const text = `Nobody has asked you, but a task of this chat is due. Do it now: ${task.text}`;
    await startTurn({ kind: "unasked", sender: THE_GROUP, text, reason: words[chat.locale].reason });
  }
  return { next: { at: nextDue(task, task.timezone, Math.max(at, Date.now())), data: task } };
}

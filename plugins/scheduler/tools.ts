import { clip, defineTool, localTime, MINUTE, oneLine, type Tool } from "skald-bot/plugin";
import * as z from "zod";
import { repeats } from "./repeat.ts";
import { cancelTask, createTask, firstRun, shownTime, type Task, type TaskData, TaskRefused } from "./tasks.ts";
import { compileRules, readWhen } from "./when/index.ts";

const LISTED_CHARS = 150;

const timing = z.object({
  prompt: z.string().trim().min(1),
  delay_minutes: z.number().optional(),
  at: z.string().optional(),
  cron: z.string().optional(),
});

function dueTime({ delay_minutes: delay, at, cron }: z.output<typeof timing>, timezone: string): number {
  // Models fill the parameters that they do not use with 0 or "".
  if ([delay, at, cron].filter(Boolean).length !== 1)
    throw new TaskRefused("give exactly one of delay_minutes, at and cron.");
  if (delay) return Date.now() + Math.round(delay * MINUTE);
  if (cron) return firstRun(cron.trim(), timezone);
  const when = readWhen(at ?? "", Date.now(), timezone);
  if ("doubt" in when || when.rest || repeats(when)) throw new TaskRefused("write `at` as YYYY-MM-DD HH:MM.");
  return when.at;
}

function describe({ key, at, data }: Task): string {
  const { cron, every, timezone } = data;
  const when = at === undefined ? "paused" : `next ${shownTime(at - (at % MINUTE), timezone)}`;
  const repeat = cron ? `, cron ${cron}` : every ? `, repeats every ${every.count} ${every.unit}(s)` : "";
  const by = clip(oneLine(data.creator.name), 30);
  return `id=${key} ${when}${repeat}, by ${by}: ${clip(oneLine(data.text), LISTED_CHARS)}`;
}

export const tools: Tool[] = [
  defineTool({
    name: "create_task",
    description:
      "Reminder or job; prompt must stand alone. Give one of delay_minutes, at (YYYY-MM-DD HH:MM), cron (5 fields); local time",
    parameters: timing,
    async run(args, turn) {
      if (turn.kind !== "asked") throw new TaskRefused("a scheduled task cannot create tasks.");
      const { timezone } = turn.chat;
      if (args.at) await compileRules();
      const at = dueTime(args, timezone);
      const cron = args.cron?.trim() || undefined;
      const key = await createTask(turn, { kind: "prompt", text: args.prompt, at, cron, messageId: turn.messageId });
      const { weekday } = localTime(at, timezone);
      return `Created id=${key}. ${cron ? "First run" : "Due"}: ${weekday} ${shownTime(at, timezone)}. Tell the user that time and zone.`;
    },
  }),
  defineTool({
    name: "list_tasks",
    description: "Scheduled here",
    parameters: z.object({}),
    harmless: true,
    run: async (_, { chat }) => (await chat.timers.list<TaskData>()).map(describe).join("\n") || "There are none.",
  }),
  defineTool({
    name: "cancel_task",
    description: "Unschedule",
    parameters: z.object({ id: z.string() }),
    async run({ id }, turn) {
      await cancelTask(turn, id.trim().replace(/^id=/, ""));
      return "Cancelled.";
    },
  }),
];

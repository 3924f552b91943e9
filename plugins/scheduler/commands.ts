import {
  type Button,
  type ButtonAction,
  type Chat,
  type Command,
  clip,
  oneLine,
  panelFooter,
  type Reply,
} from "skald-bot/plugin";
import { remind } from "./remind.ts";
import { cancelTask, reasonOf, resumeTask, shownTime, type TaskData } from "./tasks.ts";
import { words } from "./texts.ts";

const LISTED_CHARS = 70;
const BUTTONS_PER_ROW = 4;

type ListAction = "tasks" | "tasks.panel";

async function taskList(chat: Chat, action: ListAction): Promise<Reply> {
  const say = words[chat.locale];
  const tasks = await chat.timers.list<TaskData>();
  const entries = tasks.map(({ at, data }, index) => {
    const when = at === undefined ? say.paused : shownTime(at, data.timezone);
    const repeat = data.every ? say.every(data.every) : data.cron && clip(data.cron, 30);
    const facts = [when, repeat && `↻ ${repeat}`, clip(oneLine(data.creator.name), 20)].filter(Boolean);
    return `${index + 1}. ${clip(oneLine(data.text), LISTED_CHARS)}\n    ${facts.join(" · ")}`;
  });
  const all = tasks.flatMap(({ key, at }, index): Button[] => [
    { label: say.cancel(index + 1), action, argument: `cancel ${key}` },
    ...(at === undefined ? [{ label: say.resume(index + 1), action, argument: `resume ${key}` }] : []),
  ]);
  const rows = Array.from({ length: Math.ceil(all.length / BUTTONS_PER_ROW) }, (_, row) =>
    all.slice(row * BUTTONS_PER_ROW, (row + 1) * BUTTONS_PER_ROW),
  );
  return {
    text: tasks.length ? [say.heading, ...entries].join("\n") : say.none,
    inert: true,
    buttons: action === "tasks" ? rows : [...rows, panelFooter(chat.locale)],
  };
}

function listButtons(action: ListAction): ButtonAction["press"] {
  return async (argument, scope) => {
    const [verb, key = ""] = argument.split(" ");
    try {
      if (verb === "cancel") await cancelTask(scope, key);
      if (verb === "resume") await resumeTask(scope, key);
    } catch (error) {
      return { toast: reasonOf(error) };
    }
    return { show: await taskList(scope.chat, action) };
  };
}

export const buttons: Record<ListAction, ButtonAction> = {
  tasks: { press: listButtons("tasks") },
  "tasks.panel": { access: "admin", press: listButtons("tasks.panel") },
};

export const commands: Command[] = [
  {
    name: "remind",
    description: { en: "Set a reminder: /remind 30m drink water", "zh-CN": "设置提醒：/remind 30分钟后 喝水" },
    urgent: true,
    onEdit: true,
    run: remind,
  },
  {
    name: "tasks",
    description: { en: "List and cancel scheduled tasks", "zh-CN": "查看或取消定时任务" },
    urgent: true,
    run(scope) {
      const key = /^cancel\s+(?:id=)?(\S+)$/i.exec(scope.args)?.[1];
      if (!key) return taskList(scope.chat, "tasks");
      return cancelTask(scope, key).then(() => words[scope.chat.locale].cancelled, reasonOf);
    },
  },
];

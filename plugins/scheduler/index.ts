import { type DueTimer, definePlugin, type Plugin } from "skald-bot/plugin";
import { buttons, commands } from "./commands.ts";
import { runTask } from "./due.ts";
import { eraseTasksOf, type TaskData } from "./tasks.ts";
import { tools } from "./tools.ts";

export const scheduler: Plugin = definePlugin({
  name: "scheduler",
  setup() {
    const runningSince = Date.now();
    return {
      tools,
      commands,
      buttons,
      pages: [{ label: { en: "Tasks", "zh-CN": "定时任务" }, action: "tasks.panel" }],
      onTimer: (timer, scope) => runTask(timer as DueTimer<TaskData>, scope, runningSince),
      onErase: ({ memberId }, chat) => (memberId === undefined ? undefined : eraseTasksOf(chat, memberId)),
    };
  },
});

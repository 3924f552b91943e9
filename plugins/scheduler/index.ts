import { type DueTimer, definePlugin, type Plugin } from "skald-bot/plugin";
import { buttons, commands } from "./commands.ts";
import { runTask } from "./due.ts";
import { taskList } from "./list.ts";
import { remarksApi, runRemark } from "./remarks.ts";
import { eraseTasksOf, type TaskData } from "./tasks.ts";
import { tools } from "./tools.ts";

export const scheduler: Plugin = definePlugin({
  name: "scheduler",
  setup(host) {
    const runningSince = Date.now();
    return {
      tools,
      toolGuide: {
        title: { en: "Reminders and tasks", "zh-CN": "提醒和定时任务" },
        tools: {
          create_task: { en: "do something later, or regularly", "zh-CN": "稍后或定期做一件事" },
          list_tasks: { en: "say what is planned", "zh-CN": "查看已安排的任务" },
          cancel_task: { en: "call a task off", "zh-CN": "取消任务" },
        },
      },
      commands,
      buttons,
      lists: [taskList],
      pages: [{ label: { en: "Tasks", "zh-CN": "定时任务" }, action: "tasks.panel" }],
      provides: remarksApi(host),
      onTimer(timer, scope) {
        const task = timer as DueTimer<TaskData>;
        return task.data.remark ? runRemark(task, scope) : runTask(task, scope, runningSince);
      },
      onErase: ({ memberId }, chat) => (memberId === undefined ? undefined : eraseTasksOf(chat, memberId)),
    };
  },
});

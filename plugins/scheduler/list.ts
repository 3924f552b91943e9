import { type ConsoleList, inEachLocale, type ListScope, pageOfItems, Refused } from "skald-bot/plugin";
import { cancelTask, resumeTask, shownTime, type TaskData, TaskRefused } from "./tasks.ts";
import { words } from "./texts.ts";

const TITLE = { en: "Tasks", "zh-CN": "定时任务" };

/** An admin may change any task, so a refusal can only be of one that is gone. */
function refusing({ locale }: ListScope): (error: unknown) => never {
  return (error) => {
    throw error instanceof TaskRefused ? new Refused(words[locale].unknown) : error;
  };
}

export const taskList: ConsoleList = {
  name: "tasks",
  page: { name: "tasks", title: TITLE },
  title: TITLE,
  hint: {
    en: "Members make these with /remind, or by asking the bot.",
    "zh-CN": "成员可以用 /remind，或直接让机器人创建任务。",
  },
  empty: inEachLocale((locale) => words[locale].none),
  async read(query, { chat, locale }) {
    const say = words[locale];
    const items = (await chat.timers.list<TaskData>()).map(({ key: id, at, data }) => {
      const repeat = data.every ? say.every(data.every) : data.cron;
      const tags = [at === undefined ? say.paused : shownTime(at, data.timezone), ...(repeat ? [`↻ ${repeat}`] : [])];
      // Only the runtime pauses a task, so only a paused one has a switch.
      return { id, text: data.text, by: data.creator.name, tags, on: at === undefined ? false : undefined };
    });
    return pageOfItems(items, query);
  },
  remove: (id, scope) => cancelTask(scope, id).catch(refusing(scope)),
  toggle: async (id, on, scope) => (on ? resumeTask(scope, id).catch(refusing(scope)) : undefined),
};

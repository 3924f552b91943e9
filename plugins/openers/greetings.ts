// The page of /gadmin, and the console's list, that make and remove the two greeting tasks.
import {
  type ButtonAction,
  type ConsoleList,
  type Host,
  inEachLocale,
  panelFooter,
  Refused,
  type Reply,
  type Scope,
} from "skald-bot/plugin";
import type { SchedulerApi } from "../scheduler/api.ts";
import { words } from "./settings.ts";

export const PAGE = "openers.greetings";

export const TITLE = inEachLocale((locale) => words[locale].greetings);

const GREETINGS = [
  { name: "morning", hour: 8 },
  { name: "evening", hour: 22 },
] as const;

async function change(tasks: SchedulerApi, scope: Scope, wanted: string | undefined, on: boolean): Promise<void> {
  const greeting = GREETINGS.find(({ name }) => name === wanted);
  if (!greeting) return;
  const { chat, audit } = scope;
  const { name, hour } = greeting;
  if (on) await tasks.addRemark(scope, { name, text: words[chat.locale][name].task, cron: `0 ${hour} * * *` });
  else await tasks.removeRemark(chat.id, name);
  await audit(inEachLocale((locale) => words[locale].switched(words[locale][name].name, on)));
}

async function page(tasks: SchedulerApi, { chat }: Scope): Promise<Reply> {
  const say = words[chat.locale];
  const standing = await tasks.remarksIn(chat.id);
  const switches = GREETINGS.map(({ name, hour }) => {
    const isOn = standing.includes(name);
    const label = `${isOn ? "✅" : "🚫"} ${say[name].name} ${hour}:00`;
    return { label, action: PAGE, argument: `${name} ${isOn ? "off" : "on"}` };
  });
  return { text: say.about(chat.timezone), buttons: [switches, panelFooter(chat.locale)] };
}

export function greetingsPage(host: Pick<Host, "plugin">): ButtonAction {
  return {
    access: "admin",
    async press(argument, scope) {
      const tasks = host.plugin<SchedulerApi>("scheduler");
      if (!tasks) return { toast: words[scope.chat.locale].noScheduler };
      const [wanted, state] = argument.split(" ");
      try {
        await change(tasks, scope, wanted, state === "on");
      } catch (error) {
        if (error instanceof Refused) return { toast: error.message };
        throw error;
      }
      return { show: await page(tasks, scope) };
    },
  };
}

export function greetingsList(host: Pick<Host, "plugin">): ConsoleList {
  const tasks = (): SchedulerApi | undefined => host.plugin<SchedulerApi>("scheduler");
  return {
    name: "greetings",
    page: { name: "tasks", title: { en: "Tasks", "zh-CN": "定时任务" } },
    title: TITLE,
    hint: inEachLocale((locale) => words[locale].aboutList),
    offered: () => tasks() !== undefined,
    async read(_query, { chat, locale }) {
      const standing = (await tasks()?.remarksIn(chat.id)) ?? [];
      const items = GREETINGS.map(({ name, hour }) => ({
        id: name,
        title: words[locale][name].name,
        text: `${hour}:00 (${chat.timezone})`,
        on: standing.includes(name),
      }));
      return { items, more: false };
    },
    async toggle(id, on, scope) {
      const scheduler = tasks();
      if (!scheduler) throw new Refused(words[scope.locale].noScheduler);
      await change(scheduler, scope, id, on);
    },
  };
}

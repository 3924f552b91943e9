// The page of /gadmin that makes and removes the two greeting tasks.
import {
  type ButtonAction,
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

const GREETINGS = [
  { name: "morning", hour: 8 },
  { name: "evening", hour: 22 },
] as const;

async function change(tasks: SchedulerApi, scope: Scope, argument: string): Promise<void> {
  const [wanted, state] = argument.split(" ");
  const greeting = GREETINGS.find(({ name }) => name === wanted);
  if (!greeting) return;
  const { chat, audit } = scope;
  const { name, hour } = greeting;
  const on = state === "on";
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
      try {
        await change(tasks, scope, argument);
      } catch (error) {
        if (error instanceof Refused) return { toast: error.message };
        throw error;
      }
      return { show: await page(tasks, scope) };
    },
  };
}

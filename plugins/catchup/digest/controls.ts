// /digest, and its page in /gadmin.
import {
  type ButtonAction,
  type Chat,
  type Command,
  type ConsoleList,
  type Locale,
  localTime,
  panelFooter,
  Refused,
  type Scope,
  type Screen,
} from "skald-bot/plugin";
import { label, texts } from "../texts.ts";
import { meansOff, readTimeOfDay } from "../when.ts";
import { digestOf, setDigest } from "./schedule.ts";

export const PAGE = "catchup.digest";
const OFFERED_TIMES = ["08:00", "12:00", "18:00", "21:00"];

async function stateInWords(chat: Chat, locale: Locale = chat.locale): Promise<string> {
  const say = texts[locale];
  const state = await digestOf(chat);
  if (!state) return say.digestOff;
  if (state.nextAt === undefined) return say.digestPaused(state.time);
  const on = say.digestOn(state.time, chat.timezone, localTime(state.nextAt, chat.timezone).date);
  return state.threadId === chat.threadId ? on : `${on} ${say.inAnotherTopic}`;
}

/** False if it is not understood. */
async function obey(scope: Scope, typed: string): Promise<boolean> {
  const time = readTimeOfDay(typed);
  if (!time && !meansOff(typed)) return false;
  await setDigest(scope, time);
  return true;
}

export const digestCommand: Command = {
  name: "digest",
  description: label((say) => say.digestCommand),
  access: "admin",
  passesSlowTurns: true,
  async run(scope) {
    const { chat, args } = scope;
    const say = texts[chat.locale];
    if (!args.trim()) return `${await stateInWords(chat)}\n${say.digestUsage}`;
    return (await obey(scope, args)) ? stateInWords(chat) : `${say.whichTime}\n${say.digestUsage}`;
  },
};

async function page(typed: string, scope: Scope): Promise<Screen> {
  const { chat } = scope;
  const say = texts[chat.locale];
  const understood = !typed || (await obey(scope, typed));
  const buttons = [
    OFFERED_TIMES.map((time) => ({ label: time, action: PAGE, argument: time })),
    [{ label: say.turnOff, action: PAGE, argument: "off" }],
    panelFooter(chat.locale),
  ];
  return {
    show: { text: [await stateInWords(chat), say.digestAbout].join("\n\n"), buttons },
    toast: understood ? undefined : say.whichTime,
    ask: { action: PAGE },
  };
}

export const digestPage: ButtonAction = {
  access: "admin",
  press: page,
  answer: (text, _argument, scope) => page(text, scope),
};

export const digestList: ConsoleList = {
  name: "digest",
  page: { name: "tasks", title: { en: "Tasks", "zh-CN": "定时任务" } },
  title: { en: "Daily digest", "zh-CN": "每日摘要" },
  hint: {
    en: "Once a day the bot sums up what was said since the last digest. A silent day costs nothing.",
    "zh-CN": "机器人每天总结一次上次摘要以来的聊天。没有人说话的日子不产生费用。",
  },
  empty: label((say) => say.digestOff),
  read: async (_query, { chat, locale }) => ({
    items: (await digestOf(chat)) ? [{ id: "digest", text: await stateInWords(chat, locale) }] : [],
    more: false,
  }),
  remove: (_id, scope) => setDigest(scope, undefined),
  add: {
    label: { en: "The time of day, such as 21:00", "zh-CN": "每天的时间，例如 21:00" },
    async run(typed, scope) {
      if (!(await obey(scope, typed))) throw new Refused(texts[scope.locale].whichTime);
      return stateInWords(scope.chat, scope.locale);
    },
  },
};

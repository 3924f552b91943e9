import { defineTexts, type GroupSetting, STYLE_MENU, setting } from "skald-bot/plugin";

/** In a shorter time a pause is no silence. */
const LEAST_HOURS = 1;
const MOST_HOURS = 30 * 24;
const SECTION = { en: "Speaking first", "zh-CN": "主动开口" };

export const config = {
  IDLE_TOPIC_IDLE_HOURS: setting
    .number()
    .default(6)
    .describe("The hours of silence before an opener, in groups that turn openers on and set no other. At least 1."),
};

export const breakSilence: GroupSetting<boolean> = {
  key: "openers",
  menu: STYLE_MENU,
  section: SECTION,
  groupsOnly: true,
  label: { en: "Break a long silence", "zh-CN": "冷场时主动开口" },
  hint: {
    en: "After a long silence the bot says one thing, by day, and no more until someone writes. That costs one answer.",
    "zh-CN": "长时间冷场后，机器人会在白天说一句话，在有人发言之前不再开口。每次的花费相当于一次回答。",
  },
  schema: setting.flag(),
  default: false,
};

export function silenceHours(operators: number): GroupSetting<number> {
  return {
    key: "opener_hours",
    menu: STYLE_MENU,
    section: SECTION,
    groupsOnly: true,
    label: { en: "Hours of silence", "zh-CN": "冷场多少小时" },
    hint: { en: "How long a silence lasts before the bot breaks it.", "zh-CN": "冷场持续多少小时后，机器人才会开口。" },
    schema: setting.number({ min: LEAST_HOURS, max: MOST_HOURS }),
    default: Math.min(Math.max(operators, LEAST_HOURS), MOST_HOURS),
  };
}

export const words = defineTexts({
  en: {
    reason: (hours: number) => `nobody had written for ${hours} h`,
    greetings: "Greetings",
    about: (zone: string) =>
      `Each greeting is a repeating task, at this chat's time (${zone}), and shows in /tasks. ` +
      "After a day on which nobody wrote it is left out, and costs nothing.",
    aboutList: "Each is a repeating task. After a day on which nobody wrote it is left out, and costs nothing.",
    noScheduler: "Greetings are tasks, and the operator has switched those off.",
    morning: { name: "Good morning", task: "Wish this chat a good morning, in a line or two of your own." },
    evening: { name: "Good night", task: "Wish this chat a good night, in a line or two of your own." },
    switched: (name: string, on: boolean) => `Turned the greeting "${name}" ${on ? "on" : "off"}`,
  },
  "zh-CN": {
    reason: (hours) => `已有 ${hours} 小时没人发言`,
    greetings: "早晚问候",
    about: (zone) =>
      `每条问候都是一个重复任务，按本群时区（${zone}）执行，可在 /tasks 中查看。一整天没人发言时会跳过，不产生费用。`,
    aboutList: "每条问候都是一个重复任务。一整天没人发言时会跳过，不产生费用。",
    noScheduler: "问候依靠定时任务，而运营者已关闭该功能。",
    morning: { name: "早安", task: "用你自己的一两句中文道早安。" },
    evening: { name: "晚安", task: "用你自己的一两句中文道晚安。" },
    switched: (name, on) => `${on ? "开启" : "关闭"}了问候“${name}”`,
  },
});

import { defineTexts, type GroupSetting, setting } from "skald-bot/plugin";

export const TEXT_CHARS = 1500;

const OFF = /^(?:off|关|关闭|關|關閉)[.。!]?$/i;

/** Empty while it is off. */
export const welcomeText: GroupSetting<string> = {
  key: "welcome",
  section: { en: "Newcomers", "zh-CN": "新成员" },
  groupsOnly: true,
  isLong: true,
  label: { en: "Welcome", "zh-CN": "入群欢迎" },
  hint: {
    en: "What newcomers are told. {name} stands for their names, and off switches it off.",
    "zh-CN": "对新成员说的话。{name} 代表他们的名字，输入 off 可关闭。",
  },
  schema: setting
    .text()
    .refine((text) => text.length <= TEXT_CHARS, `must have at most ${TEXT_CHARS} characters`)
    .transform((text) => (OFF.test(text.normalize("NFKC")) ? "" : text.replace(/\r\n?/g, "\n"))),
  default: "",
};

export const words = defineTexts({
  en: {
    groupsOnly: "Send /welcome in the group whose newcomers I should greet.",
    isOff: "The welcome is off. Set one like this:\n/welcome Glad to have you, {name}!",
    isOn: (text: string) => `Newcomers are greeted with the words below. /welcome off stops that.\n\n${text}`,
    switchedOff: (text: string) => `The welcome is now off. It was:\n\n${text}`,
    tooLong: `Not saved: a welcome has at most ${TEXT_CHARS} characters.`,
    logged: (text: string) => (text ? `Set the welcome to: ${text}` : "Switched the welcome off"),
    comma: ", ",
    more: (count: number) => ` and ${count} more`,
  },
  "zh-CN": {
    groupsOnly: "请在需要欢迎新成员的群里发送 /welcome。",
    isOff: "入群欢迎未开启。可以这样设置：\n/welcome 欢迎你，{name}！",
    isOn: (text) => `新成员会收到下面的欢迎语。发送 /welcome off 可关闭。\n\n${text}`,
    switchedOff: (text) => `入群欢迎已关闭。原来的欢迎语是：\n\n${text}`,
    tooLong: `未保存：欢迎语最多 ${TEXT_CHARS} 个字符。`,
    logged: (text) => (text ? `将欢迎语设为：${text}` : "关闭了入群欢迎"),
    comma: "、",
    more: (count) => `和另外 ${count} 位`,
  },
});

import { defineTexts, type GroupSetting, type Locale, setting } from "skald-bot/plugin";
import type { Limits } from "./rules.ts";

const INTERESTS_CHARS = 500;

export const joinIn: GroupSetting<boolean> = {
  key: "join_in",
  section: { en: "Joining in", "zh-CN": "主动参与" },
  hint: {
    en: "Lets the bot speak when nobody has called it. Judging when to costs small model calls.",
    "zh-CN": "允许机器人在没人叫它时发言。判断是否发言会产生少量模型调用。",
  },
  label: { en: "Join in unasked", "zh-CN": "主动参与" },
  schema: setting.flag(),
  default: false,
};

export const interests: GroupSetting<string> = {
  key: "join_in_about",
  section: { en: "Joining in", "zh-CN": "主动参与" },
  isLong: true,
  label: { en: "What to join in on", "zh-CN": "参与哪些话题" },
  hint: {
    en: "Say in your own words what the bot should care about.",
    "zh-CN": "用你自己的话说明机器人应该关心什么。",
  },
  schema: setting
    .text()
    .refine((text) => text.length <= INTERESTS_CHARS, `must have at most ${INTERESTS_CHARS} characters`),
  default: "",
};

export const words = defineTexts({
  en: {
    scored: (score: number, needed: number) => `its talk scored ${score}/10 for joining in, where ${needed} is needed`,
    joining: (detail: string) => `Joining in: ${detail}.`,
    objections: { short: "it is too short to be scored", aside: "it is said to another member" },
    unscored: "it has not been scored (a cool-down, an hourly cap, /quiet or the budget)",
    quiet: "I will speak only when spoken to, until /unquiet.",
    unquiet: "I may join in again.",
    off: "/quiet no longer holds. Joining in is off here. An admin can turn it on in /gadmin.",
    inTopic: "/topic was open",
    topicOpen: (minutes: number) => `I will join in more readily for ${minutes} minutes, or until /notopic.`,
    topicClosed: "The topic is closed.",
    noTopic: "No topic is open.",
    stillQuiet: "I have been told to keep quiet. Send /unquiet first.",
    groupsOnly: "That is for groups. Here I answer everything.",
  },
  "zh-CN": {
    scored: (score, needed) => `这段对话的参与评分为 ${score}/10，门槛是 ${needed}`,
    joining: (detail) => `主动参与：${detail}。`,
    objections: { short: "消息太短，不评分", aside: "这是对另一位成员说的" },
    unscored: "未评分（冷却中、达到每小时上限、/quiet 或额度用完）",
    quiet: "在 /unquiet 之前，我只在被叫到时说话。",
    unquiet: "我可以继续主动参与了。",
    off: "/quiet 已解除。本群未开启主动参与。管理员可以在 /gadmin 中开启。",
    inTopic: "当时 /topic 已开启",
    topicOpen: (minutes) => `接下来 ${minutes} 分钟我会更积极地参与，发送 /notopic 可提前结束。`,
    topicClosed: "话题模式已结束。",
    noTopic: "话题模式没有开启。",
    stillQuiet: "我现在被要求保持安静。请先发送 /unquiet。",
    groupsOnly: "这个命令用于群聊。在这里，每条消息我都会回答。",
  },
});

/** Talk under /topic has no score. */
export function reasonFor(score: number | undefined, limits: Limits, locale: Locale): string {
  return score === undefined ? words[locale].inTopic : words[locale].scored(score, limits.FOCUS_JOIN_SCORE_THRESHOLD);
}

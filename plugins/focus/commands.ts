import type { Command } from "skald-bot/plugin";
import { isQuiet, startBurst } from "./burst.ts";
import type { Limits } from "./rules.ts";
import { joinIn, words } from "./texts.ts";
import { closeSpell, openSpell, spellIn } from "./topic.ts";

const FOR_ADMINS = { access: "admin", urgent: true } as const;

export const commands = (limits: Limits): Command[] => [
  {
    name: "quiet",
    description: { en: "Stop joining in unasked", "zh-CN": "暂停主动参与" },
    ...FOR_ADMINS,
    async run({ chat, audit }) {
      await chat.storage.set("quiet", true);
      await closeSpell(chat);
      await audit("/quiet");
      return chat.notice("quiet") ?? words[chat.locale].quiet;
    },
  },
  {
    name: "unquiet",
    description: { en: "Join in again", "zh-CN": "恢复主动参与" },
    ...FOR_ADMINS,
    async run({ chat, audit }) {
      await chat.storage.delete("quiet");
      await audit("/unquiet");
      const say = words[chat.locale];
      return chat.setting(joinIn) ? (chat.notice("unquiet") ?? say.unquiet) : say.off;
    },
  },
  {
    name: "topic",
    description: { en: "Join in more readily for a while", "zh-CN": "在一段时间内更积极地参与" },
    ...FOR_ADMINS,
    async run({ chat, args, audit }) {
      const say = words[chat.locale];
      if (chat.kind !== "group") return say.groupsOnly;
      if (await isQuiet(chat)) return say.stillQuiet;
      await openSpell(chat, args, limits);
      // The timer may be waiting out a cool-down, which no longer holds.
      await startBurst(chat, limits);
      await audit("/topic");
      return say.topicOpen(limits.FOCUS_TOPIC_MINUTES);
    },
  },
  {
    name: "notopic",
    description: { en: "End what /topic began", "zh-CN": "结束 /topic 开启的话题模式" },
    ...FOR_ADMINS,
    async run({ chat, audit }) {
      const say = words[chat.locale];
      if (!spellIn(chat)) return say.noTopic;
      await closeSpell(chat);
      await audit("/notopic");
      return say.topicClosed;
    },
  },
];

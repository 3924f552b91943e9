import { definePlugin, type Plugin } from "skald-bot/plugin";
import { eraseCases } from "./cases.ts";
import { DECIDE, decide } from "./decide.ts";
import { eraseNewcomers, watch } from "./newcomers.ts";
import { moderate } from "./propose.ts";
import { examine, isScreening, screen, screening } from "./screening.ts";

export const moderation: Plugin = definePlugin({
  name: "moderation",
  setup: () => ({
    tools: [moderate],
    toolGuide: {
      title: { en: "Moderation", "zh-CN": "群管理" },
      tools: {
        moderate: {
          en: "Proposes to delete, mute or ban, for an admin to confirm",
          "zh-CN": "提议删除、禁言或封禁，由管理员确认",
        },
      },
    },
    buttons: { [DECIDE]: decide },
    settings: [screening],
    async onJoin(members, chat) {
      if (isScreening(chat)) await Promise.all(members.map(({ id }) => watch(chat, id)));
    },
    onMessage: (message, { chat }) => (isScreening(chat) ? screen(chat, message, true) : undefined),
    onEdit: (entry, chat) =>
      isScreening(chat) && entry.messageId && !entry.deleted
        ? screen(chat, { ...entry, id: entry.messageId }, false)
        : undefined,
    onTimer: ({ key }, scope) => examine(Number(key), scope),
    async onErase(erasure, chat) {
      await eraseCases(chat, erasure);
      await eraseNewcomers(chat, erasure);
    },
  }),
});

import { type Chat, type DueTimer, definePlugin, type HistoryEntry, type Plugin } from "skald-bot/plugin";
import type { FocusApi } from "./api.ts";
import { type BurstData, isQuiet, mayJoin, noticeTalk, onBurst, verdictsOf } from "./burst.ts";
import { commands } from "./commands.ts";
import { config, type Limits, objectionTo } from "./rules.ts";
import { interests, joinIn, reasonFor, words } from "./texts.ts";

async function explain(entry: HistoryEntry, chat: Chat, limits: Limits): Promise<string | undefined> {
  const say = words[chat.locale];
  const objection = objectionTo(entry, limits);
  if (!mayJoin(chat) || objection === "not_talk") return undefined;
  const verdict = (await verdictsOf(chat)).find(
    ({ threadId, from, to }) => threadId === entry.threadId && from <= entry.id && entry.id <= to,
  );
  if (verdict) return say.joining(reasonFor(verdict.score, limits, chat.locale));
  return say.joining(objection ? say.objections[objection] : say.unscored);
}

export const focus: Plugin = definePlugin({
  name: "focus",
  config,
  setup(host) {
    const limits = host.config;
    return {
      settings: [joinIn, interests],
      commands: commands(limits),
      provides: { isQuiet: async (chatId) => isQuiet(await host.chat(chatId)) } satisfies FocusApi,
      onMessage: (_, { chat, answering }) => (answering || !mayJoin(chat) ? undefined : noticeTalk(chat, limits)),
      onTimer: (timer, scope) => onBurst(timer as DueTimer<BurstData>, scope, limits),
      explain: (entry, chat) => explain(entry, chat, limits),
    };
  },
});

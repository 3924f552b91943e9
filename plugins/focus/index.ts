import { type Chat, type Command, type DueTimer, definePlugin, type HistoryEntry, type Plugin } from "skald-bot/plugin";
import { type BurstData, noticeTalk, onBurst, verdictsOf } from "./burst.ts";
import { config, type Limits, objectionTo } from "./rules.ts";
import { interests, joinIn, words } from "./texts.ts";

async function explain(entry: HistoryEntry, chat: Chat, limits: Limits): Promise<string | undefined> {
  const say = words[chat.locale];
  const objection = objectionTo(entry, limits);
  if (!chat.setting(joinIn) || objection === "not_talk") return undefined;
  const verdict = (await verdictsOf(chat)).find(
    ({ threadId, from, to }) => threadId === entry.threadId && from <= entry.id && entry.id <= to,
  );
  if (verdict) return say.joining(say.scored(verdict.score, limits.FOCUS_JOIN_SCORE_THRESHOLD));
  return say.joining(objection ? say.objections[objection] : say.unscored);
}

const commands: Command[] = [
  {
    name: "quiet",
    description: { en: "Stop joining in unasked", "zh-CN": "暂停主动参与" },
    access: "admin",
    urgent: true,
    async run({ chat, audit }) {
      await chat.storage.set("quiet", true);
      await audit("/quiet");
      return words[chat.locale].quiet;
    },
  },
  {
    name: "unquiet",
    description: { en: "Join in again", "zh-CN": "恢复主动参与" },
    access: "admin",
    urgent: true,
    async run({ chat, audit }) {
      await chat.storage.delete("quiet");
      await audit("/unquiet");
      return words[chat.locale][chat.setting(joinIn) ? "unquiet" : "off"];
    },
  },
];

export const focus: Plugin = definePlugin({
  name: "focus",
  config,
  setup: ({ config: limits }) => ({
    settings: [joinIn, interests],
    commands,
    onMessage: (_, { chat, answering }) => (answering || !chat.setting(joinIn) ? undefined : noticeTalk(chat, limits)),
    onTimer: (timer, scope) => onBurst(timer as DueTimer<BurstData>, scope, limits),
    explain: (entry, chat) => explain(entry, chat, limits),
  }),
});

// What may be used in a day, and by whom.

import type { Capped } from "../api/service.ts";
import { Unavailable } from "../api/unavailable.ts";
import type { Config } from "../config/schema.ts";
import { localTime, startOfDay } from "../lib/local-time.ts";
import { defineTexts, labelIn } from "../lib/text/locale.ts";
import { DAY } from "../lib/time.ts";
import type { Meter, Totals } from "../store/usage.ts";
import type { Conversation } from "./conversation.ts";
import { MODEL_KEY } from "./secrets.ts";

export const TOKENS = "tokens";

const words = defineTexts({
  en: {
    holders: { bot: "The bot's", chat: "This chat's", user: "Your" },
    spent: (holder: string, what: string, time: string) =>
      `${holder} daily budget for ${what.toLowerCase()} is spent. It resets at ${time}.`,
  },
  "zh-CN": {
    holders: { bot: "机器人", chat: "本群", user: "你" },
    spent: (holder, what, time) => `${holder}今天的${what}额度已用完，将在 ${time} 重置。`,
  },
});

/** Budgets follow the operator's clock. By its own, a group could start a new day by changing its time zone. */
export function budgetDay(timezone: string, daysAgo = 0): string {
  const today = Date.parse(localTime(Date.now(), timezone).date);
  return new Date(today - daysAgo * DAY).toISOString().slice(0, 10);
}

export function tokensIn({ config }: { config: Config }): Capped {
  return { name: TOKENS, label: { en: "Tokens", "zh-CN": "Token" }, dailyLimit: config.GROUP_DAILY_TOKENS };
}

export function hasOwnKey({ secrets }: Conversation, { name }: Capped): boolean {
  return secrets.has(name === TOKENS ? MODEL_KEY : name);
}

/** The key under which a chat's settings hold a cap: the admins' on their own key, or an operator's override. */
export function capKey(item: string, ownKey: boolean): string {
  return `${ownKey ? "own" : "operator"}:${item}`;
}

/** 0 is no cap. */
export function capsOf({ record, config }: Conversation, item: Capped, ownKey: boolean): Totals {
  const chosen = record.settings.caps?.[capKey(item.name, ownKey)];
  if (ownKey) return { bot: 0, chat: chosen ?? 0, user: 0 };
  const chat = chosen ?? item.dailyLimit;
  return item.name === TOKENS
    ? { bot: config.TOTAL_DAILY_TOKENS, chat, user: config.USER_DAILY_TOKENS }
    : { bot: 0, chat, user: 0 };
}

/** What the chat is told, once until the day ends, when one of its caps is reached. */
export function spentNotice(conversation: Conversation, item: Capped, meter: Meter, holder: keyof Totals): Unavailable {
  const { locale, timezone, chatId, config, kind } = conversation;
  const resetsAt = startOfDay(budgetDay(config.TIMEZONE, -1), config.TIMEZONE);
  const { date, time } = localTime(resetsAt, timezone);
  const say = words[locale];
  const whose = say.holders[holder === "chat" && kind === "guest" ? "bot" : holder];
  const cap = capsOf(conversation, item, meter.ownKey)[holder];
  return new Unavailable(say.spent(whose, labelIn(item.label, locale), `${date} ${time} (${timezone})`), {
    key: `spent:${chatId}:${holder === "user" ? meter.userId : holder}:${item.name}:${cap}`,
    until: resetsAt,
  });
}

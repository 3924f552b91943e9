import type { Usage } from "../api/model.ts";
import type { Capped } from "../api/service.ts";
import { Unavailable } from "../api/unavailable.ts";
import { localTime, startOfDay } from "../lib/local-time.ts";
import { defineTexts, labelIn } from "../lib/text/locale.ts";
import { DAY } from "../lib/time.ts";
import { ALL, type Meter, type Totals } from "../store/usage.ts";
import type { Place } from "./place.ts";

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

export function tokensIn({ runtime }: Place): Capped {
  return { name: "tokens", label: { en: "Tokens", "zh-CN": "Token" }, dailyLimit: runtime.config.GROUP_DAILY_TOKENS };
}

/** The key under which a chat's settings hold a cap: the admins' on their own key, or an operator's override. */
export function capKey(item: string, ownKey: boolean): string {
  return `${ownKey ? "own" : "operator"}:${item}`;
}

/** A cap as people type it: `500000`, `500,000`, `500k`, `50万`. */
export function readCap(text: string): number | undefined {
  const [, digits, scale = ""] =
    /^(\d{1,3}(?:,\d{3}){1,3}|\d{1,12})\s*([km万]?)$/.exec(text.normalize("NFKC").trim().toLowerCase()) ?? [];
  if (!digits) return undefined;
  return Math.min(
    Number(digits.replaceAll(",", "")) * ({ k: 1e3, m: 1e6, 万: 1e4 }[scale] ?? 1),
    Number.MAX_SAFE_INTEGER,
  );
}

/** What one member may still use of one thing in one chat today. */
export class Budget {
  constructor(
    private readonly place: Place,
    private readonly item: Capped,
    private readonly ownKey: boolean,
    private readonly userId: number = ALL,
  ) {}

  /** 0 is no cap. */
  get caps(): Totals {
    const { record, runtime } = this.place;
    const chosen = record.settings.caps?.[capKey(this.item.name, this.ownKey)];
    if (this.ownKey) return { bot: 0, chat: chosen ?? 0, user: 0 };
    const { TOTAL_DAILY_TOKENS: bot, USER_DAILY_TOKENS: user } = runtime.config;
    const chat = chosen ?? this.item.dailyLimit;
    return this.item.name === "tokens" ? { bot, chat, user } : { bot: 0, chat, user: 0 };
  }

  get #meter(): Meter {
    const { chatId, runtime } = this.place;
    const day = budgetDay(runtime.config.TIMEZONE);
    return { day, chatId, userId: this.userId, item: this.item.name, ownKey: this.ownKey };
  }

  /** Throws `Unavailable` if nothing is left. */
  async check(): Promise<void> {
    this.#refuseAt(await this.place.runtime.store.usage.totals(this.#meter), 0);
  }

  /** Counts one use in advance, so that calls made side by side cannot pass the cap together. */
  take(): Promise<void> {
    return this.place.runtime.store.transaction(async ({ usage }) =>
      this.#refuseAt(await usage.add(this.#meter, 1), 1),
    );
  }

  addTokens(usage: Usage): Promise<void> {
    this.place.runtime.observers.emit("tokens", usage);
    return this.add(usage.input + usage.output, usage.cached);
  }

  async add(amount: number, cached = 0): Promise<void> {
    await this.place.runtime.store.usage.add(this.#meter, amount, cached);
  }

  #refuseAt(totals: Totals, justTaken: number): void {
    const { caps } = this;
    const spent = (["bot", "chat", "user"] as const).find((of) => caps[of] && totals[of] - justTaken >= caps[of]);
    if (!spent) return;
    const { locale, timezone, chatId, runtime } = this.place;
    const resetsAt = startOfDay(budgetDay(runtime.config.TIMEZONE, -1), runtime.config.TIMEZONE);
    const { date, time } = localTime(resetsAt, timezone);
    const say = words[locale];
    const text = say.spent(
      say.holders[spent === "chat" && this.place.record.kind === "guest" ? "bot" : spent],
      labelIn(this.item.label, locale),
      `${date} ${time} (${timezone})`,
    );
    const key = `spent:${chatId}:${spent === "user" ? this.userId : spent}:${this.item.name}:${caps[spent]}`;
    throw new Unavailable(text, { key, until: resetsAt });
  }
}

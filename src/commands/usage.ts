import type { Money, Spending, UsageAdmin, UsageLine, UsageView } from "../admin/usage.ts";
import type { Command } from "../api/contract.ts";
import { setting } from "../api/setting.ts";
import type { Locale } from "../lib/text/locale.ts";
import { defineTexts, labelIn } from "../lib/text/locale.ts";

const BAR_WIDTH = 12;

const words = defineTexts({
  en: {
    today: (day: string, timezone: string) => `Today, ${day} (${timezone})`,
    ownKey: "own key",
    cached: (count: string) => `${count} cached`,
    yours: (count: string) => `Your tokens here: ${count}`,
    total: (money: string) => `In all: ${money}`,
    chart: (days: number) => `Tokens, last ${days} days`,
  },
  "zh-CN": {
    today: (day, timezone) => `今天，${day}（${timezone}）`,
    ownKey: "自有密钥",
    cached: (count) => `缓存 ${count}`,
    yours: (count) => `你在本群的 Token：${count}`,
    total: (money) => `合计：${money}`,
    chart: (days) => `近 ${days} 天的 Token`,
  },
});

export function figure(count: number): string {
  return count.toLocaleString("en");
}

/** "≥" marks a sum of which some part has no known price. One call often costs less than a cent. */
export function inMoney(sums: Money[]): string {
  const inWords = ({ amount, currency }: Money): string =>
    amount.toLocaleString("en", { style: "currency", currency, maximumFractionDigits: amount < 1 ? 4 : 2 });
  return `${sums.some(({ partial }) => partial) ? "≥ " : ""}${sums.map(inWords).join(" + ")}`;
}

export function spent({ tokens, money }: Spending): string {
  return [figure(tokens), inMoney(money)].filter(Boolean).join(" · ");
}

export function usageLine({ item, ownKey, used, cached, cap, money }: UsageLine, locale: Locale): string {
  const say = words[locale];
  const amount = `${figure(used)}${cap ? ` / ${figure(cap)}` : ""}${item.unit === "seconds" ? " s" : ""}`;
  const remarks = [ownKey && say.ownKey, cached && say.cached(figure(cached))].filter(Boolean).join(", ");
  return `${labelIn(item.label, locale)}: ${amount}${remarks && ` (${remarks})`}${money.length ? ` · ${inMoney(money)}` : ""}`;
}

function chart(days: UsageView["days"]): string {
  const most = Math.max(1, ...days.map(({ tokens }) => tokens));
  const bar = (tokens: number): string => "█".repeat(Math.ceil((tokens / most) * BAR_WIDTH)).padEnd(BAR_WIDTH, "·");
  return days.map((one) => `${one.day.slice(5)} ${bar(one.tokens)} ${spent(one)}`).join("\n");
}

/** One chat's use, as Markdown. */
export function usageReport(view: Omit<UsageView, "yours"> & { yours?: number }, locale: Locale): string {
  const say = words[locale];
  return [
    `**${say.today(view.today, view.timezone)}**`,
    ...view.lines.map((line) => usageLine(line, locale)),
    ...(view.yours === undefined ? [] : [say.yours(figure(view.yours))]),
    `\n**${say.chart(view.days.length)}**`,
    `\`\`\`\n${chart(view.days)}\n\`\`\``,
    ...(view.total.money.length ? [say.total(inMoney(view.total.money))] : []),
  ].join("\n");
}

export function usageCommand(usage: UsageAdmin): Command {
  return {
    name: "usage",
    description: { en: "What this chat has used", "zh-CN": "查看本群用量" },
    urgent: true,
    async run({ chat, speaker, args }) {
      const namesChat = setting.id().safeParse(args).success;
      const view = namesChat
        ? { ...(await usage.viewAsOperator(speaker, args)), yours: undefined }
        : await usage.view(speaker, chat.id);
      return { text: usageReport(view, chat.locale), markdown: true };
    },
  };
}

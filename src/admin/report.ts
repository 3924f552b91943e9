// What has been used, as /usage, /status and the panel show it.

import type { Capped, Service } from "../api/service.ts";
import { Budget, budgetDay, tokensIn } from "../chats/budget.ts";
import { MODEL_KEY } from "../chats/models.ts";
import type { Place } from "../chats/place.ts";
import { defineTexts, labelIn } from "../lib/text/locale.ts";
import { ALL, type Tally } from "../store/usage.ts";

const DAYS = 14;
const BAR_WIDTH = 12;

const words = defineTexts({
  en: {
    today: (day: string, timezone: string) => `Today, ${day} (${timezone})`,
    ownKey: "own key",
    cached: (count: string) => `${count} cached`,
    yours: (count: string) => `Your tokens here: ${count}`,
    chart: `Tokens, last ${DAYS} days`,
  },
  "zh-CN": {
    today: (day, timezone) => `今天，${day}（${timezone}）`,
    ownKey: "自有密钥",
    cached: (count) => `缓存 ${count}`,
    yours: (count) => `你在本群的 Token：${count}`,
    chart: `近 ${DAYS} 天的 Token`,
  },
});

export function figure(count: number): string {
  return count.toLocaleString("en");
}

export function sumOf(tallies: Tally[], wanted: Partial<Tally>, field: "amount" | "cached" = "amount"): number {
  const matches = (tally: Tally): boolean =>
    Object.entries(wanted).every(([key, value]) => tally[key as keyof Tally] === value);
  return tallies.filter(matches).reduce((sum, tally) => sum + tally[field], 0);
}

export function cappedIn(place: Place): Capped[] {
  return [tokensIn(place), ...[...place.runtime.registry.services.values()].map(({ item }) => item)];
}

/** Whether the operator has set it up. */
export function isOperators(item: Capped | Service): boolean {
  return !("operator" in item) || item.operator !== undefined;
}

export function hasOwnKey(place: Place, { name }: Capped): boolean {
  return place.secrets.has(name === "tokens" ? MODEL_KEY : name);
}

function todayLines(place: Place, tallies: Tally[], day: string): string[] {
  const say = words[place.locale];
  return cappedIn(place).flatMap((item) =>
    [false, true].flatMap((ownKey) => {
      const [used, cached] = (["amount", "cached"] as const).map((field) =>
        sumOf(tallies, { day, item: item.name, ownKey }, field),
      );
      const inUse = hasOwnKey(place, item) === ownKey && (ownKey || (place.sponsored && isOperators(item)));
      if (!used && !inUse) return [];
      const cap = new Budget(place, item, ownKey).caps.chat;
      const amount = `${figure(used ?? 0)}${cap ? ` / ${figure(cap)}` : ""}${item.unit === "seconds" ? " s" : ""}`;
      const remarks = [ownKey && say.ownKey, cached && say.cached(figure(cached))].filter(Boolean).join(", ");
      return `${labelIn(item.label, place.locale)}: ${amount}${remarks && ` (${remarks})`}`;
    }),
  );
}

function chart(tallies: Tally[], days: string[]): string {
  const amounts = days.map((day) => sumOf(tallies, { day, item: "tokens" }));
  const most = Math.max(1, ...amounts);
  const bar = (amount: number): string => "█".repeat(Math.ceil((amount / most) * BAR_WIDTH)).padEnd(BAR_WIDTH, "·");
  return amounts.map((amount, index) => `${days[index]?.slice(5)} ${bar(amount)} ${figure(amount)}`).join("\n");
}

/** One chat's use, as Markdown. */
export async function usageReport(place: Place, userId: number = ALL): Promise<string> {
  const { store, config } = place.runtime;
  const say = words[place.locale];
  const days = Array.from({ length: DAYS }, (_, index) => budgetDay(config.TIMEZONE, DAYS - 1 - index));
  const today = budgetDay(config.TIMEZONE);
  const tallies = await store.usage.since(budgetDay(config.TIMEZONE, DAYS - 1), place.chatId);
  const own = userId === ALL ? undefined : await store.usage.since(today, place.chatId, userId);
  return [
    `**${say.today(today, config.TIMEZONE)}**`,
    ...todayLines(place, tallies, today),
    ...(own ? [say.yours(figure(sumOf(own, { item: "tokens" })))] : []),
    `\n**${say.chart}**`,
    `\`\`\`\n${chart(tallies, days)}\n\`\`\``,
  ].join("\n");
}

import { DAY, HOUR, MINUTE, SECOND } from "skald-bot/plugin";
import type { Parts } from "./parts.ts";

/** From the largest down, as they are said. */
export const UNITS = ["year", "month", "week", "day", "hour", "minute", "second"] as const;
export type Unit = (typeof UNITS)[number];

const MONTHS: Partial<Record<Unit, number>> = { year: 12, month: 1 };
const LENGTHS: Partial<Record<Unit, number>> = { week: 7 * DAY, day: DAY, hour: HOUR, minute: MINUTE, second: SECOND };
const HALF_A_MONTH = 15 * DAY;

/** `amounts` follow the order of `UNITS`. */
export function delayOf(amounts: number[]): Parts {
  const sum = (sizes: typeof MONTHS): number =>
    UNITS.reduce((total, unit, index) => total + (amounts[index] ?? 0) * (sizes[unit] ?? 0), 0);
  const [months, ms] = [sum(MONTHS), Math.round(sum(LENGTHS))];
  if (months % 0.5 !== 0 || Number.isNaN(ms)) return { doubt: "unclear" };
  return { delay: { months: Math.floor(months), ms: ms + (months % 1 ? HALF_A_MONTH : 0) } };
}

export function repeatOf(amounts: number[]): Parts {
  const { delay } = delayOf(amounts);
  if (!delay || Boolean(delay.months) === Boolean(delay.ms)) return { doubt: "unclear" };
  const { months, ms } = delay;
  if (months) return { repeat: months % 12 ? { unit: "month", count: months } : { unit: "year", count: months / 12 } };
  // "Every 24 hours" counts from now, where "every day" has a time of day.
  const inHours = amounts.slice(UNITS.indexOf("hour")).some(Boolean);
  const sizes = inHours ? (["minute"] as const) : (["week", "day", "minute"] as const);
  const counts = sizes.map((unit) => ({ unit, count: ms / (LENGTHS[unit] ?? 1) }));
  const repeat = counts.find(({ count }) => Number.isInteger(count));
  return repeat ? { repeat } : { doubt: "unclear" };
}

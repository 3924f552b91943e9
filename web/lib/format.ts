import { locale } from "./locale.ts";
import type { Of } from "./types.ts";

type Money = Of<"usage">["total"]["money"];

export const NOTHING = "—";

export function count(value: number): string {
  return value.toLocaleString(locale);
}

/** 1.2M, or 120万. */
export function roughly(value: number): string {
  return value.toLocaleString(locale, { notation: "compact", maximumFractionDigits: 1 });
}

export function percent(part: number, whole: number): string {
  return whole ? (part / whole).toLocaleString(locale, { style: "percent" }) : NOTHING;
}

export function price(amount: number, currency: string): string {
  return amount.toLocaleString(locale, {
    style: "currency",
    currency,
    currencyDisplay: "narrowSymbol",
    maximumFractionDigits: amount < 0.1 ? 4 : 2,
  });
}

/** "≥" marks a sum of which some part has no known price. */
export function money(sums: Money): string {
  const all = sums.map(({ amount, currency }) => price(amount, currency)).join(" + ");
  return `${sums.some(({ partial }) => partial) ? "≥ " : ""}${all || NOTHING}`;
}

export function moment(at: number | string): string {
  const date = new Date(at);
  const year = date.getFullYear() === new Date().getFullYear() ? undefined : "numeric";
  return date.toLocaleString(locale, { year, month: "short", day: "numeric", hour: "2-digit", minute: "2-digit" });
}

export function clock(at: number | string): string {
  return new Date(at).toLocaleTimeString(locale, { hour12: false });
}

export function shortDay(day: string): string {
  return new Date(day).toLocaleDateString(locale, { month: "short", day: "numeric", timeZone: "UTC" });
}

export function duration(seconds: number): string {
  const [unit, size] =
    seconds < 60
      ? ["second", 1]
      : seconds < 3600
        ? ["minute", 60]
        : seconds < 172_800
          ? ["hour", 3600]
          : ["day", 86_400];
  return (seconds / size).toLocaleString(locale, { style: "unit", unit, maximumFractionDigits: size === 1 ? 1 : 0 });
}

export function fileSize(bytes: number): string {
  return bytes < 2 ** 20 ? `${Math.ceil(bytes / 2 ** 10)} KB` : `${count(Math.round(bytes / 2 ** 20))} MB`;
}

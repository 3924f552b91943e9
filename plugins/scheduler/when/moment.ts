import { momentOf } from "skald-bot/plugin";
import type { Parts } from "./parts.ts";

export interface Now {
  at: number;
  timezone: string;
  /** In that zone. */
  date: string;
  /** Milliseconds on the clock since that day began. */
  time: number;
}

/** What a clock shows `time` after the start of a day: `2027-03-28T07:45:00`. */
export function wallTime(date: string, time: number): string {
  return new Date(Date.parse(date) + time).toISOString().slice(0, 19);
}

export function momentOn(date: string, time: number, timezone: string, offset?: string): number {
  return offset ? Date.parse(wallTime(date, time) + offset) : momentOf(wallTime(date, time), timezone);
}

/** What is said of the day alone. */
export function dayParts(parts: Parts): Parts {
  return { ...parts, clock: undefined, part: undefined, offset: undefined, iso: undefined, repeat: undefined };
}

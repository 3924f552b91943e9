// Reads a time as people type it, in English or Chinese. Whatever could be read in two ways is a doubt, not a time.
import { DAY, localTime } from "skald-bot/plugin";
import type { Schedule } from "../repeat.ts";
import { addMonths, daysOf } from "./calendar.ts";
import { timesOf } from "./hours.ts";
import { dayParts, momentOn, type Now } from "./moment.ts";
import { type Doubt, type Parts, saysOnly, Unsure } from "./parts.ts";
import { readPhrase } from "./phrase.ts";
import { normalize } from "./scan.ts";
import { scheduleOf } from "./schedule.ts";

export { compileRules } from "./scan.ts";
export type { Doubt };

export interface When extends Schedule {
  /** The first, if it repeats. It may be in the past. */
  at: number;
  /** The words beside the time, as they were typed. */
  rest: string;
}

/** Beyond this, dates no longer have four-digit years. */
const MAX_DAYS = 1_000_000;

function once(parts: Parts, words: string, now: Now): number {
  const { delay, daysAhead, clock, offset } = parts;
  if (delay && saysOnly(parts, "delay")) {
    const start = delay.months ? momentOn(addMonths(now.date, delay.months), now.time, now.timezone) : now.at;
    return start + delay.ms;
  }
  if (offset && !clock) throw new Unsure("whichTime");
  const day = dayParts(parts);
  const today = offset
    ? new Date(now.at - Date.parse(`1970-01-01T00:00${offset}`)).toISOString().slice(0, 10)
    : now.date;
  const times = timesOf(parts, words, saysOnly(day) || daysAhead === 0 ? now.time : undefined);
  // Just after midnight, "1am at night" is still to come in the night that began yesterday.
  const isThisNight = saysOnly(day) || (daysAhead === 0 && parts.part === "night");
  const thisNight = times
    .filter((time) => isThisNight && time >= DAY)
    .map((time) => momentOn(today, time - DAY, now.timezone, offset));
  const moments = daysOf(day, today).flatMap((date) => times.map((time) => momentOn(date, time, now.timezone, offset)));
  const at = [...thisNight, ...moments].find((moment) => moment > now.at) ?? moments.at(-1);
  if (at === undefined) throw new Unsure("noSuch");
  if (at <= now.at && daysAhead === 0 && !clock) throw new Unsure("whichTime");
  return at;
}

function isOutOfRange({ delay, repeat, offset }: Parts): boolean {
  const days =
    (delay ? delay.months * 31 + delay.ms / DAY : 0) + (repeat && repeat.unit !== "minute" ? repeat.count * 366 : 0);
  return days > MAX_DAYS || (offset !== undefined && !/^[+-](0\d|1[0-4]):[0-5]\d$/.test(offset));
}

export function readWhen(text: string, at: number, timezone: string): When | { doubt: Doubt } {
  const { date, iso } = localTime(at, timezone);
  const now = { at, timezone, date, time: Date.parse(`1970-01-01T${iso.slice(11, 19)}Z`) };
  try {
    const { parts, words: rest } = readPhrase(text);
    if (isOutOfRange(parts)) throw new Unsure("noSuch");
    const words = normalize(rest);
    return { ...(parts.repeat ? scheduleOf(parts.repeat, parts, words, now) : { at: once(parts, words, now) }), rest };
  } catch (error) {
    if (error instanceof Unsure) return { doubt: error.doubt };
    throw error;
  }
}

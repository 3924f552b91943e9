// Turns a repeat into a cron pattern where one can say it, and otherwise into steps from a first time.
import { DAY, HOUR, localTime, MINUTE } from "skald-bot/plugin";
import { nextDue, nextRun, type Schedule, type Steps } from "../repeat.ts";
import { daysOf } from "./calendar.ts";
import { timesOf } from "./hours.ts";
import { dayParts, momentOn, type Now, wallTime } from "./moment.ts";
import { type Interval, LAST, type Parts, saysOnly, Unsure } from "./parts.ts";

type Scheduled = Schedule & { at: number };

const SHORTEST_MONTH = 28;

function stepsOf({ unit, count }: Interval, from: string): Steps {
  if (unit === "week") return { unit: "day", count: 7 * count, from };
  return unit === "year" ? { unit: "month", count: 12 * count, from } : { unit, count, from };
}

/** The last three fields of a cron pattern. */
function cronDays({ unit }: Interval, parts: Parts): string {
  const { weekdays, nth, month, day } = parts;
  const weekday = [...new Set(weekdays?.map((each) => each % 7))].join();
  const dayOfMonth = day === LAST ? "L" : day;
  if (unit === "day" && saysOnly(parts)) return "* * *";
  if ((unit === "week" || (unit === "day" && weekday.includes(","))) && weekday && saysOnly(parts, "weekdays"))
    return `* * ${weekday}`;
  if (unit === "month" && nth && nth < 5 && saysOnly(parts, "nth", "weekdays"))
    return `* * ${weekday}#${nth === LAST ? "L" : nth}`;
  if (unit === "month" && day && saysOnly(parts, "day")) {
    if (day > SHORTEST_MONTH) throw new Unsure("shortMonths");
    return `${dayOfMonth} * *`;
  }
  if (unit === "year" && day && month && saysOnly(parts, "day", "month")) return `${dayOfMonth} ${month} *`;
  throw new Unsure("whichDay");
}

function due(schedule: Schedule, at: number | undefined): Scheduled {
  if (at === undefined) throw new Unsure("noSuch");
  return { ...schedule, at };
}

export function scheduleOf(repeat: Interval, parts: Parts, words: string, now: Now): Scheduled {
  const { timezone } = now;
  const isDaily = repeat.unit === "day" && repeat.count === 1;
  if (saysOnly(parts, "repeat") && !isDaily) {
    const from = repeat.unit === "minute" ? localTime(now.at, timezone).iso : wallTime(now.date, now.time);
    const every = stepsOf(repeat, from);
    return due({ every }, nextDue({ every }, timezone, now.at));
  }
  const isForeign = parts.offset && !localTime(now.at, timezone).iso.endsWith(parts.offset);
  if (repeat.unit === "minute" || parts.delay || isForeign) throw new Unsure("unclear");

  const [time = 0] = timesOf(parts, words);
  const day = { ...dayParts(parts), starting: undefined };
  // Is "every Friday at midnight" on Friday or on Saturday?
  if (time % MINUTE || time < 0 || (time >= DAY && !isDaily)) throw new Unsure("whichTime");
  if (repeat.count === 1 && !parts.starting) {
    // It refuses a day that no year has.
    if (day.day !== undefined) daysOf(day, now.date);
    const cron = `${(time % HOUR) / MINUTE} ${Math.floor((time % DAY) / HOUR)} ${cronDays(repeat, day)}`;
    return due({ cron }, nextRun(cron, timezone, now.at));
  }
  const isAnchored =
    parts.starting || (repeat.unit === "day" ? saysOnly(day) : repeat.unit === "week" ? day.weekdays : day.day);
  if (!isAnchored || day.nth || (day.day === LAST && repeat.unit === "month")) throw new Unsure("whichDay");
  const first = daysOf(day, now.date).find((date) => momentOn(date, time, timezone) > now.at);
  if (!first) throw new Unsure("whichDay");
  return { at: momentOn(first, time, timezone), every: stepsOf(repeat, wallTime(first, time)) };
}

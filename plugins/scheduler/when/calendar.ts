// Which day a phrase means. Days are written 2027-03-28, and have no time zone.
import { DAY } from "skald-bot/plugin";
import { LAST, type Parts, saysOnly, Unsure } from "./parts.ts";

/** Far enough to find any 29 February. */
const YEARS_SEARCHED = 9;

const written = (utc: number): string => new Date(utc).toISOString().slice(0, 10);
const fieldsOf = (date: string): [number, number, number] => [
  Number(date.slice(0, 4)),
  Number(date.slice(5, 7)),
  Number(date.slice(8, 10)),
];
const weekdayOf = (date: string): number => new Date(date).getUTCDay() || 7;

export function addDays(date: string, days: number): string {
  return written(Date.parse(date) + days * DAY);
}

/** Undefined if the month has no such day. Months past 12 run on into later years. */
function dayIn(year: number, month: number, day: number): string | undefined {
  const length = new Date(Date.UTC(year, month, 0)).getUTCDate();
  if (day === LAST) return written(Date.UTC(year, month - 1, length));
  return Number.isInteger(day) && day >= 1 && day <= length ? written(Date.UTC(year, month - 1, day)) : undefined;
}

/** A month after 31 January is the last day of February. */
export function addMonths(date: string, months: number): string {
  const [year, month, day] = fieldsOf(date);
  return dayIn(year, month + months, day) ?? written(Date.UTC(year, month + months, 0));
}

function datesOf({ year, yearsAhead, month, monthsAhead, day = 0 }: Parts, today: string): string[] {
  const [thisYear, thisMonth] = fieldsOf(today);
  const named = year ?? (yearsAhead === undefined ? undefined : thisYear + yearsAhead);
  if (month === undefined ? named !== undefined : monthsAhead !== undefined) throw new Unsure("whichDay");
  if ((month !== undefined && !(month >= 1 && month <= 12)) || !((named ?? thisYear) >= 1970 && (named ?? 0) <= 9999))
    throw new Unsure("noSuch");
  const isFixed = named !== undefined || monthsAhead !== undefined;
  const dates = Array.from({ length: isFixed ? 1 : YEARS_SEARCHED }, (_, step) =>
    month === undefined
      ? dayIn(thisYear, thisMonth + (monthsAhead ?? step), day)
      : dayIn(named ?? thisYear + step, month, day),
  ).filter((date) => date !== undefined);
  if (isFixed) return dates;
  // Today's date, once its hour has passed, is more likely a slip than a wish for next year.
  return dates.filter((date) => date >= today).slice(0, month === undefined ? 2 : 1);
}

function weekdayDates(weekday: number, { weeksAhead, next }: Parts, today: string): string[] {
  const inThisWeek = weekday - weekdayOf(today);
  if (weeksAhead !== undefined) return [addDays(today, inThisWeek + 7 * weeksAhead)];
  const coming = addDays(today, (inThisWeek + 7) % 7);
  if (!next) return [coming, addDays(coming, 7)];
  // While this week's is still to come, people disagree on "next Friday". For many, Sunday starts the week.
  if (inThisWeek > 0 || (inThisWeek < 0 && weekdayOf(today) === 7)) throw new Unsure("whichDay");
  return [addDays(today, inThisWeek + 7)];
}

function nthWeekdays(nth: number, weekday: number, { monthsAhead }: Parts, today: string): string[] {
  const [year, month] = fieldsOf(today);
  return (monthsAhead === undefined ? [0, 1] : [monthsAhead]).flatMap((step) =>
    Array.from({ length: 7 }, (_, day) =>
      nth === LAST ? written(Date.UTC(year, month + step, -day)) : dayIn(year, month + step, 7 * (nth - 1) + day + 1),
    ).filter((date): date is string => date !== undefined && weekdayOf(date) === weekday),
  );
}

/** The days that may be meant, soonest first. `parts` holds nothing about the time of day. */
export function daysOf(parts: Parts, today: string): string[] {
  const { delay, daysAhead, weekdays = [], nth, day } = parts;
  const [weekday] = weekdays;
  // A weekday beside a date has to agree with it.
  const agreeing = (dates: string[]): string[] => {
    if (!dates[0]) throw new Unsure("noSuch");
    if (weekday && weekday !== weekdayOf(dates[0])) throw new Unsure("whichDay");
    return weekday ? [dates[0]] : dates;
  };
  if (weekdays.length > 1) throw new Unsure("whichDay");
  if (saysOnly(parts)) return [today, addDays(today, 1)];
  if (delay && delay.ms % DAY === 0 && saysOnly(parts, "delay"))
    return [addDays(addMonths(today, delay.months), delay.ms / DAY)];
  if (daysAhead !== undefined && saysOnly(parts, "daysAhead", "weekdays")) return agreeing([addDays(today, daysAhead)]);
  if (day !== undefined && saysOnly(parts, "day", "month", "monthsAhead", "year", "yearsAhead", "weekdays", "next"))
    return agreeing(datesOf(parts, today));
  if (weekday && saysOnly(parts, "weekdays", "weeksAhead", "next")) return weekdayDates(weekday, parts, today);
  if (weekday && nth && saysOnly(parts, "weekdays", "nth", "monthsAhead"))
    return nthWeekdays(nth, weekday, parts, today);
  throw new Unsure(delay ? "unclear" : "whichDay");
}

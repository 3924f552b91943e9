// Dates as index terms, so that "in May" or "上周" finds what was said then.
import { DAY, localTime } from "skald-bot/plugin";
import { inOneScript } from "./scripts.ts";

const MONTHS = "january february march april may june july august september october november december".split(" ");
const HAN_MONTHS = "一 二 三 四 五 六 七 八 九 十 十一 十二".split(" ");
const [YEAR, MONTH] = [String.raw`(?<year>(?:19|20)\d\d)`, `(?<month>${MONTHS.join("|")})`];
const DAY_OF_MONTH = String.raw`(?<day>\d\d?)(?:st|nd|rd|th)?\b`;

/** The fullest first. */
const WRITTEN_DATES = [
  String.raw`\b${YEAR}[-/.](?<month>\d\d?)(?:[-/.](?<day>\d\d?))?\b`,
  String.raw`(?:${YEAR} ?年 ?)?(?<month>\d\d?|十[一二]?|[一二三四五六七八九]) ?月份?(?: ?(?<day>\d\d?) ?[日号])?`,
  String.raw`\b${DAY_OF_MONTH} (?:of )?${MONTH}\b(?:,? ?${YEAR})?`,
  String.raw`\b${MONTH} ${DAY_OF_MONTH}(?:,? ?${YEAR})?`,
  String.raw`\b${MONTH},? (?:of )?${YEAR}`,
  String.raw`(?<=\b(?:in|of|last|during|since|early|late) )${MONTH}\b`,
].map((pattern) => new RegExp(pattern));
/** Spares most messages the patterns above. */
const MAY_HOLD_DATE = new RegExp(String.raw`月|\d{4}[-/.]\d|${MONTHS.join("|")}`);

/** Each with the days that it may mean, counted back from today. */
const RELATIVE_DATES: [pattern: RegExp, nearest: number, farthest: number][] = [
  [/day before yesterday|前天/, 2, 2],
  [/yesterday|last night|昨天|昨晚/, 1, 1],
  [/last week|上个?(?:周|星期|礼拜)/, 3, 13],
];
const LAST_MONTH = /last month|上个?月/;
/** People tell of a day in the days that follow it. */
const DAYS_OF_TELLING = 4;
const MAX_DATES = 3;

function daysFrom(first: number, count: number): string[] {
  return Array.from({ length: count }, (_, day) => `#${new Date(first + day * DAY).toISOString().slice(0, 10)}`);
}

/** The day and the month, each with and without its year. */
export function dateTermsOf(at: number, timezone: string): string[] {
  const { date } = localTime(at, timezone);
  return [date, date.slice(0, 7), date.slice(5), date.slice(5, 7)].map((part) => `#${part}`);
}

/** A message of those times holds one of these terms. */
export interface Period {
  days: string[];
  /** Those that are named, with or without a day. */
  months: string[];
}

export interface NamedDates extends Period {
  /** The text without them. */
  rest: string;
}

function periodOf({ year, month: name = "", day }: Record<string, string | undefined>): Period {
  const number = MONTHS.indexOf(name) + 1 || HAN_MONTHS.indexOf(name) + 1 || name;
  const month = [year, String(number).padStart(2, "0")].filter(Boolean).join("-");
  if (!day) return { days: [], months: [`#${month}`] };
  const date = `${month}-${day.padStart(2, "0")}`;
  // Any leap year will do to count the days on.
  const start = Date.parse(year ? date : `2000-${date}`);
  const days = Number.isNaN(start) ? [] : daysFrom(start, DAYS_OF_TELLING);
  return { days: year ? days : days.map((term) => `#${term.slice(-5)}`), months: [`#${month}`] };
}

/** Those that are written out, so that "7 May" also finds what was said of that day beforehand. */
export function dateTermsIn(plain: string): string[] {
  if (!MAY_HOLD_DATE.test(plain)) return [];
  const parts = WRITTEN_DATES.map((pattern) => pattern.exec(plain)?.groups).find(Boolean);
  const { days, months } = parts ? periodOf({ ...parts, year: undefined }) : { days: [], months: [] };
  const terms = [...days.slice(0, 1), ...months];
  return parts?.year ? terms.flatMap((term) => [term, `#${parts.year}-${term.slice(1)}`]) : terms;
}

export function datesIn(written: string, now: number, timezone: string): NamedDates {
  let rest = inOneScript(written.normalize("NFKC").toLowerCase());
  const periods: Period[] = [];
  function take(pattern: RegExp, read: (parts: Record<string, string | undefined>) => Period): void {
    for (let found = pattern.exec(rest); found && periods.length < MAX_DATES; found = pattern.exec(rest)) {
      periods.push(read(found.groups ?? {}));
      rest = rest.replace(pattern, " ");
    }
  }
  for (const pattern of WRITTEN_DATES) take(pattern, periodOf);
  const today = localTime(now, timezone).date;
  for (const [pattern, nearest, farthest] of RELATIVE_DATES) {
    take(pattern, () => ({ days: daysFrom(Date.parse(today) - farthest * DAY, farthest - nearest + 1), months: [] }));
  }
  const lastMonth = new Date(Date.parse(today.slice(0, 7)) - DAY).toISOString().slice(0, 7);
  take(LAST_MONTH, () => ({ days: [], months: [`#${lastMonth}`] }));
  const all = (unit: keyof Period): string[] => [...new Set(periods.flatMap((period) => period[unit]))];
  return { days: all("days"), months: all("months"), rest };
}

// Dates as index terms, so that "in May" or "上周" finds what was said then.
import { DAY, localTime } from "skald-bot/plugin";

const MONTHS = "january february march april may june july august september october november december".split(" ");
const HAN_MONTHS = "一 二 三 四 五 六 七 八 九 十 十一 十二".split(" ");
const [YEAR, MONTH] = [String.raw`(?<year>(?:19|20)\d\d)`, `(?<month>${MONTHS.join("|")})`];
const DAY_OF_MONTH = String.raw`(?<day>\d\d?)(?:st|nd|rd|th)?\b`;

/** The first that matches counts. */
const WRITTEN_DATES = [
  String.raw`\b${YEAR}[-/.](?<month>\d\d?)(?:[-/.](?<day>\d\d?))?\b`,
  String.raw`(?:${YEAR} ?年 ?)?(?<month>\d\d?|十[一二]?|[一二三四五六七八九]) ?月份?(?: ?(?<day>\d\d?) ?[日号])?`,
  String.raw`\b${DAY_OF_MONTH} (?:of )?${MONTH}\b(?:,? ?${YEAR})?`,
  String.raw`\b${MONTH} ${DAY_OF_MONTH}(?:,? ?${YEAR})?`,
  String.raw`\b${MONTH},? (?:of )?${YEAR}`,
  String.raw`(?<=\b(?:in|of|last|during|since|early|late) )${MONTH}\b`,
].map((pattern) => new RegExp(pattern));

/** Each with the days that it may mean, counted back from today. */
const RELATIVE_DATES: [pattern: RegExp, nearest: number, farthest: number][] = [
  [/day before yesterday|前天/, 2, 2],
  [/yesterday|last night|昨天|昨晚/, 1, 1],
  [/last week|上个?(?:周|星期|礼拜)/, 3, 13],
];
const LAST_MONTH = /last month|上个?月/;
/** People tell of a day in the days that follow it. */
const DAYS_OF_TELLING = 4;

function daysFrom(first: number, count: number): string[] {
  return Array.from({ length: count }, (_, day) => `#${new Date(first + day * DAY).toISOString().slice(0, 10)}`);
}

/** The day and the month, each with and without its year. */
export function dateTermsOf(at: number, timezone: string): string[] {
  const { date } = localTime(at, timezone);
  return [date, date.slice(0, 7), date.slice(5), date.slice(5, 7)].map((part) => `#${part}`);
}

export interface NamedDate {
  /** Sets of terms, from the narrowest period to the widest. A message of a period holds one term of its set. */
  periods: string[][];
  /** The text without the date. */
  rest: string;
}

function periodsOf({ year, month: name = "", day }: Record<string, string | undefined>): string[][] {
  const number = MONTHS.indexOf(name) + 1 || HAN_MONTHS.indexOf(name) + 1 || name;
  const month = [year, String(number).padStart(2, "0")].filter(Boolean).join("-");
  if (!day) return [[`#${month}`]];
  const date = `${month}-${day.padStart(2, "0")}`;
  const start = year ? Date.parse(date) : NaN;
  return [Number.isNaN(start) ? [`#${date}`] : daysFrom(start, DAYS_OF_TELLING), [`#${month}`]];
}

export function dateIn(written: string, now: number, timezone: string): NamedDate {
  const text = written.normalize("NFKC").toLowerCase();
  for (const pattern of WRITTEN_DATES) {
    const parts = pattern.exec(text)?.groups;
    if (parts) return { periods: periodsOf(parts), rest: text.replace(pattern, " ") };
  }
  const today = localTime(now, timezone).date;
  for (const [pattern, nearest, farthest] of RELATIVE_DATES) {
    if (!pattern.test(text)) continue;
    const days = daysFrom(Date.parse(today) - farthest * DAY, farthest - nearest + 1);
    return { periods: [days], rest: text.replace(pattern, " ") };
  }
  if (!LAST_MONTH.test(text)) return { periods: [], rest: text };
  const month = new Date(Date.parse(today.slice(0, 7)) - DAY).toISOString().slice(0, 7);
  return { periods: [[`#${month}`]], rest: text.replace(LAST_MONTH, " ") };
}

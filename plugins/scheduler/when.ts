// Reads a time as people type it, in English or Chinese: 30m, 18:30, 2027-01-05 9:00, 明天下午3点半.
import { DAY, HOUR, localTime, MINUTE, momentOf, SECOND } from "skald-bot/plugin";

export interface When {
  at: number;
  /** The words after the time, exactly as written. */
  rest: string;
}

const NUMBER = String.raw`\d+(?:\.\d+)?|[零一二两三四五六七八九十]{1,3}`;
const UNITS: [names: string, ms: number][] = [
  ["seconds?|secs?|s|秒钟?", SECOND],
  ["minutes?|mins?|m|分钟?", MINUTE],
  ["hours?|hrs?|h|小时|钟头", HOUR],
  ["days?|d|天", DAY],
  ["weeks?|w|周|星期", 7 * DAY],
];
const DELAY = String.raw`(${NUMBER}|半)\s*个?(半)?\s*(?:${UNITS.map(([names]) => `(${names})`).join("|")})(?![a-z])`;
const DAYS_AHEAD: Record<string, number> = {
  today: 0,
  tomorrow: 1,
  今天: 0,
  今晚: 0,
  明天: 1,
  明晚: 1,
  明早: 1,
  后天: 2,
};
const PARTS_OF_AN_HOUR: Record<string, number> = { 一刻: 15, 半: 30, 三刻: 45 };
const DEFAULT_CLOCK = "09:00:00";

function numberOf(text: string): number {
  if (text === "半") return 0.5;
  if (/^\d/.test(text)) return Number(text);
  const digit = (character = "零"): number => "零一二三四五六七八九".indexOf(character.replace("两", "二").slice(-1));
  const [tens, ones] = text.split("十");
  return ones === undefined ? digit(tens) : 10 * digit(tens || "一") + digit(ones || undefined);
}

const twoDigits = (value: number | string): string => String(value).padStart(2, "0");

function daysAfter(date: string, days: number): string {
  return new Date(Date.parse(date) + days * DAY).toISOString().slice(0, 10);
}

class Reader {
  readonly #text: string;
  position = 0;

  constructor(text: string) {
    // Full-width characters become plain ones of the same length, so that positions still fit the original.
    this.#text = text.replace(/[！-～]/g, (wide) => String.fromCharCode(wide.charCodeAt(0) - 0xfee0));
  }

  /** Reads past a pattern and returns its groups, or stays where it is. */
  take(pattern: string): (string | undefined)[] | undefined {
    const sticky = new RegExp(String.raw`\s*(?:${pattern})`, "iy");
    sticky.lastIndex = this.position;
    const match = sticky.exec(this.#text);
    if (match) this.position = sticky.lastIndex;
    return match?.slice(1);
  }
}

function readDelay(reader: Reader): number | undefined {
  let [total, smallest] = [0, UNITS.length];
  for (;;) {
    const start = reader.position;
    const [amount, andAHalf, ...units] = reader.take(DELAY) ?? [];
    const unit = units.findIndex(Boolean);
    // After a space, "30m 5 minutes of stretching" is a delay and then words.
    if (!amount || unit >= smallest) {
      reader.position = start;
      return smallest === UNITS.length ? undefined : total;
    }
    total += (numberOf(amount) + (andAHalf ? 0.5 : 0)) * (UNITS[unit]?.[1] ?? 0);
    smallest = unit;
  }
}

function readDate(reader: Reader, today: string): { date: string; evening?: boolean } | undefined {
  const [word] = reader.take(`(${Object.keys(DAYS_AHEAD).join("|")})(?![a-z])`) ?? [];
  if (word) return { date: daysAfter(today, DAYS_AHEAD[word.toLowerCase()] ?? 0), evening: word.endsWith("晚") };
  // Without a year in front, 01/02 could be either of two days.
  const [year, month, day] =
    reader.take(String.raw`(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?!\d)(?:T(?=\d))?`) ??
    reader.take(String.raw`(?:(\d{4})年)?(\d\d?)月(\d\d?)[日号]`) ??
    [];
  if (!month || !day) return undefined;
  const inYear = (number: number): string => `${number}-${twoDigits(month)}-${twoDigits(day)}`;
  const thisYear = Number(year ?? today.slice(0, 4));
  return { date: inYear(year || inYear(thisYear) >= today ? thisYear : thisYear + 1) };
}

/** `HH:MM:SS`, not yet checked for range. A "+" in front marks the small hours after an evening. */
function readClock(reader: Reader, evening = false): string | undefined {
  const start = reader.position;
  const [period = evening ? "晚上" : ""] = reader.take("at(?= )|(凌晨|早上|上午|中午|下午|傍晚|晚上)") ?? [];
  const [hours, minutes = "0", seconds = "0"] =
    reader.take(String.raw`(\d\d?):(\d\d)(?::(\d\d)(?:\.\d+)?)?(?![\d:])`) ??
    reader.take(
      String.raw`(${NUMBER})[点时]钟?(半|[一三]刻|\d\d?(?!\d)|(?:${NUMBER})(?=[分\s,]|$)|[二三四五]?十五?)?分?`,
    ) ??
    reader.take(String.raw`(\d\d?)(?=\s*[ap]m\b)`) ??
    [];
  if (!hours) {
    reader.position = start;
    return undefined;
  }
  let hour = numberOf(hours);
  const half = hour <= 12 ? reader.take(String.raw`([ap])m\b`)?.[0]?.toLowerCase() : undefined;
  const afterMidnight = period === "晚上" && (hour === 12 || hour < 5);
  if (afterMidnight) hour %= 12;
  else if (hour === 12 && (half === "a" || period === "凌晨")) hour = 0;
  else if (hour < 12 && (half === "p" || /下午|晚/.test(period) || (period === "中午" && hour < 6))) hour += 12;
  return (
    (afterMidnight ? "+" : "") +
    [hour, PARTS_OF_AN_HOUR[minutes] ?? numberOf(minutes), seconds].map(twoDigits).join(":")
  );
}

function exists(date: string, clock: string): boolean {
  // Date.parse lets 31 February run over into March.
  return !Number.isNaN(Date.parse(`${date}T${clock}Z`)) && daysAfter(date, 0) === date;
}

function readMoment(reader: Reader, now: number, timezone: string): number | undefined {
  const today = localTime(now, timezone).date;
  const day = readDate(reader, today);
  const written = readClock(reader, day?.evening) ?? (day && !day.evening ? DEFAULT_CLOCK : undefined);
  if (!written || !exists(day?.date ?? today, DEFAULT_CLOCK)) return undefined;
  const isNextDay = written.startsWith("+");
  const clock = written.replace("+", "");
  const date = day ? daysAfter(day.date, isNextDay ? 1 : 0) : today;
  if (!exists(date, clock)) return undefined;
  const [offset] = reader.take(String.raw`(?<=\d)(Z\b|[+-]\d\d:?\d\d)`) ?? [];
  const on = (when: string): number =>
    offset ? Date.parse(`${when}T${clock}${offset.toUpperCase()}`) : momentOf(`${when}T${clock}`, timezone);
  return day || on(date) > now ? on(date) : on(daysAfter(date, 1));
}

/** Undefined unless the text starts with a time. A time of day alone means the next one, and a date alone 09:00. */
export function readWhen(text: string, now: number, timezone: string): When | undefined {
  const reader = new Reader(text);
  reader.take("(?:me )?(?:in|on)(?= )|me(?= )");
  const delay = readDelay(reader);
  if (delay !== undefined) reader.take(String.raw`(?<!\s)[以之]?后|[以之]?后(?=[\s,:])`);
  const at = delay === undefined ? readMoment(reader, now, timezone) : now + Math.round(delay);
  reader.take(String.raw`(?<!\s)[,:]`);
  return at === undefined || Number.isNaN(at) ? undefined : { at, rest: text.slice(reader.position).trim() };
}

// Spans and times of day as people type them. Whatever is not wholly understood is undefined.
import {
  CHINESE_NUMBER,
  chineseNumber,
  DAY,
  ENGLISH_NUMBER,
  englishNumber,
  HOUR,
  localTime,
  MINUTE,
  oneLine,
  startOfDay,
} from "skald-bot/plugin";

const MAX_CHARS = 60;
const SIMPLIFIED: Record<string, string> = {
  時: "时",
  個: "个",
  兩: "两",
  鐘: "钟",
  點: "点",
  週: "周",
  過: "过",
  內: "内",
};

function folded(typed: string): string {
  if (typed.length > MAX_CHARS) return "";
  return oneLine(typed.normalize("NFKC").replace(/\p{Cf}/gu, ""))
    .toLowerCase()
    .replace(/./g, (character) => SIMPLIFIED[character] ?? character)
    .replace(/ ?(\p{sc=Han}) ?/gu, "$1")
    .replace(/[.。!?]$/, "");
}

const UNITS: [names: string, length: number][] = [
  ["minutes?|mins?|m|分钟|分", MINUTE],
  ["hours?|hrs?|h|小时|钟头", HOUR],
  ["days?|d|天", DAY],
  ["weeks?|w|周|星期|礼拜", 7 * DAY],
];
const UNIT = UNITS.map(([names]) => `(${names})`).join("|");
const AMOUNT = new RegExp(
  `(?:(${CHINESE_NUMBER})|(${ENGLISH_NUMBER})|(an? )|(?=半))(?:个)?(半个?)? ?(?:${UNIT})(?![a-z])(半)?(?: and |,? ?)`,
  "gy",
);
const DAYS_AGO = [/^(today|今天|今日)$/, /^(yesterday|昨天|昨日)$/, /^前天$/];

function lengthOf(text: string): number | undefined {
  const bare = text
    .replace(/^(the )?(last|past) (?=(hour|day|week)$)/, "1")
    .replace(/^(the )?(last|past) |^(最近|过去|近)|(以?内| ago)$/g, "")
    .replace("half an hour", "30m");
  let [length, read] = [0, 0];
  for (const [whole, figures, words, article, halfBefore, ...rest] of bare.matchAll(AMOUNT)) {
    const count = figures ? chineseNumber(figures) : words ? englishNumber(words) : article ? 1 : 0;
    const [, unit = NaN] = UNITS[rest.findIndex(Boolean)] ?? [];
    length += (count + (halfBefore || rest[UNITS.length] ? 0.5 : 0)) * unit;
    read += whole.length;
  }
  return read === bare.length && length > 0 ? length : undefined;
}

/** The date so many days after another, both as `2027-03-28`. */
export function dayAfter(date: string, days: number): string {
  return new Date(Date.parse(date) + days * DAY).toISOString().slice(0, 10);
}

/** Without `to` the span reaches the present. */
export function readSpan(typed: string, now: number, timezone: string): { from: number; to?: number } | undefined {
  const text = folded(typed);
  const day = text.replace(/^(since |从)|以来$/g, "");
  const ago = DAYS_AGO.findIndex((names) => names.test(day));
  if (ago < 0) {
    const length = lengthOf(text);
    return length === undefined ? undefined : { from: Math.max(0, now - length) };
  }
  const start = (days: number): number => startOfDay(dayAfter(localTime(now, timezone).date, days), timezone);
  return ago && day === text ? { from: start(-ago), to: start(1 - ago) } : { from: start(-ago) };
}

/** The hours that each part of the day can mean, from the first to the last. Past 24 is after midnight. */
const PERIODS: [names: RegExp, first: number, last: number][] = [
  [/^a\.?m$/, 0, 11],
  [/^p\.?m$/, 12, 23],
  [/^(凌晨|半夜)$/, 0, 6],
  [/^(早上|早晨|清晨|上午|早)$/, 1, 11],
  [/^中午$/, 11, 14],
  [/^(下午|傍晚)$/, 12, 19],
  [/^(晚上|夜里|晚)$/, 17, 27],
];
const NAMED_TIMES = new Map(Object.entries({ noon: "12:00", 中午: "12:00", midnight: "00:00", 午夜: "00:00" }));
const QUARTERS = new Map(Object.entries({ 半: 30, 一刻: 15, 三刻: 45 }));
const CLOCK = new RegExp(
  `^([凌半早清上中下傍晚夜][晨夜上午晚里]?)?(\\d\\d?|[零一二两三四五六七八九十]{1,3})` +
    `(?:[:.](\\d\\d)|[点时](?:[整钟]|(半|[一三]刻)|(${CHINESE_NUMBER})分?)?)? ?([ap]\\.?m)?$`,
);

function hourIn(period: string, hour: number): number | undefined {
  const [, first = 0, last = -1] = PERIODS.find(([names]) => names.test(period)) ?? [];
  const meanings = hour > 12 ? [hour] : [hour % 12, (hour % 12) + 12, (hour % 12) + 24];
  return meanings.find((meant) => meant >= first && meant <= last);
}

/** As `21:00`. A bare `9` or `9点` could be morning or evening, and so is not understood. */
export function readTimeOfDay(typed: string): string | undefined {
  const text = folded(typed).replace(/^((daily|every day) )?(at )?(每[天日]|每(?=[早晚]))?/, "");
  const [, before, hours, figures, quarter = "", minutes, after] = CLOCK.exec(text) ?? [];
  if (!hours || (before && after)) return NAMED_TIMES.get(text);
  const period = before ?? after;
  const written = chineseNumber(hours);
  if (!period && !figures && written >= 1 && written <= 12) return undefined;
  const hour = period ? hourIn(period, written) : written;
  const minute = QUARTERS.get(quarter) ?? chineseNumber(figures ?? minutes ?? "0");
  if (hour === undefined || !Number.isInteger(hour + minute) || minute > 59) return undefined;
  if (!period && hour * 60 + minute > 24 * 60) return undefined;
  return [hour % 24, minute].map((part) => String(part).padStart(2, "0")).join(":");
}

export function meansOff(typed: string): boolean {
  return /^(off|stop|disable|关闭?|關閉?|停止|取消)$/.test(folded(typed));
}

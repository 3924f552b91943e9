// The pieces of a Chinese time. Traditional characters have been made simplified by now.

import { chineseNumber, CHINESE_NUMBER as NUMBER } from "skald-bot/plugin";
import { clockOf } from "./figures.ts";
import {
  DAILY,
  LAST,
  MONTHLY,
  type PartOfDay,
  type Parts,
  type Rule,
  rule,
  saysOnly,
  WEEKEND,
  WEEKLY,
  WORKDAYS,
  weekdaysBetween,
} from "./parts.ts";
import { delayOf, repeatOf, UNITS, type Unit } from "./units.ts";

const WEEK = "(?:周|星期|礼拜)";
const UNIT_NAMES: Record<Unit, string> = {
  year: "年",
  // 3月 is March.
  month: "(?<=[个半] ?)月",
  week: WEEK,
  day: "天",
  hour: "小时|钟头|(?<=个半?)钟|h(?![a-z])",
  minute: "分钟?|刻钟|(?:min|m)(?![a-z])",
  second: "秒钟?",
};
/** One group for each unit. */
const SPAN = UNITS.map(
  (unit) => `(?: ?[零又]?((?:${NUMBER}|半) ?个?半? ?(?:${UNIT_NAMES[unit]})(?:半(?!个?[小钟分天月])钟?)?))?`,
).join("");
const LEADING_NUMBER = new RegExp(`^${NUMBER}`);

function amountOf(text: string): number {
  const whole = LEADING_NUMBER.exec(text)?.[0];
  return ((whole ? chineseNumber(whole) : 0) + (text.includes("半") ? 0.5 : 0)) * (text.includes("刻") ? 15 : 1);
}

const delay = (spans: string[]): Parts | undefined => (spans.some(Boolean) ? delayOf(spans.map(amountOf)) : undefined);

const delays: Rule[] = [
  // After a space, 后 may start a word: 30m 后台重启.
  rule(`(?:再?过)?${SPAN}(?:[以之过]?后| [以之]?后(?=[\\s,:]|提醒|$))`, delay),
  rule(`(?:再?过|再?等)${SPAN}`, (spans, { leads }) => (leads ? delay(spans) : undefined)),
  rule(`(?!\\d{4}年)${SPAN}`, (spans, { leads, said }) => (leads && saysOnly(said) ? delay(spans) : undefined)),
];

const DAYS_AHEAD: Record<string, number> = { 今: 0, 明: 1, 后: 2, 大后: 3, 大大后: 4 };
const WHICH = "(下下|下一?|这一?|本|上)个?";
const AHEAD: Record<string, number> = { 下下: 2, 下: 1, 这: 0, 本: 0, 上: -1 };
const ahead = (which = ""): number | undefined => AHEAD[which.replace("一", "")];
/** Not the start of 一起, 三次, 3点 and the like. */
const WEEKDAY = String.raw`(?:(?:一(?![起定下直共])|[二三四五六日天]|[1-7](?![\d:]))(?![点次个遍]))`;
/** 一三五 needs no marks between its days, but then must not run on into a word: 每周五日报. */
const WEEKDAY_LIST = String.raw`${WEEKDAY}(?:${WEEKDAY}{1,6}(?=[\s\d,的早上中下晚七八九十提]|$)|(?:(?: ?[、,和与及到至~/-] ?每?${WEEK}?| ?${WEEK})${WEEKDAY}){0,6})`;
const DAY_OF_MONTH = `(${NUMBER}) ?[日号](?![线楼门馆厅房床位车桌院机店口]|会议室|电池)`;
const MONTH_END = "(?:底|末|的?最后一[天日])";

const weekdayOf = (name = ""): number => (/[日天]/.test(name) ? 7 : chineseNumber(name));

function weekdaysOf(list = ""): number[] {
  const bare = list.replace(/[^一二三四五六日天\d到至~-]/g, "");
  return [...bare.matchAll(/(.)(?:[到至~-](.))?/g)].flatMap(([, first, last = first]) =>
    weekdaysBetween(weekdayOf(first), weekdayOf(last)),
  );
}

const days: Rule[] = [
  rule("(今|明|大{0,2}后)(?:天|日|儿个?)", ([day = ""]) => ({ daysAhead: DAYS_AHEAD[day] })),
  rule("(今|明)(早上?|晨|晚上?|夜)", ([day = "", part = ""]) => ({
    daysAhead: DAYS_AHEAD[day],
    part: /[早晨]/.test(part) ? "early" : "night",
  })),
  rule(`(?:${WHICH})?${WEEK}(${WEEKDAY_LIST})`, ([which, list]) => ({
    weeksAhead: ahead(which),
    weekdays: weekdaysOf(list),
  })),
  rule(`(?:${WHICH})?周末`, ([which]) => ({ weeksAhead: ahead(which), weekdays: [6] })),
  rule(`${WHICH}${WEEK}`, ([which]) => ({ weeksAhead: ahead(which) })),
  rule(`${WHICH}月(${MONTH_END})?`, ([which, end]) => ({ monthsAhead: ahead(which), day: end ? LAST : undefined })),
  rule("月[底末]", () => ({ day: LAST })),
  rule("(今|明|后)年", ([year = ""]) => ({ yearsAhead: DAYS_AHEAD[year] })),
  rule(
    `(?:(${NUMBER}) ?年 ?)?(${NUMBER}) ?月份? ?(?:(${NUMBER})(?: ?[日号]|(?=[\\s,]|$))|${MONTH_END})`,
    ([year, month = "", day]) => ({
      year: year ? chineseNumber(year) : undefined,
      month: chineseNumber(month),
      day: day ? chineseNumber(day) : LAST,
    }),
  ),
  rule(DAY_OF_MONTH, ([day = ""], { leads, said }) =>
    // After a time of day, 3号 is as likely a room or a player.
    (leads && !said.clock && !said.delay) || said.repeat || said.monthsAhead !== undefined
      ? { day: chineseNumber(day) }
      : undefined,
  ),
  rule(`第(${NUMBER})个${WEEK}(${WEEKDAY})|最后一个${WEEK}(${WEEKDAY})`, ([nth, day, lastDay]) => ({
    nth: nth ? chineseNumber(nth) : LAST,
    weekdays: [weekdayOf(day || lastDay)],
  })),
];

const BEFORE_A_TIME = `(?!一点[^半钟])(?= ?${NUMBER} ?[点时:]|[\\s,]|$)`;
const PARTS: [string, PartOfDay][] = [
  ["凌晨", "smallHours"],
  [`早上|早晨|清晨|一?大早|一早|早${BEFORE_A_TIME}`, "early"],
  ["上午", "morning"],
  ["中午|正午", "noon"],
  ["下午(?!茶)|午后", "afternoon"],
  ["傍晚|黄昏", "dusk"],
  [`晚上|晚间|夜里|夜间|夜晚|(?:深夜|半夜|午夜)(?= ?${NUMBER})|晚${BEFORE_A_TIME}`, "night"],
];
const PARTS_OF_AN_HOUR: Record<string, number> = { "": 0, 一刻: 15, "1刻": 15, 半: 30, 三刻: 45, "3刻": 45 };
/** Without 分, a number is the minutes only where it counts nothing else: 8点20个俯卧撑. */
const MINUTES = String.raw`半(?!小时)|[一三13]刻|(?: ?\d\d?|${NUMBER}) ?分(?!钟)|(?:\d\d?|[二三四五]?十[一二三四五六七八九]?|零[一二三四五六七八九])(?![个位号楼件份次人杯分])|[一二三四五六七八九](?=[\s,]|$)`;

const minutesOf = (text = ""): number => PARTS_OF_AN_HOUR[text] ?? chineseNumber(text.replace(/[ 分钟]/g, ""));

function spoken(hour: string, minute: number): Parts {
  const value = chineseNumber(hour);
  return { clock: { ...clockOf(value, minute, hour.startsWith("0") ? "exact" : "spoken"), evenOdds: value === 6 } };
}

const times: Rule[] = [
  ...PARTS.map(([names, part]) =>
    // 早 and 晚 alone also end other words.
    rule(`(${names})`, ([name = ""], { leads, said }) =>
      name.length > 1 || leads || !saysOnly(said) ? { part } : undefined,
    ),
  ),
  rule("午夜", () => ({ clock: clockOf(24, 0, "exact") })),
  rule(
    `(${NUMBER}) ?[点时](钟)?(?:过?(${MINUTES}))?(?:整(?![理改顿合])|左右)?(?:的时候)?(?=([\\s,])?)`,
    ([hour = "", sharp, minutes, pause], { said, leads }) => {
      const meansALittle = hour === "一" && !sharp && !minutes && !said.part && !(leads && pause);
      return meansALittle ? undefined : spoken(hour, minutesOf(minutes));
    },
  ),
  rule(`(${NUMBER})点差(一刻|${NUMBER}分?)`, ([hour = "", minutes]) => spoken(hour, -minutesOf(minutes))),
  rule(`差(一刻|${NUMBER}分)(${NUMBER})点`, ([minutes, hour = ""]) => spoken(hour, -minutesOf(minutes))),
  rule("北京时间", () => ({ offset: "+08:00" })),
];

const UNIT_OF_EACH: Record<string, Unit> = {
  年: "year",
  月: "month",
  天: "day",
  日: "day",
  小时: "hour",
  钟头: "hour",
  分钟: "minute",
};

const repeats: Rule[] = [
  // To some it is every day, and to others every second one.
  rule("每隔[一1]天", () => ({ doubt: "unclear" })),
  rule(`每一?个?(${Object.keys(UNIT_OF_EACH).join("|")}|${WEEK})(?:一次)?`, ([name = ""]) =>
    repeatOf(UNITS.map((unit) => Number(unit === (UNIT_OF_EACH[name] ?? "week")))),
  ),
  rule(`每[隔过]?${SPAN}`, (spans) => (spans.some(Boolean) ? repeatOf(spans.map(amountOf)) : undefined)),
  rule("天天", (_, { leads }) => (leads ? { repeat: DAILY } : undefined)),
  rule("每(早|晚)上?", ([part]) => ({ repeat: DAILY, part: part === "早" ? "early" : "night" })),
  rule(`(每逢?|每?隔)个?${WEEK}(?:的?${WEEK})?(${WEEKDAY_LIST})`, ([each = "", list]) => ({
    repeat: { unit: "week", count: each.includes("隔") ? 2 : 1 },
    weekdays: weekdaysOf(list),
  })),
  rule("(?:每一?个?)?工作日(?:每天)?", () => ({ repeat: WEEKLY, weekdays: WORKDAYS })),
  rule("每逢?个?周末", () => ({ repeat: WEEKLY, weekdays: WEEKEND })),
  rule(`每个?月月?${MONTH_END}`, () => ({ repeat: MONTHLY, day: LAST })),
  rule("(?:开始|起)(?= ?,? ?每)", () => ({ starting: true })),
];

export const chinese: Rule[] = [...delays, ...days, ...times, ...repeats];

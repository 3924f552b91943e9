// The pieces of an English time.
import { DAY, englishNumber, ENGLISH_NUMBER as NUMBER, ENGLISH_ORDINAL as ORDINAL } from "skald-bot/plugin";
import { AT, clockOf, HALF, ON } from "./figures.ts";
import {
  DAILY,
  LAST,
  MONTHLY,
  type PartOfDay,
  type Parts,
  type Rule,
  rule,
  saidOf,
  saysOnly,
  WEEKEND,
  WEEKLY,
  WORKDAYS,
  weekdaysBetween,
} from "./parts.ts";
import { delayOf, repeatOf, UNITS, type Unit } from "./units.ts";

const UNIT_NAMES: Record<Unit, string> = {
  year: "years?|yrs?|y",
  month: "months?|mos?",
  week: "weeks?|wks?|w",
  day: "days?|d",
  hour: "hours?|hrs?|h",
  minute: "minutes?|mins?|m",
  second: "seconds?|secs?|s",
};
const FRACTION = "half(?: an?)?|a half|(?:a )?quarter(?: of an)?|three quarters of an";
const AMOUNT = String.raw`\d{1,9}(?:\.\d{1,9})?(?: and a half)? ?|(?:${FRACTION}|a couple(?: of)?|an?|${NUMBER}(?: and a half)?)(?:-| )`;
/** One group for each unit. They only get smaller, so "30m 5 minutes of yoga" is a delay and then words. */
const SPAN = `(?=[a-z\\d])${UNITS.map(
  (unit) => `(?:(?:,? (?:and )?)?((?:${AMOUNT})(?:${UNIT_NAMES[unit]})(?![a-z])(?: and a half(?! hour))?))?`,
).join("")}`;

function amountOf(text: string): number {
  if (!text) return 0;
  if (/^(a )?half/.test(text)) return 0.5;
  if (text.includes("quarter")) return text.startsWith("three") ? 0.75 : 0.25;
  const whole = /^a +couple/.test(text)
    ? 2
    : /^an?\b/.test(text)
      ? 1
      : englishNumber(LEADING_NUMBER.exec(text)?.[0] ?? "");
  return whole + (text.includes("half") ? 0.5 : 0);
}
const LEADING_NUMBER = new RegExp(`^(?:[\\d.]+|${NUMBER})`);

const delay = (spans: string[]): Parts | undefined => (spans.some(Boolean) ? delayOf(spans.map(amountOf)) : undefined);
const each = (name: string, count: number): Parts => repeatOf(UNITS.map((unit) => (unit === name ? count : 0)));

const delays: Rule[] = [
  rule(`(?:(?:in|after) (?:about |around )?|\\+)${SPAN}(?:'? time| from now| from today)?`, delay),
  rule(`${SPAN} (?:from now|from today|later)`, delay),
  rule(SPAN, (spans, { leads, said }) => (leads && saysOnly(said) ? delay(spans) : undefined)),
  rule(`${SPAN} from tomorrow`, (spans) => {
    const { delay: span } = delay(spans) ?? {};
    return span && !span.months && span.ms % DAY === 0 && span.ms < 366 * DAY
      ? { daysAhead: 1 + span.ms / DAY }
      : undefined;
  }),
  rule("in a fortnight", () => delayOf([0, 0, 2])),
];

export const WEEKDAY =
  "(?:mon(?:day)?|tue(?:s|sday)?|wed(?:s|nesday)?|thu(?:r|rs|rsday)?|fri(?:day)?|sat(?:urday)?|sun(?:day)?)";
export const MONTH =
  "(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)";
const WEEKDAY_LIST = `${WEEKDAY}s?(?:(?:,? (?:and |& |to |through |thru )?| ?[-–,/&] ?)${WEEKDAY}s?){0,6}`;
/** What shows that a number is not a day of the month. */
const NOT_A_TIME = "(?! ?(?:[ap]\\.?m\\b|o'?clock))";
const YEAR = "(?:,? (20\\d\\d))?";

const placeIn = (names: string, word = ""): number => names.split(" ").indexOf(word.slice(0, 3)) + 1;
const weekdayOf = (word?: string): number => placeIn("mon tue wed thu fri sat sun", word);
const ahead = (word = ""): number => (word.startsWith("next") ? 1 : 0);

function weekdaysOf(list = ""): number[] {
  return [...list.matchAll(new RegExp(`(${WEEKDAY})s?(?: *(?:[-–]|to|through|thru) *(${WEEKDAY}))?`, "g"))].flatMap(
    ([, first, last = first]) => weekdaysBetween(weekdayOf(first), weekdayOf(last)),
  );
}

function dateOf(month = "", day = "", year = ""): Parts {
  return {
    month: placeIn("jan feb mar apr may jun jul aug sep oct nov dec", month),
    day: englishNumber(day),
    year: year ? Number(year) : undefined,
  };
}

const days: Rule[] = [
  rule("(?:later )?today", () => ({ daysAhead: 0 })),
  rule("(?:by )?(?:tomm?orr?ow|tmrw?|tmw)", () => ({ daysAhead: 1 })),
  rule("(?:the )?day after (?:tomm?orr?ow|tmrw?)", () => ({ daysAhead: 2 })),
  rule(
    `(${ON}(?:this coming |this |coming |next )?)(${WEEKDAY})\\.?(?=( (?:at )?\\d)?)`,
    ([lead = "", name = "", time], { leads }) => {
      const isAlsoAWord = name === "sun" || (!leads && /^(sat|wed|mon)$/.test(name));
      if (isAlsoAWord && !lead && !time) return undefined;
      return { weekdays: [weekdayOf(name)], next: lead.includes("next") || undefined };
    },
  ),
  rule("(?:this|(?:on|at|over) the) weekend", () => ({ weekdays: [6] })),
  rule("(?:of )?(this|next) week", ([which]) => ({ weeksAhead: ahead(which) })),
  rule("(?:of )?(this|next|the) month", ([which]) => ({ monthsAhead: which === "the" ? undefined : ahead(which) })),
  rule("(this|next) year", ([which]) => ({ yearsAhead: ahead(which) })),
  rule(`${ON}(${MONTH})\\.? ?(?:the )?(${ORDINAL}|\\d\\d?${NOT_A_TIME})${YEAR}`, ([month, day, year]) =>
    dateOf(month, day, year),
  ),
  rule(`${ON}(?:the )?(${ORDINAL}|\\d\\d?) ?(?:of )?(${MONTH})${YEAR}`, ([day, month, year]) =>
    dateOf(month, day, year),
  ),
  rule(
    `((?:on |by )?the |on )?(${ORDINAL})(?: day)?(?=( of (?:every|each|next|this|the) month)?)(?! floor)`,
    ([lead = "", day = "", ofMonth], { said, leads }) => {
      // "The second coat" and "5th anniversary" are no days.
      const inMonth = ofMonth || said.repeat?.unit === "month" || said.monthsAhead !== undefined;
      return inMonth || (/\d/.test(day) && (leads ? lead : /on|by/.test(lead)))
        ? { day: englishNumber(day) }
        : undefined;
    },
  ),
  rule(
    "(?:(?:on|at|by) )?(?:the )?(?:last day|end)(?= of (?:every |each |next |this |the )?month)(?: of month)?",
    () => ({ day: LAST }),
  ),
  rule(`${ON}(?:the )?last day`, (_, { said }) => (said.repeat?.unit === "month" ? { day: LAST } : undefined)),
  rule(
    `${ON}(the |every )?(${ORDINAL}|last) (${WEEKDAY})(?= of (?:every|each|next|this|the) month)`,
    ([lead = "", nth = "", name]) => ({
      nth: nth === "last" ? LAST : englishNumber(nth),
      weekdays: [weekdayOf(name)],
      repeat: lead.startsWith("every") ? MONTHLY : undefined,
    }),
  ),
];

const PART = "(early morning|morning|afternoon|evening|night)";
const partOf = (name = ""): PartOfDay => (name.startsWith("early") ? "early" : (name as PartOfDay));
const HOUR = `(\\d\\d?|${NUMBER})`;
const MINUTES = `(?: (oh ${NUMBER}|(?=fif|twen|thir|for|ten)${NUMBER}))?`;

function spoken(hour = "", minute = 0, half = ""): Parts {
  const value = englishNumber(hour);
  return {
    clock: {
      ...clockOf(value, minute, hour.startsWith("0") ? "exact" : "spoken", half),
      evenOdds: value === 6 || value === 7,
    },
  };
}

const minutesOf = (text = ""): number =>
  text === "half" ? 30 : text === "quarter" ? 15 : text ? englishNumber(text) : 0;

const times: Rule[] = [
  rule("(?:later )?toni(?:ght|te)", () => ({ daysAhead: 0, part: "night" })),
  rule(`this ${PART}`, ([part]) => ({ daysAhead: 0, part: partOf(part) })),
  rule(`(?:in the|at) ${PART}`, ([part]) => ({ part: partOf(part) })),
  // In "9am morning run" the word belongs to the reminder.
  rule(`${PART}(?=( (?:at )?\\d)?)`, ([part, time], { said }) =>
    !said.clock && (time || saidOf(said).length) ? { part: partOf(part) } : undefined,
  ),
  rule(`${AT}(?:12(?::00)? ?)?(?:noon|midday)`, () => ({ clock: clockOf(12, 0, "exact") })),
  rule(`${AT}(?:12(?::00)? ?)?midnight`, () => ({ clock: clockOf(24, 0, "exact") })),
  rule("at lunch(?: ?time)?|lunchtime", (_, { said, leads }) => (said.clock || !leads ? undefined : { part: "noon" })),
  rule(`(?:at (?:around |about )?|around |@ ?)${HOUR}${MINUTES}(?![-/%])`, ([hour, minute]) =>
    spoken(hour, minutesOf(minute)),
  ),
  rule(
    `${AT}${HOUR}${MINUTES} ?(?:${HALF}|o'? ?clock(?: ${HALF})?|(?=in the ${PART}|at night|tonight|this ${PART}))`,
    ([hour, minute, half, laterHalf]) => spoken(hour, minutesOf(minute), half || laterHalf),
  ),
  rule(
    `${AT}(?:a )?(half|quarter|\\d?[05]|${NUMBER})(?: min(?:ute)?s?)? (past|to) ${HOUR}(?: ?${HALF})?`,
    ([minutes = "", way, hour, half]) =>
      // "5 to 6pm" may as well be a span.
      way === "to" && /^(\d|10)$/.test(minutes)
        ? { doubt: "unclear" }
        : spoken(hour, minutesOf(minutes) * (way === "to" ? -1 : 1), half),
  ),
];

const EVERY = "(?:(?:of|on) )?(?:every|each)";
const ADVERBS: Record<string, Parts> = {
  hourly: each("hour", 1),
  daily: { repeat: DAILY },
  nightly: { repeat: DAILY, part: "night" },
  weekly: { repeat: WEEKLY },
  fortnightly: each("week", 2),
  monthly: { repeat: MONTHLY },
  yearly: each("year", 1),
  annually: each("year", 1),
};

const repeats: Rule[] = [
  rule(`${EVERY} ?(other )?(${UNITS.join("|")})`, ([other, unit = ""]) => each(unit, other ? 2 : 1)),
  rule(`${EVERY} ${SPAN}`, (spans) => (spans.some(Boolean) ? repeatOf(spans.map(amountOf)) : undefined)),
  rule(`${EVERY} ${PART}`, ([part]) => ({ repeat: DAILY, part: partOf(part) })),
  rule(`${EVERY} (other )?(${WEEKDAY_LIST})`, ([other, list]) => ({
    ...each("week", other ? 2 : 1),
    weekdays: weekdaysOf(list),
  })),
  rule(`${ON}(?=[a-z]{3,6}days)(${WEEKDAY_LIST})`, ([list], { said }) => ({
    repeat: said.repeat ? undefined : WEEKLY,
    weekdays: weekdaysOf(list),
  })),
  rule(`${ON}(${WEEKDAY_LIST})`, ([list], { said }) => (said.repeat ? { weekdays: weekdaysOf(list) } : undefined)),
  rule(`${EVERY} (?:week|work|working|business) ?day|${ON}(?:week|work)days`, () => ({
    repeat: WEEKLY,
    weekdays: WORKDAYS,
  })),
  rule(`${EVERY} weekend|${ON}weekends`, () => ({ repeat: WEEKLY, weekdays: WEEKEND })),
  rule(`${EVERY} (${MONTH}) (${ORDINAL}|\\d\\d?)`, ([month, day]) => ({ ...each("year", 1), ...dateOf(month, day) })),
  rule(`${EVERY} (\\d\\d?)(?:st|nd|rd|th)(?= of the month| at )`, ([day]) => ({ repeat: MONTHLY, day: Number(day) })),
  rule(`(${Object.keys(ADVERBS).join("|")})(?=( (?!at |on |to )[a-z])?)`, ([word = "", noun], { said }) =>
    // "Friday 5pm weekly report" may be about one Friday.
    noun && !saysOnly(said, "clock") ? { doubt: "leftover" } : ADVERBS[word],
  ),
  rule(`(?:starting|beginning)(?: from)?(?= (?:on|today|tomorrow|next|${WEEKDAY}|${MONTH})\\b)`, () => ({
    starting: true,
  })),
];

export const english: Rule[] = [...delays, ...days, ...times, ...repeats];

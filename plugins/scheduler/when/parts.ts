// What a phrase says about time, in no language, before any calendar is consulted.

/** Why a phrase sets nothing. Each has a question in texts.ts. */
export type Doubt =
  "noTime" | "leftover" | "unclear" | "whichDay" | "whichHalf" | "whichOrder" | "whichTime" | "noSuch" | "shortMonths";

export class Unsure extends Error {
  constructor(readonly doubt: Doubt) {
    super(doubt);
  }
}

export type PartOfDay = "smallHours" | "early" | "morning" | "noon" | "afternoon" | "dusk" | "evening" | "night";

export interface Clock {
  hour: number;
  /** Negative in "a quarter to six". */
  minute: number;
  second?: number;
  half?: "am" | "pm";
  /** `exact` is on the 24-hour clock beyond doubt (05:30). `digits` (5:30) mostly is, and `spoken` (at 5) mostly not. */
  form: "exact" | "digits" | "spoken";
  /** Its speakers use this hour for the morning and the evening alike. */
  evenOdds?: boolean;
}

export interface Interval {
  unit: "minute" | "day" | "week" | "month" | "year";
  count: number;
}

/** As a day of the month, or as the `nth` weekday in it. */
export const LAST = -1;

export interface Parts {
  delay?: { months: number; ms: number };
  daysAhead?: number;
  /** Weeks start on Monday. */
  weeksAhead?: number;
  monthsAhead?: number;
  yearsAhead?: number;
  /** Monday is 1 and Sunday 7. */
  weekdays?: number[];
  /** English "next Friday", which is not always next week's. */
  next?: true;
  nth?: number;
  year?: number;
  month?: number;
  day?: number;
  /** The date is written as a machine would, so its time is on the 24-hour clock. */
  iso?: true;
  part?: PartOfDay;
  clock?: Clock;
  /** From UTC: `+05:30`. */
  offset?: string;
  repeat?: Interval;
  /** The day is that on which a repeat begins. */
  starting?: true;
  doubt?: Doubt;
}

export interface Context {
  /** What the pieces directly before this one said. */
  said: Parts;
  /** Whether these pieces open the phrase. Among the reminder's words, "5 minutes" or "sat" is no time. */
  leads: boolean;
}

/** One way to say a piece of a time. `read` gets "" for an unmatched group, and may decline. */
export interface Rule {
  pattern: RegExp;
  read(groups: string[], context: Context): Parts | undefined;
}

/** A piece ends neither inside a word or a number, nor in a possessive. */
const PIECE_END = String.raw`(?!(?<=[a-z\d])[a-z]|(?<=\d)[:.]?\d|'s\b)`;

/** A space in `source` stands for any run of them, and " ?" for any or none. */
export function rule(source: string, read: Rule["read"]): Rule {
  const spaced = source.replace(/ \??/g, (space) => (space === " " ? " {1,9}" : " {0,9}"));
  return { pattern: new RegExp(`(?:${spaced})${PIECE_END}`, "y"), read };
}

export function anyOf(...sources: string[]): RegExp {
  return new RegExp(sources.join("|"));
}

export function saidOf(parts: Parts): (keyof Parts)[] {
  return (Object.keys(parts) as (keyof Parts)[]).filter((key) => parts[key] !== undefined);
}

export function saysOnly(parts: Parts, ...allowed: (keyof Parts)[]): boolean {
  return saidOf(parts).every((key) => allowed.includes(key));
}

/** Whatever is said twice, as two times of day, leaves a doubt. */
export function merge(first: Parts, second: Parts): Parts {
  const added = saidOf(second);
  const clashes = added.some((key) => first[key] !== undefined);
  return {
    ...first,
    ...Object.fromEntries(added.map((key) => [key, second[key]])),
    ...(clashes && { doubt: "unclear" }),
  };
}

/** Both ends count, and it may pass Sunday. */
export function weekdaysBetween(first: number, last: number): number[] {
  return Array.from({ length: ((last - first + 7) % 7) + 1 }, (_, step) => ((first + step - 1) % 7) + 1);
}

export const WORKDAYS: number[] = weekdaysBetween(1, 5);
export const WEEKEND: number[] = [6, 7];
export const DAILY: Interval = { unit: "day", count: 1 };
export const WEEKLY: Interval = { unit: "week", count: 1 };
export const MONTHLY: Interval = { unit: "month", count: 1 };

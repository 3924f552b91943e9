// Dates and times in figures, which look alike in every language.
import { type Clock, type Parts, type Rule, rule } from "./parts.ts";

/** The English words that may lead a day, and a time of day. */
export const ON = "(?:(?:on|by) )?";
export const AT = "(?:(?:at|by|@) ?)?(?:(?:around|about) )?";
export const HALF: string = String.raw`([ap])(?:\.m\b\.?|m\b)`;

export function clockOf(hour: number, minute: number, form: Clock["form"], half = ""): Clock {
  return {
    hour,
    minute,
    form: hour === 0 || hour > 12 ? "exact" : form,
    half: half ? (half === "a" ? "am" : "pm") : undefined,
  };
}

function inFigures([hour = "", minute = "", second = "", half = ""]: string[]): Parts {
  const clock = clockOf(Number(hour), Number(minute), hour.startsWith("0") ? "exact" : "digits", half);
  return { clock: { ...clock, second: Number(second) } };
}

/** 25/02 and 02/25 can each be one day only. 03/04 can be two. */
function eitherOrder(first: number, second: number, year: string): Parts {
  if (first <= 12 && second <= 12 && first !== second) return { doubt: "whichOrder" };
  return { month: Math.min(first, second), day: Math.max(first, second), year: year ? Number(year) : undefined };
}

export const figures: Rule[] = [
  rule(String.raw`${ON}(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?:t(?=\d))?`, ([year, month, day]) => ({
    year: Number(year),
    month: Number(month),
    day: Number(day),
    iso: true,
  })),
  rule(String.raw`${ON}(\d\d?)([-/.])(\d\d?)\2(\d{4})`, ([first, , second, year = ""]) =>
    eitherOrder(Number(first), Number(second), year),
  ),
  rule(String.raw`(on )?(\d\d?/\d\d?|0\d-\d\d)(?![-/])`, ([on, date = ""], { leads }) => {
    const [first = 0, second = 0] = date.split(/\D/).map(Number);
    return on || leads ? eitherOrder(first, second, "") : undefined;
  }),

  rule(String.raw`${AT}(\d\d?):(\d\d)(?::(\d\d)(?:\.\d{1,9})?)?h?`, inFigures),
  rule(String.raw`${AT}(0?\d|1[0-2])(?:[:.]?(\d\d)(?::(\d\d))?)? ?${HALF}`, inFigures),
  rule(String.raw`(?:at|@) ?(\d\d?)\.(\d\d)`, inFigures),
  // 14.02 and 2.14 are as likely dates.
  rule(String.raw`(\d\d?)\.(\d\d)`, (groups, { leads, said }) =>
    leads && (said.part || groups[1] === "00" || Number(groups[1]) >= 30) ? inFigures(groups) : undefined,
  ),
  rule(String.raw`at ([01]\d|2[0-3])([0-5]\d)(?: ?(?:hrs|hours))?`, (groups, { leads }) =>
    leads ? inFigures(groups) : undefined,
  ),
  rule(
    String.raw`${AT}(\d\d?):(\d\d)(?::(\d\d)(?:\.\d{1,9})?)?(z|[+-]\d\d:?\d\d)`,
    ([hour = "", minute = "", second = "", zone = ""], { said }) =>
      // With no date before it, 09:00-10:00 is a span.
      zone.startsWith("-") && !said.iso
        ? undefined
        : { ...inFigures([hour, minute, second]), offset: zone === "z" ? "+00:00" : zone.replace(/:?(\d\d)$/, ":$1") },
  ),
  rule(String.raw`(?:utc|gmt)(?: ?([+-])(\d\d?)(?::?(\d\d))?)?`, ([sign, hours = "", minutes]) => ({
    offset: `${sign || "+"}${hours.padStart(2, "0")}:${minutes || "00"}`,
  })),
];

// A cell's number as its sheet shows it, except that no date is ambiguous and no rounding misleads.
import { format, isDateFormat, isPercentFormat } from "numfmt";

const DAYS_FROM_1900_TO_1904 = 1462;
/** Spreadsheets keep this many digits. Further ones are the noise of binary fractions. */
const DIGITS = 15;
const MISLEADING_SHARE = 0.001;

/** Excel's formats that a file names by number alone. */
const NUMBERED = new Map([
  [1, "0"],
  [2, "0.00"],
  [3, "#,##0"],
  [4, "#,##0.00"],
  [9, "0%"],
  [10, "0.00%"],
  [12, "# ?/?"],
  [13, "# ??/??"],
  [46, "[h]:mm:ss"],
]);
/** Those from 27 and from 50 are Chinese, Japanese and Korean, and those from 71 are Thai. */
const NUMBERED_DATES = /** @type {const} */ ([
  [14, 22],
  [27, 36],
  [45, 47],
  [50, 58],
  [71, 81],
]);

/** @type {(id: number) => string} */
export function numberedFormat(id) {
  return NUMBERED.get(id) ?? (NUMBERED_DATES.some(([from, to]) => id >= from && id <= to) ? "yyyy-mm-dd" : "General");
}

/** @type {(value: number) => string} */
const inFull = (value) => String(Number.isInteger(value) ? value : Number(value.toPrecision(DIGITS)));

/** Adds the number itself where what is shown reads as another: "3 (2.567)". */
export function withExact(/** @type {string} */ shown, /** @type {number} */ value, isPercent = false) {
  const meant = isPercent ? value * 100 : value;
  const exact = inFull(meant) + (isPercent ? "%" : "");
  if (!shown.trim() || /\dE[+-]\d|^#+$/i.test(shown)) return exact;
  const error = Math.abs(Number(shown.replace(/[^\d.]/g, "")) - Math.abs(meant));
  const hasSign = meant >= 0 || /[-−(]/.test(shown);
  return hasSign && error <= MISLEADING_SHARE * Math.abs(meant) ? shown.trim() : `${shown.trim()} (${exact})`;
}

/** @type {(moment: string) => string} */
const withoutSeconds = (moment) => moment.replace(/(:\d\d):00$/, "$1");

/** @type {(iso: string) => string} */
export const isoMoment = (iso) =>
  withoutSeconds(
    iso
      .slice(0, 19)
      .replace(/T00:00:00$/, "")
      .replace("T", " "),
  );

/** A time of day, or a duration. @type {(days: number) => string} */
export const clockTime = (days) => (days < 0 ? "-" : "") + withoutSeconds(format("[hh]:mm:ss", Math.abs(days)));

/** @type {(pattern: string, isFrom1904: boolean) => (value: number) => string} */
export function formatter(pattern, isFrom1904) {
  const options = { throws: false, invalid: "", overflow: "", nbsp: false };
  if (/^(general|@)$/i.test(pattern)) return inFull;
  if (/\[(h+|m+|s+)\]/i.test(pattern)) return clockTime;
  if (!isDateFormat(pattern)) {
    const isPercent = isPercentFormat(pattern);
    return (value) => withExact(format(pattern, value, options), value, isPercent);
  }
  return (days) => {
    if (Math.abs(days) < 1) return clockTime(days);
    const moment = format("yyyy-mm-dd\\Thh:mm:ss", days + (isFrom1904 ? DAYS_FROM_1900_TO_1904 : 0), options);
    return /^\d{4}-/.test(moment) ? isoMoment(moment) : inFull(days);
  };
}

import { DAY, MINUTE, SECOND } from "./time.ts";

export interface LocalTime {
  /** `2027-03-28` */
  date: string;
  /** `07:45` */
  time: string;
  /** `2027-03-28T07:45:00+01:00` */
  iso: string;
  weekday: string;
}

const WEEKDAYS = ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];
const zones = new Map<string, { format: Intl.DateTimeFormat; last?: { quarter: number; offset: string } }>();
let latest: (LocalTime & { second: number; timezone: string }) | undefined;

/** The canonical name of an IANA time zone, or undefined if there is no such zone. */
export function canonicalTimezone(name: string): string | undefined {
  try {
    const known = new Intl.DateTimeFormat("en", { timeZone: name }).resolvedOptions().timeZone;
    // ICU answers with historic spellings, such as Asia/Calcutta for Asia/Kolkata: take only its casing.
    return known.toLowerCase() === name.toLowerCase() ? known : name;
  } catch {
    return undefined;
  }
}

function offsetAt(at: number, timeZone: string): string {
  const key = timeZone.toLowerCase();
  const zone = zones.get(key) ?? { format: new Intl.DateTimeFormat("en", { timeZone, timeZoneName: "longOffset" }) };
  zones.set(key, zone);
  // Clocks change on the quarter hour, and a window's messages are close in time. Intl is slow.
  const quarter = Math.floor(at / (15 * MINUTE));
  if (zone.last?.quarter !== quarter)
    zone.last = { quarter, offset: /[+-]\d\d:\d\d/.exec(zone.format.format(at))?.[0] ?? "+00:00" };
  return zone.last.offset;
}

/** What a clock in the zone shows at a moment given in epoch milliseconds. */
export function localTime(at: number, timezone: string): LocalTime {
  // A turn asks for the present several times.
  const second = Math.floor(at / SECOND);
  if (latest?.second !== second || latest.timezone !== timezone)
    latest = { second, timezone, ...readClock(at, timezone) };
  const { date, time, iso, weekday } = latest;
  return { date, time, iso, weekday };
}

function readClock(at: number, timezone: string): LocalTime {
  const offset = offsetAt(at, timezone);
  const shifted = new Date(at - Date.parse(`1970-01-01T00:00${offset}`));
  const stamp = shifted.toISOString();
  return {
    date: stamp.slice(0, 10),
    time: stamp.slice(11, 16),
    iso: stamp.slice(0, 19) + offset,
    weekday: WEEKDAYS[shifted.getUTCDay()] ?? "",
  };
}

/**
 * The moment at which clocks in the zone show a time (`2027-03-28T07:45`). Of a repeated time it is the first, and a
 * skipped one is read as if the clocks had not changed.
 */
export function momentOf(local: string, timezone: string): number {
  const wall = Date.parse(`${local}Z`);
  const [before = NaN, after = NaN] = [-DAY, DAY].map((shift) => Date.parse(local + offsetAt(wall + shift, timezone)));
  const holds = (at: number): boolean => at === Date.parse(local + offsetAt(at, timezone));
  return holds(before) || !holds(after) ? before : after;
}

/** The moment at which a day (`2027-03-28`) begins in the zone. */
export function startOfDay(date: string, timezone: string): number {
  return momentOf(`${date}T00:00`, timezone);
}

import { DAY, localTime, momentOf } from "skald-bot/plugin";

const DAYTIME = { from: "09:00", to: "22:00" };

/** The moment itself if it is by day in that time zone, and otherwise the morning after it. */
export function byDay(at: number, timezone: string): number {
  const { date, time } = localTime(at, timezone);
  if (time >= DAYTIME.from && time < DAYTIME.to) return at;
  const morningOf = time < DAYTIME.from ? date : new Date(Date.parse(date) + DAY).toISOString().slice(0, 10);
  return momentOf(`${morningOf}T${DAYTIME.from}`, timezone);
}

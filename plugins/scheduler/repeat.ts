// When a repeating task is next due.
import { Cron } from "croner";
import { DAY, MINUTE, momentOf } from "skald-bot/plugin";
import { addDays, addMonths } from "./when/calendar.ts";

/** A repeat that cron cannot say, such as every other week. Minutes are elapsed time; days and months keep the hour. */
export interface Steps {
  unit: "minute" | "day" | "month";
  count: number;
  /** The local time that the steps count from, with its offset if they are minutes. */
  from: string;
}

/** With neither, a task is due once. */
export interface Schedule {
  cron?: string;
  every?: Steps;
}

const LONGEST = { minute: MINUTE, day: DAY, month: 31 * DAY };

export function nextRun(cron: string, timezone: string, after: number): number | undefined {
  return new Cron(cron, { timezone }).nextRun(new Date(after))?.getTime();
}

/** Counted from the start each time, so that neither a late run nor a short month shifts the later ones. */
function nextStep({ unit, count, from }: Steps, timezone: string, after: number): number {
  const momentAt = (step: number): number =>
    unit === "minute"
      ? Date.parse(from) + step * count * MINUTE
      : momentOf((unit === "day" ? addDays : addMonths)(from.slice(0, 10), step * count) + from.slice(10), timezone);
  let step = Math.max(0, Math.floor((after - momentAt(0)) / (count * LONGEST[unit])));
  while (momentAt(step) <= after) step++;
  return momentAt(step);
}

export function nextDue({ cron, every }: Schedule, timezone: string, after: number): number | undefined {
  if (cron) return nextRun(cron, timezone, after);
  return every && nextStep(every, timezone, after);
}

export function repeats({ cron, every }: Schedule): boolean {
  return Boolean(cron || every);
}

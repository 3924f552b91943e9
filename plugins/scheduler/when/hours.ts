// Which time of day a phrase means, in milliseconds on the clock from the day's start. The small hours of a night
// belong to the evening before, and so lie past 24:00.
import { HOUR, MINUTE, SECOND } from "skald-bot/plugin";
import { type Clock, type PartOfDay, type Parts, Unsure } from "./parts.ts";

const USUAL_HOUR = 9;
/** With nothing else to go by, nobody means an hour before this. */
const WAKING_HOUR = 6;

const PARTS: Record<PartOfDay, { from: number; to: number; usual?: number }> = {
  smallHours: { from: 0, to: 7 },
  early: { from: 1, to: 11, usual: 8 },
  morning: { from: 1, to: 12, usual: 9 },
  noon: { from: 10, to: 14, usual: 12 },
  afternoon: { from: 12, to: 19, usual: 15 },
  dusk: { from: 16, to: 20, usual: 18 },
  evening: { from: 16, to: 24, usual: 19 },
  night: { from: 17, to: 28, usual: 20 },
};

/** Words that open with one of these settle the half of the day. */
const IS_MORNING = /^(?:(?:wake|get up|breakfast|morning)\b|叫?我?起床|叫醒|吃?早[饭餐]|晨)/;
const IS_EVENING = /^(?:(?:dinner|supper|evening|go to bed|bedtime)\b|吃?晚[饭餐]|下班|睡觉)/;
/** These only cast doubt on the usual reading. */
const MAY_BE_EARLY = /\b(?:wake|up early|breakfast|sunrise|flight|airport|run)\b|起床|早|晨|日出|飞机|机场|火车|跑步/;
const MAY_BE_LATE = /\b(?:dinner|supper|evening|night|bed|party|drinks|movie|concert)\b|晚|夜|聚[餐会]|电影|睡/;

/** The hours that a clock's reading can stand for, up to the small hours of the next day. */
function readingsOf({ hour, half, form }: Clock): number[] {
  if (half)
    return hour > 12
      ? half === "pm"
        ? [hour]
        : []
      : [(hour % 12) + (half === "pm" ? 12 : 0)].flatMap((at) => [at, at + 24]);
  return form === "exact" && (hour === 0 || hour > 12)
    ? [hour, hour + 24]
    : [hour % 12, (hour % 12) + 12, (hour % 12) + 24];
}

/** For an hour of the 12-hour clock that came with no half of the day. */
function likelyHours({ hour, minute, form, evenOdds }: Clock, words: string, now: number | undefined): number[] {
  const isOpen = now !== undefined;
  if (hour === 12) return isOpen && form === "spoken" ? [12, 24] : [12];
  if (hour > 3 && IS_MORNING.test(words)) return [hour];
  if (IS_EVENING.test(words)) return [hour + 12];
  if (hour < WAKING_HOUR) {
    const early = hour * HOUR + minute * MINUTE;
    const mayBeEarly = isOpen ? now < early || now >= early + 12 * HOUR : hour > 3 && MAY_BE_EARLY.test(words);
    if (mayBeEarly) throw new Unsure("whichHalf");
    return [hour + 12];
  }
  if (isOpen && (form === "spoken" || hour === WAKING_HOUR)) return [hour, hour + 12];
  if (evenOdds || (hour < 10 && MAY_BE_LATE.test(words))) throw new Unsure("whichHalf");
  return [hour];
}

function hoursOf(clock: Clock, { part, iso }: Parts, words: string, now: number | undefined): number[] {
  if (part)
    return readingsOf(clock)
      .filter((hour) => hour >= PARTS[part].from && hour <= PARTS[part].to)
      .slice(0, 1);
  if (clock.half) return readingsOf(clock).slice(0, 1);
  return clock.form === "exact" || (iso && clock.form === "digits") ? [clock.hour] : likelyHours(clock, words, now);
}

/**
 * The times that may be meant, soonest first. Pass `now` unless another day is named: "at 8" is then whichever eight
 * o'clock comes next.
 */
export function timesOf(parts: Parts, words: string, now?: number): number[] {
  const { clock, part } = parts;
  if (!clock) {
    const usual = part ? PARTS[part].usual : USUAL_HOUR;
    if (usual === undefined) throw new Unsure("whichTime");
    return [usual * HOUR];
  }
  const { hour, minute, second = 0 } = clock;
  if (!(Number.isInteger(hour) && hour <= 24 && Math.abs(minute) < 60 && second < 60)) throw new Unsure("noSuch");
  const hours = hoursOf(clock, parts, words, now);
  if (!hours.length) throw new Unsure("whichHalf");
  return hours.map((each) => each * HOUR + minute * MINUTE + second * SECOND);
}

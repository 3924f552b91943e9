// What decides, at no cost, whether talk is worth a scoring call.
import { type ConfigOf, type HistoryEntry, HOUR, MINUTE, SECOND, setting } from "skald-bot/plugin";

export const config = {
  FOCUS_JOIN_SCORE_THRESHOLD: setting.number({ max: 10 }).default(6).describe("The score, of 10, that starts a turn."),
  FOCUS_LIGHT_HINT_MIN_CHARS: setting.integer().default(8).describe("Shorter messages are never a reason to join in."),
  FOCUS_LIGHT_HINT_COOLDOWN_SECONDS: setting
    .number()
    .default(60)
    .describe("The least time between scoring calls in a chat. Each low score doubles it, up to four times."),
  FOCUS_SETTLE_SECONDS: setting.seconds().default(10).describe("The lull that ends a burst of talk."),
  FOCUS_SCORES_PER_HOUR: setting.integer().default(20).describe("Scoring calls an hour in one chat."),
  FOCUS_JOINS_PER_HOUR: setting.integer().default(4).describe("Unasked turns an hour in one chat."),
  FOCUS_TOPIC_MINUTES: setting.integer({ min: 1, max: 1440 }).default(30).describe("How long `/topic` holds."),
  FOCUS_TOPIC_TURNS_PER_HOUR: setting
    .integer({ min: 1 })
    .default(12)
    .describe("Further unasked turns an hour in one chat, under `/topic`."),
};

export type Limits = ConfigOf<typeof config>;

const LONGEST_BACKOFF = 4;
/** Talk that is older than this, as after downtime, has moved on. */
const STALE = 10 * MINUTE;

/** What a chat remembers of its last hour. */
export interface Pace {
  scoredAt: number[];
  joinedAt: number[];
  lowScores: number;
  /** The turns that /topic has started. */
  topicAt?: number[];
}

export const FRESH_PACE: Pace = { scoredAt: [], joinedAt: [], lowScores: 0 };

export function lastHour(times: number[], now: number): number[] {
  return times.filter((at) => at > now - HOUR);
}

/** The first moment at which the cool-down and the hourly caps allow another scoring call. */
export function nextScoreAt({ scoredAt, joinedAt, lowScores }: Pace, limits: Limits): number {
  const coolDown = limits.FOCUS_LIGHT_HINT_COOLDOWN_SECONDS * SECOND * Math.min(2 ** lowScores, LONGEST_BACKOFF);
  const roomAt = (times: number[], cap: number): number => (cap ? (times.at(-cap) ?? 0) + HOUR : 0);
  return Math.max(
    (scoredAt.at(-1) ?? 0) + coolDown,
    roomAt(scoredAt, limits.FOCUS_SCORES_PER_HOUR),
    roomAt(joinedAt, limits.FOCUS_JOINS_PER_HOUR),
  );
}

/** Why a message is no reason to join in, if it is not. */
export function objectionTo(
  { reason, text, sender, quote, attachments }: HistoryEntry,
  limits: Limits,
): "not_talk" | "short" | "aside" | undefined {
  if (reason !== "unaddressed") return "not_talk";
  const isGesture = !attachments && /^\[(sticker|dice)\b/.test(text);
  if (isGesture || [...text.trim()].length < limits.FOCUS_LIGHT_HINT_MIN_CHARS) return "short";
  const toAnother = (quote && quote.sender.id !== sender.id) || /(^|[^\w.])@\w{4}/.test(text);
  return toAnother ? "aside" : undefined;
}

/** The messages that could be joined: recent, not yet scored, and said since the bot last spoke. */
export function openingsIn(entries: HistoryEntry[], scoredUpTo: number, now: number, limits: Limits): HistoryEntry[] {
  return entries
    .slice(entries.findLastIndex(({ role }) => role === "assistant") + 1)
    .filter((entry) => entry.id > scoredUpTo && entry.date > now - STALE && !objectionTo(entry, limits));
}

/** The score in a model's answer, or 0 if there is none. */
export function readScore(answer: string): number {
  const score = Number(/\d+(\.\d+)?/.exec(answer.normalize("NFKC").replace(/\b0\s*(-|–|to)\s*10\b/, ""))?.[0] ?? 0);
  return score <= 10 ? score : 0;
}

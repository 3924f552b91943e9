import { type AssistantMessage, type ModelMessage, resultOf } from "../api/model.ts";
import { clipMiddle } from "../lib/text/clip.ts";
import { tokensOf, totalTokens } from "../models/tokens.ts";

/** What is left of a tool result once it is no longer news. */
const OLD_RESULT_CHARS = 500;
const SHORTEST_RESULT_CHARS = 120;

/**
 * How many of the oldest entries leave the window: none while the rest fits, and then enough to free half of it.
 * Cutting rarely keeps the start of the prompt the same, and so cached, for many turns.
 */
export function entriesToCut(tokens: number[], maxTokens: number): number {
  let total = tokens.reduce((sum, count) => sum + count, 0);
  if (total <= maxTokens) return 0;
  let cut = 0;
  while (total > maxTokens / 2 && (cut < tokens.length - 1 || total > maxTokens)) total -= tokens[cut++] ?? total;
  return cut;
}

export function withoutState(message: ModelMessage): ModelMessage {
  return message.role === "assistant" && message.state ? { ...message, state: undefined } : message;
}

/**
 * Hidden reasoning has an allowance of its own, so that it neither crowds out the talk nor grows without bound.
 * The oldest entries get it: taking it from them later would change the start of the prompt.
 */
export function withReasoningUpTo(history: ModelMessage[][], allowance: number): ModelMessage[][] {
  return history.map((entry) => {
    const states = entry.flatMap((message) => (message.role === "assistant" && message.state ? [message] : []));
    const tokens = totalTokens(states) - totalTokens(states.map(withoutState));
    if (tokens > allowance) return entry.map(withoutState);
    allowance -= tokens;
    return entry;
  });
}

export function withShortResults(round: AssistantMessage, chars: number = OLD_RESULT_CHARS): AssistantMessage {
  return { ...round, calls: round.calls.map((call) => ({ ...call, result: clipMiddle(resultOf(call), chars) })) };
}

export interface TurnMessages {
  /** One list for each entry of the chat's history. */
  history: ModelMessage[][];
  rounds: AssistantMessage[];
}

export function sizeOf({ history, rounds }: TurnMessages): number {
  return totalTokens(history.flat()) + totalTokens(rounds);
}

/** Shortens the results of all rounds but the last, oldest first, until `excess` tokens are saved. */
export function shrinkOlderRounds(rounds: AssistantMessage[], excess: number): AssistantMessage[] {
  return rounds.map((round, index) => {
    if (excess <= 0 || index === rounds.length - 1) return round;
    const short = withShortResults(round);
    excess -= tokensOf(round) - tokensOf(short);
    return short;
  });
}

/** Fits a turn into `budget` tokens, as far as can be: older results shrink, then history goes, then all results shrink. */
export function fit(turn: TurnMessages, budget: number): TurnMessages {
  let rounds = shrinkOlderRounds(turn.rounds, sizeOf(turn) - budget);
  let excess = sizeOf({ ...turn, rounds }) - budget;
  const history = turn.history.filter((entry) => {
    if (excess <= 0) return true;
    excess -= totalTokens(entry);
    return false;
  });
  let chars = Math.max(0, ...rounds.flatMap((round) => round.calls.map((call) => resultOf(call).length)));
  for (const whole = rounds; totalTokens(rounds) > budget && chars > SHORTEST_RESULT_CHARS; ) {
    chars = Math.max(SHORTEST_RESULT_CHARS, Math.floor(chars * 0.7));
    rounds = whole.map((round) => withShortResults(round, chars));
  }
  return { history, rounds };
}

/** `truncated` is a good answer that ran into the token limit. The others are failures of the call. */
export type Ending = "truncated" | "overflow" | "garbled" | "filtered" | "transient";

/** Finish reasons that are no success. Servers have many words of their own for success, so any other is one. */
const UNFINISHED: [RegExp, Ending][] = [
  [/context|model_length/i, "overflow"],
  [/length|max_\w*tokens|token_limit|truncat|repetition|^incomplete$/i, "truncated"],
  // Before the filters, since Gemini writes "function_call_filter: MALFORMED_FUNCTION_CALL".
  [/malformed|unexpected_tool/i, "garbled"],
  [/filter|sensitive|safety|refusal|recitation|prohibited|block|spii|guardrail|moderat|censor/i, "filtered"],
  [/error|fail|abort|cancel|interrupt|time_?out|resource|overload|capacity|pause|^(other|in_progress)$/i, "transient"],
];

/** What a finish reason of any protocol says went wrong. Undefined for a whole answer. */
export function endingOf(reason: string): Ending | undefined {
  return UNFINISHED.find(([one]) => one.test(reason))?.[1];
}

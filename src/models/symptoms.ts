// What providers say when something is wrong, and what helps. To support another wording, add it here.
import { withoutNames } from "./own-words.ts";

/** How a call failed. Each kind has one remedy, applied in `retry.ts`, `fallback.ts` or the agent's `requests.ts`. */
export type ModelFailure =
  /** A server fault or a broken connection: try again at once. */
  | "transient"
  /** A rate limit: wait, then try again. */
  | "limited"
  | "timeout"
  /** Neither text nor calls came back. */
  | "empty"
  /** The model botched a tool call: ask again. */
  | "garbled"
  /** The request is longer than the model's window: shorten it. */
  | "overflow"
  /** A content filter objects to the prompt or the answer: leave things out. */
  | "filtered"
  /** The key is wrong or its credit is spent. */
  | "key"
  /** The server has no such model, or has retired it. */
  | "missing"
  /** This request will never be accepted. */
  | "refused";

/** A departure from the protocol. The remedy is the same request in another form. */
export type Quirk =
  | "refusesReasoning"
  | "wantsReasoningField"
  | "wantsThinking"
  | "staleReasoning"
  | "wantsSignatures"
  | "refusesInclude"
  | "refusesCacheMarks"
  | "wantsCompletionTokens"
  | "refusesStreamOptions"
  | "refusesTemperature"
  | "wantsShortIds"
  | "wantsJsonResults"
  | "wantsAlternatingRoles"
  | "refusesToolChoice"
  | "refusesTools";

/** It shows if all that it names holds: one of the statuses, and one of the wordings. */
type Symptom = { status?: number[]; words?: RegExp[] } & ({ failure: ModelFailure } | { quirk: Quirk });

/** An error inside a stream that names no status counts as this one. */
export const NO_STATUS = 0;
const FAULT = [NO_STATUS, 500, 501];
const GATEWAY = Array.from({ length: 98 }, (_, at) => 502 + at);

/** llama.cpp and Ollama answer 500 to requests that no retry will help. */
const LASTING = /not support|unsupported|must alternate|requires --jinja|missing data required/i;

/** The first that shows counts. Wordings are matched in an error's own words only. */
const SYMPTOMS: Symptom[] = [
  // Groq, and Ollama.
  { failure: "garbled", words: [/tool_use_failed|output_parse_failed|tool call validation failed/i] },
  { failure: "garbled", words: [/error parsing tool call/i] },

  // Qwen gives its limit on tokens a minute the code that means "no credit" elsewhere.
  { failure: "limited", words: [/#token-limit|(?<!free )allocated quota/i] },
  {
    failure: "key",
    words: [
      /insufficient[_ ](quota|balance)|credit balance|specified.{0,20}usage limits/i,
      /arrearage|AccountOverdue|exceeded_current_quota|free allocated quota|余额不足|code=1113\b/i, // Qwen, Ark, Kimi, GLM
      /api[_ ]?key.{0,20}(invalid|not valid|expired)|(invalid|incorrect)[_ ]api[_ ]?key/i,
    ],
  },
  { failure: "limited", status: [429] },
  { failure: "key", status: [401, 402] },
  {
    failure: "filtered",
    words: [
      /content exists risk/i, // DeepSeek
      /data_?inspection_?failed|inappropriate content/i, // Qwen
      /code=1301\b|unsafe or sensitive|敏感(内容|词|信息)/i, // GLM
      /content[_ ]?(filter|(management )?policy)|ResponsibleAIPolicy|considered high risk/i, // Azure, Anthropic, Kimi
      /requires moderation|\bflagged\b|usage (policy|guidelines)|\w_policy_violation/i, // OpenRouter, OpenAI, xAI
      /sensitive_?(content|words)|new_sensitive|prohibited_content/i, // Ark, relays, MiniMax, Gemini
    ],
  },
  { failure: "filtered", status: [451] },
  { failure: "key", status: [403] },
  { failure: "transient", status: [408, 498] },
  {
    failure: "overflow",
    words: [
      /context[_ ](length|window|limit|size)|(prompt|input) (is )?too long|reduce the length/i,
      /input token count|maximum prompt length|exceeded model token limit/i, // Gemini, xAI, Kimi
      /range of input length/i, // Qwen
      /prompt exceeds max length|code=1261\b|prompt ?超长/i, // GLM
      /input length.{0,30}exceeds|exceeds? max message tokens|maximum model length/i, // Ark, OpenRouter, vLLM
    ],
  },
  { failure: "overflow", status: [413] },
  // Cerebras says nothing at all.
  { failure: "overflow", status: [400], words: [/^$/] },
  { failure: "transient", status: GATEWAY },
  { failure: "transient", status: FAULT, words: [new RegExp(`^(?!.*(${LASTING.source}))`, "i")] },

  {
    quirk: "refusesReasoning",
    words: [
      /reasoning(_content|_text|_details)?\W.{0,60}(unsupported|not (allowed|permitted|supported))/i,
      /(unsupported|unknown|unrecognized|unexpected|extra).{0,80}reasoning/i,
    ],
  },
  {
    quirk: "wantsReasoningField",
    words: [/reasoning_content.*(passed back|missing|required|must)|(missing|must|requires?).{0,40}reasoning_content/i],
  },
  // Signed reasoning stops being accepted when the account, the upstream or the messages before it change.
  {
    quirk: "staleReasoning",
    words: [
      /invalid\W+signature|thinking.{0,80}cannot be modified/i, // Anthropic
      /invalid_encrypted_content|without its required|item with id.*not found/i, // OpenAI
      /(corrupted|invalid) thought.signature|thought.signature is (not valid|invalid)/i, // Gemini
      /could not (be )?decrypt/i, // xAI
    ],
  },
  { quirk: "wantsThinking", words: [/thinking.*passed back|reasoning_content is missing/i] },
  { quirk: "wantsSignatures", words: [/thought_signature/i] },
  { quirk: "refusesInclude", words: [/encrypted.content|(['"`]|param=)include\b/i] },
  { quirk: "refusesCacheMarks", words: [/cache_control/i] },
  {
    quirk: "wantsCompletionTokens",
    words: [/max_tokens.*(not supported|unsupported|max_completion_tokens)|(unsupported|unknown).{0,30}max_tokens/i],
  },
  { quirk: "refusesStreamOptions", words: [/stream_options|include_usage/i] },
  { quirk: "refusesTemperature", words: [/(?<!properties\W{1,4})\btemperature\b/i] },
  {
    quirk: "wantsShortIds",
    words: [/tool.?call.?id.*(length|too long|alphanumeric|a-z)|tool_calls.*\.id.*(length|too long)/i],
  },
  { quirk: "wantsJsonResults", words: [/function_response|tool (result|message|response).*json/i] },
  { quirk: "wantsAlternatingRoles", words: [/must alternate|successive (user|assistant)/i] },
  { quirk: "refusesToolChoice", words: [/tool_choice(?!.*(enable-auto-tool|tool-call-parser))/i] },
  {
    quirk: "refusesTools",
    words: [
      /(not|n't) support.{0,20}(tools?|function)|no endpoints.*tool use/i,
      /(tools?|function).{0,30}(not (supported|enabled)|unsupported|requires)/i,
    ],
  },

  // OpenRouter's 404 for a picture that none of a model's hosts can see.
  { failure: "refused", words: [/no endpoints.*support/i] },
  { failure: "missing", status: [404, 410] },
  {
    failure: "missing",
    words: [
      /model_(not_found|decommissioned|deprecated)|invalid[_ ]model|not a valid model|(no such|unknown) model/i,
      /\bmodel\b.{0,80}(not exist|not found|decommissioned|been (retired|deprecated)|no longer available)/i,
      /code=1211\b|模型不存在/, // GLM
    ],
  },
];

/** An error inside a stream has a name in place of a status. */
const NAMED_STATUSES: [RegExp, number][] = [
  [/=rate_limit_\w+/, 429],
  [/=(authentication|permission|billing)_error/, 401],
  [/=(not_found_error|model_not_found)/, 404],
  [/=(invalid_(request_error|prompt|\w*image\w*)|image_\w+|\w+_policy\w*)/, 400],
];

export function statusNamedIn(words: string): number {
  return NAMED_STATUSES.find(([name]) => name.test(words))?.[1] ?? NO_STATUS;
}

/** Quirks come likeliest first, since a protocol can work around only some of them. */
export function diagnose(status: number, words: string): { failure: ModelFailure; quirks: Quirk[] } {
  const prose = withoutNames(words);
  const shown = SYMPTOMS.filter((symptom) => {
    const said = "quirk" in symptom ? words : prose;
    return (symptom.status?.includes(status) ?? true) && (symptom.words?.some((one) => one.test(said)) ?? true);
  });
  const [first] = shown;
  if (first && "failure" in first) return { failure: first.failure, quirks: [] };
  return { failure: "refused", quirks: shown.flatMap((symptom) => ("quirk" in symptom ? [symptom.quirk] : [])) };
}

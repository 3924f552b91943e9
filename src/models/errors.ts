import type { Usage } from "../api/model.ts";
import { clip, oneLine } from "../lib/text/clip.ts";
import { SECOND } from "../lib/time.ts";

export type ModelFailure =
  /** Worth another try: a rate limit, a server fault, a broken connection. */
  | "transient"
  | "timeout"
  /** Neither text nor calls came back. */
  | "empty"
  /** The request is longer than the model's window. */
  | "overflow"
  /** The key is wrong or its credit is spent. */
  | "key"
  /** This request will never be accepted. */
  | "refused";

export class ModelError extends Error {
  /** How long the server asked us to wait. */
  retryAfterMs?: number;
  /** What the failed attempt probably cost all the same. */
  usage?: Usage;

  constructor(
    readonly failure: ModelFailure,
    message: string,
  ) {
    super(message);
  }
}

const OVERFLOW =
  /context[_ ]length|context[_ ]window|context limit|(prompt|input) is too long|input token count|maximum prompt length|reduce the length|context size|exceeded model token limit/i;
const NO_CREDIT =
  /insufficient[_ ](quota|balance)|credit balance|specified.{0,20}usage limits|api[_ ]?key.{0,20}(invalid|not valid)|invalid[_ ]api[_ ]?key/i;
/** llama.cpp and Ollama answer 500 to requests that no retry will help. */
const LASTING_FAULT = /not support|unsupported|must alternate|requires --jinja|missing data required/i;

/** OpenRouter's 403 for a message that it will not pass on. The key is fine. */
const MODERATED = /moderation|flagged/i;

/** An error inside a stream has a name in place of a status. */
const NAMED_STATUSES: [RegExp, number][] = [
  [/"(rate_limit_\w+|overloaded_error)"/, 429],
  [/"(authentication|permission|billing)_error"/, 401],
  [/"(invalid_(request_error|prompt|\w*image\w*)|image_\w+|\w+_policy\w*|not_found_error)"/, 400],
];

function failureOf(status: number | undefined, body: string): ModelFailure {
  if (status === 403 && MODERATED.test(body)) return "refused";
  if (status === 401 || status === 402 || status === 403 || NO_CREDIT.test(body)) return "key";
  if (status === 429 || status === 408) return "transient";
  if (OVERFLOW.test(body) || status === 413 || (status === 400 && !body.trim())) return "overflow";
  // A gateway's error page may hold any words.
  if (status !== undefined && status > 501) return "transient";
  return (status === undefined || status >= 500) && !LASTING_FAULT.test(body) ? "transient" : "refused";
}

function retryAfter(headers: Headers | undefined): number | undefined {
  const [ms, asked] = [headers?.get("retry-after-ms"), headers?.get("retry-after")];
  const candidates = [ms && Number(ms), asked && Number(asked) * SECOND, asked && Date.parse(asked) - Date.now()];
  return candidates.find((wait): wait is number => typeof wait === "number" && wait >= 0);
}

/** Classifies an error body. One that came with status 200, or inside a stream, may name a status itself. */
export function errorFromResponse(status: number | undefined, body: string, headers?: Headers): ModelError {
  const effective = status ?? (Number(/"(?:code|status)":\s*"?([45]\d\d)\b/.exec(body)?.[1]) || undefined);
  const error = new ModelError(
    failureOf(effective ?? NAMED_STATUSES.find(([name]) => name.test(body))?.[1], body),
    `${effective ? `HTTP ${effective}: ` : ""}${clip(oneLine(body), 1500)}`,
  );
  error.retryAfterMs = retryAfter(headers);
  return error;
}

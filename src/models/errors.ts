import type { Usage } from "../api/model.ts";
import { clip, oneLine } from "../lib/text/clip.ts";
import { HOUR, MINUTE, SECOND } from "../lib/time.ts";
import { ownWords } from "./own-words.ts";
import { diagnose, type ModelFailure, type Quirk, statusNamedIn } from "./symptoms.ts";

export class ModelError extends Error {
  /** How long the server asked us to wait. */
  retryAfterMs?: number;
  /** What the failed attempt probably cost all the same. */
  usage?: Usage;
  /** The other forms of the request that a refusal points to. */
  quirks: Quirk[] = [];

  constructor(
    readonly failure: ModelFailure,
    message: string,
  ) {
    super(message);
  }
}

export function isFiltered(error: unknown): boolean {
  return error instanceof ModelError && error.failure === "filtered";
}

const NAMED_WAIT = /(?:retryDelay=|(?:retry|try again) (?:in|after) )((?:[\d.]+ ?(?:ms|[hms])[a-z]*)+)/gi;
const UNITS: [RegExp, number][] = [
  [/^(ms|milli)/i, 1],
  [/^s/i, SECOND],
  [/^m/i, MINUTE],
  [/^h/i, HOUR],
];

/** Such as "850ms", "20 seconds" or "1m2.5s". */
function durationOf(text: string): number {
  const parts = [...text.matchAll(/([\d.]+) ?([a-z]+)/gi)];
  return parts.reduce((ms, [, n, unit = ""]) => ms + Number(n) * (UNITS.find(([is]) => is.test(unit))?.[1] ?? 0), 0);
}

function retryAfter(headers: Headers | undefined, words: string): number | undefined {
  const [ms, asked] = [headers?.get("retry-after-ms"), headers?.get("retry-after")];
  // Gemini names it twice, and rounds one of them down.
  const inBody = Math.ceil(Math.max(...[...words.matchAll(NAMED_WAIT)].map(([, wait = ""]) => durationOf(wait))));
  const inHeaders = [ms && Number(ms), asked && Number(asked) * SECOND, asked && Date.parse(asked) - Date.now()];
  return [...inHeaders, inBody].find((wait): wait is number => typeof wait === "number" && wait >= 0);
}

/** Classifies an error body. One that came with status 200, or inside a stream, may name a status itself. */
export function errorFromResponse(status: number | undefined, body: string, headers?: Headers): ModelError {
  const words = ownWords(body);
  const stated = status ?? (Number(/\b(?:code|status|status_code)=([45]\d\d)\b/.exec(words)?.[1]) || undefined);
  const { failure, quirks } = diagnose(stated ?? statusNamedIn(words), words);
  const error = new ModelError(failure, `${stated ? `HTTP ${stated}: ` : ""}${clip(oneLine(body), 1500)}`);
  return Object.assign(error, { quirks, retryAfterMs: retryAfter(headers, words) });
}

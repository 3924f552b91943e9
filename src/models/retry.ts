import type { Model, ModelRequest } from "../api/model.ts";
import { backoff, pause, SECOND } from "../lib/time.ts";
import { ModelError } from "./errors.ts";
import type { ModelFailure } from "./symptoms.ts";

/** These attempts may have been paid for, so they share one count. */
const RETRIES: Partial<Record<ModelFailure, number>> = { transient: 3, garbled: 2, timeout: 1, empty: 1 };
const LONGEST_WAIT = 30 * SECOND;
/** Most limits count by the minute, so the last try comes when one has passed. */
const LIMIT_WAITS = [1, 4, 10, 18, 27].map((seconds) => seconds * SECOND);
const LIMIT_PATIENCE = 90 * SECOND;

export interface Retry {
  failure: ModelFailure;
  wait: number;
}

function afterLimit({ retryAfterMs }: ModelError, earlier: Retry[]): number | undefined {
  const step = LIMIT_WAITS[earlier.length];
  if (step === undefined) return undefined;
  const own = Math.round(step * (1 + Math.random() / 5));
  // A server that names a short wait again and again would use up the tries within a second.
  const wait = retryAfterMs === undefined ? own : Math.max(retryAfterMs, earlier.length ? own : 0);
  return earlier.reduce((sum, retry) => sum + retry.wait, wait) > LIMIT_PATIENCE ? undefined : wait;
}

/** The milliseconds until the next try, or undefined if there is to be none. */
export function waitAfter(error: ModelError, earlier: Retry[]): number | undefined {
  const limits = earlier.filter(({ failure }) => failure === "limited");
  if (error.failure === "limited") return afterLimit(error, limits);
  const attempt = earlier.length - limits.length;
  const wait = error.retryAfterMs ?? backoff(attempt, 400, LONGEST_WAIT);
  return attempt < (RETRIES[error.failure] ?? 0) && wait <= LONGEST_WAIT ? wait : undefined;
}

/** The same request tends to be botched in the same way, so the model is told, and at last does without tools. */
function corrected(request: ModelRequest, earlier: Retry[]): ModelRequest {
  const botched = earlier.filter(({ failure }) => failure === "garbled").length;
  if (!botched) return request;
  const forbidTools = request.forbidTools || !request.tools.length || botched > 1;
  const advice = forbidTools
    ? "No tool can be called now. Answer in plain words, and say so if something could not be done."
    : "Call tools only through the tool interface, with valid arguments. Never write a call as text.";
  return { ...request, system: `${request.system}\n${advice}`, forbidTools };
}

export function withRetries(model: Model): Model {
  return {
    async complete(request) {
      const retries: Retry[] = [];
      for (;;) {
        try {
          return await model.complete(corrected(request, retries));
        } catch (error) {
          if (!(error instanceof ModelError)) throw error;
          const wait = waitAfter(error, retries);
          if (wait === undefined) throw error;
          retries.push({ failure: error.failure, wait });
          await pause(wait, request.signal);
          request.signal.throwIfAborted();
        }
      }
    },
  };
}

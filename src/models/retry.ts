import type { Model } from "../api/model.ts";
import { backoff, pause, SECOND } from "../lib/time.ts";
import { ModelError, type ModelFailure } from "./errors.ts";

/** A silent or empty attempt may have been paid for, so it is repeated only once. */
const RETRIES: Partial<Record<ModelFailure, number>> = { transient: 3, timeout: 1, empty: 1 };
const LONGEST_WAIT = 30 * SECOND;

export function withRetries(model: Model): Model {
  return {
    async complete(request) {
      for (let attempt = 0; ; attempt++) {
        try {
          return await model.complete(request);
        } catch (error) {
          if (!(error instanceof ModelError) || attempt >= (RETRIES[error.failure] ?? 0)) throw error;
          const wait = error.retryAfterMs ?? backoff(attempt, 400, LONGEST_WAIT);
          if (wait > LONGEST_WAIT) throw error;
          await pause(wait, request.signal);
          request.signal.throwIfAborted();
        }
      }
    },
  };
}

import type { Model } from "../api/model.ts";
import type { Config } from "../config/schema.ts";
import { SetupError } from "../lib/errors.ts";
import type { Fetch } from "../lib/net/fetch.ts";
import { MINUTE } from "../lib/time.ts";
import { ModelError } from "./errors.ts";
import { modelAt, operatorModel } from "./index.ts";
import type { ModelFailure } from "./symptoms.ts";

/** The other failures are the request's own, and the loop can often mend those. */
const DOWN: ModelFailure[] = ["transient", "limited", "timeout", "key", "missing"];
const REST = MINUTE;

/** Undefined if the operator has set none. The first model's key never goes to another server. */
export function fallbackModel(config: Config, fetch: Fetch): Model | undefined {
  const { LLM_FALLBACK_API_BASE: baseUrl, LLM_FALLBACK_API_KEY: apiKey, LLM_FALLBACK_MODEL: model } = config;
  if (baseUrl && model) return modelAt(config.LLM_FALLBACK_PROVIDER, { baseUrl, apiKey, model }, config, fetch);
  if (baseUrl || apiKey)
    throw new SetupError("A second server needs both LLM_FALLBACK_API_BASE and LLM_FALLBACK_MODEL.");
  if (model && config.LLM_PROVIDER === "local")
    throw new SetupError("With LLM_PROVIDER=local, LLM_FALLBACK_MODEL needs its server in LLM_FALLBACK_API_BASE.");
  return model ? operatorModel({ ...config, LLM_MODEL: model }, fetch) : undefined;
}

/** Lets a second model take single requests while the first is down, so a turn goes on from where it is. */
export class Fallback {
  #downAt = 0;

  join(first: Model, second: Model, onDown: (cause: ModelError) => Promise<void>): Model {
    return {
      complete: async (request) => {
        // A clock that has been set back ends the rest too.
        if (Math.abs(Date.now() - this.#downAt) >= REST) {
          try {
            return await first.complete(request);
          } catch (error) {
            if (!(error instanceof ModelError) || !DOWN.includes(error.failure)) throw error;
            this.#downAt = Date.now();
            await onDown(error);
          }
        }
        return second.complete(request).catch((error: unknown) => {
          // With both down, the next attempt belongs to the first again.
          if (error instanceof ModelError) this.#downAt = 0;
          throw error;
        });
      },
    };
  }
}

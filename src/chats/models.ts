import type { Model } from "../api/model.ts";
import type { ChatModel } from "../api/scope.ts";
import { Unavailable } from "../api/unavailable.ts";
import type { Config } from "../config/schema.ts";
import type { Fetch } from "../lib/net/fetch.ts";
import type { AddressGuard } from "../lib/net/guard.ts";
import { leanIfPlain } from "../lib/net/lean-fetch.ts";
import { ModelError } from "../models/errors.ts";
import { Fallback, fallbackModel } from "../models/fallback.ts";
import { missingModelKeys, modelAt, operatorModel } from "../models/index.ts";
import { withRetries } from "../models/retry.ts";
import { estimateUsage } from "../models/tokens.ts";
import { Budget, tokensIn } from "./budget.ts";
import { alertOperators, reportKeyFailure } from "./operators.ts";
import type { Place } from "./place.ts";
import type { ChatSecret } from "./secrets.ts";
import { texts } from "./texts.ts";

/** The name of a chat's own model key among its secrets. */
export const MODEL_KEY = "model";
const OWN_MODELS_KEPT = 200;

/** Checks the budget before every attempt, and counts those that fail or are stopped too. */
function metered(model: Model, budget: Budget): Model {
  return {
    async complete(request) {
      request.signal.throwIfAborted();
      await budget.check();
      const completion = await model.complete(request).catch(async (error: unknown) => {
        const usage = error instanceof ModelError ? error.usage : estimateUsage(request);
        if (usage) await budget.addTokens(usage);
        throw error;
      });
      await budget.addTokens(completion.usage);
      return completion;
    },
  };
}

/** Decides whose model answers in a chat, and who pays. */
export class Models {
  readonly #operator: Model | undefined;
  readonly #second: Model | undefined;
  readonly #fallback = new Fallback();
  /** Kept because a model learns its server's quirks. */
  readonly #own = new Map<string, Model>();

  constructor(
    private readonly config: Config,
    fetch: Fetch,
    private readonly guard: AddressGuard,
  ) {
    const transport = leanIfPlain(fetch);
    this.#operator = operatorModel(config, transport);
    this.#second = fallbackModel(config, transport);
  }

  /** A group's endpoint, behind the address guard, with neither retries nor a budget. */
  own({ provider = "openai_compatible", baseUrl = "", apiKey, model = "" }: ChatSecret): Model {
    const name = JSON.stringify([provider, baseUrl, apiKey, model]);
    if (this.#own.size >= OWN_MODELS_KEPT) this.#own.clear();
    const own = this.#own.get(name) ?? modelAt(provider, { baseUrl, apiKey, model }, this.config, this.guard.fetch);
    this.#own.set(name, own);
    return own;
  }

  /** Throws `Unavailable` if the chat has none. */
  for(place: Place, userId?: number): Model {
    const key = place.secrets.get(MODEL_KEY);
    const budget = new Budget(place, tokensIn(place), key !== undefined, userId);
    if (key) return withRetries(metered(this.own(key), budget));
    const say = texts[place.locale];
    if (!place.sponsored) throw new Unavailable(say.needsOwnKey);
    if (!this.#operator) throw new Unavailable(say.noModel(missingModelKeys(this.config).join(", ")));
    const first = metered(this.#operator, budget);
    if (!this.#second) return withRetries(first);
    const onDown = async (cause: ModelError): Promise<void> => {
      place.runtime.log.warn({ err: cause }, "the model is down; the fallback takes over");
      await alertOperators(place, "fallback", new Error("The fallback model has taken over", { cause }));
    };
    return withRetries(this.#fallback.join(first, metered(this.#second, budget), onDown));
  }
}

/** Tells whoever owns the chat's model key why a call failed. */
export async function reportModelFailure(place: Place, error: unknown): Promise<void> {
  if (error instanceof ModelError)
    await reportKeyFailure(place, place.secrets.get(MODEL_KEY), `model ${error.failure}`, error);
}

export function chatModel(place: Place): ChatModel {
  const operators = new Budget(place, tokensIn(place), false);
  return {
    isOwn: place.secrets.has(MODEL_KEY),
    async complete({ system, text, signal }) {
      const messages = [{ role: "user" as const, text: place.redact(text) }];
      const { message } = await place.runtime.models
        .for(place)
        .complete({ system, messages, tools: [], signal })
        .catch(async (error: unknown) => {
          await reportModelFailure(place, error);
          throw error;
        });
      return place.redact(message.text);
    },
    hasBudget: () =>
      operators.check().then(
        () => place.sponsored,
        (error: unknown) => (error instanceof Unavailable ? false : Promise.reject(error)),
      ),
    charge: (usage) => operators.addTokens(usage),
  };
}

declare module "./parts.ts" {
  interface Parts {
    models: Models;
  }
}

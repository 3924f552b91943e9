import { LRUCache } from "lru-cache";
import type { Mask } from "../api/contract.ts";
import type { Model, Usage } from "../api/model.ts";
import { NO_USAGE } from "../api/model.ts";
import type { ChatModel } from "../api/scope.ts";
import { Declined, Unavailable } from "../api/unavailable.ts";
import type { Config } from "../config/schema.ts";
import type { Logger } from "../lib/log.ts";
import type { Fetch } from "../lib/net/fetch.ts";
import type { AddressGuard } from "../lib/net/guard.ts";
import { longestCall } from "../models/adapter.ts";
import { isFiltered, ModelError } from "../models/errors.ts";
import { Fallback, fallbackModel } from "../models/fallback.ts";
import { missingModelKeys, modelAt, operatorModel } from "../models/index.ts";
import { isLocal, type LocalModel } from "../models/local/index.ts";
import { masked } from "../models/masked.ts";
import { withRetries } from "../models/retry.ts";
import { estimateUsage, promptBound } from "../models/tokens.ts";
import type { Charge } from "../store/usage.ts";
import type { Alerts } from "./alerts.ts";
import type { Budgets, Payer } from "./budgets.ts";
import { tokensIn } from "./caps.ts";
import type { Conversation } from "./conversation.ts";
import type { ServiceHealth } from "./health.ts";
import { priced } from "./prices.ts";
import type { ChatSecret } from "./secrets.ts";
import { MODEL_KEY } from "./secrets.ts";
import { texts } from "./texts.ts";

const OWN_MODELS_KEPT = 200;
/** What is held for an answer where `LLM_MAX_TOKENS` sets no bound. */
const LONG_ANSWER_TOKENS = 8192;

/** The models of one config snapshot. They are kept because a model learns its server's quirks. */
interface ModelSet {
  first: Model | undefined;
  second: Model | undefined;
  fallback: Fallback;
  own: LRUCache<string, Model>;
}

function chargeOf({ input, output, cached, cost }: Usage): Charge {
  return { amount: input + output, cached, cost };
}

export interface ModelsNeeds {
  budgets: Budgets;
  alerts: Alerts;
  health: ServiceHealth;
  /** For the operator's servers. */
  transport: Fetch;
  guard: AddressGuard;
  local: LocalModel;
  log: Logger;
  onTokens(usage: Usage): void;
  masks(conversation: Conversation, signal: AbortSignal): Promise<Mask[]>;
}

/** Decides whose model answers in a chat, and who pays. */
export class Models {
  readonly #sets = new WeakMap<Config, ModelSet>();

  constructor(private readonly needs: ModelsNeeds) {}

  /** Throws `SetupError` if the config's model keys do not fit together. */
  prepare(config: Config): ModelSet {
    const set = this.#sets.get(config) ?? {
      first: isLocal(config) ? this.needs.local.model(config) : operatorModel(config, this.needs.transport),
      second: fallbackModel(config, this.needs.transport),
      fallback: new Fallback(),
      own: new LRUCache<string, Model>({ max: OWN_MODELS_KEPT }),
    };
    this.#sets.set(config, set);
    return set;
  }

  /** A group's endpoint, behind the address guard, with neither retries nor a budget. */
  own(config: Config, { provider = "openai_compatible", baseUrl = "", apiKey, model = "" }: ChatSecret): Model {
    const { own } = this.prepare(config);
    const name = JSON.stringify([provider, baseUrl, apiKey, model]);
    const found = own.get(name) ?? modelAt(provider, { baseUrl, apiKey, model }, config, this.needs.guard.fetch);
    own.set(name, found);
    return found;
  }

  /** Throws `Unavailable` if the chat has none. */
  for(conversation: Conversation, user: Omit<Payer, "ownKey">): Model {
    return this.#masked(this.#chosen(conversation, user), conversation);
  }

  #masked(model: Model, conversation: Conversation): Model {
    return masked(model, (signal) => this.needs.masks(conversation, signal));
  }

  #chosen(conversation: Conversation, user: Omit<Payer, "ownKey">): Model {
    const { config, secrets, locale } = conversation;
    const key = secrets.get(MODEL_KEY);
    const metered = (model: Model, name?: string): Model =>
      this.#metered(model, name, conversation, { ...user, ownKey: key !== undefined });
    if (key) return withRetries(metered(this.own(config, key)));
    const { first, second, fallback } = this.prepare(config);
    if (!conversation.sponsored) throw new Unavailable(texts[locale].needsOwnKey);
    if (!first) throw new Unavailable(texts[locale].noModel(missingModelKeys(config).join(", ")));
    // Budgets are there to stop a bill, and the model on this machine sends none.
    const usual = this.#watched(isLocal(config) ? this.#free(first) : metered(first, config.LLM_MODEL));
    if (!second) return withRetries(usual);
    const onDown = async (cause: ModelError): Promise<void> => {
      this.needs.log.warn({ err: cause }, "the model is down; the fallback takes over");
      await this.needs.alerts.failure(
        conversation,
        "fallback",
        new Error("The fallback model has taken over", { cause }),
      );
    };
    return withRetries(fallback.join(usual, metered(second, config.LLM_FALLBACK_MODEL), onDown));
  }

  /** The operator's second model, for what the first one's content filter refuses. A group on its own key has none. */
  spare(conversation: Conversation, user: Omit<Payer, "ownKey">): Model | undefined {
    const { config, secrets, sponsored } = conversation;
    const second = sponsored && !secrets.has(MODEL_KEY) ? this.prepare(config).second : undefined;
    if (!second) return undefined;
    const metered = this.#metered(second, config.LLM_FALLBACK_MODEL, conversation, { ...user, ownKey: false });
    return this.#masked(withRetries(metered), conversation);
  }

  /** Whether the model on this machine answers in the chat. */
  isLocalIn({ config, secrets }: Conversation): boolean {
    return isLocal(config) && !secrets.has(MODEL_KEY);
  }

  /** How much talk one request may hold. */
  historyTokens(conversation: Conversation): number {
    const room = this.isLocalIn(conversation) ? this.needs.local.limits.historyTokens : Infinity;
    return Math.min(conversation.config.CONTEXT_MAX_TOKENS, room);
  }

  #watched(model: Model): Model {
    const isDown = (error: unknown): boolean =>
      error instanceof ModelError && !isFiltered(error) && error.failure !== "overflow";
    return { complete: (request) => this.needs.health.watch(MODEL_KEY, model.complete(request), isDown) };
  }

  #free(model: Model): Model {
    return {
      complete: async (request) => {
        const completion = await model.complete(request);
        this.needs.onTokens(completion.usage);
        return completion;
      },
    };
  }

  /** Holds the budget for every attempt, and counts those that fail or are stopped too. */
  #metered(model: Model, name: string | undefined, conversation: Conversation, payer: Payer): Model {
    const withPrice = (usage: Usage): Usage =>
      priced(usage, conversation.config, { ownKey: payer.ownKey, model: name });
    return {
      complete: (request) => {
        const output = conversation.config.LLM_MAX_TOKENS ?? LONG_ANSWER_TOKENS;
        const estimate = { input: promptBound(request), output, signal: request.signal };
        return this.#spend(conversation, payer, estimate, async (charge) => {
          request.signal.throwIfAborted();
          const completion = await model.complete(request).catch((error: unknown) => {
            charge(withPrice(error instanceof ModelError ? (error.usage ?? NO_USAGE) : estimateUsage(request)));
            throw error;
          });
          const usage = withPrice(completion.usage);
          charge(usage);
          return { ...completion, usage };
        });
      },
    };
  }

  #spend<Result>(
    conversation: Conversation,
    payer: Payer,
    { input, output, signal }: Parameters<ChatModel["spend"]>[0],
    work: (charge: (usage: Usage) => void) => Promise<Result>,
  ): Promise<Result> {
    const lasts = longestCall(conversation.config.LLM_TIMEOUT);
    const estimate = { amount: input + output, upfront: input, lasts, signal };
    return this.needs.budgets.spend(conversation, payer, tokensIn(conversation), estimate, (bill) => {
      bill({ amount: 0 });
      return work((usage) => {
        this.needs.onTokens(usage);
        bill(chargeOf(usage));
      });
    });
  }

  /** Tells whoever owns the chat's model key why a call failed. */
  async reportFailure(conversation: Conversation, error: unknown): Promise<void> {
    if (error instanceof ModelError)
      await this.needs.alerts.keyFailure(conversation, MODEL_KEY, `model ${error.failure}`, error);
  }

  /** The chat's model as a plugin sees it. */
  handle(conversation: Conversation, user: Pick<Payer, "background" | "userId">): ChatModel {
    const { budgets, onTokens } = this.needs;
    const operator = { ownKey: false, background: user.background };
    const ask: ChatModel["ask"] = async ({ system, text, signal }) => {
      const messages = [{ role: "user" as const, text: conversation.redact(text) }];
      const request = { system, messages, tools: [], signal };
      try {
        const { message, truncated } = await this.for(conversation, user)
          .complete(request)
          .catch((error: unknown) => {
            const spare = isFiltered(error) && this.spare(conversation, user);
            if (!spare) throw error;
            return spare.complete(request);
          });
        return { text: conversation.redact(message.text), truncated };
      } catch (error) {
        await this.reportFailure(conversation, error);
        throw isFiltered(error) ? new Declined("the provider declined", { cause: error }) : error;
      }
    };
    return {
      isOwn: conversation.secrets.has(MODEL_KEY),
      windowTokens: this.historyTokens(conversation),
      ask,
      complete: async (request) => (await ask(request)).text,
      hasBudget: async () => conversation.sponsored && budgets.hasRoom(conversation, operator, tokensIn(conversation)),
      spend: async (estimate, work) => {
        if (!conversation.sponsored) throw new Unavailable(texts[conversation.locale].needsOwnKey);
        return this.#spend(conversation, operator, estimate, work);
      },
      charge(usage) {
        onTokens(usage);
        return budgets.charge(conversation, operator, tokensIn(conversation), chargeOf(usage));
      },
    };
  }
}

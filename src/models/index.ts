import type { Endpoint, Model } from "../api/model.ts";
import type { Config, Provider } from "../config/schema.ts";
import type { Fetch } from "../lib/net/fetch.ts";
import type { ModelOptions } from "./adapter.ts";
import { anthropicModel } from "./anthropic/index.ts";
import { openAiChatModel } from "./openai-chat/index.ts";
import { openAiResponsesModel } from "./openai-responses/index.ts";

const ADAPTERS: Record<Provider, (options: ModelOptions) => Model> = {
  openai_compatible: openAiChatModel,
  openai_responses: openAiResponsesModel,
  anthropic: anthropicModel,
};

/** The keys that the operator still has to set before there is a model. */
export function missingModelKeys(config: Config): string[] {
  return config.LLM_PROVIDER === "local" ? [] : (["LLM_API_BASE", "LLM_MODEL"] as const).filter((key) => !config[key]);
}

/** A model without retries. */
export function modelAt(provider: Provider, endpoint: Endpoint, config: Config, fetch: Fetch): Model {
  return ADAPTERS[provider]({
    endpoint,
    fetch,
    stream: config.STREAM_ENABLED,
    timeoutSeconds: config.LLM_TIMEOUT,
    temperature: config.LLM_TEMPERATURE,
    maxTokens: config.LLM_MAX_TOKENS,
  });
}

/** The model at the operator's server. Undefined if there is none. */
export function operatorModel(config: Config, fetch: Fetch): Model | undefined {
  const { LLM_PROVIDER, LLM_API_BASE: baseUrl, LLM_API_KEY: apiKey, LLM_MODEL: model } = config;
  if (LLM_PROVIDER === "local") return undefined;
  return baseUrl && model ? modelAt(LLM_PROVIDER, { baseUrl, apiKey, model }, config, fetch) : undefined;
}

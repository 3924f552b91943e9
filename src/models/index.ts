import type { Config } from "../config/schema.ts";
import type { Fetch } from "../net/fetch.ts";
import type { Model } from "./model.ts";
import { openAiChatModel } from "./openai-chat/index.ts";

/** The keys that the operator still has to set before there is a model. */
export function missingModelKeys(config: Config): string[] {
  return (["LLM_API_BASE", "LLM_MODEL"] as const).filter((key) => !config[key]);
}

/** The operator's model, without retries, or undefined if there is none. */
export function operatorModel(config: Config, fetch: Fetch): Model | undefined {
  if (!config.LLM_API_BASE || !config.LLM_MODEL) return undefined;
  return openAiChatModel({
    endpoint: { baseUrl: config.LLM_API_BASE, apiKey: config.LLM_API_KEY, model: config.LLM_MODEL },
    fetch,
    stream: config.STREAM_ENABLED,
    timeoutSeconds: config.LLM_TIMEOUT,
    temperature: config.LLM_TEMPERATURE,
    maxTokens: config.LLM_MAX_TOKENS,
  });
}

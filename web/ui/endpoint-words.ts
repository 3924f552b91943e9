import { texts } from "../lib/locale.ts";

export const PROTOCOLS: [string, string][] = [
  ["openai_compatible", "OpenAI Chat Completions"],
  ["openai_responses", "OpenAI Responses"],
  ["anthropic", "Anthropic Messages"],
];

export const endpointWords = texts({
  en: { provider: "Protocol", baseUrl: "Base URL", apiKey: "Key", model: "Model" },
  "zh-CN": { provider: "协议", baseUrl: "接口地址", apiKey: "密钥", model: "模型" },
});

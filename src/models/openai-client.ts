import OpenAI from "openai";
import type { Endpoint } from "../api/model.ts";
import type { Fetch } from "../lib/net/fetch.ts";
import { DAY } from "../lib/time.ts";
import { sdkFetch } from "./adapter.ts";

/** The SDK with nothing left to its defaults: they retry, wait ten minutes and read `OPENAI_*` variables. */
export function openAiClient({ baseUrl, apiKey }: Endpoint, fetch: Fetch): OpenAI {
  return new OpenAI({
    baseURL: baseUrl,
    apiKey: "sent by sdkFetch",
    fetch: sdkFetch(fetch, apiKey ? { authorization: `Bearer ${apiKey}` } : {}),
    maxRetries: 0,
    timeout: DAY,
    logLevel: "off",
  });
}

import type Anthropic from "@anthropic-ai/sdk";
import type { Model } from "../../api/model.ts";
import { once } from "../../lib/net/fetch.ts";
import { DAY } from "../../lib/time.ts";
import { jsonPost, type ModelOptions, modelOver, originOf, type Protocol } from "../adapter.ts";
import { Quirks } from "../quirks.ts";
import { CURABLE, messagesRequest } from "./request.ts";
import { readMessage } from "./response.ts";

/** The SDK with nothing left to its defaults: they retry, and look for credentials in the environment and on disk. */
async function anthropicClient({ endpoint: { baseUrl, apiKey }, fetch }: ModelOptions): Promise<Anthropic> {
  const { default: Client } = await import("@anthropic-ai/sdk");
  const post = jsonPost(fetch, { "anthropic-version": "2023-06-01", ...(apiKey && { "x-api-key": apiKey }) });
  return new Client({
    // The SDK adds /v1 itself.
    baseURL: baseUrl.replace(/\/v1\/*$/, ""),
    apiKey: "sent by `post`",
    webhookKey: null,
    fetch: (url, init) => post(String(url), String(init?.body), init?.signal),
    maxRetries: 0,
    timeout: DAY,
    streamIdleTimeout: null,
    logLevel: "off",
    openTelemetry: false,
  });
}

/** Anthropic's Messages API. */
export function anthropicModel(options: ModelOptions): Model {
  const client = once(() => anthropicClient(options));
  const origin = originOf("anthropic", options.endpoint);
  const known = new Quirks(options.endpoint, CURABLE);

  const protocol: Protocol = (request, exchange) =>
    known.workAround(async (quirks) => {
      const body = messagesRequest(request, options, origin, quirks);
      const response = await (await client()).messages.create(body, { signal: exchange.signal }).asResponse();
      return readMessage(response, request, exchange);
    });
  return modelOver(protocol, origin, options);
}

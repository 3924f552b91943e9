// One POST is all that these protocols take from OpenAI's SDK, whose work around it cost more than the call itself.
import type { Endpoint } from "../api/model.ts";
import type { Fetch } from "../lib/net/fetch.ts";
import { jsonPost } from "./adapter.ts";

/** Gives the response if its status is a success. */
export type Post = (path: string, body: object, signal: AbortSignal) => Promise<Response>;

export function openAiClient({ baseUrl, apiKey }: Endpoint, fetch: Fetch): Post {
  const post = jsonPost(fetch, { accept: "application/json", ...(apiKey && { authorization: `Bearer ${apiKey}` }) });
  return (path, body, signal) => post(baseUrl.replace(/\/$/, "") + path, JSON.stringify(body), signal);
}

import type { TavilyClient } from "@tavily/core";
import type { Fetch } from "skald-bot/plugin";

const MAX_ANSWER_BYTES = 4 * 2 ** 20;

/**
 * Tavily's SDK, on the bot's own `fetch`. It takes no such option, and left alone it misses a proxy in `.env` and
 * fails on a SOCKS one. It calls the shared axios instance, so its requests are given their way there.
 */
export async function withTavily<Result>(
  { apiKey, baseUrl, fetch }: { apiKey: string; baseUrl: string; fetch: Fetch },
  work: (client: TavilyClient) => Promise<Result>,
): Promise<Result> {
  const [{ tavily }, { default: axios }] = await Promise.all([import("@tavily/core"), import("axios")]);
  // Without `Request`, axios calls `fetch` with a URL and options.
  const way = { adapter: "fetch", env: { fetch, Request: null }, maxContentLength: MAX_ANSWER_BYTES };
  const interceptor = axios.interceptors.request.use((request) =>
    request.url?.startsWith(`${baseUrl}/`) ? Object.assign(request, way) : request,
  );
  try {
    return await work(tavily({ apiKey, apiBaseURL: baseUrl }));
  } finally {
    axios.interceptors.request.eject(interceptor);
  }
}

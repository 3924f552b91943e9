import { clip, describeError, oneLine, pause, SECOND, ServiceRefusal, withDeadline } from "skald-bot/plugin";

export interface Query {
  query: string;
  news?: boolean;
  within?: "day" | "week" | "month" | "year";
}

export interface Account {
  baseUrl: string;
  apiKey: string | undefined;
}

const TIMEOUT_SECONDS = 25;
const MAX_QUERY_CHARS = 400;
const RESULTS = 5;
const EXCERPT_CHARS = 900;

// The SDK hides the HTTP status, so its messages are all there is to go by.
const NO_ANSWER = /^(Request timed out|An unexpected error occurred while making the request)/;
const KEY_FAULT = /^(40[13]|43[23]) |unauthori[sz]ed|api.?key|usage limit|plan\b|pay.?as.?you.?go|credits/i;
const PASSING = /^(429|5\d\d) |excessive requests|rate.?limit|too many requests|server error/i;

async function ask({ baseUrl, apiKey }: Account, { query, news, within }: Query, signal: AbortSignal): Promise<string> {
  // Without a key, the SDK would take the operator's from the environment.
  if (!apiKey) throw new ServiceRefusal("there is no API key", { keyFault: true });
  const { tavily } = await import("@tavily/core");
  // The SDK takes no signal.
  const { results } = await withDeadline(TIMEOUT_SECONDS * SECOND, signal, () =>
    tavily({ apiKey, apiBaseURL: baseUrl }).search(clip(query, MAX_QUERY_CHARS), {
      topic: news ? "news" : "general",
      timeRange: within,
      maxResults: RESULTS,
      timeout: TIMEOUT_SECONDS,
    }),
  );
  const entries = results.map(({ title, url, content, publishedDate }) =>
    [oneLine(title ?? ""), url, publishedDate, clip(oneLine(content ?? ""), EXCERPT_CHARS)].filter(Boolean).join("\n"),
  );
  return entries.join("\n\n") || "No results.";
}

/** One Tavily search, as text for the model. A rate limit or a server fault gets a second try. */
export async function search(account: Account, query: Query, signal: AbortSignal, retries = 1): Promise<string> {
  try {
    return await ask(account, query, signal);
  } catch (error) {
    signal.throwIfAborted();
    const cause = describeError(error);
    const message = `The search failed: ${clip(oneLine(account.apiKey ? cause.replaceAll(account.apiKey, "[key]") : cause), 300)}`;
    if (NO_ANSWER.test(cause) || cause.startsWith("timed out")) throw new Error(message);
    const passing = PASSING.test(cause);
    if (!passing || !retries) throw new ServiceRefusal(message, { keyFault: !passing && KEY_FAULT.test(cause) });
    await pause(SECOND, signal);
    return search(account, query, signal, retries - 1);
  }
}

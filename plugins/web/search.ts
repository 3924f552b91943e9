import {
  clip,
  describeError,
  type Fetch,
  oneLine,
  pause,
  SECOND,
  ServiceRefusal,
  withDeadline,
} from "skald-bot/plugin";
import { withTavily } from "./tavily.ts";

export interface Query {
  query: string;
  news?: boolean;
  within?: "day" | "week" | "month" | "year";
}

export interface Account {
  baseUrl: string;
  apiKey: string | undefined;
  fetch: Fetch;
}

const TIMEOUT_SECONDS = 25;
const MAX_QUERY_CHARS = 400;
const RESULTS = 5;
const EXCERPT_CHARS = 900;

// The SDK hides the HTTP status, so its messages are all there is to go by.
const NO_ANSWER = /^(Request timed out|An unexpected error occurred while making the request)/;
const KEY_FAULT = /^(40[13]|43[23]) |unauthori[sz]ed|api.?key|usage limit|plan\b|pay.?as.?you.?go|credits/i;
const PASSING = /^(429|5\d\d) |excessive requests|rate.?limit|too many requests|server error/i;

function excerpt(content: string): string {
  const text = oneLine(content);
  return text.length > EXCERPT_CHARS ? `${clip(text, EXCERPT_CHARS)} [cut; fetch_url has the rest]` : text;
}

async function ask(
  { baseUrl, apiKey, fetch }: Account,
  { query, news, within }: Query,
  signal: AbortSignal,
): Promise<string> {
  // Without a key, the SDK would take the operator's from the environment.
  if (!apiKey) throw new ServiceRefusal("there is no API key", { keyFault: true });
  // The SDK takes no signal.
  const { results } = await withDeadline(TIMEOUT_SECONDS * SECOND, signal, () =>
    withTavily({ apiKey, baseUrl, fetch }, (client) =>
      client.search(clip(query, MAX_QUERY_CHARS), {
        topic: news ? "news" : "general",
        timeRange: within,
        maxResults: RESULTS,
        timeout: TIMEOUT_SECONDS,
      }),
    ),
  );
  const entries = results.map(({ title, url, content, publishedDate }) =>
    [oneLine(title ?? ""), url, publishedDate, excerpt(content ?? "")].filter(Boolean).join("\n"),
  );
  const found = entries.join("\n\n") || "No results.";
  if (query.length <= MAX_QUERY_CHARS) return found;
  return `${found}\n\n[The query was cut at ${MAX_QUERY_CHARS} characters. Search for the rest apart.]`;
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

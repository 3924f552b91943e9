import { _iterSSEMessages } from "openai/core/streaming";
import { readBody } from "../net/body.ts";
import { clip, oneLine } from "../text/clip.ts";
import { errorFromResponse, ModelError } from "./errors.ts";

const MAX_BODY_BYTES = 16 * 2 ** 20;

/** Marks a `[DONE]` line, or the end of an answer that was not streamed. */
export const DONE: unique symbol = Symbol("done");

function parse(text: string): object {
  let parsed: unknown;
  try {
    parsed = JSON.parse(text);
  } catch {
    const page = /^\s*</.test(text) && "the server sent a web page, not an answer. Does its base URL end in /v1?";
    throw new ModelError(
      page ? "refused" : "transient",
      page || `the server sent broken JSON: ${clip(oneLine(text), 20)}`,
    );
  }
  const first = Object(Array.isArray(parsed) ? parsed[0] : parsed);
  if (first.error || first.type === "error") throw errorFromResponse(undefined, text);
  return first;
}

/**
 * The JSON events of a successful response, streamed or not, whatever was asked for. The SDKs' own iterators hide
 * `[DONE]` and end in silence on an error body, so a cut stream would pass for a whole one.
 */
export async function* eventsOf(response: Response): AsyncGenerator<{ event: object; chars: number } | typeof DONE> {
  if (!response.headers.get("content-type")?.includes("event-stream")) {
    const text = new TextDecoder().decode(await readBody(response, MAX_BODY_BYTES));
    // Some gateways stream without saying so.
    if (/^\s*(data|event)?:/.test(text))
      return yield* eventsOf(new Response(text, { headers: { "content-type": "text/event-stream" } }));
    yield { event: parse(text), chars: text.length };
    return yield DONE;
  }
  for await (const { data } of _iterSSEMessages(response, new AbortController())) {
    if (data.startsWith("[DONE]")) yield DONE;
    else if (data.trim()) yield { event: parse(data), chars: data.length };
  }
}

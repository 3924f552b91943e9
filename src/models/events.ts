import * as z from "zod";
import { clip, oneLine } from "../lib/text/clip.ts";
import { errorFromResponse, ModelError } from "./errors.ts";

/** The most that one event, or an answer that is not streamed, may hold. */
const MAX_EVENT_CHARS = 16 * 2 ** 20;

/** Marks a `[DONE]` line, or the end of an answer that was not streamed. */
export const DONE: unique symbol = Symbol("done");

export interface WireEvent {
  event: object;
  chars: number;
  /** This is the whole body, not a piece of a stream. */
  whole: boolean;
}

/** A count of tokens. A nonsensical one reads as missing. */
export const tokenCount: z.ZodType<number | null | undefined> = z
  .number()
  .nonnegative()
  .max(1e9)
  .transform(Math.round)
  .nullish()
  .catch(undefined);

export function checked<Shape>(schema: z.ZodType<Shape>, event: unknown): Shape {
  const { success, data, error } = schema.safeParse(event);
  if (success) return data;
  throw new ModelError("refused", `the answer is not in the chosen protocol: ${oneLine(z.prettifyError(error))}`);
}

export function cutShort(): ModelError {
  return new ModelError("transient", "the stream ended before the answer did");
}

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

function bounded(text: string): string {
  if (text.length > MAX_EVENT_CHARS) throw new ModelError("refused", "the answer is too long");
  return text;
}

/** Ends with a blank line, which finishes an event that the server left open. */
async function* linesOf(response: Response): AsyncGenerator<string> {
  let unfinished = "";
  const decoder = new TextDecoder();
  for await (const chunk of response.body ?? []) {
    const [first, ...others] = decoder.decode(chunk, { stream: true }).split("\n");
    const lines = [bounded(unfinished + first), ...others];
    unfinished = lines.pop() ?? "";
    yield* lines;
  }
  yield* [unfinished, ""];
}

/**
 * The JSON events of a successful response, streamed or not, whatever was asked for and whatever its type claims.
 * The SDKs' own iterators buffer without a bound, hide `[DONE]` and end in silence on an error body, so a cut stream
 * would pass for a whole one.
 */
export async function* eventsOf(response: Response): AsyncGenerator<WireEvent | typeof DONE> {
  let [data, body] = ["", ""];
  let streamed = false;
  for await (const line of linesOf(response)) {
    if (line.startsWith("data:")) {
      data = bounded(data + line.slice("data:".length).trim());
      streamed = true;
    } else if (line.trim()) {
      if (!/^(event|id|retry)?:/.test(line)) body = bounded(`${body}${line}\n`);
    } else if (data) {
      yield data === "[DONE]" ? DONE : { event: parse(data), chars: data.length, whole: false };
      data = "";
    }
  }
  if (streamed || !body) return;
  yield { event: parse(body), chars: body.length, whole: true };
  yield DONE;
}

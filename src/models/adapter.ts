// What every protocol needs around its own wire format: deadlines, typed errors, and a checked, tidy answer.
import { createHash } from "node:crypto";
import type { AssistantMessage, Completion, Endpoint, Model, ModelRequest, ToolCall, Usage } from "../api/model.ts";
import { describeError } from "../lib/errors.ts";
import { readStart } from "../lib/net/body.ts";
import type { Fetch } from "../lib/net/fetch.ts";
import { AddressRefused } from "../lib/net/guard.ts";
import { Redactor } from "../lib/redactor.ts";
import { storable } from "../lib/text/clip.ts";
import { endingOf } from "../lib/text/model-endings.ts";
import { readModelText, readUnfinishedText } from "../lib/text/model-markup.ts";
import { DeadlineError, HOUR, SECOND } from "../lib/time.ts";
import { errorFromResponse, ModelError } from "./errors.ts";
import { estimateUsage } from "./tokens.ts";

export interface ModelOptions {
  endpoint: Endpoint;
  fetch: Fetch;
  stream: boolean;
  timeoutSeconds: number;
  temperature?: number;
  maxTokens?: number;
}

/** An answer as it came off the wire. */
export interface RawAnswer {
  text: string;
  calls: ToolCall[];
  /** Whatever the protocol wants back with this message. */
  state?: unknown;
  usage?: Usage;
  /** Why it ended, in the server's word. */
  finish: string;
}

export interface Exchange {
  signal: AbortSignal;
  /** Call for each streamed event, with the text so far and the event's size. */
  progress(text: string, eventChars: number): void;
}

/** One wire format. It throws `ModelError` for what it understands; anything else counts as a broken connection. */
export type Protocol = (request: ModelRequest, exchange: Exchange) => Promise<RawAnswer>;

const TOTAL_PER_IDLE = 3;
const MAX_STREAM_CHARS = 50_000_000;
const MAX_ANSWER_CHARS = 200_000;

/**
 * The milliseconds after which a call is given up, however steadily it streams. No real answer comes near it: it ends
 * a server that sends nothing but pings, and tells when the call's spending hold may expire.
 */
export function longestCall(timeoutSeconds: number): number {
  return Math.max(HOUR, timeoutSeconds * SECOND * TOTAL_PER_IDLE);
}

/** Names the model that a piece of reasoning state belongs to. */
export function originOf(protocol: string, { baseUrl, model }: Endpoint): string {
  return createHash("sha256").update(`${protocol} ${baseUrl} ${model}`).digest("base64url").slice(0, 12);
}

/** A message's reasoning state, if this model produced it. */
export function ownState<State>(message: AssistantMessage, origin: string): State | undefined {
  return message.state?.origin === origin ? (message.state.data as State) : undefined;
}

/** Servers refuse half a surrogate pair, which is the only kind of surrogate that `JSON.stringify` escapes. */
function wellFormed(json: string): string {
  if (!json.includes("\\ud")) return json;
  return json.replace(/\\(\\|ud[89a-f]..)/g, (escaped) => (escaped === "\\\\" ? escaped : "\ufffd"));
}

/** With the whole body, which SDKs discard when it has an unexpected shape. */
class FailedStatus extends Error {
  constructor(
    readonly response: Pick<Response, "status" | "headers">,
    readonly body: string,
  ) {
    super("the server refused the request");
  }
}

/** Posts with these headers alone, since SDKs add credentials from the environment. Throws for a failed status. */
export function jsonPost(
  fetch: Fetch,
  own: Record<string, string>,
): (url: string, json: string, signal: RequestInit["signal"]) => Promise<Response> {
  const headers = { "content-type": "application/json", ...own };
  return async (url, json, signal) => {
    const response = await fetch(url, { method: "POST", headers, body: wellFormed(json), signal });
    if (response.ok) return response;
    throw new FailedStatus(response, (await readStart(response, 64_000)).bytes.toString());
  };
}

/** SDKs and `fetch` each wrap what is thrown below them. */
function causeOfKind<Kind>(error: unknown, kind: new (...args: never[]) => Kind): Kind | undefined {
  if (error instanceof kind) return error;
  return error instanceof Error ? causeOfKind(error.cause, kind) : undefined;
}

/** Any failure of an exchange as a `ModelError` that does not hold the key. */
export function asModelError(error: unknown, { apiKey = "" }: Endpoint): ModelError {
  const redactor = new Redactor([apiKey]);
  const failed = causeOfKind(error, FailedStatus);
  if (failed) return errorFromResponse(failed.response.status, redactor.redact(failed.body), failed.response.headers);
  const refusal = causeOfKind(error, AddressRefused);
  if (refusal) return new ModelError("refused", `the server's address is refused: ${redactor.redact(refusal.message)}`);
  const known =
    error instanceof ModelError
      ? error
      : new ModelError(error instanceof DeadlineError ? "timeout" : "transient", describeError(error));
  known.message = redactor.redact(known.message);
  return known;
}

/** A call that the token limit cut off before its arguments must not pass for one that needs none. */
function markingCutCall(calls: ToolCall[], truncated: boolean): ToolCall[] {
  const last = calls.at(-1);
  return truncated && last?.arguments === "" ? calls.with(-1, { ...last, arguments: "{" }) : calls;
}

function toolNames({ tools }: ModelRequest): string[] {
  return tools.map(({ name }) => name);
}

function tidy(raw: RawAnswer, request: ModelRequest, origin: string): Completion {
  const { text, leakedCall } = readModelText(raw.text, toolNames(request));
  const ending = endingOf(raw.finish);
  // A window that fills up during the answer cuts it as the token limit does.
  const truncated = ending === "truncated" || (ending === "overflow" && text.trim() !== "");
  const message: AssistantMessage = {
    role: "assistant",
    text: storable(text).trim(),
    calls: markingCutCall(raw.calls, truncated),
    ...(raw.state !== undefined && { state: { origin, data: raw.state } }),
  };
  const isReported = raw.usage?.input || raw.usage?.output;
  const usage = (isReported && raw.usage) || estimateUsage(request, { ...message, text: raw.text });
  const paid = (...cause: ConstructorParameters<typeof ModelError>): ModelError =>
    Object.assign(new ModelError(...cause), { usage });
  if (ending && ending !== "truncated" && !truncated) throw paid(ending, `the answer was broken off: ${raw.finish}`);
  if (message.text.length > MAX_ANSWER_CHARS) throw paid("refused", "the answer is too long");
  if (leakedCall && !message.calls.length) throw paid("garbled", "the model wrote a tool call as text");
  if (message.text || message.calls.length || (request.mayBeEmpty && !truncated)) return { message, usage, truncated };
  throw paid(
    "empty",
    truncated ? "the model used up its token limit before it answered" : "the model's answer was empty",
  );
}

export function modelOver(
  protocol: Protocol,
  origin: string,
  options: Pick<ModelOptions, "endpoint" | "timeoutSeconds">,
): Model {
  const idleMs = options.timeoutSeconds * SECOND;
  return {
    async complete(request) {
      request.signal.throwIfAborted();
      const ended = new AbortController();
      let end = (_reason: unknown): void => {};
      const ending = new Promise<never>((_, reject) => {
        end = (reason) => {
          reject(reason);
          ended.abort(reason);
        };
      });
      const idle = setTimeout(() => end(new DeadlineError(idleMs)), idleMs);
      // Another try would be as endless, and paid for.
      const endless = setTimeout(
        () => end(new ModelError("refused", "the answer never ended")),
        longestCall(options.timeoutSeconds),
      );
      const follow = (): void => end(request.signal.reason);
      request.signal.addEventListener("abort", follow);
      let [shown, received] = ["", 0];
      const tools = toolNames(request);
      const progress = (text: string, eventChars: number): void => {
        idle.refresh();
        received += eventChars;
        if (received > MAX_STREAM_CHARS || text.length > MAX_ANSWER_CHARS * 5)
          throw new ModelError("refused", "the answer is too long");
        if (text === shown) return;
        shown = text;
        request.onText?.(readUnfinishedText(text, tools));
      };
      try {
        return tidy(
          await Promise.race([protocol(request, { signal: ended.signal, progress }), ending]),
          request,
          origin,
        );
      } catch (error) {
        request.signal.throwIfAborted();
        if (shown) request.onText?.("");
        const failure = asModelError(error, options.endpoint);
        if (received || failure.failure === "garbled")
          failure.usage ??= estimateUsage(request, { role: "assistant", text: shown, calls: [] });
        throw failure;
      } finally {
        clearTimeout(idle);
        clearTimeout(endless);
        request.signal.removeEventListener("abort", follow);
      }
    },
  };
}

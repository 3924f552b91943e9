// A scripted model server for any protocol, and the real adapter pointed at it.
import { expect, onTestFinished } from "vitest";
import { modelAt } from "../../../src/models/index.ts";
import { type Handler, sendJson, serve } from "../../support/helpers.ts";
import { anthropic } from "./anthropic.ts";
import { chat } from "./chat.ts";
import { type Answer, demand } from "./dialect.ts";
import { responses } from "./responses.ts";

export const DIALECTS = { openai_compatible: chat, openai_responses: responses, anthropic };
export const KEY = "sk-test-model-key-0001";
export const WEATHER = {
  name: "weather",
  description: "The weather in a city.",
  parameters: { type: "object", properties: { city: { type: "string", enum: ["Paris", "Oslo"] } }, required: ["city"] },
};

/** An answer, or a function that writes the response itself. */
type Step = Answer | ((response: Parameters<Handler>[1], body) => unknown);

export const user = (text: string, more = {}) => ({ role: "user", text, ...more });
export const assistant = (text: string, ...calls) => ({ role: "assistant", text, calls });
export const withResults = (message, result = "sunny") => ({
  ...message,
  calls: message.calls.map((call) => ({ ...call, result })),
});

export function sse(events: (object | string)[]) {
  const frame = (event) =>
    `${event.type ? `event: ${event.type}\n` : ""}data: ${typeof event === "string" ? event : JSON.stringify(event)}\n\n`;
  return events.map(frame).join("");
}

export const STREAM = { "content-type": "text/event-stream" };
export const streams = (events) => (response) => response.writeHead(200, STREAM).end(sse(events));
export const sends = (body) => (response) => sendJson(response, 200, body);
export const fails =
  (status: number, message: string, headers = {}) =>
  (response) =>
    sendJson(response, status, { error: { message } }, headers);

const isWellFormed = (value) =>
  typeof value === "string" ? value.isWellFormed() : Object.values(value ?? {}).every(isWellFormed);

/** Answers with the steps in turn, and the last one ever after. A request that it had to refuse fails the test. */
export async function standIn(provider: string, ...steps: Step[]) {
  const dialect = DIALECTS[provider];
  const server = { baseUrl: "", heard: [], bodies: [], headers: [], refusals: [] };
  const origin = await serve(({ url, headers, body: bytes }, response) => {
    const step = steps[Math.min(server.bodies.length, steps.length - 1)];
    const body = JSON.parse(bytes.toString());
    server.bodies.push(body);
    server.headers.push(headers);
    if (typeof step === "function") return step(response, body);
    try {
      demand(url === dialect.path, `There is no ${url}.`);
      demand(isWellFormed(body), "The request body is not valid JSON: no low surrogate in string");
      const heard = dialect.hear(body, headers);
      demand(isWellFormed(heard.calls), "Failed to parse tool call arguments as JSON: half a surrogate pair");
      server.heard.push(heard);
    } catch (error) {
      server.refusals.push(error.message);
      return fails(400, error.message)(response);
    }
    return (body.stream ? streams(dialect.stream(step, body)) : sends(dialect.whole(step, body)))(response);
  });
  onTestFinished(() => expect(server.refusals).toEqual([]));
  return Object.assign(server, { baseUrl: `${origin}/v1` });
}

/** A function that puts a question, or a list of messages, to the adapter. */
export function asker(provider: string, baseUrl: string, { config = {}, endpoint = {}, via = fetch } = {}) {
  const settings = { STREAM_ENABLED: true, LLM_TIMEOUT: 120, ...config };
  const model = modelAt(provider, { baseUrl, apiKey: KEY, model: "test-model", ...endpoint }, settings, via);
  return (asked: string | object[] = "Hello", more = {}) =>
    model.complete({
      system: "Answer briefly.",
      messages: typeof asked === "string" ? [user(asked)] : asked,
      tools: [],
      signal: new AbortController().signal,
      ...more,
    });
}

export async function connect(provider: string, steps: Step[], options = {}) {
  const server = await standIn(provider, ...steps);
  return Object.assign(server, { ask: asker(provider, server.baseUrl, options) });
}

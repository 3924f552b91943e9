import type { ChatCompletionCreateParams } from "openai/resources/chat/completions";
import {
  type AssistantMessage,
  type ModelMessage,
  type ModelRequest,
  resultOf,
  type UserMessage,
} from "../../api/model.ts";
import { type ModelOptions, ownState } from "../adapter.ts";
import { callReplay, type Replay } from "../calls.ts";
import type { Quirk } from "../symptoms.ts";
import type { ChatState } from "./response.ts";

type WireMessage = { role: string; content: unknown } & Record<string, unknown>;

export const CURABLE: Quirk[] = [
  "refusesReasoning",
  "wantsReasoningField",
  "staleReasoning",
  "wantsSignatures",
  "wantsCompletionTokens",
  "refusesStreamOptions",
  "refusesTemperature",
  "wantsShortIds",
  "wantsJsonResults",
  "wantsAlternatingRoles",
  "refusesToolChoice",
  "refusesTools",
];

const UNSIGNED = { google: { thought_signature: "skip_thought_signature_validator" } };

function userMessage({ text, pictures }: UserMessage): WireMessage {
  if (!pictures?.length) return { role: "user", content: text };
  const images = pictures.map(({ mimeType, base64 }) => ({
    type: "image_url",
    image_url: { url: `data:${mimeType};base64,${base64}` },
  }));
  return { role: "user", content: [{ type: "text", text }, ...images] };
}

function assistantMessages(
  message: AssistantMessage,
  state: ChatState | undefined,
  replay: Replay,
  quirks: ReadonlySet<Quirk>,
): WireMessage[] {
  if (!message.text && !message.calls.length) return [];
  const unsigned = quirks.has("wantsSignatures") && !state?.extras ? UNSIGNED : undefined;
  const calls = message.calls.map((call) => ({ ...replay(call), extra: state?.extras?.[call.id] ?? unsigned }));
  const toolCalls = calls.map(({ id, name, arguments: args, extra }) => ({
    id,
    type: "function",
    function: { name, arguments: args },
    extra_content: extra,
  }));
  const reasoning = { ...(quirks.has("wantsReasoningField") && { reasoning_content: "" }), ...state?.reasoning };
  return [
    {
      role: "assistant",
      content: message.text || null,
      ...(toolCalls.length && { tool_calls: toolCalls }),
      ...(!quirks.has("refusesReasoning") && reasoning),
    },
    ...calls.map(({ id, result }) => ({
      role: "tool",
      tool_call_id: id,
      content: quirks.has("wantsJsonResults") ? JSON.stringify({ result }) : result,
    })),
  ];
}

/** A model without tools may take over from one that has called some, and needs their results. */
function withCallsAsText(message: ModelMessage): ModelMessage[] {
  if (message.role === "user" || !message.calls.length) return [message];
  const results = message.calls.map((call) => `Tool result of ${call.name}: ${resultOf(call)}`);
  const plan: ModelMessage[] = message.text ? [{ ...message, calls: [] }] : [];
  return [...plan, { role: "user", text: results.join("\n") }];
}

function joined(first: ModelMessage, second: ModelMessage): ModelMessage {
  const text = `${first.text}\n${second.text}`.trim();
  if (first.role !== "user" || second.role !== "user") return { ...second, text };
  return { role: "user", text, pictures: [...(first.pictures ?? []), ...(second.pictures ?? [])] };
}

/** Strict chat templates want user and assistant in turn, starting with the user. */
function alternating(messages: ModelMessage[]): ModelMessage[] {
  const merged: ModelMessage[] = [];
  for (const message of messages.slice(messages.findIndex(({ role }) => role === "user"))) {
    const last = merged.at(-1);
    // A message with calls is followed by their results.
    const joins = last?.role === message.role && (last.role === "user" || !last.calls.length);
    if (joins) merged.pop();
    merged.push(joins ? joined(last, message) : message);
  }
  return merged;
}

/** A turn that failed or chose silence ends in a tool's result, and Mistral lets no user speak after one. */
function withRoundsClosed(messages: ModelMessage[]): ModelMessage[] {
  const said = messages.filter((message) => message.role === "user" || message.text || message.calls.length);
  return said.flatMap((message, at): ModelMessage[] => {
    const isOpen = message.role === "assistant" && message.calls.length > 0 && said[at + 1]?.role === "user";
    return isOpen ? [message, { role: "assistant", text: "(No answer was sent.)", calls: [] }] : [message];
  });
}

function wireMessages({ messages }: ModelRequest, origin: string, quirks: ReadonlySet<Quirk>): WireMessage[] {
  const replay = callReplay(quirks.has("wantsShortIds") ? /^[a-z\d]{9}$/i : /^[\w.:-]{1,40}$/);
  const usable = quirks.has("refusesTools") ? messages.flatMap(withCallsAsText) : withRoundsClosed(messages);
  return (quirks.has("wantsAlternatingRoles") ? alternating(usable) : usable).flatMap((message) => {
    if (message.role === "user") return [userMessage(message)];
    const state = quirks.has("staleReasoning") ? undefined : ownState<ChatState>(message, origin);
    return assistantMessages(message, state, replay, quirks);
  });
}

export function chatRequest(
  request: ModelRequest,
  options: ModelOptions,
  origin: string,
  quirks: ReadonlySet<Quirk>,
): ChatCompletionCreateParams {
  const withdrawn = quirks.has("refusesTools") || (request.forbidTools && quirks.has("refusesToolChoice"));
  const tools = withdrawn ? [] : request.tools.map((tool) => ({ type: "function", function: tool }));
  const system = quirks.has("refusesTools")
    ? `${request.system}\nThis model cannot use tools. Say so if one is needed.`
    : request.system;
  const body: Record<string, unknown> = {
    model: options.endpoint.model,
    messages: [{ role: "system", content: system }, ...wireMessages(request, origin, quirks)],
    ...(tools.length && { tools, tool_choice: request.forbidTools ? "none" : undefined }),
    [quirks.has("wantsCompletionTokens") ? "max_completion_tokens" : "max_tokens"]: options.maxTokens,
    temperature: quirks.has("refusesTemperature") ? undefined : options.temperature,
    ...(options.stream && {
      stream: true,
      stream_options: quirks.has("refusesStreamOptions") ? undefined : { include_usage: true },
    }),
  };
  // The SDK's types know none of the fields that compatible servers add.
  return body as unknown as ChatCompletionCreateParams;
}

import type { ChatCompletionCreateParams } from "openai/resources/chat/completions";
import { type ModelOptions, ownState, portableId } from "../adapter.ts";
import { type AssistantMessage, type ModelRequest, parseArguments, resultOf, type UserMessage } from "../model.ts";
import type { Quirk } from "./quirks.ts";
import type { ChatState } from "./response.ts";

type WireMessage = { role: string; content: unknown } & Record<string, unknown>;

const UNSIGNED = { google: { thought_signature: "skip_thought_signature_validator" } };

function userMessage({ text, pictures }: UserMessage): WireMessage {
  if (!pictures?.length) return { role: "user", content: text };
  const images = pictures.map(({ mimeType, base64 }) => ({
    type: "image_url",
    image_url: { url: `data:${mimeType};base64,${base64}` },
  }));
  return { role: "user", content: [{ type: "text", text }, ...images] };
}

function assistantMessages(message: AssistantMessage, origin: string, quirks: ReadonlySet<Quirk>): WireMessage[] {
  const calls = quirks.has("refusesTools") ? [] : message.calls;
  if (!message.text && !calls.length) return [];
  const state = ownState<ChatState>(message, origin);
  const idOf = (id: string): string =>
    quirks.has("wantsShortIds") || !/^[\w.:-]{1,40}$/.test(id) ? portableId(id) : id;
  const toolCalls = calls.map((call) => ({
    id: idOf(call.id),
    type: "function",
    // Some servers parse the history and refuse broken JSON in it.
    function: {
      name: call.name,
      arguments: call.arguments.trim().startsWith("{") && parseArguments(call.arguments) ? call.arguments : "{}",
    },
    extra_content: state?.extras?.[call.id] ?? (quirks.has("wantsSignatures") && !state?.extras ? UNSIGNED : undefined),
  }));
  const reasoning = { ...(quirks.has("wantsReasoningField") && { reasoning_content: "" }), ...state?.reasoning };
  return [
    {
      role: "assistant",
      content: message.text || null,
      ...(toolCalls.length && { tool_calls: toolCalls }),
      ...(!quirks.has("refusesReasoning") && reasoning),
    },
    ...calls.map((call) => ({
      role: "tool",
      tool_call_id: idOf(call.id),
      content: quirks.has("wantsJsonResults") ? JSON.stringify({ result: resultOf(call) }) : resultOf(call),
    })),
  ];
}

/** Strict chat templates want user and assistant in turn, starting with the user. */
function alternating(messages: WireMessage[]): WireMessage[] {
  const merged: WireMessage[] = [];
  const parts = (content: unknown): unknown[] => (Array.isArray(content) ? content : [{ type: "text", text: content }]);
  for (const message of messages.slice(messages.findIndex(({ role }) => role === "user"))) {
    const last = merged.at(-1);
    if (last?.role !== message.role || message.role === "tool" || message.tool_calls) merged.push({ ...message });
    else if (typeof last.content === "string" && typeof message.content === "string")
      last.content += `\n${message.content}`;
    else last.content = [...parts(last.content), ...parts(message.content)];
  }
  return merged;
}

export function chatRequest(
  request: ModelRequest,
  options: ModelOptions,
  origin: string,
  quirks: ReadonlySet<Quirk>,
): ChatCompletionCreateParams {
  const messages = request.messages.flatMap((message) =>
    message.role === "user" ? [userMessage(message)] : assistantMessages(message, origin, quirks),
  );
  const withdrawn = quirks.has("refusesTools") || (request.forbidTools && quirks.has("refusesToolChoice"));
  const tools = withdrawn ? [] : request.tools.map((tool) => ({ type: "function", function: tool }));
  const system = quirks.has("refusesTools")
    ? `${request.system}\nThis model cannot use tools. Say so if one is needed.`
    : request.system;
  const body: Record<string, unknown> = {
    model: options.endpoint.model,
    messages: [
      { role: "system", content: system },
      ...(quirks.has("wantsAlternatingRoles") ? alternating(messages) : messages),
    ],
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

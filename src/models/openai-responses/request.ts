import type { ResponseCreateParams, ResponseInputItem } from "openai/resources/responses/responses";
import type { AssistantMessage, ModelRequest, ToolCall, UserMessage } from "../../api/model.ts";
import { type ModelOptions, ownState } from "../adapter.ts";
import { callReplay, type Replay } from "../calls.ts";
import type { Quirk } from "../symptoms.ts";
import type { ResponsesState } from "./response.ts";

export const CURABLE: Quirk[] = ["staleReasoning", "refusesInclude", "refusesTemperature"];

/** The API refuses a lower limit. */
const LEAST_MAX_TOKENS = 16;

function userItem({ text, pictures = [] }: UserMessage): ResponseInputItem {
  const images = pictures.map(({ mimeType, base64 }) => ({
    type: "input_image" as const,
    detail: "auto" as const,
    image_url: `data:${mimeType};base64,${base64}`,
  }));
  return { role: "user", content: images.length ? [{ type: "input_text", text }, ...images] : text };
}

function callItem({ id, name, arguments: args }: ToolCall, itemId?: string): ResponseInputItem {
  return { type: "function_call", id: itemId, call_id: id, name, arguments: args };
}

function assistantItems(
  message: AssistantMessage,
  state: ResponsesState | undefined,
  replay: Replay,
): ResponseInputItem[] {
  const calls = message.calls.map(replay);
  const unplaced = [...calls];
  // The API wants reasoning together with the very items that followed it.
  const signed = state?.flatMap((item) => {
    if (item.type !== "function_call") return [item];
    return unplaced.splice(0, 1).map((call) => callItem(call, item.id));
  });
  const plain: ResponseInputItem[] = message.text
    ? [{ type: "message", role: "assistant", content: message.text }]
    : [];
  return [
    ...(signed ?? plain),
    ...unplaced.map((call) => callItem(call)),
    ...calls.map(({ id, result }) => ({ type: "function_call_output" as const, call_id: id, output: result })),
  ];
}

export function responsesRequest(
  request: ModelRequest,
  options: ModelOptions,
  origin: string,
  quirks: ReadonlySet<Quirk>,
): ResponseCreateParams {
  const replay = callReplay(/^[\w.:-]{1,64}$/);
  const input = request.messages.flatMap((message) => {
    if (message.role === "user") return [userItem(message)];
    const state = quirks.has("staleReasoning") ? undefined : ownState<ResponsesState>(message, origin);
    return assistantItems(message, state, replay);
  });
  // Strict mode, the default here, would make every optional parameter required.
  const tools = request.tools.map((tool) => ({ type: "function" as const, ...tool, strict: false }));
  return {
    model: options.endpoint.model,
    instructions: request.system,
    input,
    ...(tools.length && { tools, tool_choice: request.forbidTools ? "none" : undefined }),
    store: false,
    include: quirks.has("refusesInclude") ? undefined : ["reasoning.encrypted_content"],
    max_output_tokens: options.maxTokens && Math.max(options.maxTokens, LEAST_MAX_TOKENS),
    temperature: quirks.has("refusesTemperature") ? undefined : options.temperature,
    stream: options.stream,
  };
}

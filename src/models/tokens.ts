import { estimateTokenCount } from "tokenx";
import { type AssistantMessage, type ModelMessage, type ModelRequest, resultOf, type Usage } from "../api/model.ts";

const PER_MESSAGE = 4;
const PER_PICTURE = 1000;

export function tokensOf(message: ModelMessage): number {
  if (message.role === "user") {
    return PER_MESSAGE + estimateTokenCount(message.text) + (message.pictures?.length ?? 0) * PER_PICTURE;
  }
  const calls = message.calls.map((call) => `${call.name} ${call.arguments} ${resultOf(call)}`);
  const state = message.state ? JSON.stringify(message.state.data) : "";
  return PER_MESSAGE * (1 + calls.length) + estimateTokenCount([message.text, state, ...calls].join(" "));
}

export function totalTokens(messages: readonly ModelMessage[]): number {
  return messages.reduce((sum, message) => sum + tokensOf(message), 0);
}

/** For servers that report no usage, and for attempts that broke off before they could. */
export function estimateUsage({ system, tools, messages }: ModelRequest, answer?: AssistantMessage): Usage {
  const input = estimateTokenCount(system + JSON.stringify(tools)) + totalTokens(messages);
  return { input, cached: 0, output: answer ? tokensOf(answer) : 0 };
}

import { estimateTokenCount } from "tokenx";
import type { ToolSpec } from "../api/model.ts";
import { type AssistantMessage, type ModelMessage, type ModelRequest, resultOf, type Usage } from "../api/model.ts";

const PER_MESSAGE = 4;
const PER_PICTURE = 1000;
/** A Chinese character is three bytes and at most a token, and English has four or more to a token. */
const BYTES_PER_TOKEN = 3;

export function tokensOf(message: ModelMessage): number {
  return sizeBy(estimateTokenCount, message);
}

function sizeBy(count: (text: string) => number, message: ModelMessage): number {
  if (message.role === "user") return PER_MESSAGE + count(message.text) + (message.pictures?.length ?? 0) * PER_PICTURE;
  const calls = message.calls.map((call) => `${call.name} ${call.arguments} ${resultOf(call)}`);
  const state = message.state ? JSON.stringify(message.state.data) : "";
  return PER_MESSAGE * (1 + calls.length) + count([message.text, state, ...calls].join(" "));
}

function roughCount(text: string): number {
  return Math.ceil(Buffer.byteLength(text) / BYTES_PER_TOKEN);
}

const toolCounts = new WeakMap<ToolSpec, number>();

function toolCount(tool: ToolSpec): number {
  const count = toolCounts.get(tool) ?? roughCount(JSON.stringify(tool));
  toolCounts.set(tool, count);
  return count;
}

/** A prompt's tokens, rather too many than too few, at a fraction of the cost of estimating them well. */
export function promptBound({ system, tools, messages }: ModelRequest): number {
  const counts = [...tools.map(toolCount), ...messages.map((message) => sizeBy(roughCount, message))];
  return counts.reduce((sum, count) => sum + count, roughCount(system));
}

/** A token for each character, which only a text of nothing but emoji exceeds. */
export function mostTokens(messages: readonly ModelMessage[]): number {
  return messages.reduce((sum, message) => sum + sizeBy(({ length }) => length, message), 0);
}

export function totalTokens(messages: readonly ModelMessage[]): number {
  return messages.reduce((sum, message) => sum + tokensOf(message), 0);
}

/** For servers that report no usage, and for attempts that broke off before they could. */
export function estimateUsage({ system, tools, messages }: ModelRequest, answer?: AssistantMessage): Usage {
  const input = estimateTokenCount(system + JSON.stringify(tools)) + totalTokens(messages);
  return { input, cached: 0, output: answer ? tokensOf(answer) : 0 };
}

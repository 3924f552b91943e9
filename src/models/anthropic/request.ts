import type {
  Base64ImageSource,
  ContentBlockParam,
  ImageBlockParam,
  MessageCreateParams,
  Tool,
  ToolUseBlockParam,
} from "@anthropic-ai/sdk/resources/messages";
import { type ModelRequest, type Picture, parseArguments, type ToolCall } from "../../api/model.ts";
import { type ModelOptions, ownState } from "../adapter.ts";
import { callReplay, callsIn, legalName } from "../calls.ts";
import type { Quirk } from "../symptoms.ts";
import { markLast, talkBlocks, textBlocks } from "./cache.ts";
import type { AnthropicState } from "./response.ts";

export const CURABLE: Quirk[] = ["staleReasoning", "wantsThinking", "refusesCacheMarks", "refusesTemperature"];

/** The API demands a limit, and thinking counts against it. */
const DEFAULT_MAX_TOKENS = 8192;

/** Messages as the API wants them: never empty, the two roles in turn, and the user first. */
class Conversation {
  readonly messages: { role: "user" | "assistant"; content: ContentBlockParam[] }[] = [];

  add(role: "user" | "assistant", blocks: ContentBlockParam[]): void {
    if (!blocks.length) return;
    if (!this.messages.length && role === "assistant") this.add("user", textBlocks("(Earlier messages are left out.)"));
    const last = this.messages.at(-1);
    if (last?.role === role) last.content.push(...blocks);
    else this.messages.push({ role, content: [...blocks] });
  }

  cacheSoFar(): void {
    markLast(this.messages.at(-1)?.content ?? []);
  }
}

function imageBlock({ mimeType, base64 }: Picture): ImageBlockParam {
  const media_type = mimeType as Base64ImageSource["media_type"];
  return { type: "image", source: { type: "base64", media_type, data: base64 } };
}

function useBlock({ id, name, arguments: args }: ToolCall): ToolUseBlockParam {
  return { type: "tool_use", id, name, input: parseArguments(args) };
}

function assistantBlocks(text: string, calls: ToolCall[], state: AnthropicState | undefined): ContentBlockParam[] {
  const unplaced = calls.map(useBlock);
  const signed = state?.flatMap((block): ContentBlockParam[] =>
    block.type === "tool_use" ? unplaced.splice(0, 1) : [{ ...block }],
  );
  return [...(signed ?? textBlocks(text)), ...unplaced];
}

function conversationOf(request: ModelRequest, origin: string, quirks: ReadonlySet<Quirk>): Conversation {
  const conversation = new Conversation();
  const replay = callReplay(/^[\w-]{1,64}$/);
  const question = request.messages.findLastIndex(({ role }) => role === "user");
  // Another tool_choice voids the cached messages, and nothing follows that request to read new ones.
  const caching = !quirks.has("refusesCacheMarks") && !request.forbidTools;

  for (const [at, message] of request.messages.entries()) {
    if (message.role === "user") {
      const { closed, open } =
        at < question ? talkBlocks(message.text) : { closed: [], open: textBlocks(message.text) };
      conversation.add("user", closed);
      // What follows the last answer is sent differently next turn: the talk grows and the question loses its context.
      const isFirstToChange = at === question - (request.messages[question - 1]?.role === "user" ? 1 : 0);
      if (caching && isFirstToChange) conversation.cacheSoFar();
      conversation.add("user", [...(message.pictures ?? []).map(imageBlock), ...open]);
      continue;
    }
    // Thinking is signed together with all that came before it, which is unchanged only within its own turn.
    const isValid = (at > question || quirks.has("wantsThinking")) && !quirks.has("staleReasoning");
    const state = isValid ? ownState<AnthropicState>(message, origin) : undefined;
    const calls = message.calls.map(replay);
    const blocks = assistantBlocks(message.text, calls, state);
    if (quirks.has("wantsThinking") && !state && blocks.length)
      blocks.unshift({ type: "thinking", thinking: "", signature: "" });
    conversation.add("assistant", blocks);
    conversation.add(
      "user",
      calls.map(({ id, result }) => ({ type: "tool_result", tool_use_id: id, content: result })),
    );
  }
  if (caching && question < request.messages.length - 1) conversation.cacheSoFar();
  return conversation;
}

/** Some hosts refuse calls in the history of a request without tools, so those are declared, and forbidden. */
function toolsOf(request: ModelRequest): Tool[] {
  const called = new Set(callsIn(request).map(({ name }) => legalName(name)));
  const withdrawn = [...called].map((name) => ({ name, description: "No longer available.", parameters: {} }));
  return (request.tools.length ? request.tools : withdrawn).map(({ name, description, parameters }) => ({
    name,
    description,
    input_schema: { ...parameters, type: "object" },
  }));
}

export function messagesRequest(
  request: ModelRequest,
  { endpoint, maxTokens = DEFAULT_MAX_TOKENS, temperature, stream }: ModelOptions,
  origin: string,
  quirks: ReadonlySet<Quirk>,
): MessageCreateParams {
  const [tools, system] = [toolsOf(request), textBlocks(request.system)];
  // The tools have a mark of their own, since chats with different personas share them.
  if (!quirks.has("refusesCacheMarks")) [tools, system].forEach(markLast);
  const forbidden = request.forbidTools || !request.tools.length;
  return {
    model: endpoint.model,
    max_tokens: maxTokens,
    ...(system.length && { system }),
    messages: conversationOf(request, origin, quirks).messages,
    ...(tools.length && { tools, tool_choice: forbidden ? { type: "none" } : undefined }),
    // Only older models and other vendors' servers take one.
    ...(temperature !== undefined && !quirks.has("refusesTemperature") && { temperature: Math.min(temperature, 1) }),
    stream,
  };
}

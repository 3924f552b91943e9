import type {
  RedactedThinkingBlockParam,
  TextBlockParam,
  ThinkingBlockParam,
} from "@anthropic-ai/sdk/resources/messages";
import * as z from "zod";
import type { ModelRequest, ToolCall, Usage } from "../../api/model.ts";
import { endingOf } from "../../lib/text/model-endings.ts";
import type { Exchange, RawAnswer } from "../adapter.ts";
import { withUniqueIds } from "../calls.ts";
import { checked, cutShort, DONE, eventsOf, tokenCount } from "../events.ts";
import { statedCost, statedCostShape } from "../stated-cost.ts";
import { textBlocks } from "./cache.ts";

/** An answer's blocks, in order. A call keeps only its place, since the message has the rest. */
export type AnthropicState = (
  | ThinkingBlockParam
  | RedactedThinkingBlockParam
  | TextBlockParam
  | { type: "tool_use" }
)[];

const text = z
  .string()
  .nullish()
  .transform((given) => given ?? "");

/** The fields that arrive in pieces, under the same names in a block and in its deltas. */
const growing = { text, thinking: text, signature: text, partial_json: text };

const blockSchema = z.object({
  ...growing,
  type: z.string(),
  data: text,
  id: text,
  name: text,
  input: z.unknown().optional(),
});
type Block = z.output<typeof blockSchema>;

const usageSchema = z.object({
  input_tokens: tokenCount,
  cache_creation_input_tokens: tokenCount,
  cache_read_input_tokens: tokenCount,
  output_tokens: tokenCount,
  ...statedCostShape,
});

const messageSchema = z.object({ content: z.array(blockSchema), stop_reason: text, usage: usageSchema.nullish() });

const eventSchema = z.object({
  type: z.string(),
  index: z.number().default(0),
  message: z.object({ usage: usageSchema.nullish() }).nullish(),
  content_block: blockSchema.nullish(),
  delta: z.object({ ...growing, stop_reason: text }).nullish(),
  usage: usageSchema.nullish(),
});

function stateOf(blocks: Block[]): AnthropicState {
  return blocks.flatMap(({ type, text, thinking, signature, data }): AnthropicState => {
    if (type === "thinking") return [{ type, thinking, signature }];
    if (type === "redacted_thinking") return [{ type, data }];
    return type === "tool_use" ? [{ type }] : textBlocks(text);
  });
}

function callOf({ id, name, input, partial_json }: Block, isCut: boolean): ToolCall {
  const whole = JSON.stringify(input ?? {});
  // The server closes the JSON of a call that it cut off, which would then run with part of its arguments.
  return { id, name: name || "unnamed", arguments: partial_json || (isCut ? whole.slice(0, -1) : whole) };
}

class Accumulator {
  text = "";
  stopReason = "";
  readonly #blocks = new Map<number, Block>();
  readonly #counts: Record<string, number> = {};

  start(index: number, block: Block): void {
    this.#blocks.set(index, block);
    this.text += block.text;
  }

  add({ index, message, content_block, delta, usage }: z.output<typeof eventSchema>): void {
    this.count(usage ?? message?.usage);
    if (content_block) this.start(index, content_block);
    if (!delta) return;
    this.stopReason ||= delta.stop_reason;
    this.text += delta.text;
    const block = this.#blocks.get(index);
    if (block) for (const field of Object.keys(growing) as (keyof typeof growing)[]) block[field] += delta[field];
  }

  /** Counts are totals so far, and a later report may leave some out. */
  count(usage: z.output<typeof usageSchema> | null | undefined): void {
    for (const [name, count] of Object.entries(usage ?? {})) if (typeof count === "number") this.#counts[name] = count;
  }

  #usage(): Usage {
    const { input_tokens = 0, cache_creation_input_tokens = 0, cache_read_input_tokens = 0 } = this.#counts;
    const input = input_tokens + cache_creation_input_tokens + cache_read_input_tokens;
    const more = {
      ...(cache_creation_input_tokens && { written: cache_creation_input_tokens }),
      ...statedCost(this.#counts),
    };
    return { input, cached: cache_read_input_tokens, output: this.#counts.output_tokens ?? 0, ...more };
  }

  finish(request: ModelRequest): RawAnswer {
    const [blocks, usage] = [[...this.#blocks.values()], this.#usage()];
    const isCut = endingOf(this.stopReason) !== undefined;
    const uses = blocks.filter(({ type }) => type === "tool_use");
    const calls = uses.map((block) => callOf(block, isCut && block === blocks.at(-1)));
    // The thinking behind a final answer is never asked for again.
    const hasState = calls.length > 0 && blocks.some(({ type }) => type.endsWith("thinking"));
    const state = hasState ? stateOf(blocks) : undefined;
    return { text: this.text, calls: withUniqueIds(calls, request), state, usage, finish: this.stopReason };
  }
}

export async function readMessage(response: Response, request: ModelRequest, exchange: Exchange): Promise<RawAnswer> {
  const answer = new Accumulator();
  for await (const next of eventsOf(response)) {
    if (next === DONE) break;
    if (next.whole) {
      const { content, stop_reason, usage } = checked(messageSchema, next.event);
      for (const [index, block] of content.entries()) answer.start(index, block);
      answer.count(usage);
      answer.stopReason = stop_reason || "end_turn";
    } else {
      const event = checked(eventSchema, next.event);
      if (event.type === "message_stop") return answer.finish(request);
      answer.add(event);
    }
    exchange.progress(answer.text, next.chars);
  }
  if (!answer.stopReason) throw cutShort();
  return answer.finish(request);
}

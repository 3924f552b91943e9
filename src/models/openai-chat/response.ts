import * as z from "zod";
import { type ModelRequest, parseArguments, type ToolCall, type Usage } from "../../api/model.ts";
import { endingOf } from "../../lib/text/model-endings.ts";
import type { Exchange, RawAnswer } from "../adapter.ts";
import { withUniqueIds } from "../calls.ts";
import { errorFromResponse } from "../errors.ts";
import { checked, tokenCount as count, cutShort, DONE, eventsOf } from "../events.ts";
import { statedCost, statedCostShape } from "../stated-cost.ts";

/** What a server wants back with an assistant message. */
export interface ChatState {
  /** Fields of the message, under the names they came with. */
  reasoning?: Record<string, unknown>;
  /** Each call's `extra_content`, by call id. */
  extras?: Record<string, unknown>;
}

const REASONING_FIELDS = ["reasoning_content", "reasoning", "reasoning_text"] as const;

const text = z.string().nullish();
const looseText = text.catch(undefined);

const usageSchema = z.object({
  prompt_tokens: count,
  completion_tokens: count,
  total_tokens: count,
  prompt_tokens_details: z.object({ cached_tokens: count, cache_write_tokens: count }).nullish(),
  prompt_cache_hit_tokens: count,
  cached_tokens: count,
  num_cached_tokens: count,
  ...statedCostShape,
});

const callSchema = z.object({
  index: z.number().nullish(),
  id: looseText,
  function: z.object({ name: text, arguments: z.unknown().optional() }).nullish(),
  extra_content: z.unknown().optional(),
});

const detailSchema = z.looseObject({ type: looseText, text: looseText, signature: looseText });

const partSchema = z.object({
  content: z.union([z.string(), z.array(z.object({ type: text, text: looseText }))]).nullish(),
  refusal: looseText,
  reasoning_content: looseText,
  reasoning: looseText,
  reasoning_text: looseText,
  reasoning_details: z.array(detailSchema).nullish(),
  tool_calls: z.array(callSchema).nullish(),
});

/** A whole completion reads like a single chunk. */
const chunkSchema = z.object({
  usage: usageSchema.nullish(),
  x_groq: z.object({ usage: usageSchema.nullish() }).nullish(),
  choices: z
    .array(
      z.object({
        delta: partSchema.nullish(),
        message: partSchema.nullish(),
        finish_reason: text,
        error: z.unknown().optional(),
        usage: usageSchema.nullish(),
      }),
    )
    .nullish(),
});

function usageOf(usage: z.output<typeof usageSchema>): Usage {
  const input = usage.prompt_tokens ?? 0;
  const written = usage.prompt_tokens_details?.cache_write_tokens;
  return {
    input,
    cached:
      usage.prompt_tokens_details?.cached_tokens ??
      usage.prompt_cache_hit_tokens ??
      usage.cached_tokens ??
      usage.num_cached_tokens ??
      0,
    // Gemini and xAI leave reasoning out of completion_tokens, and bill it.
    output: Math.max(usage.completion_tokens ?? 0, (usage.total_tokens ?? 0) - input),
    ...(written && { written }),
    ...statedCost(usage),
  };
}

class Accumulator {
  text = "";
  readonly reasoning: Record<string, string> = {};
  readonly details: z.output<typeof detailSchema>[] = [];
  readonly calls: (ToolCall & { index?: number | null; extra?: unknown })[] = [];

  add(part: z.output<typeof partSchema>, whole: boolean): void {
    const { content } = part;
    const pieces = Array.isArray(content)
      ? content.filter(({ type }) => !/think|reason/.test(type ?? ""))
      : [{ text: content }];
    this.text += pieces.map((piece) => piece.text ?? "").join("") + (part.refusal ?? "");
    const field = REASONING_FIELDS.find((name) => part[name]);
    if (field) this.reasoning[field] = (this.reasoning[field] ?? "") + part[field];
    for (const detail of part.reasoning_details ?? []) this.#addDetail(detail);
    for (const piece of part.tool_calls ?? []) this.#addToCall(piece, whole);
  }

  /** OpenRouter streams a text in fragments, and signs the whole of it in the last. */
  #addDetail(detail: z.output<typeof detailSchema>): void {
    const last = this.details.at(-1);
    const continues = detail.type === "reasoning.text" && last?.type === detail.type && last.index === detail.index;
    if (continues && !last.signature) Object.assign(last, detail, { text: (last.text ?? "") + (detail.text ?? "") });
    else this.details.push(detail);
  }

  #addToCall({ index, id, function: fn, extra_content }: z.output<typeof callSchema>, whole: boolean): void {
    const indexed = typeof index === "number";
    let call = indexed ? this.calls.findLast((known) => known.index === index) : this.calls.at(-1);
    const given = fn?.arguments ?? "";
    const args = typeof given === "string" ? given : JSON.stringify(given);
    // Where neither id nor index tells calls apart, a second name after finished arguments begins a new one.
    const mayBegin = fn?.name && (!indexed || (!id && args.startsWith("{")));
    const namedAgain = mayBegin && call?.arguments.endsWith("}") && parseArguments(call.arguments);
    if (!call || whole || namedAgain || (id && call.id && id !== call.id)) {
      call = { id: "", name: "", arguments: "", index };
      this.calls.push(call);
    }
    call.id ||= id ?? "";
    call.name ||= fn?.name ?? "";
    call.extra ??= extra_content ?? undefined;
    call.arguments += args;
  }

  finish(request: ModelRequest): Pick<RawAnswer, "text" | "calls" | "state"> {
    const bare = this.calls.map(({ id, name, arguments: args }) => ({ id, name: name || "unnamed", arguments: args }));
    const calls = withUniqueIds(bare, request);
    const extras = calls.flatMap(({ id }, at) => (this.calls[at]?.extra ? [[id, this.calls[at].extra]] : []));
    const reasoning = { ...this.reasoning, ...(this.details.length && { reasoning_details: this.details }) };
    const state: ChatState = {
      ...(Object.keys(reasoning).length && { reasoning }),
      ...(extras.length && { extras: Object.fromEntries(extras) }),
    };
    return { text: this.text, calls, state: Object.keys(state).length ? state : undefined };
  }
}

export async function readChatResponse(
  response: Response,
  request: ModelRequest,
  exchange: Exchange,
): Promise<RawAnswer> {
  const answer = new Accumulator();
  let usage: Usage | undefined;
  let finish: string | undefined;
  for await (const next of eventsOf(response)) {
    if (next === DONE) {
      finish ??= "stop";
      break;
    }
    const { event, chars, whole } = next;
    const chunk = checked(chunkSchema, "choices" in event ? event : (Object(event).data ?? event));
    const choice = chunk.choices?.[0];
    // Gateways have error bodies of their own, such as {"code": 401, "msg": …}.
    if (choice?.error || (whole && !chunk.choices))
      throw errorFromResponse(undefined, JSON.stringify(choice?.error ?? event));
    const reported = chunk.usage ?? choice?.usage ?? chunk.x_groq?.usage;
    if (reported) usage = usageOf(reported);
    const part = (whole ? choice?.message : undefined) ?? choice?.delta ?? choice?.message;
    if (part) answer.add(part, part === choice?.message);
    // A gateway may add a "stop" of its own after the reason that the model gave.
    if (!finish || !endingOf(finish)) finish = choice?.finish_reason || finish;
    exchange.progress(answer.text, chars);
  }
  if (!finish) throw cutShort();
  return { ...answer.finish(request), usage, finish };
}

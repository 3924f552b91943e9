import type { ResponseOutputMessage, ResponseReasoningItem } from "openai/resources/responses/responses";
import * as z from "zod";
import type { ModelRequest } from "../../api/model.ts";
import { endingOf } from "../../lib/text/model-endings.ts";
import type { Exchange, RawAnswer } from "../adapter.ts";
import { withUniqueIds } from "../calls.ts";
import { errorFromResponse } from "../errors.ts";
import { checked, cutShort, DONE, eventsOf, tokenCount } from "../events.ts";
import { statedCost, statedCostShape } from "../stated-cost.ts";

/** An answer's output items, in order. A call keeps only its place, since the message has the rest. */
export type ResponsesState = (ResponseReasoningItem | ResponseOutputMessage | { type: "function_call"; id?: string })[];

const text = z.string().nullish();

const itemSchema = z.looseObject({
  type: z.string(),
  id: text,
  content: z.array(z.looseObject({ text, refusal: text })).nullish(),
  phase: text,
  encrypted_content: text,
  call_id: text,
  name: text,
  arguments: z.unknown().optional(),
});
type Item = z.output<typeof itemSchema>;

const responseSchema = z.object({
  status: text,
  incomplete_details: z.object({ reason: text }).nullish(),
  error: z.unknown().optional(),
  output: z.array(itemSchema).nullish(),
  usage: z
    .object({
      input_tokens: tokenCount,
      output_tokens: tokenCount,
      total_tokens: tokenCount,
      input_tokens_details: z.object({ cached_tokens: tokenCount, cache_write_tokens: tokenCount }).nullish(),
      ...statedCostShape,
    })
    .nullish(),
});
type Finished = z.output<typeof responseSchema>;

const bodySchema = responseSchema.extend({ output: z.array(itemSchema) });

const eventSchema = z.object({
  type: z.string(),
  delta: text.catch(undefined),
  item: itemSchema.nullish(),
  response: responseSchema.nullish(),
});

function textOf(items: Item[]): string {
  const messages = items.filter((item) => item.type === "message");
  return messages.map(({ content }) => content?.map((part) => part.text ?? part.refusal).join("")).join("\n\n");
}

function stateOf(items: Item[]): ResponsesState | undefined {
  // Reasoning that led to nothing is refused when it comes back.
  const kept = items.slice(0, items.findLastIndex((item) => item.type !== "reasoning") + 1);
  const reasoning = kept.filter((item) => item.type === "reasoning");
  // An item without content is only a reference, to something that the server was told not to store.
  if (reasoning.some((item) => !item.encrypted_content && !item.content?.length)) return undefined;
  if (!reasoning.length && !kept.some((item) => item.phase)) return undefined;
  const state = kept.map((item) => (item.type === "function_call" ? { type: item.type, id: item.id } : item));
  return state as ResponsesState;
}

/** An incomplete answer is never whole, whatever reason it gives. */
function finishOf(status: Finished["status"], reason: string | null | undefined): string {
  return status === "incomplete" && reason && endingOf(reason) ? reason : (status ?? "completed");
}

function answerOf({ status, error, output, usage, incomplete_details }: Finished, request: ModelRequest): RawAnswer {
  if (error || status === "failed") throw errorFromResponse(undefined, JSON.stringify({ status, error }));
  const items = output ?? [];
  const calls = items
    .filter((item) => item.type === "function_call")
    .map((item) => ({
      id: item.call_id ?? "",
      name: item.name || "unnamed",
      arguments: typeof item.arguments === "string" ? item.arguments : JSON.stringify(item.arguments ?? {}),
    }));
  return {
    text: textOf(items),
    calls: withUniqueIds(calls, request),
    state: stateOf(items),
    usage: {
      input: usage?.input_tokens ?? 0,
      cached: usage?.input_tokens_details?.cached_tokens ?? 0,
      // xAI counts reasoning in the total alone.
      output: Math.max(usage?.output_tokens ?? 0, (usage?.total_tokens ?? 0) - (usage?.input_tokens ?? 0)),
      ...(usage?.input_tokens_details?.cache_write_tokens && {
        written: usage.input_tokens_details.cache_write_tokens,
      }),
      ...statedCost(usage),
    },
    finish: finishOf(status, incomplete_details?.reason),
  };
}

/** Deltas only feed the preview: the last event repeats the whole answer. */
export async function readResponse(response: Response, request: ModelRequest, exchange: Exchange): Promise<RawAnswer> {
  const done: Item[] = [];
  let shown = "";
  for await (const next of eventsOf(response)) {
    if (next === DONE) break;
    if (next.whole) {
      const answer = answerOf(checked(bodySchema, next.event), request);
      exchange.progress(answer.text, next.chars);
      return answer;
    }
    const { type, delta, item, response: finished } = checked(eventSchema, next.event);
    if (type === "response.output_text.delta" || type === "response.refusal.delta") shown += delta ?? "";
    if (type === "response.output_item.added" && item?.type === "message" && shown) shown += "\n\n";
    if (type === "response.output_item.done" && item) done.push(item);
    exchange.progress(shown, next.chars);
    const status = /^response\.(completed|incomplete|failed)$/.exec(type)?.[1];
    if (!status) continue;
    // Some gateways do not repeat the output.
    const answer = answerOf(
      { status, ...finished, output: finished?.output?.length ? finished.output : done },
      request,
    );
    return { ...answer, text: answer.text || shown };
  }
  throw cutShort();
}

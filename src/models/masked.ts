import type { Mask } from "../api/contract.ts";
import type { AssistantMessage, Model, ModelMessage } from "../api/model.ts";
import { parseArguments } from "../api/model.ts";

type Change = (text: string) => string;

/** Each value by itself, so that the JSON stays whole. A number stays one where its label is one. */
function inArguments(json: string, change: Change): string {
  const parsed = parseArguments(json);
  if (!parsed) return change(json);
  const changed = JSON.stringify(parsed, (_, value: unknown) => {
    if (typeof value === "string") return change(value);
    const written = typeof value === "number" ? change(String(value)) : undefined;
    return written === undefined || written === String(value) ? value : Number(written) || written;
  });
  return changed === JSON.stringify(parsed) ? json : changed;
}

function inAnswer(message: AssistantMessage, change: Change): AssistantMessage {
  const calls = message.calls.map((call) => ({
    ...call,
    arguments: inArguments(call.arguments, change),
    result: call.result && change(call.result),
  }));
  return { ...message, text: change(message.text), calls };
}

function inMessage(message: ModelMessage, change: Change): ModelMessage {
  return message.role === "user" ? { ...message, text: change(message.text) } : inAnswer(message, change);
}

/**
 * A model whose provider sees only masked text. Its reasoning holds labels and may be signed, so it is kept only
 * where the provider needs it back: with tool calls.
 */
export function masked(model: Model, masksFor: (signal: AbortSignal) => Promise<Mask[]>): Model {
  return {
    async complete(request) {
      const masks = await masksFor(request.signal);
      if (!masks.length) return model.complete(request);
      const hide: Change = (given) => masks.reduce((text, mask) => mask.hide(text), given);
      const revealing =
        (isUnfinished: boolean): Change =>
        (given) =>
          masks.reduceRight((text, mask) => mask.reveal(text, isUnfinished), given);
      const { system, messages, onText } = request;
      const completion = await model.complete({
        ...request,
        system: hide(system),
        messages: messages.map((message) => inMessage(message, hide)),
        onText: onText && ((text) => onText(revealing(true)(text))),
      });
      const { message, truncated } = completion;
      const { calls, state } = inAnswer({ ...message, text: "" }, revealing(false));
      const text = revealing(truncated)(message.text);
      return { ...completion, message: { ...message, text, calls, state: calls.length ? state : undefined } };
    },
  };
}

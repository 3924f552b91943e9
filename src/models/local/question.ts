import { type ModelRequest, parseArguments, resultOf } from "../../api/model.ts";
import type { Config } from "../../config/schema.ts";
import { legalName } from "../calls.ts";
import { ModelError } from "../errors.ts";
import { grammarOf, type Schema } from "./grammar.ts";
import type { Functions, HistoryItem, PastCall, Question } from "./messages.ts";

/** A small model can go round in circles, and on a CPU this many tokens already take minutes. */
const MAX_TOKENS = 2048;
const TEMPERATURE = 0.7;

/** It ends with the model's item, which the answer continues. */
function historyOf({ system, messages }: ModelRequest): HistoryItem[] {
  const history: HistoryItem[] = [{ type: "system", text: system }];
  const respond = (...parts: (string | PastCall)[]): void => {
    const last = history.at(-1);
    if (last?.type === "model") last.response.push(...parts);
    else history.push({ type: "model", response: parts });
  };
  for (const message of messages) {
    const last = history.at(-1);
    if (message.role === "user") {
      if (message.pictures?.length) throw new ModelError("refused", "a local model cannot see pictures");
      // Many chat templates demand that the two sides take turns, and that the user begins.
      if (last?.type === "user") last.text += `\n${message.text}`;
      else history.push({ type: "user", text: message.text });
      continue;
    }
    if (!message.text && !message.calls.length) continue;
    if (last?.type === "system") history.push({ type: "user", text: "…" });
    const followsText = last?.type === "model" && typeof last.response.at(-1) === "string";
    if (message.text) respond(followsText ? `\n\n${message.text}` : message.text);
    for (const [at, call] of message.calls.entries()) {
      const [name, params] = [legalName(call.name), parseArguments(call.arguments) ?? {}];
      respond({ type: "functionCall", name, params, result: resultOf(call), startsNewChunk: at === 0 });
    }
  }
  respond();
  return history;
}

export function questionOf(request: ModelRequest, config: Config): Question {
  // Nothing else keeps a model from a tool that it can see.
  const tools = request.forbidTools ? [] : request.tools;
  const described = (paramsOf: (schema: Schema) => Schema): Functions =>
    Object.fromEntries(
      tools.map(({ name, description, parameters }) => [name, { description, params: paramsOf(parameters) }]),
    );
  return {
    history: historyOf(request),
    tools: described((schema) => schema),
    grammars: described((schema) => grammarOf(schema)),
    maxTokens: config.LLM_MAX_TOKENS ?? MAX_TOKENS,
    temperature: config.LLM_TEMPERATURE ?? TEMPERATURE,
  };
}

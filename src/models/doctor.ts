import type { Finding } from "../api/finding.ts";
import type { Completion, Model, ModelMessage, ToolSpec } from "../api/model.ts";
import type { Config } from "../config/schema.ts";
import { describeError } from "../lib/errors.ts";
import { MINUTE, withDeadline } from "../lib/time.ts";
import { ModelError } from "./errors.ts";

const CLOCK: ToolSpec = {
  name: "get_current_time",
  description: "The current date and time.",
  parameters: { type: "object", properties: {} },
};

const SYSTEM = "You are a helpful assistant.";
const PATIENCE = 2 * MINUTE;

function ask(model: Model, messages: ModelMessage[], tools: ToolSpec[]): Promise<Completion> {
  return withDeadline(PATIENCE, undefined, (signal) => model.complete({ system: SYSTEM, messages, tools, signal }));
}

/** One plain completion, as short as can be. */
export function askModel(model: Model, signal: AbortSignal): Promise<Completion> {
  const messages: ModelMessage[] = [{ role: "user", text: "Answer with the one word: ready" }];
  return model.complete({ system: SYSTEM, messages, tools: [], signal });
}

function fixFor(error: unknown, prefix: string): string {
  const failure = error instanceof ModelError ? error.failure : "timeout";
  if (failure === "key") return `Check ${prefix}_API_KEY, and that its account has credit.`;
  if (failure === "limited") return "The key's rate limit is used up. Try again in a minute.";
  if (failure === "timeout") return "Check that the server is running, or raise LLM_TIMEOUT for a slow one.";
  if (failure === "empty") return "Raise LLM_MAX_TOKENS: a reasoning model needs room to think.";
  return `Check ${prefix}_API_BASE (it usually ends in /v1), ${prefix}_MODEL and ${prefix}_PROVIDER, and that this host can reach the server.`;
}

export async function checkModel(model: Model, name = "model", prefix = "LLM"): Promise<Finding> {
  const began = performance.now();
  try {
    await withDeadline(PATIENCE, undefined, (signal) => askModel(model, signal));
    return { name, status: "ok", detail: `answered in ${Math.round(performance.now() - began)} ms` };
  } catch (error) {
    return { name, status: "fail", detail: describeError(error), fix: fixFor(error, prefix) };
  }
}

/** A call and its result, there and back. */
async function checkToolCall(model: Model): Promise<Finding> {
  const name = "tool call";
  const fix = "Choose a model that can call tools (llama.cpp needs --jinja), or set TEXT_TOOL_ENABLED to false.";
  const question: ModelMessage = { role: "user", text: "Call get_current_time and tell me the time." };
  try {
    const { message } = await ask(model, [question], [CLOCK]);
    if (!message.calls.length)
      return { name, status: "warn", detail: "the model answered without calling the tool", fix };
    const calls = message.calls.map((call) => ({ ...call, result: new Date().toISOString() }));
    await ask(model, [question, { ...message, calls }], [CLOCK]);
    return { name, status: "ok", detail: "the model called a tool and read its result" };
  } catch (error) {
    return { name, status: "fail", detail: describeError(error), fix };
  }
}

/** A plain answer and then, if tools are offered, a tool call. */
export async function checkAnswers(model: Model, { TEXT_TOOL_ENABLED }: Config): Promise<Finding[]> {
  const plain = await checkModel(model);
  return plain.status === "ok" && TEXT_TOOL_ENABLED ? [plain, await checkToolCall(model)] : [plain];
}

export interface Picture {
  mimeType: string;
  base64: string;
}

export interface UserMessage {
  role: "user";
  text: string;
  pictures?: Picture[];
}

/** A call carries its own result, so no cut or crash can leave one without the other. */
export interface ToolCall {
  id: string;
  name: string;
  /** JSON as the model wrote it, which may be broken. */
  arguments: string;
  /** Missing until the tool has finished. */
  result?: string;
}

export interface AssistantMessage {
  role: "assistant";
  text: string;
  calls: ToolCall[];
  /** Reasoning and signatures. They go back to the model named by `origin`, and to no other. */
  state?: { origin: string; data: unknown };
}

export type ModelMessage = UserMessage | AssistantMessage;

export interface ToolSpec {
  name: string;
  description: string;
  /** A JSON Schema of type object. */
  parameters: Record<string, unknown>;
}

export interface ModelRequest {
  system: string;
  messages: ModelMessage[];
  tools: ToolSpec[];
  /** The tools stay in the request, which keeps it cached, but may not be called. */
  forbidTools?: boolean;
  /** An answer with neither words nor calls is no failure. */
  mayBeEmpty?: boolean;
  signal: AbortSignal;
  /** Gets the whole answer so far each time it grows. If the attempt then fails, it gets "". */
  onText?(text: string): void;
}

export interface Usage {
  /** Includes `cached`. */
  input: number;
  cached: number;
  output: number;
  /** The part of `input` that was written to the cache, which some providers price apart. */
  written?: number;
  /** Money, where the price is known. From a provider it is in dollars. */
  cost?: number;
}

export interface Completion {
  message: AssistantMessage;
  usage: Usage;
  /** The answer ran into the token limit. */
  truncated: boolean;
}

export interface Model {
  /** Throws `ModelError`, or the signal's reason once that aborts. */
  complete(request: ModelRequest): Promise<Completion>;
}

/** A server, its key and a model: one value, so that a key cannot end up at another server. */
export interface Endpoint {
  baseUrl: string;
  apiKey?: string;
  model: string;
}

export const NO_USAGE: Usage = { input: 0, cached: 0, output: 0 };

export function addUsage(a: Usage, b: Usage): Usage {
  const sum = { input: a.input + b.input, cached: a.cached + b.cached, output: a.output + b.output };
  return (a.cost ?? b.cost) === undefined ? sum : { ...sum, cost: (a.cost ?? 0) + (b.cost ?? 0) };
}

/** What the model is told about a call whose result was never saved. */
export const UNKNOWN_OUTCOME =
  "Error: the bot was interrupted during this call, so its outcome is unknown. It may have taken effect; check before repeating it.";

export function resultOf(call: ToolCall): string {
  return (call.result ?? UNKNOWN_OUTCOME) || "(no output)";
}

/** A call's arguments as an object, or undefined if they are broken. No arguments at all count as `{}`. */
export function parseArguments(json: string): Record<string, unknown> | undefined {
  try {
    const parsed = JSON.parse(json.trim() || "{}") ?? {};
    return typeof parsed === "object" && !Array.isArray(parsed) ? parsed : undefined;
  } catch {
    return undefined;
  }
}

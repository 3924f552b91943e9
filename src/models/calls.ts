// Tool calls as every server accepts them, whichever model made them.
import { createHash, randomBytes } from "node:crypto";
import { type ModelRequest, parseArguments, resultOf, type ToolCall } from "../api/model.ts";

/** Nine letters and digits, the one form of id that every provider accepts. */
function portableId(seed: string | Buffer): string {
  return createHash("sha256").update(seed).digest("hex").slice(0, 9);
}

export function callsIn({ messages }: ModelRequest): ToolCall[] {
  return messages.flatMap((message) => (message.role === "assistant" ? message.calls : []));
}

/** Local servers leave ids empty, or number them from zero in every answer. */
export function withUniqueIds(calls: ToolCall[], request: ModelRequest): ToolCall[] {
  const taken = new Set(callsIn(request).map((call) => call.id));
  return calls.map((call) => {
    const id = call.id && !taken.has(call.id) ? call.id : portableId(randomBytes(9));
    taken.add(id);
    return { ...call, id };
  });
}

/** A model may have called a name that no tool can have, and servers check the history too. */
export function legalName(name: string): string {
  return name.replace(/[^\w-]/g, "_").slice(0, 64) || "unnamed";
}

/** An escaped backslash, an escaped surrogate pair, or (captured) half of one. */
const ESCAPES = /\\\\|\\ud[89ab]..\\ud[c-f]..|(\\ud[89a-f]..)/gi;

/** Servers parse the arguments in the history, and llama.cpp refuses half a surrogate pair. */
function legalArguments(json: string): string {
  if (!json.trim().startsWith("{") || !parseArguments(json)) return "{}";
  return json.replace(ESCAPES, (escaped, half) => (half ? "\ufffd" : escaped));
}

export type Replay = (call: ToolCall) => Required<ToolCall>;

/**
 * For the calls of one request, in order: gives each a unique id that matches `legalId`, a legal name, an object for
 * arguments, and a result. The same history gives the same ids, so it stays cached.
 */
export function callReplay(legalId: RegExp): Replay {
  const taken = new Set<string>();
  return (call) => {
    const id = legalId.test(call.id) && !taken.has(call.id) ? call.id : portableId(`${taken.size} ${call.id}`);
    taken.add(id);
    return { id, name: legalName(call.name), arguments: legalArguments(call.arguments), result: resultOf(call) };
  };
}

// Where tools are many, two stand in for them: one gives their definitions as a result, and one calls them. Nothing
// that is found joins the request's list, so the prompt's start stays the same.
import * as z from "zod";
import type { Tool } from "../api/contract.ts";
import { parseArguments, type ToolCall, type ToolSpec } from "../api/model.ts";
import { matchesOf, overviewOf } from "./tool-index.ts";
import { type ShownTool, shownOf } from "./tool-spec.ts";

const MAX_MATCHES = 5;
const MORE_NAMED = 20;
/** With the words before it, within the 1,024 characters that some providers allow a description. */
const OVERVIEW_CHARS = 880;

const query = z.object({ query: z.coerce.string().default("") });

const finder: Tool = {
  name: "find_tools",
  description: "You have more tools. Get their definitions by keywords or names, then use call_tool. Among them:",
  parameters: query,
  jsonSchema: { properties: { query: { type: "string" } }, required: ["query"] },
  run: () => "",
};

const caller: Tool = {
  name: "call_tool",
  description: "Call a tool that find_tools gave.",
  // As text, since some providers refuse an object with no properties, and others fill in none.
  parameters: z.object({ name: z.string(), arguments: z.string().describe("A JSON object") }),
  run() {
    throw new Error("name one of the tools that find_tools gave.");
  },
};

export const SEARCH_TOOL_NAMES: readonly string[] = [finder.name, caller.name];

/** The best match is given whole, however long it is. */
function resultFor(words: string, specs: ToolSpec[], maxChars: number): string {
  const matches = matchesOf(words, specs);
  if (!matches.length) return `No match. Try another language, or one of these names:\n${overviewOf(specs, maxChars)}`;
  const lines: string[] = [];
  let room = maxChars;
  for (const line of matches.slice(0, MAX_MATCHES).map((spec) => JSON.stringify(spec))) {
    room -= line.length;
    if (room < 0 && lines.length) break;
    lines.push(line);
  }
  const more = matches.slice(lines.length, lines.length + MORE_NAMED).map(({ name }) => name);
  return [...lines, ...(more.length ? [`More: ${more.join(", ")}`] : [])].join("\n");
}

/** The two tools through which `specs` are reached. */
export function searchTools(specs: ToolSpec[]): ({ item: Tool } & ShownTool)[] {
  const shown = shownOf(finder);
  const description = `${finder.description}\n${overviewOf(specs, OVERVIEW_CHARS)}`;
  const item: Tool<typeof query> = {
    ...finder,
    parameters: query,
    run: (args, turn) => resultFor(args.query, specs, turn.maxResultChars),
  };
  return [
    { item, ...shown, spec: { ...shown.spec, description } },
    { item: caller, ...shownOf(caller) },
  ];
}

/** A call of `call_tool` as the call that it stands for. Any other is itself. */
export function unwrapped(call: ToolCall): ToolCall {
  const wrapped = call.name === caller.name ? parseArguments(call.arguments) : undefined;
  if (typeof wrapped?.name !== "string") return call;
  // Models also give the arguments as an object, or beside the name.
  const { name, arguments: given, ...beside } = wrapped;
  return { ...call, name: name.trim(), arguments: typeof given === "string" ? given : JSON.stringify(given ?? beside) };
}

import * as z from "zod";
import { asData } from "../api/frames.ts";
import { parseArguments, type ToolCall, type ToolSpec } from "../api/model.ts";
import { describeError } from "../lib/errors.ts";
import { clipMiddle, storable } from "../lib/text/clip.ts";
import { SECOND, withDeadline } from "../lib/time.ts";

/** A tool with its chat and speaker already bound. */
export interface BoundTool {
  spec: ToolSpec;
  /** It runs when called, but the request does not list it. */
  isUnlisted?: boolean;
  parameters: z.ZodType;
  timeoutSeconds: number;
  maxResultChars: number;
  run(args: unknown, signal: AbortSignal): string | Promise<string>;
}

export interface ToolboxOptions {
  redact(text: string): string;
  /** The call that the model means, where it has made one through another tool. */
  meant?(call: ToolCall): ToolCall;
  /** Stores a result that is about to be cut, and returns the id under which it can be read. Never rejects. */
  keep(tool: string, whole: string): Promise<string | undefined>;
  onError(tool: string, error: unknown): void;
}

const MAX_OUTPUT_CHARS = 2 ** 20;
/** For a call that names no tool, and so has no tool's limit. */
const REFUSAL_CHARS = 100;

/** Whether a call has failed, or has no known outcome. */
export function isFailure(result: string | undefined): boolean {
  return result === undefined || result.startsWith("Error: ");
}

function check(tool: BoundTool, call: ToolCall): unknown {
  const args = parseArguments(call.arguments);
  if (!args) throw new Error("the arguments are not a valid JSON object. Call the tool again.");
  let parsed = tool.parameters.safeParse(args);
  // Models often write null for a parameter that they mean to leave out.
  if (!parsed.success)
    parsed = tool.parameters.safeParse(Object.fromEntries(Object.entries(args).filter(([, value]) => value !== null)));
  if (!parsed.success) throw new Error(`invalid arguments.\n${z.prettifyError(parsed.error)}`);
  return parsed.data;
}

/** The tools of one turn. Whatever goes wrong with a call comes back as a result that the model can act on. */
export class Toolbox {
  constructor(
    private readonly tools: BoundTool[],
    private readonly options: ToolboxOptions,
  ) {}

  get specs(): ToolSpec[] {
    return this.tools.filter((tool) => !tool.isUnlisted).map((tool) => tool.spec);
  }

  /** Rejects only when the signal aborts. */
  async run(made: ToolCall, signal: AbortSignal): Promise<string> {
    const call = this.options.meant?.(made) ?? made;
    const tool = this.tools.find(({ spec }) => spec.name === call.name);
    if (!tool) return clipMiddle(`Error: unknown tool, or not available here: ${asData(call.name)}`, REFUSAL_CHARS);
    const text = await withDeadline(tool.timeoutSeconds * SECOND, signal, async (bounded) => {
      const output = await tool.run(check(tool, call), bounded);
      // Plugins in plain JavaScript return objects too.
      return typeof output === "string" ? output : (JSON.stringify(output) ?? "");
    }).catch((error: unknown) => {
      signal.throwIfAborted();
      this.options.onError(call.name, error);
      return `Error: ${describeError(error)}`;
    });
    const whole = clipMiddle(asData(storable(this.options.redact(text))), MAX_OUTPUT_CHARS);
    const id = whole.length > tool.maxResultChars ? await this.options.keep(call.name, whole) : undefined;
    return clipMiddle(whole, tool.maxResultChars, id ? `; read_tool_result id=${id}` : "; ask for a narrower part");
  }
}

import type * as z from "zod";
import type { Eventually } from "./eventually.ts";
import type { Chat, Turn } from "./scope.ts";

export interface Tool<Parameters extends z.ZodType = z.ZodType> {
  /** Up to 64 letters, digits, `_` and `-`. */
  name: string;
  /** Keep it short: every request pays for it. */
  description: string;
  parameters: Parameters;
  /** What the model is shown, where that comes from elsewhere and not from `parameters`. */
  jsonSchema?: Record<string, unknown>;
  /** 60 unless given. */
  timeoutSeconds?: number;
  /** A limit below `TOOL_RESULT_MAX_CHARS`. */
  maxResultChars?: number;
  /** Runs for the chat's admins alone, whatever /gadmin says. */
  adminsOnly?: boolean;
  /** It reads and keeps nothing of the chat's, so guests may use it. */
  stateless?: boolean;
  /** It costs no money and changes nothing, so a turn that nobody asked for may use it. */
  harmless?: boolean;
  /**
   * It only shows something in the chat, such as a reaction. After a round of nothing but such calls, all of which
   * succeeded, the model is not asked again if it wrote words with them or one called `turn.end`.
   */
  gesture?: boolean;
  /** It is one of many, or seldom needed. Past `TOOL_SEARCH_CHARS` of such tools, the model finds them by a search. */
  deferrable?: boolean;
  /** Whether the chat has the tool at all. One that is not offered is not run either. */
  offered?(chat: Chat): boolean;
  /** Return the whole output, up to a million characters: the runtime cuts it. A thrown error goes to the model. */
  run(args: z.output<Parameters>, turn: Turn): Eventually<string>;
}

// What a plugin gives the runtime.
import type * as z from "zod";
import type { Message } from "../channels/events.ts";
import type { ConfigOf, ConfigShape } from "../config/schema.ts";
import type { Logger } from "../log.ts";
import type { Fetch } from "../net/fetch.ts";
import type { Label } from "../text/locale.ts";
import type { Chat, Reply, Scope, Turn } from "./scope.ts";

type Eventually<Value> = Value | Promise<Value>;
// biome-ignore lint/suspicious/noConfusingVoidType: a handler with nothing to say need not return undefined
type Maybe<Value> = Eventually<Value | undefined | void>;

export type Access = "anyone" | "admin" | "operator";

export interface Tool<Parameters extends z.ZodType = z.ZodType> {
  /** Up to 64 letters, digits, `_` and `-`. */
  name: string;
  /** Keep it short: every request pays for it. */
  description: string;
  parameters: Parameters;
  /** 60 unless given. */
  timeoutSeconds?: number;
  /** A limit below `TOOL_RESULT_MAX_CHARS`. */
  maxResultChars?: number;
  /** Whether to offer the tool in this turn. One that is not offered is not run either. */
  offered?(turn: Turn): boolean;
  /** Return the whole output, up to a million characters: the runtime cuts it. A thrown error goes to the model. */
  run(args: z.output<Parameters>, turn: Turn): Eventually<string>;
}

interface Guarded {
  /** Checked before each use. "anyone" unless given. */
  access?: Access;
  /** Works in chats that may not use the bot, too. */
  anywhere?: boolean;
}

export interface CommandScope extends Scope {
  /** What follows the command. */
  readonly args: string;
  readonly message: Message;
}

export interface Command extends Guarded {
  /** Up to 32 small letters, digits and `_`. */
  name: string;
  description: Label;
  /** Runs at once, without waiting for the conversation's turn in progress. */
  urgent?: boolean;
  /** What it returns is sent as the reply. If it throws it is tried again, three times in all. */
  run(scope: CommandScope): Maybe<Reply>;
}

export interface ButtonAction extends Guarded {
  /** `argument` comes from the user's app and can be forged. `show` replaces the message; `toast` is for the presser. */
  press(argument: string, scope: Scope): Maybe<{ show?: Reply; toast?: string }>;
}

export interface TurnResult {
  outcome: "answered" | "stopped" | "failed";
  answer: string;
}

/** A plugin's contributions. Every one is optional. A hook that throws is logged and skipped. */
export interface PluginParts {
  tools?: Tool[];
  commands?: Command[];
  /** What buttons do, by action name. Names are shared by all plugins. */
  buttons?: Record<string, ButtonAction>;
  /** Lines for the system prompt. They must rarely change, or providers stop caching it. */
  instructions?(turn: Turn): Maybe<string>;
  /** Background for this turn alone. It travels with the message and is not kept. Has five seconds. */
  context?(turn: Turn): Maybe<string>;
  /** Follows each message that joins a chat's history. Nothing waits for it, and a crash may skip it. */
  onMessage?(message: Message, seen: { chat: Chat; answering: boolean }): Maybe<never>;
  /** Follows each turn, once its answer is stored. Nothing waits for it. */
  afterTurn?(result: TurnResult, turn: Turn): Maybe<never>;
  /** Runs before the first message. Open connections here, not in `setup`. */
  start?(): Maybe<never>;
  stop?(): Maybe<never>;
}

export interface Host<Shape extends ConfigShape = ConfigShape> {
  /** The plugin's own keys. */
  readonly config: ConfigOf<Shape>;
  /** An absolute path. */
  readonly dataDir: string;
  readonly log: Logger;
  /** For addresses that the operator chose. It follows the proxy variables. */
  readonly fetch: Fetch;
}

export interface Plugin<Shape extends ConfigShape = ConfigShape> {
  /** Small letters, digits and `_`. `PLUGINS_DISABLED` and the plugin's stored data go by it. */
  name: string;
  /** Keys that the plugin adds to the config, built with `setting`. */
  config?: Shape;
  setup(host: Host<Shape>): Eventually<PluginParts>;
}

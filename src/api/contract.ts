// What a plugin gives the runtime.

import type { Kysely } from "kysely";
import type * as z from "zod";
import type { Logger } from "../lib/log.ts";
import type { Fetch } from "../lib/net/fetch.ts";
import type { AddressGuard } from "../lib/net/guard.ts";
import type { OnRequest } from "../lib/on-request/types.ts";
import type { Label } from "../lib/text/locale.ts";
import type { Account, Vault } from "./accounts.ts";
import type { Channel, OutgoingFile } from "./channel.ts";
import type { Attachment, Message, Sender } from "./events.ts";
import type { Finding } from "./finding.ts";
import type { Erasure, HistoryEntry } from "./history.ts";
import type { ConsoleList } from "./lists.ts";
import type { Chat, Reply, Scope, Turn } from "./scope.ts";
import type { Service } from "./service.ts";
import type { ConfigOf, ConfigShape, GroupSetting } from "./setting.ts";
import type { Migration } from "./storage.ts";
import type { DueTimer, TimerChange } from "./timers.ts";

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

interface Guarded {
  /** Checked before each use. "anyone" unless given. */
  access?: Access;
  /** Works in chats that may not use the bot, too. */
  anywhere?: boolean;
  /** Works for members whom the chat's admins have blocked, too. */
  evenBlocked?: boolean;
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
  /** Runs at once. Any other command keeps its order with everything else in the conversation. */
  urgent?: boolean;
  /** Keeps its order only while the others are quick, so that nobody waits behind it for a slow answer. */
  passesSlowTurns?: boolean;
  /**
   * May run for up to two hours. It steps aside like a slow answer, for other commands too, and /stop ends it. Its
   * uses in one conversation keep their order, and whoever must wait is told.
   */
  long?: boolean;
  /** Runs again, with the same `message.id`, when its message is corrected by an edit. */
  onEdit?: boolean;
  /** What it returns is sent as the reply. If it throws it is tried again, three times in all. */
  run(scope: CommandScope): Maybe<Reply>;
}

/** What follows a press, or an answer to a question. */
export interface Screen {
  /** Replaces the message that has the buttons. */
  show?: Reply;
  /** For the presser alone. */
  toast?: string;
  /**
   * Waits five minutes for a reply to that message, and hands it to the action's `answer` with `argument`, which may
   * be of any length. A `secret` reply is deleted from the chat.
   */
  ask?: { action: string; argument?: string; secret?: boolean };
}

export interface ButtonAction extends Guarded {
  /** `argument` comes from the user's app and can be forged. */
  press(argument: string, scope: Scope): Maybe<Screen>;
  answer?(text: string, argument: string, scope: Scope): Maybe<Screen>;
}

export interface TurnResult {
  outcome: "answered" | "stopped" | "failed";
  answer: string;
  /** Set where it failed on a spent budget: when that resets. */
  retryAt?: number;
}

/** A turn that a timer starts. If it fails the chat is not told: that is left to the plugin. */
export interface TurnRequest {
  kind: "scheduled" | "unasked";
  /** Whose rights it runs with. For a member who is blocked it ends at once, as "stopped". */
  sender: Sender;
  /** What the model is told to do. */
  text: string;
  /** What /why gives as the reason. */
  reason: string;
  /** The message that the answer replies to. */
  messageId?: number;
  /** Shows nothing before the answer, for a turn that may choose silence. */
  quiet?: boolean;
  /** Gives the words to send for the model's answer, or "" for none. */
  revise?(answer: string): string;
}

export interface TimerScope {
  readonly chat: Chat;
  readonly signal: AbortSignal;
  /** At most once. When the handler runs again after a crash, the turn resumes, or its result is given again. */
  startTurn(request: TurnRequest): Promise<TurnResult>;
}

/** Stored together, once. A timer with no `next` is deleted. */
export interface TimerOutcome {
  say?: Reply;
  /** The message that `say` replies to. */
  replyTo?: number;
  next?: TimerChange;
}

/** How the bot comes across in a chat. */
export interface Character {
  /** Who it is. This opens the system prompt, in place of the persona that the plugin was given. */
  persona?: string;
  /** How to write, in place of the runtime's line on length and Markdown. Answers then have no preview. */
  style?: string;
  /** Other words for fixed notices, by name: see `chat.notice`. */
  notices?: Readonly<Record<string, string>>;
}

/** The chat's own persona as its admins wrote it, or else the operator's `PERSONA`. It may be empty. */
export interface WrittenPersona {
  text: string;
  isOwn: boolean;
}

/** One message of an answer. `voice` is a recording of its text, in one of `chat.voiceFormats`. */
export interface AnswerPart {
  /** Markdown. */
  text: string;
  /** How long the bot is seen typing first: five seconds at most. */
  pauseMs?: number;
  voice?: OutgoingFile;
}

/** Changes text on its way to a model's provider, and back. It serves one call, so it may remember what it hid. */
export interface Mask {
  /** Must give the same for the same text, or providers stop caching the prompt. */
  hide(text: string): string;
  /** Text that `isUnfinished` may end in the middle of a label, which must not be shown. */
  reveal(text: string, isUnfinished: boolean): string;
}

/**
 * A plugin's contributions. Every one is optional. Each hook has a deadline, and one that passes it or throws is
 * logged and skipped, unless it says more.
 */
export interface PluginParts<Shape extends ConfigShape = ConfigShape> {
  /** A function, where the list changes while the bot runs. */
  tools?: Tool[] | (() => Tool[]);
  /** For /gadmin's Tools page: a heading for the plugin's tools, and a few plain words on each, by its name. */
  toolGuide?: { title: Label; tools: Record<string, Label> };
  commands?: Command[];
  /** What buttons do, by action name. Names are shared by all plugins. */
  buttons?: Record<string, ButtonAction>;
  /** Settings that each group's admins change in /gadmin. */
  settings?: GroupSetting[];
  /** Buttons on the first page of /gadmin. Give their actions `access: "admin"`, and their pages `panelFooter`. */
  pages?: { label: Label; action: string; argument?: string }[];
  /** What the plugin keeps for a chat, as pages of the web console. Its `settings` are there without this. */
  lists?: ConsoleList[];
  /** What the operator signs in to on the console's Plugins page. Each step has a minute. */
  accounts?: Account[];
  /** Paid services, for the Keys and Usage pages. */
  services?: Service[];
  /** Secrets that the Keys page should offer to take, for `chat.secret`. */
  secrets?(chat: Chat): Eventually<{ name: string; warning?: Label }[]>;
  /** What other plugins get from `host.plugin(name)`. */
  provides?: object;
  /** It cannot wait, and must rarely change. For each member of the result, the first plugin that gives one decides. */
  character?(chat: Chat, written: WrittenPersona): Character | undefined;
  /** Whether the bot answers others in a person's name, where a channel offers that. It cannot wait. */
  standsIn?(ownerId: number): boolean;
  /** Lines for the system prompt. They must rarely change, or providers stop caching it. */
  instructions?(turn: Turn): Maybe<string>;
  /** Background for this turn alone. It travels with the message and is not kept. Has five seconds. */
  context?(turn: Turn): Maybe<string>;
  /** Sends the model's answer as other messages than one. The first plugin that gives parts decides. Has a minute. */
  present?(answer: string, turn: Turn): Maybe<AnswerPart[]>;
  /** Asked before each call of the chat's model. If it throws or takes five seconds, that call is not made. */
  mask?(chat: Chat): Maybe<Mask>;
  /** Words for an attachment of a question. They join the history, and a picture that has them is not shown. */
  describe?(attachment: Attachment, scope: Scope): Maybe<string>;
  /** A line for what /why says about a message that got no turn. */
  explain?(entry: HistoryEntry, chat: Chat): Maybe<string>;
  /** Gets a tool result that is about to be cut. The id that it returns is named at the cut. */
  keepResult?(result: { tool: string; text: string }, turn: Turn): Maybe<string>;
  /** Follows each message that joins a chat's history. Nothing waits for it, and a crash may skip it. */
  onMessage?(message: Message, seen: { chat: Chat; answering: boolean }): Maybe<never>;
  /**
   * Follows people's joining the chat, once however often the platform reports it. The chat waits five seconds, and
   * after a crash in that time it is called again.
   */
  onJoin?(members: Sender[], chat: Chat): Maybe<never>;
  /**
   * Follows a change to the words of a stored message. With `entry.deleted` they are gone, and whatever the plugin
   * derived from them must go too. The chat waits five seconds. Has three tries.
   */
  onEdit?(entry: HistoryEntry, chat: Chat): Maybe<never>;
  /**
   * Must remove whatever the plugin derived from what was erased. It is called until it succeeds, if need be after a
   * restart, or when the plugin is switched on again. The chat waits five seconds.
   */
  onErase?(erasure: Erasure, chat: Chat): Maybe<never>;
  /** Handles one of `chat.timers`, in line with its conversation's messages. Three throws pause the timer. */
  onTimer?(timer: DueTimer, scope: TimerScope): Maybe<TimerOutcome>;
  /** Follows each turn, once its answer is stored. Nothing waits for it. */
  afterTurn?(result: TurnResult, turn: Turn): Maybe<never>;
  /**
   * Makes the plugin's keys live, and gets them after a reload has changed any. If some are marked
   * `.meta({ live: true })`, only those are. `host.config` stays as it was.
   */
  onConfig?(config: ConfigOf<Shape>): Maybe<never>;
  /** Follows an admin's change to one of the plugin's `settings`. The admin waits five seconds. */
  onSetting?(chat: Chat): Maybe<never>;
  /** Follows a reload that has started another plugin, for linking to what that `provides`. */
  onPluginStart?(name: string): Maybe<never>;
  /** Live checks for `skald doctor`, which does not call `start`. */
  doctor?(signal: AbortSignal): Eventually<Finding[]>;
  /** How its connections stand now, for the console. It must call nothing. */
  status?(): Finding[];
  /** Runs before the first message. Open connections here, not in `setup`. */
  start?(): Maybe<never>;
  stop?(): Maybe<never>;
}

export interface Host<Shape extends ConfigShape = ConfigShape> {
  /** The plugin's own keys. */
  readonly config: ConfigOf<Shape>;
  /** An absolute path. */
  readonly dataDir: string;
  /** The files and folders that hold the operator's secrets, as absolute paths. */
  readonly privatePaths: readonly string[];
  /** Letters and digits that tell this bot's data from any other's. A restored backup keeps it. */
  readonly installationId: string;
  readonly log: Logger;
  /** For addresses that the operator chose. It follows the proxy variables. */
  readonly fetch: Fetch;
  /** The proxy for https, for an SDK that takes no `fetch`. */
  readonly proxyUrl: string | undefined;
  /** The same for one URL, and undefined if that is to be reached directly. */
  proxyFor(url: string): string | undefined;
  /** For addresses that anyone else chose. */
  readonly guard: AddressGuard;
  /** Heavy packages and model files, which are fetched only for those who use them. */
  readonly onRequest: OnRequest;
  /** For the tables of the plugin's `migrations`. Inside a transaction, await nothing but that transaction. */
  database<Tables>(): Kysely<Tables>;
  /** A chat, by its id or address, for work that no event started. */
  chat(id: number, threadId?: number): Promise<Chat>;
  /** The ids of the chats that may use the bot. */
  chatIds(): Promise<number[]>;
  /** What another plugin `provides`, or undefined if it is not running. Ask in `start` or later. */
  plugin<Api extends object>(name: string): Api | undefined;
  /** Whether a key was set while an earlier release still ignored it, and no operator has confirmed it since. */
  isUnconfirmed(key: string): Promise<boolean>;
  confirm(key: string): Promise<void>;
  isOperator(userId: number): boolean;
  /** For secrets that the plugin comes by while it runs, such as an account's tokens. */
  readonly vault: Vault;
  /**
   * Adds to the operator's secrets, which are removed from all logs, chats and prompts. Give those that keep changing
   * a `name`: they then replace the last of that name.
   */
  hideSecrets(secrets: string[], name?: string): void;
  /** Writes to the operators in private, at most once in ten minutes for each `kind`. */
  alertOperators(kind: string, text: Label): Promise<void>;
}

/** What there is before any data is opened. */
export type ChannelContext<Shape extends ConfigShape = ConfigShape> = Pick<
  Host<Shape>,
  "config" | "dataDir" | "log" | "fetch" | "proxyUrl" | "guard"
>;

/** A command of the `skald` executable. It may run beside the bot. Throw `SetupError` to end it with a message. */
export interface CliCommand<Shape extends ConfigShape = ConfigShape> {
  /** As commander writes it: `import <file>`. */
  usage: string;
  description: string;
  /** Descriptions by flag: `{ "--chat <id>": "the chat to load it into" }`. */
  options?: Record<string, string>;
  run(host: Host<Shape>, args: string[], options: Record<string, string | true | undefined>): Promise<void>;
}

export interface Plugin<Shape extends ConfigShape = ConfigShape> {
  /** Small letters, digits and `_`. `PLUGINS_DISABLED` and the plugin's stored data go by it. */
  name: string;
  /** Keys that the plugin adds to the config, built with `setting`. */
  config?: Shape;
  /** The steps that build its tables, whose names should start with the plugin's. Backups take those along. */
  migrations?: readonly Migration[];
  cli?: CliCommand<Shape>[];
  /** A platform for `skald start` to run beside the others, or undefined if its keys are not set. */
  channel?(context: ChannelContext<Shape>): Channel | undefined;
  setup(host: Host<Shape>): Eventually<PluginParts<Shape>>;
}

// What a plugin gives the runtime.

import type { Label } from "../lib/text/locale.ts";
import type { Account } from "./accounts.ts";
import type { ButtonAction, Command } from "./actions.ts";
import type { Channel } from "./channel.ts";
import type { AnswerPart, Character, Mask, WrittenPersona } from "./character.ts";
import type { Attachment, Message, Sender } from "./events.ts";
import type { Eventually, Maybe } from "./eventually.ts";
import type { Finding } from "./finding.ts";
import type { Erasure, HistoryEntry } from "./history.ts";
import type { ChannelContext, Host } from "./host.ts";
import type { ConsoleList } from "./lists.ts";
import type { Chat, ChatPlatform, Scope, Turn } from "./scope.ts";
import type { Service } from "./service.ts";
import type { ConfigOf, ConfigShape, GroupSetting } from "./setting.ts";
import type { Migration } from "./storage.ts";
import type { TimerOutcome, TimerScope, TurnResult } from "./timed-turns.ts";
import type { DueTimer } from "./timers.ts";
import type { Tool } from "./tool.ts";

export type * from "./actions.ts";
export type * from "./character.ts";
export type * from "./host.ts";
export type * from "./timed-turns.ts";
export type * from "./tool.ts";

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
  pages?: { label: Label; action: string; argument?: string; menu?: GroupSetting["menu"] }[];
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
  /** Follows the bot's reaching one of its platforms. Nothing waits for it. */
  onConnect?(platform: ChatPlatform): Maybe<never>;
  /** Live checks for `skald doctor`, which does not call `start`. */
  doctor?(signal: AbortSignal): Eventually<Finding[]>;
  /** How its connections stand now, for the console. It must call nothing. */
  status?(): Finding[];
  /** Runs before the first message. Open connections here, not in `setup`. */
  start?(): Maybe<never>;
  stop?(): Maybe<never>;
}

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

// What a plugin is handed. Everything here is already bound to one chat, so a plugin cannot reach another by mistake.

import type { Label, Locale } from "../lib/text/locale.ts";
import type { BotIdentity, Capability, OutgoingFile, StickerPack, VoiceFormat } from "./channel.ts";
import type { Attachment, ChatKind, Sender } from "./events.ts";
import type { ChatAction, Members, Polls } from "./group.ts";
import type { Erasure, History } from "./history.ts";
import type { Usage } from "./model.ts";
import type { Service, ServiceAccess } from "./service.ts";
import type { GroupSetting } from "./setting.ts";
import type { Storage, TextIndex } from "./storage.ts";
import type { Timers } from "./timers.ts";

export type Button =
  /** `action` names an entry of a plugin's `buttons`. With `argument`, it must fit in 63 bytes. */
  { label: string; action: string; argument?: string } | { label: string; url: string };

/**
 * A message to send. Text arrives exactly as written unless `markdown` is set, and long text is split. In Markdown,
 * `[words](msg:ID)` links to an entry of the chat's history and `[name](user:ID)` mentions a member, ten at most.
 * Set `inert` for a list or log of members' words: its `@usernames` and addresses then notify nobody and link nowhere.
 */
export type Reply = string | { text: string; markdown?: boolean; inert?: boolean; buttons?: Button[][] };

/** The chat's model, on the chat's key and within its budget. */
export interface ChatModel {
  /** The group brought its own endpoint, so whoever runs that decides which tools are called. */
  readonly isOwn: boolean;
  /** One call without tools. Throws `Unavailable` if there is no model or budget, and `Declined` for a content filter. */
  complete(request: { system: string; text: string; signal: AbortSignal }): Promise<string>;
  /** The same, and says whether the answer ran into the token limit. */
  ask(request: { system: string; text: string; signal: AbortSignal }): Promise<{ text: string; truncated: boolean }>;
  /** `CONTEXT_MAX_TOKENS`: how much talk one request may hold. */
  readonly windowTokens: number;
  /** Whether the operator's token budget has room, for a service that calls a model on the operator's key itself. */
  hasBudget(): Promise<boolean>;
  /**
   * Runs such a call under a hold on that budget, so that calls at the same time cannot pass it together.
   * `work` reports what it really used to `charge`. Throws `Unavailable` if the budget is spent.
   */
  spend<Result>(
    estimate: { input: number; output: number; signal: AbortSignal },
    work: (charge: (usage: Usage) => void) => Promise<Result>,
  ): Promise<Result>;
  /** Counts what such a service reports later, outside `spend`. */
  charge(usage: Usage): Promise<void>;
}

/** One conversation: a chat, or one topic of a forum. Its settings are as they were when the handle was made. */
export interface Chat {
  /** Stays the same for life, even when a group becomes a supergroup. Key your data by this. */
  readonly id: number;
  /** The number of the id that its platform shows today. Match an operator's list of chats against both. */
  readonly address: number;
  readonly kind: ChatKind;
  readonly title: string;
  /** The forum topic, or 0. */
  readonly threadId: number;
  readonly locale: Locale;
  readonly timezone: string;
  /** False where only `GROUP_ACCESS=byok` lets the group in, or nothing does. It must then cost the operator nothing. */
  readonly sponsored: boolean;
  /** Whether the chat may use the bot at all. Only commands and buttons marked `anywhere` meet one that may not. */
  readonly allowed: boolean;
  /** Nobody else reads along: a private chat, or the terminal. */
  readonly oneToOne: boolean;
  /**
   * Set where the bot answers someone in the name of this person, whose name is the `title`. The settings, keys and
   * budget are those of that person's private chat. Nobody is an admin, and nothing but answers is sent.
   */
  readonly ownerId?: number;
  /** Who the bot is on this chat's platform. */
  readonly bot: BotIdentity;
  /** Whether its platform has a capability. Buttons work everywhere: where there are none, they are numbered. */
  can(capability: Capability): boolean;
  /** A link that sends `/start <payload>` to the bot in private, where the platform has such links. */
  privateLink(payload: string): string | undefined;
  /** A fixed notice as the chat's character words it, if it does. */
  notice(name: string): string | undefined;
  /** This plugin's data for the chat, shared by its topics. */
  readonly storage: Storage;
  readonly timers: Timers;
  readonly history: History;
  readonly members: Members;
  readonly polls: Polls;
  /** In a command, a press or a tool, its calls count as the speaker's. */
  readonly model: ChatModel;
  /** This chat's part of an index that one of the plugin's migrations made. */
  index(name: string): TextIndex;
  setting<Value>(setting: GroupSetting<Value>): Value;
  changeSetting<Value>(setting: GroupSetting<Value>, value: Value): Promise<void>;
  /** One of this plugin's secrets for the chat. They are stored encrypted, and removed from all that the chat sees. */
  secret(name: string): string | undefined;
  setSecret(name: string, value: string | undefined): Promise<void>;
  /** Takes the operator's secrets and the chat's out of text from a file or a page, before you store it. */
  redact(text: string): string;
  /** Whether the chat has a key for the service: its own, or the operator's. */
  has(service: Service): boolean;
  /** Runs `work` after this plugin's earlier exclusive work in the chat, in any topic or process. Do not nest it. */
  exclusively<Result>(signal: AbortSignal, work: () => Promise<Result>): Promise<Result>;
  /** Erases part of the history, or all of it. It waits five seconds for each plugin's `onErase`, which is sure to follow. */
  erase(erasure?: Erasure): Promise<void>;
  /** Resolves once the message is stored. The runtime then delivers it, across flood waits and restarts. */
  send(reply: Reply, options?: { replyTo?: number }): Promise<void>;
  /**
   * Like `send`, within the platform's limit: 50 MB on Telegram. A picture arrives as a photo. Not for guests.
   * It waits a moment for the platform, and throws if that refuses the file.
   */
  sendFile(name: string, bytes: Uint8Array): Promise<void>;
  /** What a voice note may be here, the best first. Empty unless the chat `can("voice")`. */
  readonly voiceFormats: VoiceFormat[];
  /** Like `send`, for a recording of one message's worth of `words`. Those are sent if the platform refuses it. */
  sendVoice(recording: OutgoingFile, words: string): Promise<void>;
  /** A pack by its name or link, where the chat `can("sticker")`. Throws with a cause that can be shown to the user. */
  stickerPack(name: string): Promise<StickerPack>;
  /** Like `sendFile`, for a sticker of such a pack. */
  sendSticker(stickerId: string): Promise<void>;
  /** Sets one of the emoji that the platform allows as reactions. Does nothing where it has none. */
  react(messageId: number, emoji: string): Promise<void>;
  /**
   * Stores an action like a message, and waits a moment for the platform: true if it is done, false if it is still in
   * line. Throws if the platform refuses; a later refusal is told to the chat. Whose wish it was is yours to check.
   * A message that is deleted at once loses its words in the history too, and each plugin's `onEdit` hears of it.
   */
  act(action: ChatAction): Promise<boolean>;
  /** Whether the chat's admins have told the bot to ignore a member. */
  isBlocked(memberId: number): boolean;
  /** Whether a member has used /muteme, and so wants nothing more kept about them. */
  isMuted(memberId: number): boolean;
  /** Up to 20 MB on Telegram. Throws with a cause that can be shown to the user. */
  download(attachment: Attachment, signal: AbortSignal): Promise<Uint8Array>;
}

export interface Speaker extends Sender {
  readonly isOperator: boolean;
  /** Asks the platform each time. In a private chat, the user is its admin. */
  isAdmin(): Promise<boolean>;
}

export interface Scope {
  readonly chat: Chat;
  readonly speaker: Speaker;
  /** Aborts at the deadline, on /stop and at shutdown. Pass it to everything that waits. */
  readonly signal: AbortSignal;
  /** Runs `work` with the chat's key for a service, counted against its daily cap. Throws `Unavailable` past that. */
  use<Result>(service: Service, work: (access: ServiceAccess) => Promise<Result>): Promise<Result>;
  /** Records, in the log that /gadmin shows, a change that the speaker made. */
  audit(what: Label): Promise<void>;
}

export type TurnKind =
  /** A member asked. */
  | "asked"
  /** A timer started it, on a member's behalf. */
  | "scheduled"
  /** Nobody asked, so it runs only `harmless` tools. */
  | "unasked"
  /** Someone asked from a chat that the bot is not in. It runs only `stateless` tools, and no hooks. */
  | "guest";

export interface Turn extends Scope {
  readonly kind: TurnKind;
  /** The words being answered. */
  readonly text: string;
  /** The channel's id for that message, and its id in `chat.history`. */
  readonly messageId: number | undefined;
  readonly entryId: number | undefined;
  /** Those of the question and of what it replies to. */
  readonly attachments: Attachment[];
  /** If there are none, the conversation's recent ones, which the question may be about. */
  readonly recentAttachments: Attachment[];
  /** `TOOL_RESULT_MAX_CHARS`, for a tool that hands out pages. */
  readonly maxResultChars: number;
  /** Whether the model is offered a tool in this turn. */
  hasTool(name: string): boolean;
  /** From a tool that is a `gesture`: nothing more is to be said. */
  end(): void;
  /** Adds a line to what /why shows about this turn. */
  note(line: string): void;
}

/** What holds for all the chats of one platform. */
export type ChatPlatform = Pick<Chat, "bot" | "can" | "stickerPack">;

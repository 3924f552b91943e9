// What a platform gives the runtime. A channel speaks its platform's own ids, as text, and the gateway numbers them.

import type { Block } from "../lib/text/blocks.ts";
import type { Locale } from "../lib/text/locale.ts";
import type { RichText } from "../lib/text/rich-text.ts";
import type { Attachment, ChatEvent, ChatKind, Sender } from "./events.ts";
import type { MemberRights, PollDraft, PollNews, Restriction } from "./group.ts";

/** `count` uses every `ms`. A count of 0 means no limit. */
export interface Rate {
  count: number;
  ms: number;
}

export interface ChannelLimits {
  textChars: number;
  /** Where a message may hold only so many pieces of formatting. */
  textEntities?: number;
  /** Where markup and escapes count towards `textChars`: how long the content is with them. */
  lengthOf?(content: RichText): number;
  fileBytes: number;
  chatRate: Rate;
  overallRate: Rate;
  /** How often a preview may change, where that is far more often than once a second. */
  previewMs?: number;
  /** The platform keeps every edit for good, so a preview changes ever more rarely. */
  keepsEdits?: boolean;
}

/** A private chat goes by its user's id. */
export interface Destination {
  chat: string;
  kind: ChatKind;
  topic?: string;
}

export interface ChannelEvent extends Destination {
  /** The same for every delivery of one event. */
  key: string;
  title: string;
  /** What the chat belongs to, such as a server. Allowing that allows the chat. */
  parent?: string;
  /** In a private chat that the bot holds in someone's name: that person's number. See `Chat.ownerId`. */
  ownerId?: number;
  event: ChatEvent<string>;
}

/** Values by key, as JSON. `undefined` deletes. */
export type StateChanges = Record<string, unknown>;

/** What a channel keeps across restarts and processes, such as its place in a stream. It is stored encrypted. */
export interface ChannelState {
  get<Value>(key: string): Promise<Value | undefined>;
  list<Value>(prefix: string): Promise<[key: string, value: Value][]>;
  /** All of them or none, and on the disk when it resolves. */
  save(changes: StateChanges): Promise<void>;
}

/**
 * Stores a batch for good, and `changes` to the channel's state in the same transaction. Acknowledge events to the
 * platform only after this resolves.
 */
export type Accept = (batch: (ChannelEvent | PollNews<string>)[], changes?: StateChanges) => Promise<void>;

export interface OutgoingFile {
  name: string;
  bytes: Uint8Array;
  /** It is speech, for a channel that has `voice`. */
  isVoice?: boolean;
}

/** Where a channel has `forms`, a button with this data opens one, and its press brings what was typed as `input`. */
export const FORM_BUTTON = "skald.form:";

export type KeyboardButton = { label: string; data: string } | { label: string; url: string };

export interface SendOptions {
  /** Its author is notified, as the platform does for a reply. */
  replyTo?: string;
  /** A member to notify even if there is no message of theirs to reply to, where the channel can. */
  notify?: string;
  /** Only where the channel has `buttons`. */
  keyboard?: KeyboardButton[][];
  /** The same for every attempt at one message, for a platform that takes an idempotency key. */
  key?: string;
  /** Set where an earlier attempt may have arrived, at this time or later. For a platform that takes no such key. */
  triedSince?: number;
}

export type DeliveryFailure =
  | { kind: "wait"; ms: number }
  | { kind: "moved"; to: string }
  /** The bot can no longer write to this chat at all. */
  | { kind: "gone" }
  /** The bot may not speak in this chat for now. */
  | { kind: "muted" }
  /** This message will never be accepted. */
  | { kind: "refused" }
  | { kind: "transient" };

/** Tells the outbox what to do about a failed call. Any other error counts as transient. */
export class DeliveryError extends Error {
  constructor(
    readonly failure: DeliveryFailure,
    message: string,
  ) {
    super(message);
  }
}

export function refused(cause: string): DeliveryError {
  return new DeliveryError({ kind: "refused" }, cause);
}

export interface BotIdentity<Id = number> {
  id: Id;
  name: string;
  username: string;
}

export interface MenuEntry {
  name: string;
  access: "anyone" | "admin" | "operator";
  description: Record<Locale, string>;
}

export interface Routes {
  path: string;
  handle(request: Request): Promise<Response>;
}

export interface ToolActivity {
  name: string;
  /** The start of its arguments. */
  detail: string;
  done: boolean;
}

export interface PollLimits {
  questionChars: number;
  options: number;
  optionChars: number;
}

/** "opus" is Opus in Ogg. */
export type VoiceFormat = "opus" | "mp3" | "wav";

export interface StickerPack {
  name: string;
  stickers: { id: string; emoji: string }[];
}

/** What only some platforms have. The runtime fills the gap where one is missing. */
export interface Capabilities {
  /** If this is refused, the text is sent as a new message. Without it there are no previews. */
  edit(to: Destination, messageId: string, content: RichText, options: SendOptions): Promise<void>;
  /** Draws a message that holds a table or a formula. If either call is refused, the message goes as text. */
  blocks: {
    send(to: Destination, blocks: Block[], options: SendOptions): Promise<string>;
    edit(to: Destination, messageId: string, blocks: Block[], options: SendOptions): Promise<void>;
  };
  /** Without them, buttons are numbered in the text. `answer` ends a press, with words for the presser alone. */
  buttons: { answer(pressId: string, toast: string | undefined): Promise<void> };
  /** A member can type into a box that leaves nothing in any chat: see `FORM_BUTTON`. */
  forms: true;
  /** A file that `isVoice` arrives as a voice note. These are the formats for that, the best first. */
  voice: { formats: VoiceFormat[] };
  /** `pack` takes a pack's name or link, and is "refused", with the cause, if there is none such. */
  sticker: {
    pack(name: string): Promise<StickerPack>;
    send(to: Destination, stickerId: string, options: SendOptions): Promise<string>;
  };
  react(to: Destination, messageId: string, emoji: string): Promise<void>;
  delete(to: Destination, messageId: string): Promise<void>;
  /** In a private chat, `delete` reaches only the bot's own messages. */
  deleteOnlyOwnInPrivate: true;
  /** Pins a message without notifying everyone, or unpins it. */
  pin(to: Destination, messageId: string, pinned: boolean): Promise<void>;
  /** Votes come through `accept`, under `pollId`. `close` gives the final totals, if the platform does. */
  poll: {
    limits: PollLimits;
    send(to: Destination, draft: PollDraft, options: SendOptions): Promise<{ messageId: string; pollId: string }>;
    close(to: Destination, messageId: string): Promise<PollNews<string> | undefined>;
  };
  /** Without `minutes`, a mute or a ban lasts until it is lifted. */
  restrict(
    to: Destination,
    member: Pick<Sender<string>, "id" | "kind">,
    how: Restriction,
    minutes?: number,
  ): Promise<void>;
  /** Asked afresh each time. Both throw if the platform does not say. */
  members: {
    admins(chat: string): Promise<Sender<string>[]>;
    rightsOf(chat: string, user: string): Promise<MemberRights>;
  };
  /** Undefined in a kind of chat that has none. An answer then replies to the message that it points at. */
  messageLink(to: Destination, messageId: string): string | undefined | Promise<string | undefined>;
  typing(to: Destination): Promise<void>;
  /** A preview in a private chat that fades by itself. */
  draft(to: Destination, draftId: number, content: RichText): Promise<void>;
  /** Shows a turn's tool calls so far, each time that they start or one ends. */
  activity(to: Destination, turnId: number, tools: ToolActivity[]): Promise<void>;
  /** Whether the bot may speak in a chat where it was muted, if the platform says. */
  mayWrite(to: Destination): Promise<boolean | undefined>;
  /** Publishes the list of commands. */
  menu(entries: MenuEntry[], audience: { locale: Locale; operators: string[] }): Promise<void>;
  /** Answers a guest's query, or edits the answer `inlineId`. Returns the id by which to edit it. */
  guests(queryId: string, content: RichText, inlineId?: string): Promise<string>;
  /** A link that opens the private chat with the bot and sends `/start <payload>` there. */
  privateLink(payload: string): string;
  /** Events arrive over HTTP, at any process, so no one process is elected to listen. */
  routes: Routes;
}

export type Capability = keyof Capabilities;

/** Whether the bot can delete what someone else writes in a kind of chat, such as a key. */
export function deletesTheirs(platform: { can(capability: Capability): boolean }, kind: ChatKind): boolean {
  return platform.can("delete") && !(kind === "private" && platform.can("deleteOnlyOwnInPrivate"));
}

/** A place where people talk to the bot. */
export interface Channel {
  /** Small letters, digits, `_` and `-`. Settings write this channel's ids as `<name>:<id>`. */
  readonly name: string;
  readonly limits: ChannelLimits;
  readonly can: Partial<Capabilities>;
  /** It sends only over the connection on which it listens, so the process that listens does all its work. */
  readonly ownSocket?: boolean;
  /** Its events arrive at any process by some way of its own, so that none is elected to listen. */
  readonly everyProcess?: boolean;
  /** One person at this process, with nobody reading along, as in the terminal. */
  readonly solo?: boolean;
  /** Its input is a script, so nobody is there to confirm anything. */
  readonly scripted?: boolean;
  /** It is tried again if it throws, unless that is a `SetupError`, which takes the channel out of service. */
  connect(signal: AbortSignal, state: ChannelState): Promise<BotIdentity<string>>;
  /** Receives until the signal aborts or the input ends. If it throws, the channel connects again. */
  listen(accept: Accept, signal: AbortSignal): Promise<void>;
  /** Whether the last attempt to take in events succeeded. Without it, a channel is healthy while it listens. */
  isReceiving?(): boolean;
  /** Returns the new message's id. The content is within `limits`. */
  send(to: Destination, content: RichText | OutgoingFile, options: SendOptions): Promise<string>;
  /** Asked afresh each time. Throws if the platform does not say. */
  isAdmin(chat: string, user: string): Promise<boolean>;
  /** Throws with a cause that can be shown to the user. */
  download(attachment: Attachment, signal: AbortSignal): Promise<Uint8Array>;
}

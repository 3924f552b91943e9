import type { Locale } from "../lib/text/locale.ts";
import type { RichText } from "../lib/text/rich-text.ts";
import type { Attachment, Inbound } from "./events.ts";

export interface Destination {
  address: number;
  threadId: number;
}

export type KeyboardButton = { label: string; data: string } | { label: string; url: string };

export type Delivery =
  | {
      type: "text";
      content: RichText;
      keyboard?: KeyboardButton[][];
      replyTo?: number;
      /** A message to edit. If it is gone, the text is sent as a new one. */
      replaces?: number;
    }
  | { type: "file"; name: string; bytes: Uint8Array; replyTo?: number }
  | { type: "delete"; messageId: number }
  | { type: "reaction"; messageId: number; emoji: string }
  /** The answer to a guest query, or an edit of the one that `answerGuest` gave. */
  | { type: "guest"; queryId: string; inlineId?: string; content: RichText };

export type DeliveryFailure =
  | { kind: "wait"; ms: number }
  | { kind: "moved"; to: number }
  /** The bot can no longer write to this chat at all. */
  | { kind: "gone" }
  /** This message will never be accepted. */
  | { kind: "refused" }
  | { kind: "transient" };

export class DeliveryError extends Error {
  constructor(
    readonly failure: DeliveryFailure,
    message: string,
  ) {
    super(message);
  }
}

export interface BotIdentity {
  id: number;
  name: string;
  username: string;
}

export interface MenuEntry {
  name: string;
  access: "anyone" | "admin" | "operator";
  description: Record<Locale, string>;
}

/** Stores a batch for good. A channel acknowledges events only after this resolves. */
export type Accept = (batch: Inbound[]) => Promise<void>;

export interface Webhook {
  path: string;
  handle(request: Request): Promise<Response>;
}

/** A place where people talk to the bot. */
export interface Channel {
  /** Whether messages arrive at once and are not edited: no pacing and no previews. */
  readonly instant: boolean;
  /** Set where events arrive over HTTP, at any process. */
  readonly webhook?: Webhook;
  /** Whether the last attempt to take in events succeeded. */
  isReceiving(): boolean;
  /** Whether the chat is on this channel. Work stored for any other is left alone. */
  serves(chatId: number): boolean;
  connect(signal: AbortSignal): Promise<BotIdentity>;
  /** Receives until the signal aborts or the input ends. */
  listen(accept: Accept, signal: AbortSignal): Promise<void>;
  /** Returns the id of the message that now shows it. Throws `DeliveryError`. */
  deliver(to: Destination, delivery: Delivery): Promise<number | undefined>;
  /** A preview in a private chat that fades by itself. Throws `DeliveryError`. */
  draft(to: Destination, draftId: number, content: RichText): Promise<void>;
  /** Answers a guest query for the time being, and returns the id by which to edit that. */
  answerGuest(queryId: string, content: RichText): Promise<string | undefined>;
  showTyping(to: Destination): Promise<void>;
  answerPress(pressId: string, toast: string | undefined): Promise<void>;
  download(attachment: Attachment, signal: AbortSignal): Promise<Uint8Array>;
  /** Asked afresh each time. False when in doubt. */
  isAdmin(address: number, userId: number): Promise<boolean>;
  publishMenu(entries: MenuEntry[]): Promise<void>;
}

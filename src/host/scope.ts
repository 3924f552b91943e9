// What a plugin is handed. Everything here is already bound to one chat, so a plugin cannot reach another by mistake.
import type { Attachment, ChatKind, Sender } from "../channels/events.ts";
import type { Storage } from "../store/storage.ts";
import type { Locale } from "../text/locale.ts";

export type Button =
  /** `action` names an entry of a plugin's `buttons`. With `argument`, it must fit in 63 bytes. */
  { label: string; action: string; argument?: string } | { label: string; url: string };

/** A message to send. Text arrives exactly as written unless `markdown` is set, and long text is split. */
export type Reply = string | { text: string; markdown?: boolean; buttons?: Button[][] };

/** One conversation: a chat, or one topic of a forum. */
export interface Chat {
  /** Stays the same for life, even when a group becomes a supergroup. Key your data by this. */
  readonly id: number;
  /** The id that Telegram shows today. Match an operator's list of chats against both. */
  readonly address: number;
  readonly kind: ChatKind;
  readonly title: string;
  /** The forum topic, or 0. */
  readonly threadId: number;
  readonly locale: Locale;
  readonly timezone: string;
  /** This plugin's data for the chat, shared by its topics. */
  readonly storage: Storage;
  /** Resolves once the message is stored. The runtime then delivers it, across flood waits and restarts. */
  send(reply: Reply): Promise<void>;
  /** Like `send`, for up to 50 MB. A picture arrives as a photo. */
  sendFile(name: string, bytes: Uint8Array): Promise<void>;
  /** Up to 20 MB. Throws with a cause that can be shown to the user. */
  download(attachment: Attachment, signal: AbortSignal): Promise<Uint8Array>;
}

export interface Speaker extends Sender {
  readonly isOperator: boolean;
  /** Asks Telegram each time. In a private chat, the user is its admin. */
  isAdmin(): Promise<boolean>;
}

export interface Scope {
  readonly chat: Chat;
  readonly speaker: Speaker;
  /** Aborts at the deadline, on /stop and at shutdown. Pass it to everything that waits. */
  readonly signal: AbortSignal;
}

export interface Turn extends Scope {
  /** The words being answered. */
  readonly text: string;
  readonly messageId: number | undefined;
  /** Those of the message, then those of the message that it replies to. */
  readonly attachments: Attachment[];
  /** Adds a line to what /why shows about this turn. */
  note(line: string): void;
}

/** Whoever wrote a message or pressed a button. Rights and quotas follow `id`, never `name`. */
export interface Sender {
  /** A user's id, or the id of the group or channel in whose name the message was sent. */
  id: number;
  name: string;
  kind: "user" | "bot" | "anonymous_admin" | "channel";
}

export interface Attachment {
  kind: "photo" | "document" | "voice" | "audio" | "video";
  /** The channel's handle for downloading it. */
  fileId: string;
  /** As the sender named it, so not safe as a path. */
  name: string;
  mimeType?: string;
  size?: number;
  /** The length of a recording, as its sender states it. */
  seconds?: number;
  /** Its transcript or description, once a plugin has given one. */
  words?: string;
}

/** The message that another one replies to. */
export interface Quoted {
  /** Missing when it is from another chat. */
  id?: number;
  sender: Sender;
  /** The part that was selected, or all of it. */
  text: string;
  attachments: Attachment[];
  fromMe: boolean;
}

export interface Message {
  id: number;
  /** Epoch milliseconds. */
  date: number;
  sender: Sender;
  text: string;
  attachments: Attachment[];
  mentionsMe: boolean;
  command?: { name: string; args: string; addressee: "me" | "anyone" | "another_bot" };
  replyTo?: Quoted;
  /** The name of its first author. */
  forwardedFrom?: string;
  albumId?: string;
}

export interface ButtonPress {
  /** What the channel needs to answer the press. */
  id: string;
  sender: Sender;
  messageId: number;
  data: string;
}

/** All guest queries share one chat, which is no place on the channel and keeps nothing. */
export type ChatKind = "group" | "private" | "guest";

export const GUEST_CHAT_ID = -2;
/** No Telegram chat has this id. */
export const TERMINAL_CHAT_ID = -1;

export interface GuestQuery {
  queryId: string;
  message: Message;
}

export type Happening =
  | { type: "message"; message: Message; edited?: boolean }
  | { type: "button"; press: ButtonPress }
  | { type: "stop"; sender: Sender }
  | { type: "added"; by: Sender }
  | ({ type: "guest" } & GuestQuery)
  | { type: "timer" };

/** What a channel hands to the runtime. */
export interface Inbound {
  /** The same for every delivery of one event. */
  key: string;
  /** `address` is the chat's id on the channel. */
  chat: { address: number; kind: ChatKind; title: string };
  /** The forum topic, or 0. Each guest has one of their own. */
  threadId: number;
  event: Happening | { type: "moved"; to: number } | { type: "removed" };
}

/** A supergroup numbers its messages anew, so an id from before the move becomes one that no message there can have. */
export function fromEarlierAddress(event: Happening): Happening {
  if (event.type !== "message") return event;
  return { ...event, message: { ...event.message, id: -Math.abs(event.message.id) - 2 ** 40 } };
}

export function isPicture({ kind, mimeType = "" }: Attachment): boolean {
  return kind === "photo" || (kind === "document" && /^image\/(png|jpeg|gif|webp)$/.test(mimeType));
}

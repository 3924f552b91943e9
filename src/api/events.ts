/** Whoever wrote a message or pressed a button. Rights and quotas follow `id`, never `name`. */
export interface Sender<Id = number> {
  /** A user's id, or the id of the group or channel in whose name the message was sent. */
  id: Id;
  name: string;
  kind: "user" | "bot" | "anonymous_admin" | "channel";
  /** Without the `@`. It can change, and pass to someone else. */
  username?: string;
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
  isSticker?: boolean;
  /** The pack that a sticker is from, as `chat.stickerPack` takes it. */
  stickerPack?: string;
  /** Its transcript or description, once a plugin has given one. */
  words?: string;
}

/** The message that another one replies to. */
export interface Quoted<Id = number> {
  /** Missing when it is from another chat. */
  id?: Id;
  sender: Sender<Id>;
  /** The part that was selected, or all of it. */
  text: string;
  /** All of it, where `text` is only a part. */
  whole?: string;
  attachments: Attachment[];
  fromMe: boolean;
  /** When it was sent, where the platform says. */
  date?: number;
  albumId?: string;
}

export interface Message<Id = number> {
  id: Id;
  /** Epoch milliseconds. */
  date: number;
  sender: Sender<Id>;
  text: string;
  attachments: Attachment[];
  mentionsMe: boolean;
  mentionsAnotherBot?: boolean;
  /** It is in a thread in which only replies stay, so all that answers it must reply. */
  inReplyThread?: boolean;
  command?: { name: string; args: string; addressee: "me" | "anyone" | "another_bot" };
  replyTo?: Quoted<Id>;
  /** The name of its first author. */
  forwardedFrom?: string;
  albumId?: string;
  /** Set by the runtime, which makes one message of an album: the ids of all its items. */
  albumItems?: number[];
}

export interface ButtonPress<Id = number> {
  /** What the channel needs to answer the press. */
  id: string;
  sender: Sender<Id>;
  messageId: Id;
  data: string;
  /** Where it was a number that the member typed: that message. */
  typedIn?: Id;
  /** What the member typed into the form that the button opened. */
  input?: string;
}

/** All guest queries share one chat, which is no place on the channel and keeps nothing. */
export type ChatKind = "group" | "private" | "guest";

export const GUEST_CHAT_ID = -2;

export interface GuestQuery<Id = number> {
  queryId: string;
  message: Message<Id>;
}

/** What needs a handler. */
export type ChatActivity<Id = number> =
  | { type: "message"; message: Message<Id>; edited?: boolean }
  | { type: "button"; press: ButtonPress<Id> }
  /** The platform's own stop button. */
  | { type: "stop"; sender: Sender<Id> }
  /** The bot was added to the chat. With `mayBeMove`, news may follow that it is a known one under a new id. */
  | { type: "added"; by: Sender<Id>; mayBeMove?: boolean }
  /** Their authors or an admin have deleted them. */
  | { type: "deleted"; messageIds: Id[] }
  | { type: "joined"; members: Sender<Id>[] }
  | ({ type: "guest" } & GuestQuery<Id>);

/** The bot has left the chat, or may not speak there until a time, which is 0 once it may again. */
export type PresenceChange = { type: "removed" } | { type: "muted"; until: number };

/** With "moved" the chat has a new id. */
export type ChatEvent<Id = number> = ChatActivity<Id> | { type: "moved"; to: Id } | PresenceChange;

/** What the inbox holds. */
export type InboxEvent = ChatActivity | { type: "timer" };

/** A chat, or one of its topics. */
export interface ConversationKey {
  chatId: number;
  /** The topic, or 0. Each guest has one of their own. */
  threadId: number;
}

/** Where a conversation is to be reached. */
export interface ChatAddress {
  channel: string;
  /** The number of the id that the channel knows the chat by today. */
  address: number;
  kind: ChatKind;
  threadId: number;
}

/** What the gateway hands to the runtime. */
export interface Inbound {
  /** The same for every delivery of one event. */
  key: string;
  chat: Omit<ChatAddress, "threadId"> & { title: string; parent?: number | null };
  threadId: number;
  event: ChatEvent;
}

/** A supergroup numbers its messages anew, so an id from before the move becomes one that no message there can have. */
export function fromEarlierAddress<Event extends InboxEvent>(event: Event): Event {
  if (event.type !== "message") return event;
  return { ...event, message: { ...event.message, id: -Math.abs(event.message.id) - 2 ** 40 } };
}

export function isPicture({ kind, mimeType = "" }: Attachment): boolean {
  return kind === "photo" || (kind === "document" && /^image\/(png|jpeg|gif|webp)$/.test(mimeType));
}

// The console's chat page: a channel whose messages are kept in the database, so that any process can show them.

import type { RichText } from "../lib/text/rich-text.ts";
import type { KeyboardButton, OutgoingFile, ToolActivity } from "./channel.ts";
import { numberOfRef } from "./ids.ts";

/** No plugin's channel can have this name, which has a dot. */
export const WEB_CHAT = "skald.web";
export const WEB_CHAT_USER = "operator";
/** Whoever types there has signed in as an operator. It is a private chat, so this is the chat's id too. */
export const WEB_CHAT_REF: string = `${WEB_CHAT}:${WEB_CHAT_USER}`;
export const WEB_CHAT_ID: number = numberOfRef(WEB_CHAT_REF);

export const WEB_CHAT_FILE_BYTES: number = 20 * 2 ** 20;

export interface TranscriptEntry {
  id: string;
  from: "you" | "bot";
  at: number;
  content?: RichText;
  keyboard?: KeyboardButton[][];
  /** Each has an entry of its own, under this id, which holds its bytes. */
  files?: { id: string; name: string; size: number; isPicture: boolean }[];
  tools?: ToolActivity[];
  /** An answer that is still being written. */
  isDraft?: boolean;
}

export interface Transcript {
  /** Adds an entry, or changes it in its place. */
  put(entry: TranscriptEntry): Promise<void>;
  get(id: string): Promise<TranscriptEntry | undefined>;
  /** Without an id, all of it. */
  remove(id?: string): Promise<void>;
  /** Oldest first. */
  latest(limit: number): Promise<TranscriptEntry[]>;
  putFile(id: string, file: OutgoingFile): Promise<void>;
  file(id: string): Promise<OutgoingFile | undefined>;
}

export interface WebChat {
  readonly transcript: Transcript;
  /** Stores a file for a message that is yet to come. Returns its id. */
  upload(file: OutgoingFile): Promise<string>;
  /** False if one of the files is not there. */
  say(text: string, fileIds: string[]): Promise<boolean>;
  /** Returns the words for the presser, if there are any. */
  press(messageId: string, data: string, signal: AbortSignal): Promise<string | undefined>;
  /** Resolves when this process changes the transcript, or another may have. */
  changed(signal: AbortSignal): Promise<void>;
}

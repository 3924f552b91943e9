// What changes the words on their way to the model and to the chat.

import type { OutgoingFile } from "./channel.ts";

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

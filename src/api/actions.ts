// What people start themselves: commands and buttons.

import type { Label } from "../lib/text/locale.ts";
import type { Message } from "./events.ts";
import type { Maybe } from "./eventually.ts";
import type { Reply, Scope } from "./scope.ts";

export type Access = "anyone" | "admin" | "operator";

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

// What a timer's handler may do, and how a turn ends.

import type { Sender } from "./events.ts";
import type { Chat, Reply } from "./scope.ts";
import type { TimerChange } from "./timers.ts";

export interface TurnResult {
  outcome: "answered" | "stopped" | "failed";
  answer: string;
  /** Set where it failed on a spent budget: when that resets. */
  retryAt?: number;
}

/** A turn that a timer starts. If it fails the chat is not told: that is left to the plugin. */
export interface TurnRequest {
  kind: "scheduled" | "unasked";
  /** Whose rights it runs with. For a member who is blocked it ends at once, as "stopped". */
  sender: Sender;
  /** What the model is told to do. */
  text: string;
  /** What /why gives as the reason. */
  reason: string;
  /** The message that the answer replies to. */
  messageId?: number;
  /** Shows nothing before the answer, for a turn that may choose silence. */
  quiet?: boolean;
  /** Gives the words to send for the model's answer, or "" for none. */
  revise?(answer: string): string;
}

export interface TimerScope {
  readonly chat: Chat;
  readonly signal: AbortSignal;
  /** At most once. When the handler runs again after a crash, the turn resumes, or its result is given again. */
  startTurn(request: TurnRequest): Promise<TurnResult>;
}

/** Stored together, once. A timer with no `next` is deleted. */
export interface TimerOutcome {
  say?: Reply;
  /** The message that `say` replies to. */
  replyTo?: number;
  /** A member whom `say` is for. Platforms on which a reply may not reach them mention them. */
  notify?: number;
  next?: TimerChange;
}

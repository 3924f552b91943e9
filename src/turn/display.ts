import type { ToolCall } from "../api/model.ts";
import type { Conversation } from "../chats/conversation.ts";
import type { Replies } from "../chats/replies.ts";
import type { Gateway } from "../gateway/gateway.ts";
import type { Logger } from "../lib/log.ts";
import type { Answer } from "../outbox/fitting.ts";
import type { Outbox } from "../outbox/outbox.ts";
import type { Store } from "../store/index.ts";

/** What a display has put up so far. It is saved with the turn, so that a resumed one takes it over. */
export interface Placeholder {
  messageId?: number;
  /** The answer to a guest query. */
  inlineId?: string;
}

export interface DisplayNeeds {
  gateway: Gateway;
  outbox: Outbox;
  replies: Replies;
  log: Logger;
}

export interface DisplayOptions {
  turnId: number;
  replyTo: number | undefined;
  placeholder: Placeholder;
  /** Called when `placeholder` has changed. */
  save(): Promise<void>;
}

/** How one turn appears to those who asked. */
export interface Display {
  /** The model has been found, and is about to be asked. */
  begin(): void;
  text(soFar: string): void;
  /** Tools are running. */
  status(): void;
  /** The calls so far, as they start and as each ends. */
  tools?(calls: ToolCall[]): void;
  /** Shows nothing more, and resolves when what was under way has ended. */
  close(): Promise<void>;
  /** Stores the answer in place of whatever stands, or without one, clears that away. */
  conclude(answer: Answer | undefined, store: Store): Promise<void>;
}

/** For a turn that may yet choose silence: nothing shows before its answer. */
export function quietDisplay(
  { replies }: DisplayNeeds,
  to: Conversation,
  { turnId, replyTo }: DisplayOptions,
): Display {
  return {
    begin() {},
    text() {},
    status() {},
    async close() {},
    conclude: async (answer, store) => answer && replies.sendAnswer(to, answer, { replyTo, turnId, store }),
  };
}

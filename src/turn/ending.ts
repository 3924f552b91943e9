// What the history keeps of a turn, and what the chat is sent, for each way in which it can end.

import type { TurnResult } from "../api/contract.ts";
import { withoutFrames } from "../api/frames.ts";
import type { AssistantMessage, Completion } from "../api/model.ts";
import { Unavailable } from "../api/unavailable.ts";
import type { Conversation } from "../chats/conversation.ts";
import { type Job, Stopped } from "../inbox/job.ts";
import { ModelError } from "../models/errors.ts";
import type { Answer } from "../outbox/fitting.ts";
import { modelTexts } from "./model-texts.ts";
import { isAwaited, type Question } from "./question.ts";
import { declinedAnswer } from "./window.ts";

export interface Ending {
  outcome: TurnResult["outcome"];
  /** What the history keeps as the bot's words. */
  kept?: Pick<AssistantMessage, "text" | "state">;
  /** What the chat is sent. */
  shown?: Answer;
  /** Set where the chat is sent that only once. */
  notice?: Unavailable["notice"];
  cause?: unknown;
}

export function answered(
  conversation: Conversation,
  question: Question,
  { message, truncated }: Completion,
  followsGesture: boolean,
): Ending {
  const { say, ownerId } = conversation;
  const text = conversation.redact(withoutFrames(message.text).trimEnd());
  const remark = message.calls.length ? say.outOfRounds : truncated ? say.truncated : "";
  const maySayNothing = ownerId || (!remark && followsGesture);
  if (!text && maySayNothing) return { outcome: "answered" };
  const whole = [text, remark].filter(Boolean).join("\n\n") || say.failed;
  const revised = question.revise?.(whole) ?? whole;
  if (!revised.trim()) return { outcome: "answered" };
  return {
    outcome: "answered",
    kept: { text: text || whole, state: message.calls.length ? undefined : message.state },
    shown: { text: revised, markdown: true },
  };
}

/** Rethrows what a later run may get past: a shutdown, a failing database, a bug. */
export function unanswered({ conversation, signal }: Job, question: Question, error: unknown): Ending {
  const { say, locale } = conversation;
  const telling = (text: string): Answer | undefined => (isAwaited(question) ? { text } : undefined);
  if (signal.reason instanceof Stopped) return { outcome: "stopped", kept: { text: "(I was told to stop.)" } };
  if (error instanceof Unavailable) return { outcome: "failed", shown: telling(error.message), notice: error.notice };
  if (!(error instanceof ModelError)) throw error;
  if (error.failure === "filtered") {
    const kept = declinedAnswer(question.entries ?? []);
    return { outcome: "failed", kept, shown: telling(modelTexts[locale].declined), cause: error };
  }
  return { outcome: "failed", shown: telling(error.failure === "overflow" ? say.tooLong : say.failed), cause: error };
}

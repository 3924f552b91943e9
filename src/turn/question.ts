import type { Attachment, Sender } from "../channels/events.ts";
import type { HistoryEntry } from "../store/history.ts";

/** What a turn answers. */
export interface Question {
  /** Why the turn runs, for /why and the log. */
  reason: string;
  /** Whose rights and quota it runs with. */
  sender: Sender;
  text: string;
  /** The question as the model sees it. */
  framed: string;
  attachments: Attachment[];
  /** Its line in the history, if it is a member's message. */
  entry?: HistoryEntry;
}

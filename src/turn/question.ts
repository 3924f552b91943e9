import type { TurnRequest } from "../api/contract.ts";
import type { Attachment } from "../api/events.ts";
import type { HistoryEntry } from "../api/history.ts";
import type { TurnKind } from "../api/scope.ts";

/** What a turn answers. */
export interface Question extends Omit<TurnRequest, "kind"> {
  kind: TurnKind;
  /** The question as the model sees it. */
  framed: string;
  attachments: Attachment[];
  recentAttachments?: Attachment[];
  /** What the model should know besides. */
  remarks?: string[];
  /** What a guest's question is answered by. */
  queryId?: string;
  /** Its lines in the history, if it is a member's: one for each of its messages. */
  entries?: HistoryEntry[];
}

/** Someone asked and is waiting, as opposed to a timer's handler, which has more to do afterwards. */
export function isAwaited({ kind }: Question): boolean {
  return kind === "asked" || kind === "guest";
}

import type { Attachment, Sender } from "./events.ts";
import type { AssistantMessage } from "./model.ts";

/** One line of a chat's past. */
export interface HistoryEntry {
  /** Grows in the order in which entries were stored. */
  id: number;
  threadId: number;
  /** The channel's id for it, where there is one. */
  messageId?: number;
  role: "user" | "assistant";
  sender: Sender;
  text: string;
  date: number;
  /** Why the router answered it or did not. */
  reason?: string;
  attachments?: Attachment[];
  quote?: { sender: Sender; text: string };
  /** The channel's id for the message that it replies to. */
  replyTo?: number;
  forwardedFrom?: string;
  albumId?: string;
  /** The channel's ids for all the items of an album. */
  albumItems?: number[];
  /** For an answer: the tool rounds that led to it, and the reasoning state that came with it. */
  rounds?: AssistantMessage[];
  state?: AssistantMessage["state"];
  /** For an answer: the member whose question led to it. */
  askedBy?: number;
  /** It was said before the bot came, so its id tells nothing of its age. */
  imported?: boolean;
  /** It was deleted on its platform, and `text` is only a mark of that. */
  deleted?: boolean;
}

/** The origin of a refused turn's `state`. No model has it, so that state goes to none. */
export const DECLINED = "declined";

export interface HistoryQuery {
  limit: number;
  /** Takes the last `limit` entries that match, not the first. */
  newest?: boolean;
  threadId?: number;
  imported?: boolean;
  senderId?: number;
  /** Entry ids, themselves left out. */
  after?: number;
  before?: number;
  /** Epoch milliseconds; `to` is left out. */
  from?: number;
  to?: number;
}

/** Epoch milliseconds; `to` is left out. Without `threadId`, all topics. */
export type HistorySpan = Pick<HistoryQuery, "from" | "to" | "threadId">;

/** Entry ids: the model's window begins after one, and the last /reset came after the other. */
export interface WindowBounds {
  windowAfter: number;
  resetAfter: number;
}

/** One chat's past. Only `bounds` and `moveWindow` keep to the topic. */
export interface History {
  /** Oldest first. */
  list(query: HistoryQuery): Promise<HistoryEntry[]>;
  /** All of a span in the order of its dates, imported entries included, a few hundred at a time in memory. */
  span(span: HistorySpan): AsyncIterable<HistoryEntry>;
  /** The entry of one of the channel's messages, such as the one that a command replies to. */
  byMessageId(messageId: number): Promise<HistoryEntry | undefined>;
  /** The replies from and to up to 500 entries, as the ids of a reply and of what it replies to. */
  replyLinks(ids: number[]): Promise<[reply: number, to: number][]>;
  /** Those of the ids that are this chat's, oldest first. */
  get(ids: number[]): Promise<HistoryEntry[]>;
  /** An entry with up to `radius` of its topic's on each side, oldest first. */
  around(entry: HistoryEntry, radius: number): Promise<HistoryEntry[]>;
  /** For each of the ids, those of the `radius` entries before it in its topic, its own, and those after. 0 for none. */
  neighbours(ids: number[], radius: number): Promise<number[][]>;
  /** By the time of a turn's `context` hook, these are what that turn sees. */
  bounds(): Promise<WindowBounds>;
  /** Takes the entries up to an id out of the model's window. */
  moveWindow(after: number): Promise<void>;
  /** Adds earlier talk, which never enters the window. Skips any `messageId` that is there, and counts the rest. */
  import(entries: Omit<HistoryEntry, "id" | "imported">[]): Promise<number>;
}

/** What has just left a chat's history: one member's part, all that is older than a time, or with neither, all of it. */
export interface Erasure {
  memberId?: number;
  before?: number;
}

/** Whether an erasure takes in something that was kept about a member at a time. */
export function isErased({ memberId, before = Infinity }: Erasure, kept: { memberId: number; at: number }): boolean {
  return (memberId === undefined || memberId === kept.memberId) && kept.at < before;
}

import type { Chat, HistoryEntry, Member } from "skald-bot/plugin";

/** A line `<tag> <message id> <text>` of the model's answer. */
export interface CitedLine {
  tag: string;
  text: string;
  /** One of the members' messages that were summarised. It may have been erased since. */
  source: HistoryEntry;
}

/** Another plugin's part in the call that summarises talk. */
export interface SummaryReader {
  /** The capital letters that its lines start with. Such lines are kept out of the summary. */
  tags: string[];
  /** What to ask of the model besides, or undefined to take no part in this chat. */
  instructions(chat: Chat): string | undefined;
  /** Follows the summary's saving. The handle that memory has is not yours, so this gets the chat's id. */
  read(lines: CitedLine[], chatId: number): Promise<void>;
}

/** What other plugins get from `host.plugin("memory")`. */
export interface MemoryApi {
  /** Returns what ends the reader's part. */
  addReader(reader: SummaryReader): () => void;
  /** The members whom a text names, by name, username or a former one. */
  membersNamed(chat: Chat, text: string): Promise<Member[]>;
  /** A text's telling words, stemmed, in any script. */
  termsOf(text: string): string[];
}

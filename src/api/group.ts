// A group's people, its polls, and what the bot can do in it besides talking.

import type { Sender } from "./events.ts";

/** Someone who has written in the chat or joined it, under the name that they had then. They may have left since. */
export interface Member extends Sender {
  /** Earlier names, and usernames with their `@`, newest first. */
  formerNames: string[];
  /** When they last wrote or joined, in epoch milliseconds. */
  seenAt: number;
}

export interface MemberQuery {
  limit: number;
  ids?: number[];
  /** A part of a name or a username, present or former, in any letter case. */
  named?: string;
}

export type Right = "pin" | "delete" | "restrict";

export interface MemberRights {
  /** True also for one who was promoted only for the title, and has no rights. */
  isAdmin: boolean;
  rights: Right[];
  /** In this kind of group nobody can be muted, and a ban only removes someone, who may come back. */
  removalOnly?: boolean;
}

export interface Members {
  /** Most recently seen first. */
  list(query: MemberQuery): Promise<Member[]>;
  /** Asks the platform, where the chat `can("members")`. Undefined if it does not say. */
  admins(): Promise<Sender[] | undefined>;
  /** The same for what one person may do. For the bot's own rights, pass `chat.bot.id`. */
  rightsOf(id: number): Promise<MemberRights | undefined>;
}

export type Restriction = "mute" | "unmute" | "ban" | "unban";

/** Each needs the capability of its name: `pin` for unpinning too, and `restrict` for all that is done to a member. */
export type ChatAction =
  | { type: "react"; messageId: number; emoji: string }
  | { type: "pin" | "unpin" | "delete"; messageId: number }
  /** The minutes of a mute or a ban count from when it takes effect. Without them it lasts until it is lifted. */
  | { type: Restriction; member: Pick<Sender, "id" | "kind">; minutes?: number };

export interface PollDraft {
  question: string;
  options: string[];
  /** Nobody learns who voted for what, the bot included. */
  anonymous?: boolean;
  /** A voter may choose several options. */
  multiple?: boolean;
}

export interface PollTally {
  /** The votes for each option. */
  counts: number[];
  voters: number;
  closed: boolean;
}

export interface Poll extends PollDraft, PollTally {
  /** A poll is an entry of the chat's history, and has that entry's id. */
  id: number;
  /** Missing until it has been posted. */
  messageId?: number;
  /** For each option, who chose it. Empty lists in an anonymous poll. */
  chosenBy: { id: number; name: string }[][];
}

/** The polls that the bot has started in one chat, which must `can("poll")`. Votes are counted across restarts. */
export interface Polls {
  /** Throws with the cause if the poll is past the platform's limits, or is refused. */
  send(draft: PollDraft): Promise<Poll>;
  get(id: number): Promise<Poll | undefined>;
  /** Ends the voting, if it has not ended. The result is `closed` once the platform has done so. */
  close(id: number): Promise<Poll | undefined>;
}

/** What a platform reports of a poll that the bot sent: one voter's present choice, or the totals. */
export type PollNews<Id = number> = { pollId: string } & ({ voter: Sender<Id>; choice: number[] } | PollTally);

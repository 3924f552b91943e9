// What a room is, as its state events tell it: private or not, encrypted or not, and where it has moved.

import type { ChannelEvent } from "../../api/channel.ts";
import type { ChatEvent } from "../../api/events.ts";
import type { PollNews } from "../../api/group.ts";
import type { Account } from "./account.ts";
import { isPresent, serverOf } from "./account.ts";
import { liftingId } from "./moderation.ts";
import type { Draft, RoomNote } from "./notes.ts";
import { privateRoomsOf } from "./notes.ts";
import { creatorsIn } from "./power.ts";
import type { RoomEvent } from "./wire.ts";
import { contentOf, ENCRYPTION, idSchema, MEMBER, textIn } from "./wire.ts";

/** The work on one sync. */
export interface Reading {
  account: Account;
  draft: Draft;
  batch: (ChannelEvent | PollNews<string>)[];
  /** Missing at the first start, when all is old. */
  since: string | undefined;
  /** The rooms that the account's `m.direct` lists. */
  direct: Set<string>;
  signal: AbortSignal;
  /** Undefined if it is refused, or has failed for so long that it holds up all rooms. */
  lookUp<Found>(asking: Promise<Found>): Promise<Found | undefined>;
}

function predecessorIn(creation: RoomEvent | undefined): string | undefined {
  return textIn(contentOf(creation?.content.predecessor).room_id);
}

export class RoomState {
  constructor(
    private readonly reading: Reading,
    private readonly room: string,
  ) {}

  /** Undefined for a room that the bot was not in before this sync. */
  get note(): RoomNote | undefined {
    return this.reading.draft.get("room", this.room);
  }

  /** The user of a private room. */
  get peer(): string | undefined {
    return this.reading.draft.get("private", this.room)?.user;
  }

  #amend(change: Partial<RoomNote>, room = this.room): void {
    const { draft } = this.reading;
    draft.set("room", room, { title: "", ...draft.get("room", room), ...change });
  }

  #isPeersLast(): boolean {
    return privateRoomsOf(this.reading.account.notes, this.peer ?? "").every((room) => room === this.room);
  }

  emit(key: string, event: ChatEvent<string>, topic?: string): void {
    const place = this.peer
      ? ({
          chat: this.peer,
          kind: "private",
          title: event.type === "message" ? event.message.sender.name : "",
        } as const)
      : ({ chat: this.room, kind: "group", title: this.note?.title ?? "" } as const);
    this.reading.batch.push({ key, ...place, topic, event });
  }

  /** A new room is private if it was meant to be, and has one other member. */
  async findPeer(events: RoomEvent[]): Promise<void> {
    const { account, draft, direct, lookUp } = this.reading;
    const saysDirect = ({ type, state_key, sender, content, unsigned }: RoomEvent): boolean =>
      type === MEMBER &&
      [state_key, sender].includes(account.me.id) &&
      (content.is_direct ?? unsigned?.prev_content?.is_direct) === true;
    const before = predecessorIn(events.find(({ type }) => type === "m.room.create")) ?? "";
    const isMeant =
      draft.get("invitation", this.room)?.isDirect ||
      direct.has(this.room) ||
      events.some(saysDirect) ||
      (draft.get("private", before) && draft.get("room", before)?.successor === this.room);
    if (this.peer || !isMeant) return;
    const [user, ...more] = (await lookUp(account.othersIn(this.room))) ?? [];
    if (user && !more.length) draft.set("private", this.room, { user, chosenAt: Date.now() });
  }

  /** Anyone else's word ends a room's privacy, and its user's makes it the one to write to. */
  noteSpeaker(user: string): void {
    const { account, draft } = this.reading;
    if (user !== this.peer) draft.set("private", this.room, undefined);
    else if (privateRoomsOf(account.notes, user)[0] !== this.room)
      draft.set("private", this.room, { user, chosenAt: Date.now() });
  }

  async arrive(): Promise<void> {
    const { account, draft, since } = this.reading;
    const [by, predecessor] = [draft.get("invitation", this.room)?.by, this.note?.predecessor];
    this.#amend({});
    draft.set("invitation", this.room, undefined);
    draft.set("chore", `join ${this.room}`, undefined);
    if (this.#move(predecessor, this.room) || !by || this.peer) return;
    const mayBeMove = predecessor !== undefined;
    this.emit(`added ${this.room} ${since}`, { type: "added", by: await account.sender(this.room, by), mayBeMove });
  }

  /** The bot has left or was removed, or its invitation was taken back. */
  leave(): void {
    const { account, draft, since } = this.reading;
    if (this.note && !this.note.isOver && this.#isPeersLast())
      this.emit(`removed ${this.room} ${since}`, { type: "removed" });
    for (const kind of ["room", "private", "invitation", "locked"] as const) draft.set(kind, this.room, undefined);
    for (const [id, { room }] of account.notes.list("chore")) if (room === this.room) draft.set("chore", id, undefined);
  }

  /** Both rooms must name each other, or an admin of one could take over the other's chat. */
  #move(from: string | undefined, to: string): boolean {
    const { draft, batch } = this.reading;
    const old = from && draft.get("room", from);
    if (!old || old.isOver || old.successor !== to || draft.get("room", to)?.predecessor !== from) return false;
    this.#amend({ isOver: true }, from);
    if (draft.get("private", from)) draft.set("private", from, undefined);
    else
      batch.push({ key: `moved ${from}`, chat: from, kind: "group", title: old.title, event: { type: "moved", to } });
    return true;
  }

  /** Who came and went before the bot did is of no account, which `isBeforeArrival` says. */
  take(event: RoomEvent, isBeforeArrival: boolean): void {
    const { type, content, state_key: key } = event;
    if (type === MEMBER && key) {
      if (isPresent(event)) this.reading.account.noteName(this.room, key, content);
      if (!isBeforeArrival) this.#takeMember(event, key);
    }
    if (key !== "") return;
    if (type === "m.room.name") this.#amend({ title: textIn(content.name) ?? "" });
    else if (type === ENCRYPTION) this.#amend({ isEncrypted: true });
    else if (type === "m.room.create") this.#amend({ creators: creatorsIn(event), predecessor: predecessorIn(event) });
    else if (type === "m.room.tombstone") this.#takeEnd(event);
  }

  #takeEnd({ content, sender }: RoomEvent): void {
    const { draft } = this.reading;
    const room = idSchema.safeParse(content.replacement_room).data;
    if (!room?.startsWith("!")) return;
    this.#amend({ successor: room });
    if (draft.get("room", room)) this.#move(this.room, room);
    else draft.set("chore", `join ${room}`, { type: "join", room, via: serverOf(sender), dueAt: 0 });
  }

  #takeMember(event: RoomEvent, user: string): void {
    const { account, draft } = this.reading;
    // What an admin has decided since is not the bot's to undo.
    if (event.sender !== account.me.id && event.unsigned?.prev_content?.membership === "ban")
      draft.set("chore", liftingId("unban", this.room, user), undefined);
    if (!this.peer || user === account.me.id) return;
    if (user !== this.peer && isPresent(event)) draft.set("private", this.room, undefined);
    else if (user === this.peer && !isPresent(event)) {
      if (this.#isPeersLast()) this.emit(event.event_id, { type: "removed" });
      this.#amend({ isOver: true });
      draft.set("private", this.room, undefined);
      draft.set("chore", `leave ${this.room}`, { type: "leave", room: this.room, dueAt: 0 });
    }
  }
}

// What one sync says of one room, as events for the gateway and changes to the notes.

import type { ChannelEvent } from "../../api/channel.ts";
import type { ChatEvent } from "../../api/events.ts";
import type { PollNews } from "../../api/group.ts";
import { MISSED } from "../../api/platform.ts";
import { SECOND } from "../../lib/time.ts";
import type { Account } from "./account.ts";
import { isPresent, serverOf } from "./account.ts";
import { SAYINGS } from "./content.ts";
import { fetchGap, isTooOld } from "./gaps.ts";
import { readMessage } from "./messages.ts";
import { liftingId } from "./moderation.ts";
import type { Draft, RoomNote } from "./notes.ts";
import { privateRoomsOf } from "./notes.ts";
import { readVote } from "./polls.ts";
import { creatorsIn } from "./power.ts";
import { ENCRYPTION } from "./rooms.ts";
import type { JoinedRoom, RoomEvent } from "./wire.ts";
import { contentOf, ENCRYPTED, idSchema, MEMBER, POLL_RESPONSE, textIn } from "./wire.ts";

/** How long a key may take before the sender of a private message hears that it cannot be read. */
const KEY_PATIENCE = 15 * SECOND;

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

function turnsTo(membership: string, { type, content, unsigned }: RoomEvent): boolean {
  return type === MEMBER && content.membership === membership && unsigned?.prev_content?.membership !== membership;
}

export class RoomReader {
  readonly #note: RoomNote;
  readonly #me: string;

  constructor(
    private readonly reading: Reading,
    private readonly room: string,
  ) {
    this.#note = { title: "", ...reading.draft.get("room", room) };
    this.#me = reading.account.me.id;
  }

  get #peer(): string | undefined {
    return this.reading.draft.get("private", this.room)?.user;
  }

  #emit(key: string, event: ChatEvent<string>, topic?: string, name = ""): void {
    const place = this.#peer
      ? ({ chat: this.#peer, kind: "private", title: name } as const)
      : ({ chat: this.room, kind: "group", title: this.#note.title } as const);
    this.reading.batch.push({ key, ...place, topic, event });
  }

  async read({ state, timeline }: JoinedRoom): Promise<void> {
    const { account, draft, since, signal, lookUp } = this.reading;
    const [changes, latest] = [state?.events ?? [], timeline?.events ?? []];
    const isNew = !draft.get("room", this.room);
    if (isNew) await this.#findPeer([...changes, ...latest]);
    // People write in a private room as soon as they have made it.
    const isStart = (event: RoomEvent): boolean =>
      event.state_key === this.#me && turnsTo(isNew && this.#peer ? "invite" : "join", event);
    const from = since && timeline?.limited && !latest.some(isStart) ? timeline.prev_batch : undefined;
    const gap = from && { from, to: isNew ? undefined : since, most: MISSED.messages - latest.length, isStart };
    const events = [...((gap && (await lookUp(fetchGap(account.client, this.room, gap, signal)))) || []), ...latest];
    const firstNew = since
      ? Math.max(events.findLastIndex(isStart), this.#ownJoinIfUninvited(events, isStart)) + 1
      : events.length;

    const ids = new Set(events.map(({ event_id }) => event_id));
    for (const event of [...changes.filter(({ event_id }) => !ids.has(event_id)), ...events.slice(0, firstNew)])
      this.#noteState(event, isNew);
    if (isNew) await this.#arrive();
    for (const event of events.slice(firstNew)) {
      if (event.state_key === undefined) await this.#hear(event);
      else await this.#seeState(event);
    }
    draft.set("room", this.room, this.#note);
    this.#noteMove(this.room, this.#note.successor);
  }

  /** A private room that the bot has made, or entered by itself, holds no invitation for it. */
  #ownJoinIfUninvited(events: RoomEvent[], isStart: (event: RoomEvent) => boolean): number {
    return events.some(isStart)
      ? -1
      : events.findLastIndex((event) => event.state_key === this.#me && turnsTo("join", event));
  }

  /** A room is private if it was meant to be, and has one other member. */
  async #findPeer(events: RoomEvent[]): Promise<void> {
    const { account, draft, direct, lookUp } = this.reading;
    const saysDirect = ({ type, state_key, sender, content, unsigned }: RoomEvent): boolean =>
      type === MEMBER &&
      [state_key, sender].includes(this.#me) &&
      (content.is_direct ?? unsigned?.prev_content?.is_direct) === true;
    const before =
      textIn(contentOf(events.find(({ type }) => type === "m.room.create")?.content.predecessor).room_id) ?? "";
    const follows = draft.get("private", before) && draft.get("room", before)?.successor === this.room;
    const isMeant =
      draft.get("invitation", this.room)?.isDirect || direct.has(this.room) || follows || events.some(saysDirect);
    if (this.#peer || !isMeant) return;
    const [user, ...more] = (await lookUp(account.othersIn(this.room))) ?? [];
    if (user && !more.length) draft.set("private", this.room, { user, chosenAt: Date.now() });
  }

  async #arrive(): Promise<void> {
    const { account, draft } = this.reading;
    const by = draft.get("invitation", this.room)?.by;
    const { predecessor } = this.#note;
    draft.set("invitation", this.room, undefined);
    draft.set("chore", `join ${this.room}`, undefined);
    draft.set("room", this.room, this.#note);
    if (this.#noteMove(predecessor, this.room) || !by || this.#peer) return;
    const added = {
      type: "added",
      by: await account.sender(this.room, by),
      mayBeMove: predecessor !== undefined,
    } as const;
    this.#emit(`added ${this.room} ${this.reading.since}`, added);
  }

  /** Both rooms must name each other, or an admin of one could take over the other's chat. */
  #noteMove(from: string | undefined, to: string | undefined): boolean {
    const { draft, batch } = this.reading;
    const old = from && draft.get("room", from);
    if (!old || !to || old.successor !== to || draft.get("room", to)?.predecessor !== from) return false;
    if (old.hasMoved) return true;
    draft.set("room", from, { ...old, hasMoved: true });
    if (draft.get("private", from)) draft.set("private", from, undefined);
    else
      batch.push({ key: `moved ${from}`, chat: from, kind: "group", title: old.title, event: { type: "moved", to } });
    return true;
  }

  /** `isPast` is set for the state that a new room had before the bot came. */
  #noteState(event: RoomEvent, isPast: boolean): void {
    const { account, draft } = this.reading;
    const { type, content, state_key: user, sender } = event;
    if (type === MEMBER && user) {
      if (isPresent(event)) account.noteName(this.room, user, content);
      if (!isPast) this.#noteMember(event, user);
    }
    if (user !== "") return;
    if (type === "m.room.name") this.#note.title = textIn(content.name) ?? "";
    else if (type === ENCRYPTION) this.#note.isEncrypted = true;
    else if (type === "m.room.create") {
      this.#note.creators = creatorsIn(event);
      this.#note.predecessor = textIn(contentOf(content.predecessor).room_id);
    } else if (type === "m.room.tombstone") {
      const room = idSchema.safeParse(content.replacement_room).data;
      this.#note.successor = room;
      if (room?.startsWith("!") && !draft.get("room", room))
        draft.set("chore", `join ${room}`, { type: "join", room, via: serverOf(sender), dueAt: 0 });
    }
  }

  #noteMember(event: RoomEvent, user: string): void {
    const { account, draft } = this.reading;
    // What an admin has decided since is not the bot's to undo.
    if (event.sender !== this.#me && event.unsigned?.prev_content?.membership === "ban")
      draft.set("chore", liftingId("unban", this.room, user), undefined);
    if (!this.#peer || user === this.#me) return;
    if (user !== this.#peer) {
      if (isPresent(event)) draft.set("private", this.room, undefined);
    } else if (!isPresent(event)) {
      if (privateRoomsOf(account.notes, user).every((room) => room === this.room))
        this.#emit(event.event_id, { type: "removed" });
      draft.set("private", this.room, undefined);
      this.#note.isAbandoned = true;
      draft.set("chore", `leave ${this.room}`, { type: "leave", room: this.room, dueAt: 0 });
    }
  }

  async #seeState(event: RoomEvent): Promise<void> {
    this.#noteState(event, false);
    const user = event.state_key;
    if (!user || user === this.#me || this.#peer || !turnsTo("join", event) || isTooOld(event)) return;
    this.#emit(event.event_id, { type: "joined", members: [await this.reading.account.sender(this.room, user)] });
  }

  async #hear(event: RoomEvent): Promise<void> {
    const { account } = this.reading;
    if (event.sender === this.#me || event.unsigned?.redacted_because) return;
    if (event.type === "m.room.redaction") {
      const id = event.redacts ?? textIn(event.content.redacts);
      if (id) this.#emit(event.event_id, { type: "deleted", messageIds: [id] });
    } else if (isTooOld(event)) return;
    else if (event.type === ENCRYPTED) {
      if (this.#note.isEncrypted) await account.encryption.start();
      const opened = await account.opened(this.room, event);
      await (opened.type === ENCRYPTED ? this.#lock(event) : this.#take(opened));
    }
    // A homeserver could write such an event in anyone's name.
    else if (this.#note.isEncrypted) account.log.warn({ room: this.room }, "ignored clear text in an encrypted room");
    else await this.#take(event);
  }

  async #take(event: RoomEvent): Promise<void> {
    const { account, draft, batch, lookUp } = this.reading;
    if (this.#peer && event.sender !== this.#peer) draft.set("private", this.room, undefined);
    if (event.type === POLL_RESPONSE) {
      const news = await lookUp(readVote(account, this.room, event));
      if (news) batch.push(news);
    }
    if (!SAYINGS.includes(event.type)) return;
    const said = await readMessage(account, this.room, event, (id) => lookUp(account.event(this.room, id)));
    if (!said) return;
    const { message, edited, topic } = said;
    const user = this.#peer;
    if (user && privateRoomsOf(account.notes, user)[0] !== this.room)
      draft.set("private", this.room, { user, chosenAt: Date.now() });
    this.#emit(event.event_id, { type: "message", message, edited }, topic, message.sender.name);
  }

  #lock({ event_id: id, content }: RoomEvent): void {
    const { draft } = this.reading;
    const [{ room }, session] = [this, idSchema.safeParse(content.session_id).data];
    if (!session) return;
    const locked = [...(draft.get("locked", room) ?? []), { id, session, at: Date.now() }];
    draft.set("locked", room, locked.slice(-MISSED.messages));
    if (this.#peer)
      draft.set("chore", `apologize ${room}`, { type: "apologize", room, session, dueAt: Date.now() + KEY_PATIENCE });
  }

  /** Reads the events whose keys may have come, and gives up on those that have waited too long. */
  async unlock(mayOpen: (session: string) => boolean): Promise<void> {
    const { account, draft, lookUp } = this.reading;
    const waiting = [];
    for (const locked of draft.get("locked", this.room) ?? []) {
      if (Date.now() - locked.at > MISSED.ms) {
        account.log.warn({ room: this.room, event: locked.id }, "the key of an encrypted message never came");
      } else if (!mayOpen(locked.session)) waiting.push(locked);
      else {
        const event = await lookUp(account.event(this.room, locked.id));
        if (event?.type === ENCRYPTED) waiting.push(locked);
        else if (event) await this.#take(event);
      }
    }
    draft.set("locked", this.room, waiting.length ? waiting : undefined);
  }

  /** The bot has left or was removed, or its invitation was taken back. */
  leave(): void {
    const { account, draft, since } = this.reading;
    const isLast = !this.#peer || privateRoomsOf(account.notes, this.#peer).length <= 1;
    if (draft.get("room", this.room) && isLast && !this.#note.hasMoved && !this.#note.isAbandoned)
      this.#emit(`removed ${this.room} ${since}`, { type: "removed" });
    for (const kind of ["room", "private", "invitation", "locked"] as const) draft.set(kind, this.room, undefined);
    for (const [id, { room }] of account.notes.list("chore")) if (room === this.room) draft.set("chore", id, undefined);
  }
}

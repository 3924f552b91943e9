// What one sync says of one room, as events for the gateway.

import { MISSED } from "../../api/platform.ts";
import { SECOND } from "../../lib/time.ts";
import { SAYINGS } from "./content.ts";
import { fetchGap, isTooOld } from "./gaps.ts";
import { readMessage } from "./messages.ts";
import type { Locked } from "./notes.ts";
import { readVote } from "./polls.ts";
import type { Reading } from "./room-state.ts";
import { RoomState } from "./room-state.ts";
import type { JoinedRoom, RoomEvent } from "./wire.ts";
import { ENCRYPTED, idSchema, MEMBER, POLL_RESPONSE, textIn } from "./wire.ts";

/** How long a key may take before the sender of a private message hears that it cannot be read. */
const KEY_PATIENCE = 15 * SECOND;

/** A new name is sent as a membership too. */
function turnsTo(membership: string, { type, content, unsigned }: RoomEvent): boolean {
  return type === MEMBER && content.membership === membership && unsigned?.prev_content?.membership !== membership;
}

export class RoomReader {
  readonly #state: RoomState;

  constructor(
    private readonly reading: Reading,
    private readonly room: string,
  ) {
    this.#state = new RoomState(reading, room);
  }

  async read({ state, timeline }: JoinedRoom): Promise<void> {
    const { account, since, signal, lookUp } = this.reading;
    const [changes, latest] = [state?.events ?? [], timeline?.events ?? []];
    const isNew = !this.#state.note;
    if (isNew) await this.#state.findPeer([...changes, ...latest]);
    // People write in a private room as soon as they have made it, before the bot has joined.
    const entry = isNew && this.#state.peer ? "invite" : "join";
    const isStart = (event: RoomEvent): boolean => event.state_key === account.me.id && turnsTo(entry, event);
    const from = since && timeline?.limited && !latest.some(isStart) ? timeline.prev_batch : undefined;
    const gap = from && { from, to: isNew ? undefined : since, most: MISSED.messages - latest.length, isStart };
    const events = [...((gap && (await lookUp(fetchGap(account.client, this.room, gap, signal)))) || []), ...latest];
    const firstNew = since ? events.findLastIndex(isStart) + 1 : events.length;

    // `changes` sums up the gap, but what the gap itself holds must count in its order.
    const ids = new Set(events.map(({ event_id }) => event_id));
    for (const event of [...changes.filter(({ event_id }) => !ids.has(event_id)), ...events.slice(0, firstNew)])
      this.#state.take(event, isNew);
    if (isNew) await this.#state.arrive();
    for (const event of events.slice(firstNew))
      await (event.state_key === undefined ? this.#hear(event) : this.#see(event, event.state_key));
    if (this.#state.note?.isEncrypted) await lookUp(account.encryption.start());
  }

  async #see(event: RoomEvent, user: string): Promise<void> {
    const { account } = this.reading;
    this.#state.take(event, false);
    if (!turnsTo("join", event) || user === account.me.id || this.#state.peer || isTooOld(event)) return;
    this.#state.emit(event.event_id, { type: "joined", members: [await account.sender(this.room, user)] });
  }

  async #hear(event: RoomEvent): Promise<void> {
    const { account } = this.reading;
    if (event.sender === account.me.id || event.unsigned?.redacted_because) return;
    if (event.type === "m.room.redaction") {
      const id = event.redacts ?? textIn(event.content.redacts);
      if (id) this.#state.emit(event.event_id, { type: "deleted", messageIds: [id] }, account.topics.get(id));
      return;
    }
    if (isTooOld(event)) return;
    if (event.type === ENCRYPTED) {
      const opened = await account.opened(this.room, event);
      return opened.type === ENCRYPTED ? this.#lock(event) : this.#take(opened);
    }
    if (!this.#state.note?.isEncrypted) return this.#take(event);
    // A homeserver could write such an event in anyone's name.
    account.log.warn({ room: this.room }, "ignored clear text in an encrypted room");
  }

  async #take(event: RoomEvent): Promise<void> {
    const { account, batch, lookUp } = this.reading;
    this.#state.noteSpeaker(event.sender);
    const vote = event.type === POLL_RESPONSE && (await lookUp(readVote(account, this.room, event)));
    if (vote) batch.push(vote);
    if (!SAYINGS.includes(event.type)) return;
    const said = await readMessage(account, this.room, event, (id) => lookUp(account.event(this.room, id)));
    if (!said) return;
    const { message, edited, topic } = said;
    if (topic) account.topics.set(message.id, topic);
    this.#state.emit(event.event_id, { type: "message", message, edited }, topic);
  }

  #lock({ event_id: id, content }: RoomEvent): void {
    const { draft } = this.reading;
    const [{ room }, session] = [this, idSchema.safeParse(content.session_id).data];
    if (!session) return;
    const locked = [...(draft.get("locked", room) ?? []), { id, session, at: Date.now() }];
    draft.set("locked", room, locked.slice(-MISSED.messages));
    if (this.#state.peer)
      draft.set("chore", `apologize ${room}`, { type: "apologize", room, session, dueAt: Date.now() + KEY_PATIENCE });
  }

  /** Reads the events whose keys may have come, and gives up on those that have waited too long. */
  async unlock(mayOpen: (session: string) => boolean): Promise<void> {
    const { account, draft, lookUp } = this.reading;
    const waiting: Locked[] = [];
    for (const locked of draft.get("locked", this.room) ?? []) {
      if (Date.now() - locked.at > MISSED.ms) {
        account.log.warn({ room: this.room, event: locked.id }, "the key of an encrypted message never came");
      } else if (!account.encryption.device || !mayOpen(locked.session)) waiting.push(locked);
      else {
        const event = await lookUp(account.event(this.room, locked.id));
        if (event?.type === ENCRYPTED) waiting.push(locked);
        else if (event) await this.#take(event);
      }
    }
    draft.set("locked", this.room, waiting.length ? waiting : undefined);
  }
}

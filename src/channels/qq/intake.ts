// Stores each chat's events in order, behind whatever was missed there. No chat waits for another.

import { randomUUID } from "node:crypto";
import type { Accept, ChannelEvent, ChannelState, Destination } from "../../api/channel.ts";
import type { ChatEvent } from "../../api/events.ts";
import { KeyedQueue } from "../../lib/keyed-queue.ts";
import type { Logger } from "../../lib/log.ts";
import type { Account } from "./account.ts";
import type { Backfill } from "./backfill.ts";
import { idOf, Ledger } from "./ledger.ts";
import { unanswered } from "./link.ts";
import type { LoopGuard } from "./loops.ts";
import { type Reading, readMessage } from "./messages.ts";
import { readNotice, UPLOADS, uploadOf } from "./notices.ts";
import { type Sending, temporaryChat } from "./sending.ts";
import { placeKey, type WireMessage, type WireNotice } from "./wire.ts";

const BATCH = 50;
const MOST_WAITING = 1000;
const HISTORY_TRIES = 5;

type Arrival = WireMessage | WireNotice;

/** By chat, the events that are not stored yet. They outlast a connection, since a notice comes only once. */
export type Waiting = Map<string, { place: Destination; arrivals: Arrival[] }>;

export interface IntakeNeeds {
  account: Account;
  state: ChannelState;
  backfill: Backfill;
  sending: Sending;
  loops: LoopGuard;
  waiting: Waiting;
  accept: Accept;
  signal: AbortSignal;
  log: Logger;
}

export class Intake {
  readonly #queue = new KeyedQueue();
  /** The chats whose history has been read. In any other, the cursor stays where it is. */
  readonly #caughtUp = new Set<string>();
  readonly #failures = new Map<string, number>();

  constructor(private readonly needs: IntakeNeeds) {}

  /** Resolves once it is stored. */
  async take(place: Destination, arrival: Arrival): Promise<void> {
    const { waiting } = this.needs;
    const line = waiting.get(placeKey(place)) ?? { place, arrivals: [] };
    if (line.arrivals.length >= MOST_WAITING) throw new Error("events come faster than they can be stored");
    waiting.set(placeKey(place), line);
    line.arrivals.push(arrival);
    await this.#inTurn(place, async () => {
      if (!this.#failures.has(placeKey(place))) await this.#catchUp(place);
      await this.#drain(place);
    });
  }

  /** Reads the history of each chat that still has a gap. Returns how many messages had been missed. */
  async catchUp(places: Destination[]): Promise<number> {
    let missed = 0;
    for (const place of places) {
      await this.#inTurn(place, async () => {
        missed += await this.#catchUp(place);
        await this.#drain(place);
      });
    }
    return missed;
  }

  /** Events may have been missed in these chats, or in all. */
  doubt(places?: Destination[]): void {
    for (const known of [this.#caughtUp, this.#failures])
      if (places) for (const place of places) known.delete(placeKey(place));
      else known.clear();
  }

  #inTurn(place: Destination, work: () => Promise<void>): Promise<void> {
    return this.#queue.run(placeKey(place), this.needs.signal, work);
  }

  async #catchUp(place: Destination): Promise<number> {
    const { account, backfill, waiting, log } = this.needs;
    const key = placeKey(place);
    const failures = this.#failures.get(key) ?? 0;
    if (this.#caughtUp.has(key) || failures >= HISTORY_TRIES || !account.isOnline) return 0;
    const missed = await backfill.missedIn(place).catch((err: unknown) => {
      unanswered(err);
      log[failures ? "debug" : "warn"]({ err, chat: key }, "could not read a chat's history");
      this.#failures.set(key, failures + 1);
    });
    if (!missed) return 0;
    // What has also come as an event is taken as that, in its place among the notices.
    const live = new Set(waiting.get(key)?.arrivals.map((one) => "message" in one && `${one.message_id} ${one.time}`));
    const unheard = missed.filter(({ message_id, time }) => !live.has(`${message_id} ${time}`));
    let stored = 0;
    while (unheard.length) stored += await this.#store(place, unheard.splice(0, BATCH), { isLive: false });
    this.#caughtUp.add(key);
    return stored;
  }

  async #drain(place: Destination): Promise<void> {
    const { waiting } = this.needs;
    const { arrivals = [] } = waiting.get(placeKey(place)) ?? {};
    while (arrivals.length) {
      const batch = arrivals.slice(0, BATCH);
      await this.#store(place, batch, { isLive: true });
      // After a lost connection, its work and the next one's may overlap.
      if (arrivals[0] === batch[0]) arrivals.splice(0, batch.length);
    }
    waiting.delete(placeKey(place));
  }

  /** Returns how many events they gave. */
  async #store(place: Destination, arrivals: Arrival[], { isLive }: { isLive: boolean }): Promise<number> {
    const { account, state, backfill, sending, accept, signal } = this.needs;
    const ledger = new Ledger(state, place);
    const reading: Reading = { account, place, ledger, sent: () => sending.settled(place) };
    const events: ChannelEvent[] = [];
    for (const arrival of arrivals) {
      const event = await this.#read(reading, arrival, isLive);
      if (!event) continue;
      const key = `${placeKey(place)}:${event.type === "message" ? event.message.id : randomUUID()}`;
      events.push({ ...place, key, title: await account.titleOf(place), event });
    }
    const messages = arrivals.filter((arrival) => "message" in arrival);
    const last = messages.at(-1);
    const movesOn = last && (!isLive || this.#caughtUp.has(placeKey(place)));
    const changes = { ...ledger.changes, ...(movesOn && backfill.movedTo(place, last)) };
    if (last && isLive) Object.assign(changes, temporaryChat(last));
    signal.throwIfAborted();
    if (events.length || (last && isLive)) await accept(events, changes);
    return events.length;
  }

  async #read(reading: Reading, arrival: Arrival, isLive: boolean): Promise<ChatEvent<string> | undefined> {
    const { account, ledger, place } = reading;
    if (!("message" in arrival) && !UPLOADS.includes(arrival.notice_type)) return readNotice(reading, arrival);
    if (arrival.user_id === account.me.id) return undefined;
    const wire = "message" in arrival ? arrival : await uploadOf(reading, arrival);
    const entry = wire.message.length ? await ledger.addTheirs(wire) : undefined;
    const message = entry && (await readMessage(reading, wire, idOf(entry)));
    if (!message) return undefined;
    if (!isLive || !this.needs.loops.isLooping(place, message)) return { type: "message", message };
    this.needs.log.warn({ chat: placeKey(place), sender: wire.user_id }, "took a tireless member for a bot");
    return { type: "message", message: { ...message, sender: { ...message.sender, kind: "bot" } } };
  }
}

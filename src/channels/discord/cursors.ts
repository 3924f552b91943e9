// How far each channel has been read, and fetching what came after that while no session ran.

import * as z from "zod";
import type { StateChanges } from "../../api/channel.ts";
import { MISSED } from "../../api/platform.ts";
import type { Client } from "./client.ts";
import type { Place } from "./places.ts";
import { unlessRefused } from "./rest.ts";
import { identified, isAfter, later, snowflakeAt } from "./wire.ts";

const CURSOR = "cursor:";
const PAGE = 100;
const pageSchema = z.array(identified.loose());

interface Cursor {
  /** Every message up to this id is stored. */
  after: string;
  /** There are later ones to fetch. Until then no live message moves the cursor. */
  isBehind?: boolean;
  /** Set once something was said there. */
  place?: Pick<Place, "chat" | "parent">;
}

function oldestWanted(): string {
  return snowflakeAt(Date.now() - MISSED.ms);
}

/** Each change is also written to `changes`, to be saved with the events that led to it. */
export class Cursors {
  readonly #all = new Map<string, Cursor>();
  /** The channels that are behind, with the time from which to fetch. */
  readonly #behind = new Map<string, number>();

  constructor(
    private readonly client: Client,
    private readonly changes: () => StateChanges,
  ) {}

  async load(): Promise<void> {
    for (const [key, cursor] of await this.client.state.list<Cursor>(CURSOR)) {
      const channel = key.slice(CURSOR.length);
      this.#all.set(channel, cursor);
      if (cursor.isBehind) this.#behind.set(channel, 0);
      // Threads come and go without end.
      else if (cursor.place?.chat !== channel && isAfter(oldestWanted(), cursor.after)) this.#set(channel, undefined);
    }
  }

  /** `since` stands in for a cursor. Without `newest`, only fetching tells whether anything was missed. */
  compare(channel: string, since: string, newest?: string): void {
    const cursor = this.#all.get(channel);
    const after = later(cursor?.after ?? since, since);
    if (newest && !isAfter(newest, later(after, oldestWanted()))) return;
    this.#set(channel, { ...cursor, after, isBehind: true });
  }

  advance(channel: string, id: string, { chat, parent }: Place): void {
    const { after = "0", isBehind } = this.#all.get(channel) ?? {};
    this.#set(channel, { after: isBehind ? after : later(after, id), isBehind, place: { chat, parent } });
  }

  isDue(channel: string): boolean {
    return (this.#behind.get(channel) ?? Infinity) <= Date.now();
  }

  /** A server's channel is known to have news, so it goes before the private ones. */
  nextDue(): string | undefined {
    return [...this.#behind.keys()].findLast((channel) => this.isDue(channel));
  }

  putOff(channel: string, ms: number): void {
    this.#behind.set(channel, Date.now() + ms);
  }

  /** The newest that are within `MISSED`, oldest first. None where the bot may not read. */
  async missedIn(channel: string, signal: AbortSignal): Promise<{ id: string }[]> {
    const after = later(this.#all.get(channel)?.after ?? "0", oldestWanted());
    const missed: { id: string }[] = [];
    while (missed.length < MISSED.messages) {
      const before = missed.length ? `&before=${missed.at(-1)?.id}` : "";
      const path = `/channels/${channel}/messages?limit=${PAGE}${before}`;
      const page = (await this.client.rest.get(path, pageSchema, signal).catch(unlessRefused())) ?? [];
      const fresh = page.filter(({ id }) => isAfter(id, after));
      missed.push(...fresh);
      if (fresh.length < PAGE) break;
    }
    return missed.reverse();
  }

  caughtUp(channel: string, newest = "0"): void {
    const { after = "0", place } = this.#all.get(channel) ?? {};
    this.#set(channel, { after: later(after, newest), place });
  }

  /** Drops a channel with its threads, or a whole server. Returns the chats that had been heard from. */
  drop(channelOrGuild: string): string[] {
    const chats = new Set<string>();
    for (const [channel, { place }] of this.#all) {
      if (place?.chat !== channelOrGuild && place?.parent !== channelOrGuild) continue;
      chats.add(place.chat);
      this.#set(channel, undefined);
    }
    return [...chats];
  }

  #set(channel: string, cursor: Cursor | undefined): void {
    this.changes()[CURSOR + channel] = cursor;
    if (cursor) this.#all.set(channel, cursor);
    else this.#all.delete(channel);
    if (!cursor?.isBehind) this.#behind.delete(channel);
    else if (!this.#behind.has(channel)) this.#behind.set(channel, 0);
  }
}

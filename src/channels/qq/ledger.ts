// QQ's message ids are 32-bit hashes that can recur, so ours are `<hash>:<time>`. Replies and recalls name only the
// hash, and the ledger knows which message had it last. It holds no words.

import { createHash } from "node:crypto";
import type { ChannelState, Destination, StateChanges } from "../../api/channel.ts";
import { bareWords, placeKey, type WireMessage } from "./wire.ts";

/** A full bucket loses its oldest, which bounds a chat at 16,384 messages from members, and as many of ours. */
const BUCKETS = 1024;
const BUCKET_SIZE = 16;
/** How far an event and the history may differ on the time of one message. */
const SAME_TIME_SECONDS = 60;

export interface Entry {
  hash: string;
  /** In seconds. */
  time: number;
  /** Missing for ours. */
  sender?: string;
  digest?: string;
}

export function idOf({ hash, time }: Entry): string {
  return `${hash}:${time}`;
}

export function hashIn(id: string): string {
  return id.split(":")[0] ?? "";
}

function digestOf({ message }: WireMessage): string {
  return createHash("sha256").update(bareWords(message)).digest("base64url").slice(0, 4);
}

/** One chat's ledger, for one piece of work. What is added counts at once, and lasts when `changes` are saved. */
export class Ledger {
  readonly changes: StateChanges = {};

  constructor(
    private readonly state: ChannelState,
    private readonly place: Destination,
  ) {}

  /** Ours are kept apart, so that sending and receiving never write the same row. */
  #keyOf(hash: string, isOurs: boolean): string {
    return `${isOurs ? "ours" : "theirs"}:${placeKey(this.place)}:${Math.abs(Number(hash)) % BUCKETS}`;
  }

  async #bucket(key: string): Promise<Entry[]> {
    return (this.changes[key] as Entry[] | undefined) ?? (await this.state.get<Entry[]>(key)) ?? [];
  }

  async #with(hash: string, isOurs: boolean): Promise<Entry[]> {
    return (await this.#bucket(this.#keyOf(hash, isOurs))).filter((entry) => entry.hash === hash);
  }

  /** The message that a hash means now. */
  async latest(hash: string): Promise<Entry | undefined> {
    const entries = [...(await this.#with(hash, false)), ...(await this.#with(hash, true))];
    return entries.toSorted((a, b) => a.time - b.time).at(-1);
  }

  async hasOurs(hash: string): Promise<boolean> {
    return (await this.#with(hash, true)).length > 0;
  }

  /** Adds a member's message, unless it has been added before. */
  async addTheirs(wire: WireMessage): Promise<Entry | undefined> {
    const entry = { hash: wire.message_id, time: wire.time, sender: wire.user_id, digest: digestOf(wire) };
    const isSame = ({ time, sender, digest }: Entry): boolean =>
      sender === entry.sender && digest === entry.digest && Math.abs(time - entry.time) <= SAME_TIME_SECONDS;
    return (await this.#with(entry.hash, false)).some(isSame) ? undefined : this.add(entry);
  }

  /** Its time is moved on where an earlier message would otherwise have the same id, or seem later. */
  async add(given: Entry): Promise<Entry> {
    const entry = { ...given, time: Math.max(given.time, ((await this.latest(given.hash))?.time ?? 0) + 1) };
    const key = this.#keyOf(entry.hash, entry.sender === undefined);
    this.changes[key] = [...(await this.#bucket(key)), entry].slice(-BUCKET_SIZE);
    return entry;
  }
}

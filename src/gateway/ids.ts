import { LRUCache } from "lru-cache";
import { isHashed, numberOfRef } from "../api/ids.ts";
import type { IdentityStore } from "../store/identities.ts";

const CLAIMS_CACHED = 10_000;

/** How one channel's ids become numbers, and back. */
export interface Numbering {
  /** The prefix of its events' keys in the inbox. */
  readonly keyPrefix: string;
  /** Undefined if the number belongs to someone else already. */
  ofPerson(id: string): Promise<number | undefined>;
  ofGroup(id: string): Promise<number | undefined>;
  /** A message or a topic in the chat at `address`. */
  ofPart(address: number, id: string, kind: "message" | "topic"): Promise<number>;
  /** Undefined for a number that is not this channel's, or is no longer known. */
  idOf(personOrChat: number): Promise<string | undefined>;
  partOf(address: number, number: number): Promise<string | undefined>;
}

/** For the platforms whose ids are the numbers themselves. */
export const NATIVE_NUMBERING: Numbering = {
  keyPrefix: "",
  ofPerson: async (id) => Number(id),
  ofGroup: async (id) => Number(id),
  ofPart: async (_address, id) => Number(id),
  idOf: async (number) => (isHashed(number) ? undefined : String(number)),
  // Imported messages, and those from before a move, have numbers that no message on the platform has.
  partOf: async (_address, number) => (number > 0 ? String(number) : undefined),
};

/** The numbers of people and chats that are written `<channel>:<id>`. The first to claim a number keeps it. */
export class Identities {
  #cache: LRUCache<number, string> | undefined;

  constructor(private readonly store: IdentityStore) {}

  /** Made at first use, since most bots have no such ids. */
  get #refs(): LRUCache<number, string> {
    this.#cache ??= new LRUCache({ max: CLAIMS_CACHED });
    return this.#cache;
  }

  async claim(ref: string): Promise<number | undefined> {
    const number = numberOfRef(ref);
    const holder = this.#refs.get(number) ?? (await this.store.claim(number, ref));
    this.#refs.set(number, holder);
    return holder === ref ? number : undefined;
  }

  async refOf(personOrChat: number): Promise<string | undefined> {
    if (!isHashed(personOrChat)) return undefined;
    const number = Math.abs(personOrChat);
    const ref = this.#refs.get(number) ?? (await this.store.refOf(number));
    if (ref) this.#refs.set(number, ref);
    return ref;
  }

  numberingOf(channel: string): Numbering {
    const prefix = `${channel}:`;
    return {
      keyPrefix: prefix,
      ofPerson: (id) => this.claim(prefix + id),
      ofGroup: (id) => this.claim(prefix + id).then((number) => number && -number),
      ofPart: async (address, id, kind) => {
        // On some platforms a thread has the id of its first message.
        const number = numberOfRef(`${prefix}${kind}:${id}`);
        await this.store.remember(address, number, id, kind);
        return number;
      },
      idOf: async (number) => {
        const ref = await this.refOf(number);
        return ref?.startsWith(prefix) ? ref.slice(prefix.length) : undefined;
      },
      partOf: (address, number) => this.store.recall(address, number),
    };
  }
}

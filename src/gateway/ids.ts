import { LRUCache } from "lru-cache";
import { isHashed, numberOfRef } from "../api/ids.ts";
import type { IdentityStore } from "../store/identities.ts";

const CLAIMS_CACHED = 10_000;

/** Gives the numbers of one channel's ids. */
export interface IdReader {
  /** An event's key in the inbox. */
  key(key: string): string;
  person(id: string): number;
  group(id: string): number;
  /** A message or a topic in the chat at `address`. */
  part(address: number, id: string, kind: "message" | "topic"): number;
}

/** A chat as people know it, with the id that settings and commands take. */
export interface ChatName {
  title: string;
  id: string;
}

/** An id's number is taken by another id. Letting it in would give one the other's rights and data. */
export class IdClash extends Error {}

/** How one channel's ids become numbers, and back. */
export interface Numbering {
  /** Lets `work` number some ids, and stores the way back to them. Throws `IdClash`. */
  read<Result>(work: (reader: IdReader) => Result): Result | Promise<Result>;
  /** Undefined for a number that is not this channel's, or is no longer known. */
  idOf(personOrChat: number): Promise<string | undefined>;
  partOf(address: number, number: number): Promise<string | undefined>;
}

const AS_THEY_ARE: IdReader = { key: (key) => key, person: Number, group: Number, part: (_address, id) => Number(id) };

/** For the platforms whose ids are the numbers themselves. */
export const NATIVE_NUMBERING: Numbering = {
  read: (work) => work(AS_THEY_ARE),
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

  /** A person's or a group's id as the operator's settings write it. */
  async written(personOrGroup: number): Promise<string> {
    return (await this.refOf(personOrGroup)) ?? String(personOrGroup);
  }

  async nameOf({ title, address }: { title: string; address: number }): Promise<ChatName> {
    const id = await this.written(address);
    // Where a chat is asked for, a bare `qq:123` is a group.
    return { title, id: address > 0 ? id.replace(":", ":user:") : id };
  }

  async #read<Result>(prefix: string, work: (reader: IdReader) => Result): Promise<Result> {
    const refs = new Set<string>();
    const parts: Parameters<IdentityStore["remember"]>[] = [];
    const person = (id: string): number => {
      refs.add(prefix + id);
      return numberOfRef(prefix + id);
    };
    const result = work({
      key: (key) => prefix + key,
      person,
      group: (id) => -person(id),
      part(address, id, kind) {
        // On some platforms a thread has the id of its first message.
        const number = numberOfRef(`${prefix}${kind}:${id}`);
        parts.push([address, number, id, kind]);
        return number;
      },
    });
    for (const ref of refs)
      if (!(await this.claim(ref))) throw new IdClash(`the number of ${ref} is taken by another id`);
    for (const part of parts) await this.store.remember(...part);
    return result;
  }

  numberingOf(channel: string): Numbering {
    const prefix = `${channel}:`;
    return {
      read: (work) => this.#read(prefix, work),
      idOf: async (number) => {
        const ref = await this.refOf(number);
        return ref?.startsWith(prefix) ? ref.slice(prefix.length) : undefined;
      },
      partOf: (address, number) => this.store.recall(address, number),
    };
  }
}

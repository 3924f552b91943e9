// Keeps each chat's roster at hand, and up to date by what has joined its history since the last call.
import { randomBytes } from "node:crypto";
import { setImmediate as breathe } from "node:timers/promises";
import { LRUCache } from "lru-cache";
import { type Chat, changeStored, MINUTE, type Sender } from "skald-bot/plugin";
import { Roster } from "./roster.ts";

const MAX_MEMBERS = 20_000;
const MEMBERS_PER_STEP = 500;
/** Past this many new entries, the members are quicker to read than the talk. */
const MAX_NEW_ENTRIES = 500;
/** Reading anew brings in those who joined through another process, and lets go of those who were erased. */
const LIFETIME = 10 * MINUTE;
const RUNS_KEPT = 300_000;

export interface Known {
  roster: Roster;
  /** Random, so that labels differ between chats and a provider cannot try names against them. */
  key: string;
  /** The newest entry whose sender is in the roster. */
  upTo: number;
}

async function load(chat: Chat): Promise<Known> {
  const key = await changeStored(chat, "key", { key: "" }, (stored) => {
    stored.key ||= randomBytes(16).toString("base64url");
    return stored.key;
  });
  const [newest] = await chat.history.list({ newest: true, limit: 1 });
  const roster = new Roster();
  for (const [at, member] of (await chat.members.list({ limit: MAX_MEMBERS })).entries()) {
    roster.add(member);
    if (at % MEMBERS_PER_STEP === MEMBERS_PER_STEP - 1) await breathe();
  }
  return { roster, key, upTo: newest?.id ?? 0 };
}

export class Rosters {
  readonly #known = new LRUCache<number, Known>({
    maxSize: RUNS_KEPT,
    sizeCalculation: ({ roster }) => Math.min(roster.size + 1, RUNS_KEPT),
    ttl: LIFETIME,
    ttlAutopurge: true,
  });

  async of(chat: Chat): Promise<Known> {
    const known = this.#known.get(chat.id);
    const entries = known ? await chat.history.list({ after: known.upTo, limit: MAX_NEW_ENTRIES }) : [];
    if (!known || entries.length === MAX_NEW_ENTRIES) {
      const loaded = await load(chat);
      this.#known.set(chat.id, loaded);
      return loaded;
    }
    for (const { role, sender } of entries) if (role === "user") known.roster.add(sender);
    known.upTo = entries.at(-1)?.id ?? known.upTo;
    return known;
  }

  noteJoined(chat: Chat, members: Sender[]): void {
    for (const member of members) this.#known.get(chat.id)?.roster.add(member);
  }
}

// OneBot replays nothing, so what was said while nobody listened is read from each chat's history.

import type { ChannelState, Destination, StateChanges } from "../../api/channel.ts";
import { MISSED } from "../../api/platform.ts";
import { SECOND } from "../../lib/time.ts";
import type { Account } from "./account.ts";
import { LAST_SENT, type LastSent } from "./sending.ts";
import { placeKey, type WireMessage } from "./wire.ts";

const CURSORS = "cursor:";
/** A message with a picture may be reported after later ones. The ledger drops what is read twice. */
const OVERLAP_SECONDS = 60;
/** Any other private chat is read when its person next writes. */
const PRIVATE_CHATS = 200;

/** The message up to which all of a chat has been stored. */
interface Cursor {
  place: Destination;
  hash: string;
  time: number;
}

export class Backfill {
  static async open(account: Account, state: ChannelState): Promise<Backfill> {
    const key = `since:${account.me.id}`;
    const saved = await state.get<number>(key);
    const since = saved ?? Math.ceil(Date.now() / SECOND);
    if (!saved) await state.save({ [key]: since });
    return new Backfill(account, state, since);
  }

  private constructor(
    private readonly account: Account,
    private readonly state: ChannelState,
    /** When this account first ran. Nothing from before is answered. */
    private readonly since: number,
  ) {}

  /** The account's groups and the private chats that it knows, the most recently used first. */
  async places(): Promise<Destination[]> {
    const uses = [...(await this.state.list<Cursor>(CURSORS)), ...(await this.state.list<LastSent>(LAST_SENT))];
    const newestFirst = uses.map(([, use]) => use).sort((a, b) => b.time - a.time);
    const used = [...new Map(newestFirst.map(({ place }) => [placeKey(place), place])).values()];
    const groups = (await this.account.groups()).map((chat): Destination => ({ kind: "group", chat }));
    const people = used.filter(({ kind }) => kind === "private").slice(0, PRIVATE_CHATS);
    const ranks = new Map(used.map((place, rank) => [placeKey(place), rank]));
    const rankOf = (place: Destination): number => ranks.get(placeKey(place)) ?? used.length;
    return [...groups, ...people].sort((a, b) => rankOf(a) - rankOf(b));
  }

  /** What may have been missed, oldest first. */
  async missedIn(place: Destination): Promise<WireMessage[]> {
    const cursor = await this.state.get<Cursor>(CURSORS + placeKey(place));
    const oldest = (Date.now() - MISSED.ms) / SECOND;
    const from = Math.max(oldest, this.since, (cursor?.time ?? 0) - OVERLAP_SECONDS);
    const messages = await this.account.backTo(place, Math.max(oldest, Math.min(from, cursor?.time ?? from)));
    // Times are whole seconds, on QQ's clock, so near the first start only the order tells old from new.
    const last = messages.findIndex(({ message_id, time }) => message_id === cursor?.hash && time === cursor.time);
    return messages.filter(({ time }, index) => time >= from || (last >= 0 && index > last && time >= oldest));
  }

  movedTo(place: Destination, { message_id: hash, time }: WireMessage): StateChanges {
    return { [CURSORS + placeKey(place)]: { place, hash, time } satisfies Cursor };
  }
}

// Long polling. The token moves in the transaction that stores its events, so a failure anywhere loses nothing.

import * as z from "zod";
import type { Accept } from "../../api/channel.ts";
import { SetupError } from "../../lib/errors.ts";
import { backoff, MINUTE, pause, SECOND } from "../../lib/time.ts";
import type { Account } from "./account.ts";
import { serverOf } from "./account.ts";
import { BAD_TOKEN, isBadToken, isRefusal, path, waitIn } from "./client.ts";
import { STATE_TYPES, TIMELINE_TYPES } from "./gaps.ts";
import { Draft } from "./notes.ts";
import { RoomReader } from "./room-reader.ts";
import type { Reading } from "./room-state.ts";
import { RoomState } from "./room-state.ts";
import type { Glimpse, Sync } from "./wire.ts";
import { ENCRYPTION, listOf, MEMBER, syncSchema } from "./wire.ts";

const POLL = 25 * SECOND;
const TIMELINE_EVENTS = 50;
/** After a long absence, what was missed is stored in parts of about this many events. */
const BATCH_EVENTS = 200;
/** After this many failures a sync is read without the look-ups that fail. */
const LOOKUP_ATTEMPTS = 8;

function filterOf(limit: number): string {
  const nothing = { not_types: ["*"] };
  return JSON.stringify({
    presence: nothing,
    account_data: { types: ["m.direct"] },
    room: {
      ephemeral: nothing,
      account_data: nothing,
      state: { types: STATE_TYPES, lazy_load_members: true },
      timeline: { types: TIMELINE_TYPES, limit },
    },
  });
}

function directRoomsIn({ account_data }: Sync): Set<string> {
  const direct = account_data?.events.find(({ type }) => type === "m.direct")?.content ?? {};
  return new Set(Object.values(direct).flatMap((rooms) => listOf(z.string()).parse(rooms)));
}

export class Syncing {
  isReceiving = true;
  #failedReadings = 0;
  /** The sessions whose keys have come since events were last stored. After a start, any may have. */
  #newKeys: Set<string> | "any" = "any";

  constructor(private readonly account: Account) {}

  /** At the first start, notes the rooms and the place in the stream. Nothing from before it is answered. */
  async begin(save: Accept, signal: AbortSignal): Promise<void> {
    if (!this.account.notes.get("sync", "")) await this.#step(save, 0, signal);
  }

  async run(accept: Accept, signal: AbortSignal): Promise<void> {
    const { log } = this.account;
    // The first, and one after a failure, returns at once.
    for (let failures = 0, wait = 0; !signal.aborted; wait = failures ? 0 : POLL) {
      try {
        await this.#step(accept, wait, signal);
        if (failures) log.info("receiving events again");
        [failures, this.isReceiving] = [0, true];
      } catch (err) {
        if (signal.aborted) return;
        this.isReceiving = false;
        if (isBadToken(err)) throw new SetupError(BAD_TOKEN);
        log.error({ err }, "could not take in events; trying again");
        await pause(waitIn(err) ?? backoff(failures, 500, 10 * SECOND), signal);
        failures++;
      }
    }
  }

  async #step(accept: Accept, wait: number, signal: AbortSignal): Promise<void> {
    const { account } = this;
    const since = account.notes.get("sync", "");
    const query = { since, timeout: String(wait), filter: filterOf(since ? TIMELINE_EVENTS : 1) };
    // One that does not wait may have much to gather.
    const deadline = wait ? wait + 15 * SECOND : 3 * MINUTE;
    const sync = syncSchema.parse(await account.client.get(path`/sync`, { query, signal, deadline }));
    for (const session of (await account.encryption.device?.receive(sync)) ?? [])
      if (this.#newKeys !== "any") this.#newKeys.add(session);

    const lookUp: Reading["lookUp"] = (asking) =>
      asking.catch((err: unknown) => {
        if (signal.aborted || waitIn(err) || (!isRefusal(err) && this.#failedReadings++ < LOOKUP_ATTEMPTS)) throw err;
        return void account.log.warn({ err }, "went on without something that the homeserver does not give");
      });
    const draft = new Draft(account.notes);
    await this.#read(sync, { account, draft, batch: [], since, direct: directRoomsIn(sync), signal, lookUp }, accept);
    [this.#failedReadings, this.#newKeys] = [0, new Set()];
  }

  async #read({ rooms, next_batch }: Sync, reading: Reading, accept: Accept): Promise<void> {
    const { account, draft, batch } = reading;
    const store = async (): Promise<void> => {
      if (batch.length || Object.keys(draft.changes).length) await accept(batch.splice(0), draft.changes);
      account.notes.adopt(draft.changes);
      draft.changes = {};
    };
    const newKeys = this.#newKeys;
    for (const [room] of account.notes.list("locked"))
      await new RoomReader(reading, room).unlock((session) => newKeys === "any" || newKeys.has(session));
    for (const room of Object.keys(rooms?.leave ?? {})) new RoomState(reading, room).leave();
    // A room's end comes before its successor's first message.
    const isNew = (room: string): number => Number(!draft.get("room", room));
    for (const [room, news] of Object.entries(rooms?.join ?? {}).sort(([a], [b]) => isNew(a) - isNew(b))) {
      await new RoomReader(reading, room).read(news);
      if (reading.since && batch.length >= BATCH_EVENTS) await store();
    }
    for (const [room, { invite_state }] of Object.entries(rooms?.invite ?? {}))
      await this.#noteInvitation(reading, room, invite_state?.events ?? []);
    draft.set("sync", "", next_batch);
    await store();
  }

  async #noteInvitation(reading: Reading, room: string, glimpses: Glimpse[]): Promise<void> {
    const { account, draft } = reading;
    const invitation = glimpses.findLast(({ type, state_key }) => type === MEMBER && state_key === account.me.id);
    if (!invitation) return;
    // It was removed from the room, and invited again, since the last sync.
    if (draft.get("room", room)) new RoomState(reading, room).leave();
    // Nobody can encrypt for the bot until it has published its keys.
    if (glimpses.some(({ type }) => type === ENCRYPTION)) await reading.lookUp(account.encryption.start());
    draft.set("invitation", room, { by: invitation.sender, isDirect: invitation.content.is_direct === true });
    draft.set("chore", `join ${room}`, { type: "join", room, via: serverOf(invitation.sender), dueAt: 0 });
  }
}

// The room that a chat is written to, as it is right now. What the last sync said may be old, as after a restart.

import * as z from "zod";
import type { Destination } from "../../api/channel.ts";
import { DeliveryError } from "../../api/channel.ts";
import { KeyedQueue } from "../../lib/keyed-queue.ts";
import { MINUTE } from "../../lib/time.ts";
import type { Account } from "./account.ts";
import { path, unlessRefused } from "./client.ts";
import { publishedKeys } from "./encryption.ts";
import { privateRoomsOf } from "./notes.ts";
import type { Content } from "./wire.ts";
import { contentOf, ENCRYPTION, listOf } from "./wire.ts";

const MEGOLM = "m.megolm.v1.aes-sha2";

/** Lists a room in the account's `m.direct`, where clients, and a bot that has lost its data, look for private chats. */
export async function markDirect({ client, me }: Account, room: string, user: string): Promise<void> {
  const route = path`/user/${me.id}/account_data/m.direct`;
  const direct = contentOf(await client.get(route).catch(unlessRefused));
  const rooms = listOf(z.string()).parse(direct[user]);
  if (!rooms.includes(room)) await client.call("PUT", route, { ...direct, [user]: [...rooms, room] });
}

export class Rooms {
  readonly #finding = new KeyedQueue();

  constructor(private readonly account: Account) {}

  /** Without asking the homeserver, so not for anything that is private. */
  known({ chat, kind }: Destination): string | undefined {
    return kind === "private" ? privateRoomsOf(this.account.notes, chat)[0] : chat;
  }

  /** The room that has a message. A user may have several private ones. */
  async holding(to: Destination, messageId: string): Promise<string | undefined> {
    for (const room of to.kind === "private" ? privateRoomsOf(this.account.notes, to.chat) : [to.chat])
      if (await this.account.rawEvent(room, messageId)) return room;
    return undefined;
  }

  /** For a private chat, a room that has nobody else in it. If there is none, one is made. */
  async toWriteIn({ chat, kind }: Destination): Promise<string> {
    if (kind !== "private") return chat;
    return this.#finding.run(chat, AbortSignal.timeout(5 * MINUTE), async () => {
      let hasLeft = false;
      for (const room of privateRoomsOf(this.account.notes, chat)) {
        const others = await this.account.othersIn(room).catch(unlessRefused);
        if (others?.length === 1 && others[0] === chat) return room;
        hasLeft ||= others?.length === 0;
      }
      // A new invitation would pester them.
      if (hasLeft) throw new DeliveryError({ kind: "gone" }, "the user has left the private room");
      return this.#create(chat);
    });
  }

  /** Encrypted, if the user has a device that could read it. */
  async #create(user: string): Promise<string> {
    const { client, encryption, notes, log } = this.account;
    const encrypts = (await publishedKeys(client, user)).devices.size > 0 && (await encryption.start());
    const created = await client.call("POST", path`/createRoom`, {
      preset: "trusted_private_chat",
      is_direct: true,
      invite: [user],
      initial_state: encrypts ? [{ type: ENCRYPTION, state_key: "", content: { algorithm: MEGOLM } }] : [],
    });
    const room = z.object({ room_id: z.string() }).parse(created).room_id;
    await notes.save("private", room, { user, chosenAt: Date.now() });
    await markDirect(this.account, room, user).catch((err: unknown) => log.debug({ err }, "m.direct was not saved"));
    return room;
  }

  /** Undefined only for a room that is surely not encrypted. */
  async encryptionOf(room: string): Promise<Content | undefined> {
    const settings = await this.account.stateOf(room, ENCRYPTION);
    return settings ?? (this.account.notes.get("room", room)?.isEncrypted ? {} : undefined);
  }
}

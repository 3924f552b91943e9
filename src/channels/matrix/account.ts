// The bot's account for as long as this process holds it, and what it can look up in a room.

import { LRUCache } from "lru-cache";
import * as z from "zod";
import type { ChannelState } from "../../api/channel.ts";
import type { Sender } from "../../api/events.ts";
import type { Logger } from "../../lib/log.ts";
import { clip, oneLine } from "../../lib/text/clip.ts";
import type { MatrixClient } from "./client.ts";
import { hasCode, path, unlessRefused } from "./client.ts";
import type { Me } from "./content.ts";
import { edited } from "./content.ts";
import { Encryption } from "./encryption.ts";
import { Notes } from "./notes.ts";
import type { Content, RoomEvent } from "./wire.ts";
import { contentOf, ENCRYPTED, eventSchema, MEMBER, pageSchema, textIn, whoamiSchema } from "./wire.ts";

const CACHED = 2000;
const NAME_CHARS = 128;

function nameIn(profile: unknown, user: string): string {
  return clip(oneLine(textIn(contentOf(profile).displayname) ?? ""), NAME_CHARS) || user.slice(1, user.indexOf(":"));
}

export function serverOf(user: string): string {
  return user.slice(user.indexOf(":") + 1);
}

export class Account {
  /** The threads of recent messages, which their redactions do not name. */
  readonly topics: LRUCache<string, string> = new LRUCache({ max: CACHED });
  readonly #names = new LRUCache<string, string>({ max: CACHED });

  private constructor(
    readonly client: MatrixClient,
    readonly log: Logger,
    readonly me: Me,
    readonly notes: Notes,
    readonly encryption: Encryption,
  ) {}

  static async open(client: MatrixClient, state: ChannelState, log: Logger, signal: AbortSignal): Promise<Account> {
    const { user_id: id, device_id: device } = whoamiSchema.parse(await client.get(path`/account/whoami`, { signal }));
    const profile = await client.get(path`/profile/${id}/displayname`, { signal }).catch(unlessRefused);
    const encryption = await Encryption.resume({ client, state, log, user: id, device });
    return new Account(client, log, { id, name: nameIn(profile, id) }, await Notes.load(state, id), encryption);
  }

  /** Undefined only if the homeserver says that the room has no such state. */
  stateOf(room: string, type: string, key = ""): Promise<Content | undefined> {
    return this.client.get(path`/rooms/${room}/state/${type}/${key}`).then(contentOf, (error: unknown) => {
      if (!hasCode(error, "M_NOT_FOUND")) throw error;
      return undefined;
    });
  }

  async membershipOf(room: string, user: string): Promise<string | undefined> {
    return textIn((await this.stateOf(room, MEMBER, user))?.membership);
  }

  async joinedIn(room: string): Promise<string[]> {
    const answer = await this.client.get(path`/rooms/${room}/joined_members`);
    return Object.keys(z.object({ joined: z.record(z.string(), z.unknown()) }).parse(answer).joined);
  }

  /** Those beside the bot who are in a room or invited to it. */
  async othersIn(room: string): Promise<string[]> {
    const answer = await this.client.get(path`/rooms/${room}/members`, { query: { not_membership: "leave" } });
    return pageSchema
      .parse(answer)
      .chunk.flatMap((event) => (isPresent(event) && event.state_key !== this.me.id ? (event.state_key ?? []) : []));
  }

  noteName(room: string, user: string, profile: unknown): string {
    const name = nameIn(profile, user);
    this.#names.set(`${room} ${user}`, name);
    return name;
  }

  /** A user under the name that they have in a room. A name is not worth holding up a message for. */
  async sender(room: string, user: string): Promise<Sender<string>> {
    const name =
      this.#names.get(`${room} ${user}`) ??
      (await this.stateOf(room, MEMBER, user).then(
        (profile) => this.noteName(room, user, profile),
        () => nameIn({}, user),
      ));
    return { id: user, name, kind: "user", username: user.slice(1) };
  }

  /** Decrypted, where it is encrypted and its key is here. */
  async opened(room: string, event: RoomEvent): Promise<RoomEvent> {
    return (event.type === ENCRYPTED && (await this.encryption.device?.decrypt(room, event))) || event;
  }

  /** An event as the homeserver has it. Undefined if it is unknown there, or hidden from the bot. */
  async rawEvent(room: string, id: string): Promise<RoomEvent | undefined> {
    return eventSchema.safeParse(await this.client.get(path`/rooms/${room}/event/${id}`).catch(unlessRefused)).data;
  }

  /** An event as people see it now: decrypted, and with its last edit. Undefined also if it was deleted. */
  async event(room: string, id: string): Promise<RoomEvent | undefined> {
    const raw = await this.rawEvent(room, id);
    if (!raw || raw.unsigned?.redacted_because) return undefined;
    const original = await this.opened(room, raw);
    const edit = eventSchema.safeParse(raw.unsigned?.["m.relations"]?.["m.replace"]).data;
    return (edit?.type === raw.type && edited(original, await this.opened(room, edit))) || original;
  }
}

export function isPresent({ content }: Pick<RoomEvent, "content">): boolean {
  return content.membership === "join" || content.membership === "invite";
}

// Who may do what in a room.

import * as z from "zod";
import type { Sender } from "../../api/events.ts";
import type { MemberRights, Right } from "../../api/group.ts";
import type { Account } from "./account.ts";
import type { Content, RoomEvent } from "./wire.ts";
import { ENCRYPTED, listOf, MESSAGE } from "./wire.ts";

export const POWER_LEVELS = "m.room.power_levels";
export const PINS = "m.room.pinned_events";

/** Old rooms may have them as text. */
const level = (usual: number) => z.coerce.number().catch(usual);
const levels = z.record(z.string(), level(0)).catch({});
const powerSchema = z.object({
  users: levels,
  events: levels,
  users_default: level(0),
  events_default: level(0),
  state_default: level(50),
  ban: level(50),
  redact: level(50),
});

/** Those whom a room's first event sets above all levels. Before version 12 there are none. */
export function creatorsIn({ sender, content }: RoomEvent): string[] | undefined {
  const version = String(content.room_version);
  if (!(Number(version) >= 12 || version === "org.matrix.hydra.11")) return undefined;
  return [sender, ...listOf(z.string()).parse(content.additional_creators)];
}

export class Power {
  readonly #levels: z.infer<typeof powerSchema>;

  constructor(
    readonly content: Content,
    private readonly creators: string[] = [],
  ) {
    this.#levels = powerSchema.parse(content);
  }

  static async of(account: Account, room: string): Promise<Power> {
    return new Power((await account.stateOf(room, POWER_LEVELS)) ?? {}, account.notes.get("room", room)?.creators);
  }

  /** Undefined for a user who has the room's default. */
  listedLevelOf(user: string): number | undefined {
    return this.#levels.users[user];
  }

  levelOf(user: string): number {
    return this.creators.includes(user) ? Infinity : (this.listedLevelOf(user) ?? this.#levels.users_default);
  }

  toSend(type: string): number {
    return this.#levels.events[type] ?? this.#levels.events_default;
  }

  /** The highest level at which nothing can be said. */
  get mutedLevel(): number {
    return Math.min(this.#levels.events_default, this.toSend(MESSAGE), this.toSend(ENCRYPTED)) - 1;
  }

  /** A room that lets everyone change its state does not make them all admins. */
  isAdmin(user: string): boolean {
    return this.levelOf(user) >= Math.max(this.#levels.state_default, 1);
  }

  get admins(): string[] {
    return [...new Set([...this.creators, ...Object.keys(this.#levels.users)])].filter((user) => this.isAdmin(user));
  }

  rightsOf(user: string): MemberRights {
    const { events, state_default, redact, ban } = this.#levels;
    const needs: [Right, number][] = [
      ["pin", events[PINS] ?? state_default],
      ["delete", redact],
      ["restrict", ban],
    ];
    const rights = needs.flatMap(([right, needed]) => (this.levelOf(user) >= needed ? right : []));
    return { isAdmin: this.isAdmin(user), rights };
  }
}

/** A level outlasts its holder's membership. */
export async function rightsOf(account: Account, room: string, user: string): Promise<MemberRights> {
  const [power, membership] = await Promise.all([Power.of(account, room), account.membershipOf(room, user)]);
  return membership === "join" ? power.rightsOf(user) : { isAdmin: false, rights: [] };
}

export async function adminsOf(account: Account, room: string): Promise<Sender<string>[]> {
  const [power, joined] = await Promise.all([Power.of(account, room), account.joinedIn(room)]);
  return Promise.all(power.admins.filter((user) => joined.includes(user)).map((user) => account.sender(room, user)));
}

export async function mayWrite(account: Account, room: string): Promise<boolean> {
  const { me, notes } = account;
  const [power, membership] = await Promise.all([Power.of(account, room), account.membershipOf(room, me.id)]);
  const type = notes.get("room", room)?.isEncrypted ? ENCRYPTED : MESSAGE;
  return membership === "join" && power.levelOf(me.id) >= power.toSend(type);
}

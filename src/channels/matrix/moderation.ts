// Pins, mutes and bans. Matrix has no timed ones, so each leaves a chore that ends it.

import * as z from "zod";
import { refused } from "../../api/channel.ts";
import type { Restriction } from "../../api/group.ts";
import { KeyedQueue } from "../../lib/keyed-queue.ts";
import { MINUTE } from "../../lib/time.ts";
import type { Account } from "./account.ts";
import { isRefusal, path } from "./client.ts";
import type { Chore } from "./notes.ts";
import { PINS, POWER_LEVELS, Power } from "./power.ts";
import { contentOf, listOf } from "./wire.ts";

type Lifting = Extract<Chore, { type: "unmute" | "unban" }>;

export function liftingId(type: Lifting["type"], room: string, user: string): string {
  return `${type} ${room} ${user}`;
}

export class Moderation {
  /** A state event is written whole, so two changes at once would lose one. */
  readonly #changes = new KeyedQueue();

  constructor(private readonly account: Account) {}

  #inTurn(room: string, change: () => Promise<void>): Promise<void> {
    return this.#changes.run(room, AbortSignal.timeout(5 * MINUTE), change);
  }

  pin(room: string, messageId: string, isPinned: boolean): Promise<void> {
    return this.#inTurn(room, async () => {
      const before = listOf(z.string()).parse((await this.account.stateOf(room, PINS))?.pinned);
      if (before.includes(messageId) === isPinned) return;
      const pinned = isPinned ? [...before, messageId] : before.filter((id) => id !== messageId);
      await this.account.client.call("PUT", path`/rooms/${room}/state/${PINS}/`, { pinned });
    });
  }

  restrict(room: string, user: string, how: Restriction, minutes?: number): Promise<void> {
    const { client, notes } = this.account;
    return this.#inTurn(room, async () => {
      if (how === "unmute" || how === "unban") {
        await (how === "unmute" ? this.#unmute(room, user) : this.#unban(room, user));
        return notes.save("chore", liftingId(how, room, user), undefined);
      }
      const power = await Power.of(this.account, room);
      if (power.isAdmin(user)) throw refused("an admin cannot be restricted");
      const dueAt = minutes === undefined ? undefined : Date.now() + minutes * MINUTE;
      if (how === "ban") {
        const ban = () => client.call("POST", path`/rooms/${room}/ban`, { user_id: user });
        return this.#impose({ type: "unban", room, user, dueAt }, ban);
      }
      const { mutedLevel } = power;
      const [earlier, level] = [this.#muteOf(room, user), power.listedLevelOf(user)];
      const formerLevel = earlier && earlier.mutedLevel === level ? earlier.formerLevel : level;
      const mute = () => this.#setLevel(room, power, user, mutedLevel);
      return this.#impose({ type: "unmute", room, user, dueAt, mutedLevel, formerLevel }, mute);
    });
  }

  /** Ends a restriction whose time is up, unless an admin has changed the member's level since. */
  lift(chore: Lifting): Promise<void> {
    const { type, room, user } = chore;
    return this.#inTurn(room, async () => {
      if (this.account.notes.get("chore", liftingId(type, room, user)) !== chore) return;
      if (chore.type === "unban") return this.#unban(room, user);
      const power = await Power.of(this.account, room);
      if (power.listedLevelOf(user) === chore.mutedLevel) await this.#setLevel(room, power, user, chore.formerLevel);
    });
  }

  /** Its end is saved first, so that a kill cannot make it last for ever. */
  async #impose(lifting: Lifting, impose: () => Promise<unknown>): Promise<void> {
    const { notes } = this.account;
    const id = liftingId(lifting.type, lifting.room, lifting.user);
    const earlier = notes.get("chore", id);
    await notes.save("chore", id, lifting);
    await impose().catch(async (error: unknown) => {
      if (isRefusal(error)) await notes.save("chore", id, earlier);
      throw error;
    });
  }

  #muteOf(room: string, user: string): Extract<Chore, { type: "unmute" }> | undefined {
    const chore = this.account.notes.get("chore", liftingId("unmute", room, user));
    return chore?.type === "unmute" ? chore : undefined;
  }

  async #unmute(room: string, user: string): Promise<void> {
    const power = await Power.of(this.account, room);
    const isMuted = (level: number | undefined): boolean => level !== undefined && level <= power.mutedLevel;
    const former = this.#muteOf(room, user)?.formerLevel;
    if (isMuted(power.listedLevelOf(user)))
      await this.#setLevel(room, power, user, isMuted(former) ? undefined : former);
  }

  async #unban(room: string, user: string): Promise<void> {
    if ((await this.account.membershipOf(room, user)) === "ban")
      await this.account.client.call("POST", path`/rooms/${room}/unban`, { user_id: user });
  }

  async #setLevel(room: string, { content }: Power, user: string, level: number | undefined): Promise<void> {
    const users = { ...contentOf(content.users), [user]: level };
    await this.account.client.call("PUT", path`/rooms/${room}/state/${POWER_LEVELS}/`, { ...content, users });
  }
}

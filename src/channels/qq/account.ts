// The QQ account behind one connection, and what can be looked up through it.

import { LRUCache } from "lru-cache";
import type { Destination } from "../../api/channel.ts";
import type { Sender } from "../../api/events.ts";
import { MISSED, type PlatformAccess } from "../../api/platform.ts";
import { HOUR, MINUTE } from "../../lib/time.ts";
import { Link, Refusal, unanswered } from "./link.ts";
import { addressed, nameOf, placeKey, type WireMessage } from "./wire.ts";

export const LOGIN_FIX = "Log the QQ account in again in the OneBot program.";

/** How many of a chat's latest messages are asked for, each time that fewer did not reach back far enough. */
const DEPTHS = [20, 100, 400, MISSED.messages];
/** How far a message is searched for whose id the program has forgotten. */
const SEARCH_DEPTH = 100;

export type Flavour = "napcat" | "lagrange" | "other";

export class Account {
  readonly flavour: Flavour;
  readonly #titles = new Map<string, string>();
  readonly #people = new LRUCache<string, Sender<string>>({ max: 2000, ttl: HOUR });

  /** An open socket proves nothing, so it begins with calls. */
  static async open(access: PlatformAccess, signal: AbortSignal): Promise<Account> {
    const link = await Link.open(access);
    const giveUp = (): void => link.close(signal.reason);
    signal.addEventListener("abort", giveUp);
    try {
      signal.throwIfAborted();
      const { user_id, nickname } = await link.ask("get_login_info");
      if (user_id === "0") throw new Error(`No QQ account is logged in. ${LOGIN_FIX}`);
      const { app_name, app_version } = await link.ask("get_version_info");
      const account = new Account(
        link,
        { id: user_id, name: nickname || user_id, kind: "bot" },
        `${app_name} ${app_version}`,
      );
      await account.checkOnline();
      return account;
    } catch (error) {
      link.close();
      throw error;
    } finally {
      signal.removeEventListener("abort", giveUp);
    }
  }

  /** As last reported. */
  isOnline = true;

  private constructor(
    readonly link: Link,
    readonly me: Sender<string>,
    readonly program: string,
  ) {
    this.flavour = /napcat/i.test(program) ? "napcat" : /lagrange/i.test(program) ? "lagrange" : "other";
  }

  async checkOnline(): Promise<boolean> {
    this.isOnline = (await this.link.ask("get_status")).online;
    return this.isOnline;
  }

  /** The ids of the groups that it is in. */
  async groups(): Promise<string[]> {
    const groups = await this.link.ask("get_group_list", { no_cache: true });
    for (const { group_id, group_name } of groups) this.#titles.set(group_id, group_name);
    return groups.map(({ group_id }) => group_id);
  }

  async titleOf(place: Destination): Promise<string> {
    if (place.kind !== "group") return (await this.person(place, place.chat)).name;
    const title =
      this.#titles.get(place.chat) ??
      (await this.link.ask("get_group_info", addressed(place)).catch(unanswered))?.group_name;
    this.#titles.set(place.chat, title || place.chat);
    return title || place.chat;
  }

  /** Under their number, if QQ gives no name. Only QQ's own bots are known as such. */
  async person(place: Destination, id: string): Promise<Sender<string>> {
    const key = `${placeKey(place)}:${id}`;
    const known = id === this.me.id ? this.me : this.#people.get(key);
    if (known) return known;
    const user_id = Number(id);
    const found = await (place.kind === "group"
      ? this.link.ask("get_group_member_info", { ...addressed(place), user_id })
      : this.link.ask("get_stranger_info", { user_id })
    ).catch(unanswered);
    const isBot = found && "is_robot" in found && found.is_robot;
    const person: Sender<string> = { id, name: (found && nameOf(found)) || id, kind: isBot ? "bot" : "user" };
    this.#people.set(key, person);
    return person;
  }

  /** A chat's latest messages, oldest first. It gives no anchor, since each program pages another way from one. */
  async latest(place: Destination, count: number): Promise<WireMessage[]> {
    const action = place.kind === "group" ? "get_group_msg_history" : "get_friend_msg_history";
    // NapCat would otherwise fetch every merged forward among them.
    const params = { ...addressed(place), count, parse_mult_msg: false };
    try {
      return (await this.link.ask(action, params, MINUTE)).toSorted((a, b) => a.time - b.time);
    } catch (error) {
      // NapCat says of an empty chat that its message does not exist.
      if (error instanceof Refusal && (error.isUnknownAction || /不存在/.test(error.wording))) return [];
      throw error;
    }
  }

  /** The same, back to before a time in seconds, or as far as `MISSED` allows. */
  async backTo(place: Destination, time: number): Promise<WireMessage[]> {
    let messages: WireMessage[] = [];
    for (const count of DEPTHS) {
      const before = messages.length;
      messages = await this.latest(place, count);
      // A short page is not the end: the program leaves out what it cannot read.
      if (messages.length <= before || (messages[0]?.time ?? 0) < time) break;
    }
    return messages;
  }

  /** What a hash means to the program now, which may be a message in another chat. */
  #meantBy(hash: string): Promise<WireMessage | undefined> {
    return this.link.ask("get_msg", { message_id: Number(hash) }).catch(unanswered);
  }

  /** Reading the history also makes the program know a hash again that it has forgotten. */
  async #search(place: Destination, hash: string): Promise<WireMessage | undefined> {
    const latest = await this.latest(place, SEARCH_DEPTH).catch(unanswered);
    return latest?.findLast(({ message_id }) => message_id === hash);
  }

  /** One of this chat's messages, to read. */
  async message(place: Destination, hash: string): Promise<WireMessage | undefined> {
    const meant = await this.#meantBy(hash);
    return isIn(place, meant) ? meant : this.#search(place, hash);
  }

  /** The same, but only if a call that names the hash would reach that very message. */
  async target(place: Destination, hash: string): Promise<WireMessage | undefined> {
    const first = await this.#meantBy(hash);
    if (isIn(place, first)) return first;
    const found = await this.#search(place, hash);
    const meant = found && (await this.#meantBy(hash));
    // A private message of ours does not say to whom it went.
    const isOurs = meant?.message_type === "private" && meant.user_id === this.me.id && meant.time === found?.time;
    return isIn(place, meant) || (isOurs && place.kind === "private") ? found : undefined;
  }
}

function isIn({ kind, chat }: Destination, wire: WireMessage | undefined): boolean {
  return wire?.message_type === kind && (kind === "group" ? wire.group_id : wire.user_id) === chat;
}

// Discord's channels as the runtime's chats, and back. Whatever the gateway has not told this process is asked for.

import { LRUCache } from "lru-cache";
import type { ChannelEvent, ChannelState, Destination } from "../../api/channel.ts";
import { HOUR } from "../../lib/time.ts";
import type { Rest } from "./rest.ts";
import type { WireChannel, WireGuild } from "./wire.ts";
import { channelSchema, guildSchema, identified } from "./wire.ts";

const PUBLIC_THREADS = [10, 11];
const PRIVATE_THREAD = 12;

export type Place = Omit<ChannelEvent, "key" | "event">;

type KnownChannel = Pick<WireChannel, "type" | "name" | "guild_id" | "parent_id" | "recipients">;

export function isThread({ type }: Pick<WireChannel, "type">): boolean {
  return PUBLIC_THREADS.includes(type) || type === PRIVATE_THREAD;
}

/** With `maxSize` in place of `max`, it takes no room while it is empty. */
function cacheOf<Value extends {}>(maxSize: number, ttl?: number): LRUCache<string, Value> {
  return new LRUCache({ maxSize, ttl, sizeCalculation: () => 1 });
}

export class Places {
  readonly #channels = cacheOf<KnownChannel>(20_000);
  /** A process that does not listen hears of no change. */
  readonly #guilds = cacheOf<WireGuild>(1000, HOUR);
  readonly #privateChannels = cacheOf<string>(5000);
  /** Each bot has private channels of its own, and the token may become another's. */
  readonly #privatePrefix: string;

  constructor(
    private readonly rest: Rest,
    private readonly state: ChannelState,
    botId: string,
  ) {
    this.#privatePrefix = `private:${botId}:`;
  }

  noteChannel({ id, type, name, guild_id, parent_id, recipients }: WireChannel, guild = guild_id): KnownChannel {
    const known = { type, name, guild_id: guild, parent_id, recipients };
    this.#channels.set(id, known);
    return known;
  }

  noteGuild({ id, name, owner_id, roles }: WireGuild): WireGuild {
    const known = { id, name, owner_id, roles };
    this.#guilds.set(id, known);
    return known;
  }

  forgetGuild(id: string): void {
    this.#guilds.delete(id);
  }

  async channel(id: string, signal?: AbortSignal): Promise<KnownChannel> {
    return this.#channels.get(id) ?? this.noteChannel(await this.rest.get(`/channels/${id}`, channelSchema, signal));
  }

  async guild(id: string, signal?: AbortSignal): Promise<WireGuild> {
    return this.#guilds.get(id) ?? this.noteGuild(await this.rest.get(`/guilds/${id}`, guildSchema, signal));
  }

  /** A private thread is a chat of its own, so that what is said there reaches no memory that the channel shares. */
  async placeOf(id: string, signal: AbortSignal): Promise<Place | undefined> {
    const { type, guild_id: parent, parent_id, recipients } = await this.channel(id, signal);
    if (!parent) {
      const [user] = recipients;
      if (!user) return undefined;
      await this.#notePrivate(user.id, id);
      return { chat: user.id, kind: "private", title: user.global_name ?? user.username };
    }
    const chat = PUBLIC_THREADS.includes(type) && parent_id ? parent_id : id;
    const title = `${(await this.guild(parent, signal)).name} #${(await this.channel(chat, signal)).name}`;
    return { chat, kind: "group", title, parent, topic: chat === id ? undefined : id };
  }

  /** The channel to write to. */
  async channelOf({ chat, kind, topic }: Destination): Promise<string> {
    if (kind !== "private") return topic ?? chat;
    const id =
      this.#privateChannels.get(chat) ??
      (await this.state.get<string>(this.#privatePrefix + chat)) ??
      identified.parse(await this.rest.call("POST", "/users/@me/channels", { body: { recipient_id: chat } })).id;
    await this.#notePrivate(chat, id);
    return id;
  }

  /** Discord lists them nowhere. */
  async privateChannels(): Promise<string[]> {
    return (await this.state.list<string>(this.#privatePrefix)).map(([, id]) => id);
  }

  async #notePrivate(user: string, channel: string): Promise<void> {
    if (this.#privateChannels.get(user) === channel) return;
    await this.state.save({ [this.#privatePrefix + user]: channel });
    this.#privateChannels.set(user, channel);
  }
}

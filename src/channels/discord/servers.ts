// The servers that the bot is in: which are new, which it has left, and where it has missed something.

import * as z from "zod";
import type { ChannelEvent, StateChanges } from "../../api/channel.ts";
import type { Sender } from "../../api/events.ts";
import type { Client } from "./client.ts";
import type { Cursors } from "./cursors.ts";
import { senderOf } from "./messages.ts";
import type { WireArrival } from "./wire.ts";
import { later, snowflake, snowflakeAt, userSchema } from "./wire.ts";

const SERVERS = "servers";
const TEXT_CHANNEL = 0;
/** A forum's `last_message_id` is that of its newest post, which is a thread and is listed by itself. */
const FORUMS = [15, 16];
const BOT_ADDED = 28;

const auditSchema = z.object({
  audit_log_entries: z.array(z.object({ user_id: snowflake.nullable(), target_id: z.string().nullable() })),
  users: z.array(userSchema),
});

export class Servers {
  /** For each, the id after which its messages are the bot's business. Null while it has only been named. */
  #since: Record<string, string | null> | undefined;

  constructor(
    private readonly client: Client,
    private readonly cursors: Cursors,
    private readonly changes: () => StateChanges,
  ) {}

  async load(): Promise<void> {
    this.#since = await this.client.state.get(SERVERS);
  }

  /** A new session names them all. Those of the very first were not added just now. */
  onReady(ids: string[], occasion: string): ChannelEvent[] {
    this.#save(this.#since ?? Object.fromEntries(ids.map((id) => [id, null])));
    const left = Object.keys(this.#since ?? {}).filter((id) => !ids.includes(id));
    return left.flatMap((id) => this.onLeft(id, occasion));
  }

  async onArrival(guild: WireArrival, signal: AbortSignal): Promise<ChannelEvent | undefined> {
    const { places } = this.client;
    const channels = [...guild.channels, ...guild.threads];
    places.noteGuild(guild);
    for (const channel of channels) places.noteChannel(channel, guild.id);
    const known = this.#since?.[guild.id];
    const joined = snowflakeAt(Date.parse(guild.joined_at));
    // A first start answers nothing from before it.
    const newest = channels.reduce((id, { last_message_id }) => later(id, last_message_id ?? id), joined);
    const since = known === null ? newest : later(known ?? joined, joined);
    if (since !== known) this.#save({ ...this.#since, [guild.id]: since });
    for (const { id, type, last_message_id } of channels)
      if (last_message_id && !FORUMS.includes(type)) this.cursors.compare(id, since, last_message_id);
    return known === undefined ? this.#added(guild, signal) : undefined;
  }

  /** The bot has left a server, or a channel is gone. */
  onLeft(id: string, occasion: string): ChannelEvent[] {
    const { [id]: _, ...others } = this.#since ?? {};
    this.#save(others);
    return this.cursors.drop(id).map((chat) => ({
      key: `removed:${chat}:${occasion}`,
      chat,
      kind: "group",
      title: "",
      event: { type: "removed" },
    }));
  }

  /** It is told as news of the channel in which Discord greets newcomers. */
  async #added(guild: WireArrival, signal: AbortSignal): Promise<ChannelEvent | undefined> {
    const channel = guild.system_channel_id ?? guild.channels.find(({ type }) => type === TEXT_CHANNEL)?.id;
    const place = channel && (await this.client.places.placeOf(channel, signal));
    if (!place) return undefined;
    const by = await this.#adder(guild.id, signal);
    return { ...place, key: `added:${guild.id}:${guild.joined_at}`, event: { type: "added", by } };
  }

  /** Only the audit log says, and the bot may not be allowed to read it. */
  async #adder(guild: string, signal: AbortSignal): Promise<Sender<string>> {
    const { rest, me } = this.client;
    const log = await rest
      .get(`/guilds/${guild}/audit-logs?action_type=${BOT_ADDED}`, auditSchema, signal)
      .catch(() => undefined);
    const entry = log?.audit_log_entries.find(({ target_id }) => target_id === me.id);
    const user = log?.users.find(({ id }) => id === entry?.user_id);
    return user ? senderOf(user) : { id: me.id, name: "Unknown", kind: "bot" };
  }

  #save(since: Record<string, string | null>): void {
    this.#since = since;
    this.changes()[SERVERS] = since;
  }
}

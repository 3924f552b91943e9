// The gateway's events as the runtime's. They are stored in order, each batch with the state that follows from it.

import { createHash } from "node:crypto";
import * as z from "zod";
import type { Accept, StateChanges } from "../../api/channel.ts";
import type { ChatEvent } from "../../api/events.ts";
import { SECOND } from "../../lib/time.ts";
import type { Client } from "./client.ts";
import type { Dispatch } from "./connection.ts";
import { Cursors } from "./cursors.ts";
import { readInteraction } from "./interactions.ts";
import type { Setting } from "./messages.ts";
import { readMessage, senderOf } from "./messages.ts";
import type { Place } from "./places.ts";
import { readPollEnd, readVote } from "./polls.ts";
import { isRefusal } from "./rest.ts";
import { noteOfAdmin } from "./rights.ts";
import { Servers } from "./servers.ts";
import type { WireMessage } from "./wire.ts";
import * as wire from "./wire.ts";

const SESSION = "session";
const JOIN_NOTICE = 7;
const BATCH = 100;
const FETCH_AGAIN_AFTER = 10 * SECOND;

const availability = wire.identified.extend({ unavailable: z.boolean().optional() });

export interface Session {
  bot: string;
  id: string;
  url: string;
  sequence: number;
}

/** After it has thrown it is ahead of what is stored, so another must take its place. */
export class Reader {
  session: Session | undefined;
  readonly #cursors: Cursors;
  readonly #servers: Servers;
  #batch: Parameters<Accept>[0] = [];
  #changes: StateChanges = {};

  constructor(
    private readonly client: Client,
    private readonly accept: Accept,
    private readonly signal: AbortSignal,
  ) {
    this.#cursors = new Cursors(client, () => this.#changes);
    this.#servers = new Servers(client, this.#cursors, () => this.#changes);
  }

  async load(): Promise<void> {
    const session = await this.client.state.get<Session>(SESSION);
    if (session?.bot === this.client.me.id) this.session = session;
    await this.#cursors.load();
    await this.#servers.load();
  }

  get isBehind(): boolean {
    return this.#cursors.nextDue() !== undefined;
  }

  /** Stores some events. Then it catches up in one channel, so that the others need not wait for all. */
  async take(dispatches: Dispatch[]): Promise<void> {
    for (const dispatch of dispatches) {
      await dispatch.begun;
      await this.#unlessUnreadable(this.#read(dispatch));
      this.session &&= { ...this.session, sequence: dispatch.sequence };
    }
    await this.#store();
    const behind = this.#cursors.nextDue();
    if (behind) await this.#catchUp(behind);
  }

  async #store(): Promise<void> {
    const [batch, changes] = [this.#batch, this.#changes];
    if (!batch.length && !Object.keys(changes).length) return;
    [this.#batch, this.#changes] = [[], {}];
    await this.accept(batch, { ...changes, [SESSION]: this.session });
  }

  /** Any other failure may pass, so it ends the listening, and the event comes again. */
  #unlessUnreadable(reading: Promise<unknown>): Promise<unknown> {
    return reading.catch((err: unknown) => {
      if (!(err instanceof z.ZodError) && !isRefusal(err)) throw err;
      this.client.access.log.warn({ err }, "skipped an event that cannot be read");
    });
  }

  async #read({ type, data, sequence }: Dispatch): Promise<void> {
    const { client, signal } = this;
    const occasion = `${this.session?.id}:${sequence}`;
    switch (type) {
      case "READY":
        return this.#onReady(wire.readySchema.parse(data));
      case "GUILD_CREATE":
        if (availability.parse(data).unavailable) return;
        return this.#add(await this.#servers.onArrival(wire.arrivalSchema.parse(data), signal));
      case "GUILD_DELETE":
      case "CHANNEL_DELETE": {
        // A server is unavailable during an outage.
        const { id, unavailable } = availability.parse(data);
        return unavailable ? undefined : this.#add(...this.#servers.onLeft(id, occasion));
      }
      case "GUILD_UPDATE":
        return void client.places.noteGuild(wire.guildSchema.parse(data));
      case "GUILD_ROLE_CREATE":
      case "GUILD_ROLE_UPDATE":
      case "GUILD_ROLE_DELETE":
        return client.places.forgetGuild(z.object({ guild_id: wire.snowflake }).parse(data).guild_id);
      case "CHANNEL_CREATE":
      case "CHANNEL_UPDATE":
      case "THREAD_CREATE":
      case "THREAD_UPDATE":
        return void client.places.noteChannel(wire.channelSchema.parse(data));
      case "MESSAGE_CREATE":
        return this.#onLiveMessage(wire.messageSchema.parse(data));
      case "MESSAGE_UPDATE":
        return this.#onUpdate(wire.messageSchema.parse(data));
      case "MESSAGE_DELETE":
      case "MESSAGE_DELETE_BULK": {
        const { channel_id, id, ids } = wire.deletionSchema.parse(data);
        return this.#tell(channel_id, `deleted:${occasion}`, () => ({ type: "deleted", messageIds: id ? [id] : ids }));
      }
      case "MESSAGE_POLL_VOTE_ADD":
      case "MESSAGE_POLL_VOTE_REMOVE": {
        const vote = { ...wire.voteSchema.parse(data), isAdded: type.endsWith("ADD") };
        return this.#add(await readVote(client, vote, this.#changes, signal));
      }
      case "INTERACTION_CREATE": {
        const interaction = wire.interactionSchema.parse(data);
        return this.#tell(interaction.channel_id, interaction.id, (setting) => readInteraction(interaction, setting));
      }
    }
  }

  #add(...news: (Parameters<Accept>[0][number] | undefined)[]): void {
    this.#batch.push(...news.filter((one) => one !== undefined));
  }

  async #tell(
    channel: string,
    key: string,
    read: (setting: Setting, place: Place) => ChatEvent<string> | undefined | Promise<ChatEvent<string> | undefined>,
  ): Promise<void> {
    const { client, signal } = this;
    const place = await client.places.placeOf(channel, signal);
    if (!place) return;
    const guild = place.parent ? await client.places.guild(place.parent, signal) : undefined;
    const event = await read({ client, guild, signal }, place);
    this.#add(event && { ...place, key, event });
  }

  async #onReady({ session_id: id, resume_gateway_url: url, guilds }: z.infer<typeof wire.readySchema>): Promise<void> {
    const { me, places } = this.client;
    for (const channel of await places.privateChannels()) this.#cursors.compare(channel, "0");
    this.#add(
      ...this.#servers.onReady(
        guilds.map((guild) => guild.id),
        id,
      ),
    );
    this.session = { bot: me.id, id, url, sequence: 0 };
  }

  async #onLiveMessage(message: WireMessage): Promise<void> {
    if (this.#cursors.isDue(message.channel_id)) await this.#catchUp(message.channel_id);
    await this.#onMessage(message);
  }

  async #onMessage(said: WireMessage): Promise<void> {
    const { id, channel_id, author, member, type } = said;
    if (author.id === this.client.me.id) return;
    await this.#tell(channel_id, id, async (setting, place) => {
      const message = await readMessage(said, setting);
      this.#cursors.advance(channel_id, id, place);
      Object.assign(this.#changes, noteOfAdmin(setting.guild, said));
      if (type === JOIN_NOTICE) return { type: "joined", members: [senderOf(author, member)] };
      return message && { type: "message", message };
    });
  }

  /** A link's preview and a pin are updates too. They leave the time of the last edit as it was. */
  async #onUpdate(said: WireMessage): Promise<void> {
    const { id, channel_id, author, edited_timestamp, content } = said;
    if (author.id === this.client.me.id) return this.#add(await readPollEnd(this.client, said, this.#changes));
    if (!edited_timestamp) return;
    const edit = createHash("sha256")
      .update(edited_timestamp + content)
      .digest("base64url")
      .slice(0, 16);
    await this.#tell(channel_id, `edit:${id}:${edit}`, async (setting) => {
      const message = await readMessage(said, setting);
      return message && { type: "message", message, edited: true };
    });
  }

  async #catchUp(channel: string): Promise<void> {
    const missed = await this.#cursors.missedIn(channel, this.signal).catch((err: unknown) => {
      this.signal.throwIfAborted();
      this.client.access.log.warn({ err }, "could not fetch what was missed in a channel; trying again later");
    });
    if (!missed) return this.#cursors.putOff(channel, FETCH_AGAIN_AFTER);
    for (const raw of missed) {
      await this.#unlessUnreadable(wire.messageSchema.parseAsync(raw).then((said) => this.#onMessage(said)));
      if (this.#batch.length >= BATCH) await this.#store();
    }
    this.#cursors.caughtUp(channel, missed.at(-1)?.id);
    await this.#store();
  }
}

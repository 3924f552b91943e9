// The private chats of accounts that have connected the bot. They are a channel of their own, so that a customer's id
// is nobody's elsewhere: not an operator's, and not that of their own chat with the bot.

import { once } from "node:events";
import type {
  Accept,
  BotIdentity,
  Capabilities,
  Channel,
  ChannelEvent,
  ChannelLimits,
  ChannelState,
  Destination,
  OutgoingFile,
  SendOptions,
} from "../../api/channel.ts";
import { DeliveryError } from "../../api/channel.ts";
import type { Attachment } from "../../api/events.ts";
import type { Logger } from "../../lib/log.ts";
import type { RichText } from "../../lib/text/rich-text.ts";
import { type Connection, connectionOf, readBusinessUpdate } from "./business-updates.ts";
import type { TelegramAccess } from "./client.ts";
import { isRefusal, TelegramClient } from "./client.ts";
import { type Addressee, addressed, delivering, sendFile, sendText } from "./delivery.ts";
import type { TelegramChannel } from "./index.ts";
import {
  businessUpdateSchema,
  connectionSchema,
  type WireBusinessUpdate,
  type WireConnection,
} from "./update-schema.ts";

export interface BusinessOptions extends TelegramAccess {
  log: Logger;
  /** How long the bot keeps out of a chat in which the owner has written. */
  silenceMs(): number;
}

export class BusinessChannel implements Channel {
  readonly name = "telegram_business";
  /** Its updates come with the bot's own, at whichever process takes those. */
  readonly everyProcess = true;
  readonly can: Partial<Capabilities> = {
    typing: async (to) => {
      const action = { ...addressed(await this.#addressee(to)), action: "typing" } as const;
      await this.#client.call((api, signal) => api.sendChatAction(action, signal));
    },
  };
  readonly #client: TelegramClient;
  #state!: ChannelState;
  #accept: Accept | undefined;

  constructor(
    private readonly telegram: TelegramChannel,
    private readonly options: BusinessOptions,
  ) {
    this.#client = new TelegramClient(options);
    telegram.onBusiness = (updates) => this.#take(updates);
  }

  get limits(): ChannelLimits {
    return this.telegram.limits;
  }

  async connect(signal: AbortSignal, state: ChannelState): Promise<BotIdentity<string>> {
    this.#state = state;
    return this.telegram.identify(signal);
  }

  async listen(accept: Accept, signal: AbortSignal): Promise<void> {
    this.#accept = accept;
    if (!signal.aborted) await once(signal, "abort");
    this.#accept = undefined;
  }

  /** If this throws, Telegram sends the updates again. */
  async #take(updates: unknown[]): Promise<void> {
    const accept = this.#accept;
    if (!accept) throw new Error("business chats are not being served yet");
    const events: ChannelEvent[] = [];
    for (const raw of updates) {
      const { data: update, error: err } = businessUpdateSchema.safeParse(raw);
      if (update) events.push(...(await this.#read(update)));
      else this.options.log.warn({ err }, "skipped a malformed update");
    }
    await accept(events);
  }

  async #read(update: WireBusinessUpdate): Promise<ChannelEvent[]> {
    if (update.business_connection) await this.#remember(update.business_connection);
    const about = update.business_message ?? update.edited_business_message ?? update.deleted_business_messages;
    const connection = about && (await this.#connection(about.business_connection_id));
    return connection ? readBusinessUpdate(update, connection, this.options.silenceMs()) : [];
  }

  async #remember(wire: WireConnection): Promise<Connection> {
    const connection = connectionOf(wire);
    const newest = wire.is_enabled ? { [`owner:${connection.ownerId}`]: wire.id } : {};
    await this.#state.save({ [`connection:${wire.id}`]: connection, ...newest });
    return connection;
  }

  /** One that was made before the bot listened for them is asked for. */
  async #connection(business_connection_id: string): Promise<Connection | undefined> {
    const known = await this.#state.get<Connection>(`connection:${business_connection_id}`);
    if (known) return known;
    const wire = await this.#client
      .call((api, signal) => api.getBusinessConnection({ business_connection_id }, signal))
      .catch((error: unknown) => {
        if (!isRefusal(error, /./)) throw error;
      });
    const { data } = connectionSchema.safeParse(wire);
    return data && this.#remember(data);
  }

  async #addressee(to: Destination): Promise<Addressee> {
    const [ownerId, customerId = ""] = to.chat.split("/");
    const connection = await this.#state.get<string>(`owner:${ownerId}`);
    // Without it, the message would reach the customer from the bot itself.
    if (!connection) throw new DeliveryError({ kind: "refused" }, "the account is not connected");
    return { chat: customerId, kind: "private", connection };
  }

  /** Nothing is sent as a reply: between two people, that would be odd. */
  async send(to: Destination, content: RichText | OutgoingFile, _options: SendOptions): Promise<string> {
    const [client, addressee] = [this.#client, await this.#addressee(to)];
    const sending =
      "bytes" in content ? sendFile(client, addressee, content, {}) : sendText(client, addressee, content, {});
    return String(await delivering(client, sending));
  }

  async isAdmin(): Promise<boolean> {
    return false;
  }

  download(attachment: Attachment, signal: AbortSignal): Promise<Uint8Array> {
    return this.telegram.download(attachment, signal);
  }
}

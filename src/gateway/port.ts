import type {
  BotIdentity,
  Capability,
  Channel,
  ChannelEvent,
  ChannelLimits,
  Destination,
  MenuEntry,
  SendOptions,
} from "../api/channel.ts";
import { DeliveryError } from "../api/channel.ts";
import type { ChatAddress, Inbound } from "../api/events.ts";
import type { Logger } from "../lib/log.ts";
import type { Locale } from "../lib/text/locale.ts";
import type { RichText } from "../lib/text/rich-text.ts";
import { MINUTE, SECOND, within } from "../lib/time.ts";
import { untilStored } from "../store/faults.ts";
import type { Delivery, GuestAnswer } from "../store/outbox.ts";
import type { Numbering } from "./ids.ts";
import { IdClash } from "./ids.ts";
import { inboundOf } from "./inbound.ts";

/** Longer than a channel's own deadlines, for one that has none. */
const SEND_DEADLINE = 11 * MINUTE;
const LOOKUP_DEADLINE = 30 * SECOND;

/** What the runtime may know of a channel. */
export interface ChannelProfile {
  readonly bot: BotIdentity;
  readonly limits: ChannelLimits;
  readonly solo: boolean;
  readonly scripted: boolean;
  can(capability: Capability): boolean;
  privateLink(payload: string): string | undefined;
}

export const UNKNOWN_BOT: BotIdentity = { id: 0, name: "Skald", username: "" };

/** One channel, spoken to in numbers. A call for which it lacks the capability does nothing. */
export class Port implements ChannelProfile {
  /** Known once it has connected. */
  bot: BotIdentity = UNKNOWN_BOT;

  constructor(
    readonly channel: Channel,
    private readonly ids: Numbering,
    private readonly log: Logger,
  ) {}

  get limits(): ChannelLimits {
    return this.channel.limits;
  }

  get solo(): boolean {
    return this.channel.solo ?? false;
  }

  get scripted(): boolean {
    return this.channel.scripted ?? false;
  }

  can(capability: Capability): boolean {
    return this.channel.can[capability] !== undefined;
  }

  privateLink(payload: string): string | undefined {
    return this.channel.can.privateLink?.(payload);
  }

  async connect(signal: AbortSignal): Promise<void> {
    const bot = await this.channel.connect(signal);
    this.bot = { ...bot, id: await this.ids.read(({ person }) => person(bot.id)) };
  }

  listen(accept: (batch: Inbound[]) => Promise<void>, signal: AbortSignal): Promise<void> {
    return this.channel.listen(async (batch) => accept(await this.#numbered(batch)), signal);
  }

  async #numbered(batch: ChannelEvent[]): Promise<Inbound[]> {
    const numbered: Inbound[] = [];
    for (const event of batch) {
      try {
        numbered.push(await this.ids.read((reader) => inboundOf(this.channel.name, reader, event)));
      } catch (err) {
        if (!(err instanceof IdClash)) throw err;
        this.log.error({ err }, "dropped an event");
      }
    }
    return numbered;
  }

  async numberOfGroup(id: string): Promise<number> {
    return this.ids.read(({ group }) => group(id));
  }

  async #destination({ address, kind, threadId }: ChatAddress): Promise<Destination> {
    const chat = await this.ids.idOf(address);
    const topic = threadId ? await this.ids.partOf(address, threadId) : undefined;
    // A topic may have fewer readers than its chat, so the chat is no substitute for it.
    if (chat === undefined || (threadId && topic === undefined && kind !== "guest"))
      throw new DeliveryError({ kind: "refused" }, "the chat or topic is not known on this channel");
    return { chat, kind, topic };
  }

  /** Returns the number of the message that now shows it. `key` is the same for every attempt. */
  deliver(at: ChatAddress, delivery: Delivery, key?: string): Promise<number | undefined> {
    return within(SEND_DEADLINE, this.#deliver(at, delivery, key));
  }

  async #deliver(at: ChatAddress, delivery: Delivery, key: string | undefined): Promise<number | undefined> {
    const { channel, ids } = this;
    if (delivery.type === "guest") return void (await this.answerGuest(delivery));
    const to = await this.#destination(at);
    const idOf = async (number: number | undefined) => (number ? ids.partOf(at.address, number) : undefined);
    if (delivery.type === "delete" || delivery.type === "reaction") {
      const target = await idOf(delivery.messageId);
      if (target === undefined) return undefined;
      await ("emoji" in delivery ? channel.can.react?.(to, target, delivery.emoji) : channel.can.delete?.(to, target));
      return undefined;
    }
    const options: SendOptions = { replyTo: await idOf(delivery.replyTo), key };
    if (delivery.type === "text") {
      if (channel.can.buttons) options.keyboard = delivery.keyboard;
      if (await this.#edit(to, await idOf(delivery.replaces), delivery.content, options)) return delivery.replaces;
    }
    const content = delivery.type === "text" ? delivery.content : { name: delivery.name, bytes: delivery.bytes };
    const sent = await channel.send(to, content, options);
    // Failing here would send it again.
    return untilStored(async () => ids.read(({ part }) => part(at.address, sent, "message")));
  }

  async #edit(to: Destination, id: string | undefined, content: RichText, options: SendOptions): Promise<boolean> {
    if (id === undefined || !this.channel.can.edit) return false;
    try {
      await this.channel.can.edit(to, id, content, options);
      return true;
    } catch (error) {
      if (error instanceof DeliveryError && error.failure.kind === "refused") return false;
      throw error;
    }
  }

  /** Returns the id by which to edit the answer. */
  async answerGuest({ queryId, content, inlineId }: Omit<GuestAnswer, "type">): Promise<string | undefined> {
    return this.channel.can.guests?.(queryId, content, inlineId);
  }

  async draft(at: ChatAddress, draftId: number, content: RichText): Promise<void> {
    await within(LOOKUP_DEADLINE, this.channel.can.draft?.(await this.#destination(at), draftId, content));
  }

  /** Nothing waits for it, and a failure does no harm. */
  showTyping(at: ChatAddress): void {
    if (this.can("typing"))
      this.#destination(at)
        .then((to) => this.channel.can.typing?.(to))
        .catch(() => {});
  }

  async answerPress(pressId: string, toast: string | undefined): Promise<void> {
    await within(LOOKUP_DEADLINE, this.channel.can.buttons?.answer(pressId, toast));
  }

  /** Someone from another channel is no admin here, whatever their id there. Undefined if the platform does not say. */
  async isAdmin(address: number, userId: number): Promise<boolean | undefined> {
    const [chat, user] = [await this.ids.idOf(address), await this.ids.idOf(userId)];
    if (chat === undefined || user === undefined) return false;
    return within(LOOKUP_DEADLINE, this.channel.isAdmin(chat, user)).catch((err: unknown) => {
      this.log.warn({ err }, "could not look up an admin");
      return undefined;
    });
  }

  async mayWrite(at: ChatAddress): Promise<boolean | undefined> {
    const asking = this.#destination(at).then((to) => this.channel.can.mayWrite?.(to));
    return within(LOOKUP_DEADLINE, asking).catch(() => undefined);
  }

  async publishMenu(entries: MenuEntry[], locale: Locale, operatorIds: number[]): Promise<void> {
    const operators = (await Promise.all(operatorIds.map((id) => this.ids.idOf(id)))).filter((id) => id !== undefined);
    await this.channel.can.menu?.(entries, { locale, operators });
  }
}

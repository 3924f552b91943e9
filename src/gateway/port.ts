import type {
  BotIdentity,
  Capability,
  Channel,
  ChannelLimits,
  Destination,
  MenuEntry,
  PollLimits,
  SendOptions,
  StickerPack,
  ToolActivity,
  VoiceFormat,
} from "../api/channel.ts";
import { refused } from "../api/channel.ts";
import type { ChatAddress, Inbound, Sender } from "../api/events.ts";
import type { MemberRights, PollNews } from "../api/group.ts";
import type { Logger } from "../lib/log.ts";
import type { Locale } from "../lib/text/locale.ts";
import type { RichText } from "../lib/text/rich-text.ts";
import { MINUTE, SECOND, within } from "../lib/time.ts";
import type { SealedState } from "../store/channel-state.ts";
import { untilStored } from "../store/faults.ts";
import type { Store } from "../store/index.ts";
import type { Delivery, GuestAnswer } from "../store/outbox.ts";
import { dispatch, type Line } from "./dispatch.ts";
import type { IdReader, Numbering } from "./ids.ts";
import { IdClash } from "./ids.ts";
import { inboundOf, pollNewsIn, pollRef, senderIn } from "./inbound.ts";

/** Longer than a channel's own deadlines, for one that has none. */
const SEND_DEADLINE = 11 * MINUTE;
const LOOKUP_DEADLINE = 30 * SECOND;

/** What the runtime may know of a channel. */
export interface ChannelProfile {
  readonly bot: BotIdentity;
  readonly limits: ChannelLimits;
  readonly solo: boolean;
  readonly scripted: boolean;
  readonly pollLimits?: PollLimits;
  readonly voiceFormats?: VoiceFormat[];
  can(capability: Capability): boolean;
  privateLink(payload: string): string | undefined;
  messageLink(at: ChatAddress, messageId: number): Promise<string | undefined>;
  /** The platform's own id, for a mention. */
  idOfPerson(number: number): Promise<string | undefined>;
}

/** What is stored in one transaction. */
export interface Received {
  events: Inbound[];
  votes: PollNews[];
  saveState?(inside: Store): Promise<void>;
}

/** What is the same for every attempt at a delivery, and whether this may be a later one. */
export type Attempt = Pick<SendOptions, "key" | "triedSince">;

/** What a delivery has left behind. */
export interface Receipt {
  /** The message that now shows it. */
  messageId?: number;
  pollId?: string;
  totals?: PollNews;
}

export const UNKNOWN_BOT: BotIdentity = { id: 0, name: "Skald", username: "" };

/** One channel, spoken to in numbers. A call for which it lacks the capability does nothing. */
export class Port implements ChannelProfile {
  /** Known once it has connected. */
  bot: BotIdentity = UNKNOWN_BOT;

  constructor(
    readonly channel: Channel,
    private readonly ids: Numbering,
    private readonly state: SealedState,
    private readonly log: Logger,
  ) {}

  get limits(): ChannelLimits {
    return this.channel.limits;
  }

  get pollLimits(): PollLimits | undefined {
    return this.channel.can.poll?.limits;
  }

  get voiceFormats(): VoiceFormat[] | undefined {
    return this.channel.can.voice?.formats;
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
    const bot = await this.channel.connect(signal, this.state);
    this.bot = { ...bot, id: await this.ids.read(({ person }) => person(bot.id)) };
  }

  listen(accept: (received: Received) => Promise<void>, signal: AbortSignal): Promise<void> {
    const { name } = this.channel;
    return this.channel.listen(async (batch, changes) => {
      const [events, votes]: [Inbound[], PollNews[]] = [[], []];
      for (const given of batch) {
        try {
          if ("pollId" in given) votes.push(await this.ids.read((reader) => pollNewsIn(name, reader, given)));
          else events.push(await this.ids.read((reader) => inboundOf(name, reader, given)));
        } catch (err) {
          if (!(err instanceof IdClash)) throw err;
          this.log.error({ err }, "dropped an event");
        }
      }
      await accept({ events, votes, saveState: changes && ((inside) => this.state.write(inside, changes)) });
    }, signal);
  }

  async numberOfGroup(id: string): Promise<number> {
    return this.ids.read(({ group }) => group(id));
  }

  async #destination({ address, kind, threadId }: ChatAddress): Promise<Destination> {
    const chat = await this.ids.idOf(address);
    const topic = threadId ? await this.ids.partOf(address, threadId) : undefined;
    // A topic may have fewer readers than its chat, so the chat is no substitute for it.
    if (chat === undefined || (threadId && topic === undefined && kind !== "guest"))
      throw refused("the chat or topic is not known on this channel");
    return { chat, kind, topic };
  }

  deliver(at: ChatAddress, delivery: Delivery, attempt: Attempt = {}): Promise<Receipt> {
    return within(SEND_DEADLINE, this.#deliver(at, delivery, attempt));
  }

  async #deliver(at: ChatAddress, delivery: Delivery, attempt: Attempt): Promise<Receipt> {
    const { channel, ids } = this;
    if (delivery.type === "guest") return this.answerGuest(delivery).then(() => ({}));
    const line: Line = {
      channel,
      to: await this.#destination(at),
      messageOf: async (number) => (number ? ids.partOf(at.address, number) : undefined),
      memberOf: (number) => ids.idOf(number),
    };
    const { messageId, pollId, totals } = await dispatch(line, delivery, attempt);
    const numbered = (read: IdReader): Receipt => ({
      messageId: messageId === undefined ? undefined : read.part(at.address, messageId, "message"),
      pollId: pollId && pollRef(channel.name, pollId),
      totals: totals && pollNewsIn(channel.name, read, totals),
    });
    // Failing here would send it again.
    return untilStored(async () => ids.read(numbered));
  }

  /** Returns the id by which to edit the answer. */
  async answerGuest({ queryId, content, inlineId }: Omit<GuestAnswer, "type">): Promise<string | undefined> {
    return this.channel.can.guests?.(queryId, content, inlineId);
  }

  async draft(at: ChatAddress, draftId: number, content: RichText): Promise<void> {
    await within(LOOKUP_DEADLINE, this.channel.can.draft?.(await this.#destination(at), draftId, content));
  }

  async activity(at: ChatAddress, turnId: number, tools: ToolActivity[]): Promise<void> {
    await within(LOOKUP_DEADLINE, this.channel.can.activity?.(await this.#destination(at), turnId, tools));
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

  /** Undefined if the platform does not say. */
  #lookUp<Answer>(asking: Promise<Answer> | undefined): Promise<Answer | undefined> {
    return within(LOOKUP_DEADLINE, asking).catch(
      (err: unknown) => void this.log.warn({ err }, "could not look up a member"),
    );
  }

  /** Someone from another channel is no admin here, whatever their id there. */
  async isAdmin(address: number, userId: number): Promise<boolean | undefined> {
    const [chat, user] = [await this.ids.idOf(address), await this.ids.idOf(userId)];
    return chat !== undefined && user !== undefined && this.#lookUp(this.channel.isAdmin(chat, user));
  }

  async rightsOf(address: number, userId: number): Promise<MemberRights | undefined> {
    const [chat, user] = [await this.ids.idOf(address), await this.ids.idOf(userId)];
    if (chat === undefined || user === undefined) return undefined;
    return this.#lookUp(this.channel.can.members?.rightsOf(chat, user));
  }

  async admins(address: number): Promise<Sender[] | undefined> {
    const chat = await this.ids.idOf(address);
    const admins = chat === undefined ? undefined : await this.#lookUp(this.channel.can.members?.admins(chat));
    return admins && this.ids.read((reader) => admins.map((admin) => senderIn(reader, admin)));
  }

  async stickerPack(name: string): Promise<StickerPack> {
    const { sticker } = this.channel.can;
    if (!sticker) throw new Error("This chat's platform has no sticker packs.");
    return within(LOOKUP_DEADLINE, sticker.pack(name));
  }

  idOfPerson(number: number): Promise<string | undefined> {
    return this.ids.idOf(number);
  }

  async messageLink(at: ChatAddress, messageId: number): Promise<string | undefined> {
    const [id, to] = [await this.ids.partOf(at.address, messageId), await this.#destination(at).catch(() => undefined)];
    return id === undefined || !to ? undefined : this.channel.can.messageLink?.(to, id);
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

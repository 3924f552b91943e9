import type { ChatAddress, ChatKind, ConversationKey } from "../api/events.ts";
import type { LiveConfig } from "../config/live.ts";
import type { Config } from "../config/schema.ts";
import type { Gateway } from "../gateway/gateway.ts";
import type { ChannelProfile } from "../gateway/port.ts";
import type { MasterKey } from "../lib/master-key.ts";
import type { Redactor } from "../lib/redactor.ts";
import type { Locale } from "../lib/text/locale.ts";
import type { ChatRecord } from "../store/chats.ts";
import type { Store } from "../store/index.ts";
import { isAllowed, isSponsored } from "./access.ts";
import type { ChatSecret } from "./secrets.ts";
import { openSecrets } from "./secrets.ts";
import { coreSetting } from "./settings.ts";

/** A chat or topic as it stood when an event came. It holds no service and does no I/O. */
export class Conversation implements ConversationKey, ChatAddress {
  readonly chatId: number;
  readonly channel: string;
  readonly address: number;
  readonly kind: ChatKind;
  readonly locale: Locale;
  readonly timezone: string;
  readonly allowed: boolean;
  readonly sponsored: boolean;
  /** Nobody else reads along: a private chat, or the terminal. */
  readonly oneToOne: boolean;
  readonly #keyring: Keyring;
  #secrets: ReadonlyMap<string, ChatSecret> | undefined;
  #redactor: Redactor | undefined;

  constructor(
    readonly record: Readonly<ChatRecord>,
    readonly threadId: number,
    readonly config: Config,
    readonly profile: ChannelProfile,
    keyring: Keyring,
    /** The message that all sends reply to, where nothing else would keep them in its thread. */
    readonly anchor?: number,
  ) {
    this.chatId = record.id;
    this.channel = record.channel;
    this.address = record.address;
    this.kind = record.kind;
    this.locale = coreSetting(record, config, "locale");
    this.timezone = coreSetting(record, config, "timezone");
    this.allowed = isAllowed(record, config);
    this.sponsored = isSponsored(record, config);
    this.oneToOne = record.kind === "private" || profile.solo;
    this.#keyring = keyring;
    Object.freeze(this);
  }

  anchoredAt(messageId: number): Conversation {
    return new Conversation(this.record, this.threadId, this.config, this.profile, this.#keyring, messageId);
  }

  get secrets(): ReadonlyMap<string, ChatSecret> {
    this.#secrets ??= openSecrets(this.#keyring.masterKey, this.record);
    return this.#secrets;
  }

  /** Knows the operator's secrets and this chat's. */
  get redactor(): Redactor {
    this.#redactor ??= this.#keyring.redactor.including([...this.secrets.values()].map(({ apiKey }) => apiKey));
    return this.#redactor;
  }

  redact(text: string): string {
    return this.redactor.redact(text);
  }
}

interface Keyring {
  masterKey: MasterKey;
  redactor: Redactor;
}

/** Reads conversations. */
export class Conversations {
  constructor(private readonly needs: Keyring & { store: Store; gateway: Gateway; config: LiveConfig }) {}

  of(record: ChatRecord, threadId = 0): Conversation {
    const { config, gateway } = this.needs;
    return new Conversation(record, threadId, config.current, gateway.profile(record.channel), this.needs);
  }

  async open({ chatId, threadId }: ConversationKey): Promise<Conversation> {
    return this.of(await this.needs.store.chats.get(chatId), threadId);
  }

  async find(chatId: number, threadId = 0): Promise<Conversation | undefined> {
    const record = Number.isSafeInteger(chatId) ? await this.needs.store.chats.find(chatId) : undefined;
    return record && this.of(record, threadId);
  }

  /** By a chat's id or address. The chat need not have been seen yet. */
  async at(address: number, threadId = 0): Promise<Conversation> {
    const { store, gateway } = this.needs;
    return this.of(await store.chats.at(address, await gateway.channelOf(address)), threadId);
  }

  async all(): Promise<Conversation[]> {
    return (await this.needs.store.chats.all()).map((record) => this.of(record));
  }

  /** Those on the channels that this process has. */
  async reachable(): Promise<Conversation[]> {
    return (await this.all()).filter(({ channel }) => this.needs.gateway.has(channel));
  }
}

import type { Character } from "../api/contract.ts";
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
import { type Texts, textsIn } from "./texts.ts";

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
  /** The person in whose name the bot answers here. */
  readonly ownerId: number | undefined;
  readonly #lookups: Lookups;
  #character: Character | undefined;
  #secrets: ReadonlyMap<string, ChatSecret> | undefined;
  #redactor: Redactor | undefined;

  constructor(
    readonly record: Readonly<ChatRecord>,
    readonly threadId: number,
    readonly config: Config,
    readonly profile: ChannelProfile,
    lookups: Lookups,
    /** The message that all sends reply to, where nothing else would keep them in its thread. */
    readonly anchor?: number,
  ) {
    this.chatId = record.id;
    this.channel = record.channel;
    this.address = record.address;
    this.kind = record.kind;
    this.locale = coreSetting(record, config, "locale");
    this.timezone = coreSetting(record, config, "timezone");
    this.ownerId = ownerOf(record);
    const standsIn = this.ownerId === undefined ? undefined : lookups.plugins.standsIn(this.ownerId);
    this.allowed = standsIn ?? isAllowed(record, config);
    this.sponsored = standsIn ?? isSponsored(record, config);
    this.oneToOne = record.kind === "private" || profile.solo;
    this.#lookups = lookups;
    Object.freeze(this);
  }

  anchoredAt(messageId: number): Conversation {
    return new Conversation(this.record, this.threadId, this.config, this.profile, this.#lookups, messageId);
  }

  /** The chat whose keys and budget this one uses. */
  get payerId(): number {
    return this.ownerId ?? this.chatId;
  }

  get character(): Character {
    this.#character ??= this.#lookups.plugins.character(this);
    return this.#character;
  }

  /** The runtime's texts in the chat's language, and in its character's words. */
  get say(): Texts {
    return textsIn(this.locale, this.character.notices);
  }

  get secrets(): ReadonlyMap<string, ChatSecret> {
    this.#secrets ??= openSecrets(this.#lookups.masterKey, { ...this.record, id: this.payerId });
    return this.#secrets;
  }

  /** Knows the operator's secrets and this chat's. */
  get redactor(): Redactor {
    this.#redactor ??= this.#lookups.redactor.including([...this.secrets.values()].map(({ apiKey }) => apiKey));
    return this.#redactor;
  }

  redact(text: string): string {
    return this.redactor.redact(text);
  }
}

/** What plugins decide about a conversation, at once and from memory. */
export interface PluginViews {
  character(conversation: Conversation): Character;
  standsIn(ownerId: number): boolean;
}

interface Lookups {
  masterKey: MasterKey;
  redactor: Redactor;
  plugins: PluginViews;
}

function ownerOf({ kind, parent }: ChatRecord): number | undefined {
  return kind === "private" && parent !== null ? parent : undefined;
}

/** A chat that is held in someone's name goes by the settings of their own. */
function underOwner(record: ChatRecord, owner: ChatRecord | undefined): ChatRecord {
  return owner ? { ...record, settings: owner.settings } : record;
}

/** Reads conversations. */
export class Conversations {
  constructor(private readonly needs: Lookups & { store: Store; gateway: Gateway; config: LiveConfig }) {}

  of(record: ChatRecord, threadId = 0): Conversation {
    const { config, gateway } = this.needs;
    return new Conversation(record, threadId, config.current, gateway.profile(record.channel), this.needs);
  }

  async #whole(record: ChatRecord, threadId: number): Promise<Conversation> {
    const ownerId = ownerOf(record);
    return this.of(ownerId ? underOwner(record, await this.needs.store.chats.find(ownerId)) : record, threadId);
  }

  async open({ chatId, threadId }: ConversationKey): Promise<Conversation> {
    return this.#whole(await this.needs.store.chats.get(chatId), threadId);
  }

  async find(chatId: number, threadId = 0): Promise<Conversation | undefined> {
    const record = Number.isSafeInteger(chatId) ? await this.needs.store.chats.find(chatId) : undefined;
    return record && this.#whole(record, threadId);
  }

  /** By a chat's id or address. The chat need not have been seen yet. */
  async at(address: number, threadId = 0): Promise<Conversation> {
    const { store, gateway } = this.needs;
    return this.#whole(await store.chats.at(address, await gateway.channelOf(address)), threadId);
  }

  async all(): Promise<Conversation[]> {
    const records = new Map((await this.needs.store.chats.all()).map((record) => [record.id, record]));
    return [...records.values()].map((record) => this.of(underOwner(record, records.get(ownerOf(record) ?? 0))));
  }

  /** Those on the channels that this process has. */
  async reachable(): Promise<Conversation[]> {
    return (await this.all()).filter(({ channel }) => this.needs.gateway.has(channel));
  }
}

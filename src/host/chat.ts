import type { BotIdentity, Capability, OutgoingFile, StickerPack, VoiceFormat } from "../api/channel.ts";
import type { Attachment, ChatKind } from "../api/events.ts";
import type { ChatAction, Members, Polls } from "../api/group.ts";
import type { Erasure, History, HistoryEntry } from "../api/history.ts";
import type { Chat, ChatModel, Reply } from "../api/scope.ts";
import type { Service } from "../api/service.ts";
import type { GroupSetting } from "../api/setting.ts";
import type { Storage, TextIndex } from "../api/storage.ts";
import type { Timers } from "../api/timers.ts";
import type { Conversation } from "../chats/conversation.ts";
import type { Groups } from "../chats/group.ts";
import type { Models } from "../chats/models.ts";
import type { PaidServices } from "../chats/paid-services.ts";
import type { Replies } from "../chats/replies.ts";
import { isBlocked } from "../chats/rights.ts";
import { pluginSecretName, saveSecret } from "../chats/secrets.ts";
import { settingIn } from "../chats/settings.ts";
import type { Gateway } from "../gateway/gateway.ts";
import type { MasterKey } from "../lib/master-key.ts";
import type { Locale } from "../lib/text/locale.ts";
import { historyOf } from "../store/chat-history.ts";
import type { Store } from "../store/index.ts";
import type { Registry } from "./registry.ts";

export interface ChatHandleNeeds {
  store: Store;
  gateway: Gateway;
  registry: Registry;
  masterKey: MasterKey;
  replies: Replies;
  groups: Groups;
  models: Models;
  paidServices: PaidServices;
  erase(conversation: Conversation, erasure: Erasure): Promise<unknown>;
  onEdit(conversation: Conversation, entries: HistoryEntry[]): Promise<void>;
  /** Hears when a timer has been set. */
  wakeBy(time: number): void;
}

export interface HandleOptions {
  /** The job that its messages come from. */
  turnId?: number;
  /** Nobody waits for its work, so that leaves the last fifth of each budget alone. */
  background?: boolean;
}

/** A conversation as one plugin sees it. One is made for every message and plugin, so its parts are made on demand. */
export class ChatHandle implements Chat {
  readonly id: number;
  readonly address: number;
  readonly kind: ChatKind;
  readonly title: string;
  readonly threadId: number;
  readonly locale: Locale;
  readonly timezone: string;
  readonly sponsored: boolean;
  readonly allowed: boolean;
  readonly oneToOne: boolean;
  // Truly private, so that a plugin that logs its handle shows nothing of the runtime.
  readonly #needs: ChatHandleNeeds;
  readonly #conversation: Conversation;
  readonly #owner: string;
  readonly #options: HandleOptions;
  readonly #speakerId: number | undefined;

  constructor(
    needs: ChatHandleNeeds,
    conversation: Conversation,
    owner: string,
    options: HandleOptions,
    speakerId?: number,
  ) {
    ({ id: this.id, address: this.address, kind: this.kind, title: this.title } = conversation.record);
    ({ threadId: this.threadId, locale: this.locale, timezone: this.timezone } = conversation);
    ({ sponsored: this.sponsored, allowed: this.allowed, oneToOne: this.oneToOne } = conversation);
    this.#needs = needs;
    this.#conversation = conversation;
    this.#owner = owner;
    this.#options = options;
    this.#speakerId = speakerId;
  }

  get bot(): BotIdentity {
    return this.#conversation.profile.bot;
  }

  get ownerId(): number | undefined {
    return this.#conversation.ownerId;
  }

  notice(name: string): string | undefined {
    const { notices = {} } = this.#conversation.character;
    return Object.hasOwn(notices, name) ? notices[name] : undefined;
  }

  get storage(): Storage {
    return this.#needs.store.storage(this.id, this.#owner);
  }

  get timers(): Timers {
    return this.#needs.store.timers.of(this.#conversation, this.#owner, this.#needs.wakeBy);
  }

  get history(): History {
    return historyOf(this.#needs.store.history, this.#conversation, (text) => this.redact(text));
  }

  get model(): ChatModel {
    const { background } = this.#options;
    return this.#needs.models.handle(this.#conversation, {
      background,
      userId: background ? undefined : this.#speakerId,
    });
  }

  get members(): Members {
    return this.#needs.groups.members(this.#conversation);
  }

  get polls(): Polls {
    return this.#needs.groups.polls(this.#conversation, { turnId: this.#options.turnId });
  }

  can(capability: Capability): boolean {
    return this.#conversation.profile.can(capability);
  }

  privateLink(payload: string): string | undefined {
    return this.#conversation.profile.privateLink(payload);
  }

  index(name: string): TextIndex {
    return this.#needs.store.index(name, this.id);
  }

  setting<Value>(setting: GroupSetting<Value>): Value {
    const key = this.#needs.registry.current.storageKeyOf(setting);
    return settingIn(this.#conversation.record, { key, default: setting.default });
  }

  async changeSetting<Value>(setting: GroupSetting<Value>, value: Value): Promise<void> {
    const { store, registry } = this.#needs;
    await store.chats.changeEntry(this.id, "values", registry.current.storageKeyOf(setting), value);
  }

  secret(name: string): string | undefined {
    return this.#conversation.secrets.get(pluginSecretName(this.#owner, name))?.apiKey;
  }

  async setSecret(name: string, apiKey: string | undefined): Promise<void> {
    await saveSecret(
      this.#needs,
      this.id,
      pluginSecretName(this.#owner, name),
      apiKey === undefined ? undefined : { apiKey },
    );
  }

  redact(text: string): string {
    return this.#conversation.redact(text);
  }

  has(service: Service): boolean {
    const { registry, paidServices } = this.#needs;
    return !registry.current.hasGivenWay(service) && paidServices.accessTo(this.#conversation, service) !== undefined;
  }

  exclusively<Result>(signal: AbortSignal, work: () => Promise<Result>): Promise<Result> {
    return this.#needs.store.locks.hold(`${this.#owner} ${this.id}`, signal, () => work());
  }

  async erase(erasure: Erasure = {}): Promise<void> {
    await this.#needs.erase(this.#conversation, erasure);
  }

  send(reply: Reply, options?: { replyTo?: number }): Promise<void> {
    return this.#needs.replies.send(this.#conversation, reply, {
      turnId: this.#options.turnId,
      replyTo: options?.replyTo,
    });
  }

  sendFile(name: string, bytes: Uint8Array): Promise<void> {
    return this.#needs.replies.sendFile(this.#conversation, name, bytes, { turnId: this.#options.turnId });
  }

  get voiceFormats(): VoiceFormat[] {
    return this.#conversation.profile.voiceFormats ?? [];
  }

  sendVoice(voice: OutgoingFile, text: string): Promise<void> {
    return this.#needs.replies.sendParts(this.#conversation, [{ text, voice }], { turnId: this.#options.turnId });
  }

  async stickerPack(name: string): Promise<StickerPack> {
    return this.#needs.gateway.port(this.#conversation.channel).stickerPack(name);
  }

  sendSticker(stickerId: string): Promise<void> {
    return this.#needs.replies.sendSticker(this.#conversation, stickerId, { turnId: this.#options.turnId });
  }

  react(messageId: number, emoji: string): Promise<void> {
    return this.#needs.replies.react(this.#conversation, messageId, emoji);
  }

  async act(action: ChatAction): Promise<boolean> {
    const { groups, onEdit } = this.#needs;
    const isDone = await groups.act(this.#conversation, action, { turnId: this.#options.turnId });
    if (action.type === "delete")
      await onEdit(this.#conversation, await groups.clearAway(this.#conversation, action.messageId));
    return isDone;
  }

  isBlocked(memberId: number): boolean {
    return isBlocked(this.#conversation, memberId);
  }

  isMuted(memberId: number): boolean {
    return this.#conversation.record.settings.muted?.includes(memberId) ?? false;
  }

  async download(attachment: Attachment, signal: AbortSignal): Promise<Uint8Array> {
    return this.#needs.gateway.port(this.#conversation.channel).channel.download(attachment, signal);
  }
}

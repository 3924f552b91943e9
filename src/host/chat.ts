import type { Attachment, ChatKind, Sender } from "../api/events.ts";
import type { Erasure, History } from "../api/history.ts";
import type { Chat, ChatModel, Reply, Scope } from "../api/scope.ts";
import type { Service } from "../api/service.ts";
import type { GroupSetting } from "../api/setting.ts";
import type { Storage, TextIndex } from "../api/storage.ts";
import type { Timers } from "../api/timers.ts";
import { accessTo, useService } from "../chats/metering.ts";
import { chatModel } from "../chats/models.ts";
import type { Parts } from "../chats/parts.ts";
import type { Place } from "../chats/place.ts";
import { saveSecret } from "../chats/secrets.ts";
import { settingIn } from "../chats/settings.ts";
import type { Locale } from "../lib/text/locale.ts";
import { historyOf } from "../store/chat-history.ts";

const MAX_UPLOAD_BYTES = 50 * 2 ** 20;

/** The name under which a chat keeps one of a plugin's secrets. */
export function pluginSecretName(owner: string, name: string): string {
  return `${owner}/${name}`;
}

/** A place as one plugin sees it. One is made for every message and plugin, so its parts are made on demand. */
export class ChatHandle implements Chat {
  readonly id: number;
  readonly address: number;
  readonly kind: ChatKind;
  readonly title: string;
  readonly threadId: number;
  readonly #place: Place;
  readonly #owner: string;
  readonly #turnId: number | undefined;

  constructor(place: Place, owner: string, turnId?: number) {
    ({ id: this.id, address: this.address, kind: this.kind, title: this.title } = place.record);
    this.threadId = place.threadId;
    this.#place = place;
    this.#owner = owner;
    this.#turnId = turnId;
  }

  get #runtime(): Parts {
    return this.#place.runtime;
  }

  get locale(): Locale {
    return this.#place.locale;
  }

  get timezone(): string {
    return this.#place.timezone;
  }

  get sponsored(): boolean {
    return this.#place.sponsored;
  }

  get storage(): Storage {
    return this.#runtime.store.storage(this.id, this.#owner);
  }

  get timers(): Timers {
    return this.#runtime.store.timers.of(this.#place, this.#owner, (at) => this.#runtime.clock.wakeBy(at));
  }

  get history(): History {
    return historyOf(this.#runtime.store.history, this.#place, (text) => this.#place.redact(text));
  }

  get model(): ChatModel {
    return chatModel(this.#place);
  }

  index(name: string): TextIndex {
    return this.#runtime.store.index(name, this.id);
  }

  setting<Value>(setting: GroupSetting<Value>): Value {
    return settingIn(this.#place.record, setting);
  }

  changeSetting<Value>({ key }: GroupSetting<Value>, value: Value): Promise<void> {
    return this.#runtime.store.chats.changeEntry(this.id, "values", key, value);
  }

  secret(name: string): string | undefined {
    return this.#place.secrets.get(pluginSecretName(this.#owner, name))?.apiKey;
  }

  setSecret(name: string, apiKey: string | undefined): Promise<void> {
    const secret = apiKey === undefined ? undefined : { apiKey };
    return saveSecret(this.#runtime, this.id, pluginSecretName(this.#owner, name), secret);
  }

  redact(text: string): string {
    return this.#place.redact(text);
  }

  has(service: Service): boolean {
    return accessTo(this.#place, service) !== undefined;
  }

  exclusively<Result>(signal: AbortSignal, work: () => Promise<Result>): Promise<Result> {
    return this.#runtime.store.locks.hold(`${this.#owner} ${this.id}`, signal, () => work());
  }

  erase(erasure: Erasure = {}): Promise<void> {
    return erase(this.#place, erasure);
  }

  send(reply: Reply): Promise<void> {
    return this.#place.send(reply, { turnId: this.#turnId });
  }

  async sendFile(name: string, bytes: Uint8Array): Promise<void> {
    if (!bytes.length || bytes.length > MAX_UPLOAD_BYTES) throw new Error(`${name} is empty or over Telegram's 50 MB.`);
    const file = { type: "file", name: this.#place.redact(name), bytes } as const;
    await this.#runtime.outbox.post(this.#place, [file], { turnId: this.#turnId });
  }

  react(messageId: number, emoji: string): Promise<void> {
    return this.#runtime.outbox.post(this.#place, [{ type: "reaction", messageId, emoji }]);
  }

  download(attachment: Attachment, signal: AbortSignal): Promise<Uint8Array> {
    return this.#runtime.channel.download(attachment, signal);
  }
}

export function chatFor(place: Place, owner: string, turnId?: number): Chat {
  return new ChatHandle(place, owner, turnId);
}

export function scopeFor(place: Place, owner: string, sender: Sender, signal: AbortSignal, turnId?: number): Scope {
  return {
    chat: chatFor(place, owner, turnId),
    speaker: place.speaker(sender),
    signal,
    use: (service, work) => useService(place, sender.id, service, work),
    audit: (what) => place.runtime.store.audit.add(place.chatId, sender, what),
  };
}

/** Erases part of a chat's history, or all, and then whatever plugins derived from it. Safe to repeat. */
export async function erase(place: Place, erasure: Erasure): Promise<void> {
  const { store, registry } = place.runtime;
  await store.transaction(async ({ history, traces }) => {
    await history.erase(place.chatId, erasure);
    // A trace may quote what was recalled.
    await traces.erase(place.chatId, erasure.before);
  });
  for (const { owner, item: hook } of registry.parts("onErase")) await hook(erasure, chatFor(place, owner));
  await store.scrub();
}

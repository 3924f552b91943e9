import type { Sender } from "../api/events.ts";
import type { Reply, Scope, Speaker } from "../api/scope.ts";
import type { Redactor } from "../lib/redactor.ts";
import type { Locale } from "../lib/text/locale.ts";
import { deliveriesOf } from "../outbox/replies.ts";
import type { ChatRecord } from "../store/chats.ts";
import type { Store } from "../store/index.ts";
import type { Conversation } from "../store/outbox.ts";
import { isAllowed, isSponsored } from "./access.ts";
import type { Parts } from "./parts.ts";
import { type ChatSecret, openSecrets } from "./secrets.ts";
import { settingIn } from "./settings.ts";

export interface SendOptions {
  replyTo?: number;
  replaces?: number;
  turnId?: number;
  /** The transaction to join. */
  store?: Store;
}

/** A conversation as the runtime sees it while handling one event. It makes the handles that plugins get. */
export class Place implements Conversation {
  #secrets: Map<string, ChatSecret> | undefined;
  #redactor: Redactor | undefined;

  constructor(
    readonly runtime: Parts,
    readonly record: ChatRecord,
    readonly threadId: number,
  ) {}

  static async open(runtime: Parts, { chatId, threadId }: Conversation): Promise<Place> {
    return new Place(runtime, await runtime.store.chats.get(chatId), threadId);
  }

  /** For the runtime's own commands and buttons, which need more than a plugin's handles give. */
  static behind(runtime: Parts, { chat }: Scope): Promise<Place> {
    return Place.open(runtime, { chatId: chat.id, threadId: chat.threadId });
  }

  /** The same place, with its settings as they are now. */
  afresh(): Promise<Place> {
    return Place.open(this.runtime, this);
  }

  get address(): number {
    return this.record.address;
  }

  /** Nobody else reads along: a private chat, or the terminal. */
  get isOneToOne(): boolean {
    return this.record.kind === "private" || this.runtime.channel.instant;
  }

  get chatId(): number {
    return this.record.id;
  }

  get allowed(): boolean {
    return isAllowed(this.record, this.runtime.config);
  }

  get sponsored(): boolean {
    return isSponsored(this.record, this.runtime.config);
  }

  get locale(): Locale {
    return settingIn(this.record, this.runtime.settings.locale);
  }

  get timezone(): string {
    return settingIn(this.record, this.runtime.settings.timezone);
  }

  get persona(): string {
    return settingIn(this.record, this.runtime.settings.persona);
  }

  get aliases(): string[] {
    return settingIn(this.record, this.runtime.settings.aliases);
  }

  get secrets(): ReadonlyMap<string, ChatSecret> {
    this.#secrets ??= openSecrets(this.runtime.masterKey, this.record);
    return this.#secrets;
  }

  get redactor(): Redactor {
    this.#redactor ??= this.runtime.redactor.including([...this.secrets.values()].map(({ apiKey }) => apiKey));
    return this.#redactor;
  }

  redact(text: string): string {
    return this.redactor.redact(text);
  }

  async send(reply: Reply, options: SendOptions = {}): Promise<void> {
    // A guest gets the answer to their query and nothing else.
    if (this.record.kind === "guest") return;
    const deliveries = deliveriesOf(reply, (text) => this.redact(text), options);
    await this.runtime.outbox.post(this, deliveries, options);
  }

  speaker(sender: Sender): Speaker {
    const { config, channel } = this.runtime;
    const { id, kind, address } = this.record;
    return {
      id: sender.id,
      name: sender.name,
      kind: sender.kind,
      isOperator: sender.kind === "user" && config.ADMIN_IDS.includes(sender.id),
      isAdmin: async () => {
        if (kind !== "group") return sender.id === id;
        // An anonymous admin speaks under the group's own id.
        if (sender.kind === "anonymous_admin") return sender.id === id || sender.id === address;
        return sender.kind === "user" && channel.isAdmin(address, sender.id);
      },
    };
  }
}

import type { Sender } from "../channels/events.ts";
import { deliveriesOf } from "../outbox/replies.ts";
import { isAllowed } from "../router/access.ts";
import type { Runtime } from "../runtime.ts";
import type { ChatRecord } from "../store/chats.ts";
import type { Store } from "../store/index.ts";
import type { Conversation } from "../store/outbox.ts";
import type { Locale } from "../text/locale.ts";
import type { Chat, Reply, Scope, Speaker } from "./scope.ts";

const MAX_UPLOAD_BYTES = 50 * 2 ** 20;

export interface SendOptions {
  replyTo?: number;
  replaces?: number;
  turnId?: number;
  /** The transaction to join. */
  store?: Store;
}

/** A conversation as the runtime sees it while handling one event. It makes the handles that plugins get. */
export class Place implements Conversation {
  constructor(
    readonly runtime: Runtime,
    readonly record: ChatRecord,
    readonly threadId: number,
  ) {}

  static async open(runtime: Runtime, { chatId, threadId }: Conversation): Promise<Place> {
    return new Place(runtime, await runtime.store.chats.get(chatId), threadId);
  }

  get chatId(): number {
    return this.record.id;
  }

  get allowed(): boolean {
    return isAllowed(this.record, this.runtime.config);
  }

  get locale(): Locale {
    return this.runtime.config.LOCALE;
  }

  get timezone(): string {
    return this.runtime.config.TIMEZONE;
  }

  get persona(): string | undefined {
    return this.runtime.config.PERSONA;
  }

  get aliases(): string[] {
    return this.runtime.config.BOT_CALL_ALIASES;
  }

  redact(text: string): string {
    return this.runtime.redactor.redact(text);
  }

  async send(reply: Reply, options: SendOptions = {}): Promise<void> {
    const deliveries = deliveriesOf(reply, (text) => this.redact(text), options);
    await this.runtime.outbox.post(this, deliveries, options);
  }

  speaker(sender: Sender): Speaker {
    const { config, channel } = this.runtime;
    const { kind, address } = this.record;
    return {
      id: sender.id,
      name: sender.name,
      kind: sender.kind,
      isOperator: sender.kind === "user" && config.ADMIN_IDS.includes(sender.id),
      isAdmin: async () =>
        kind === "private" ||
        sender.kind === "anonymous_admin" ||
        (sender.kind === "user" && channel.isAdmin(address, sender.id)),
    };
  }

  /** The chat as one plugin sees it. */
  chat(owner: string, turnId?: number): Chat {
    const { store, outbox, channel } = this.runtime;
    const { id, address, kind, title } = this.record;
    return {
      id,
      address,
      kind,
      title,
      threadId: this.threadId,
      locale: this.locale,
      timezone: this.timezone,
      storage: store.storage(id, owner),
      send: (reply) => this.send(reply, { turnId }),
      sendFile: async (name, bytes) => {
        if (!bytes.length || bytes.length > MAX_UPLOAD_BYTES)
          throw new Error(`${name} is empty or over Telegram's 50 MB.`);
        await outbox.post(this, [{ type: "file", name: this.redact(name), bytes }], { turnId });
      },
      download: (attachment, signal) => channel.download(attachment, signal),
    };
  }

  scope(owner: string, sender: Sender, signal: AbortSignal, turnId?: number): Scope {
    return { chat: this.chat(owner, turnId), speaker: this.speaker(sender), signal };
  }
}

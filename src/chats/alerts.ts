import type { Sender } from "../api/events.ts";
import type { Reply } from "../api/scope.ts";
import type { LiveConfig } from "../config/live.ts";
import type { Gateway } from "../gateway/gateway.ts";
import { describeError } from "../lib/errors.ts";
import { clip, oneLine } from "../lib/text/clip.ts";
import type { Label } from "../lib/text/locale.ts";
import { labelIn } from "../lib/text/locale.ts";
import { plainText } from "../lib/text/rich-text.ts";
import { MINUTE } from "../lib/time.ts";
import type { Store } from "../store/index.ts";
import type { Conversation, Conversations } from "./conversation.ts";
import type { Replies } from "./replies.ts";
import { texts } from "./texts.ts";

const ALERT_EVERY = 10 * MINUTE;

function causeIn(conversation: Conversation, cause: unknown): string {
  return clip(conversation.redact(describeError(cause)), 1000);
}

export interface AlertsNeeds {
  store: Store;
  gateway: Gateway;
  config: LiveConfig;
  conversations: Conversations;
  replies: Replies;
}

/** Tells operators and admins, in private, of what they must put right. It works once they have started the bot. */
export class Alerts {
  #diskAlertDue = 0;

  constructor(private readonly needs: AlertsNeeds) {}

  async #tellUser(userId: number, reply: Reply): Promise<void> {
    const { gateway, conversations, replies } = this.needs;
    if (gateway.has(await gateway.channelOf(userId))) await replies.send(await conversations.at(userId), reply);
  }

  async tellOperators(reply: Reply): Promise<void> {
    for (const id of this.needs.config.current.ADMIN_IDS) await this.#tellUser(id, reply);
  }

  /** At most once in ten minutes for each `kind`, however many chats it hits. */
  async alert(kind: string, text: Label): Promise<void> {
    const { store, config } = this.needs;
    if (await store.limits.once(`alert:${kind}`, ALERT_EVERY))
      await this.tellOperators(labelIn(text, config.current.LOCALE));
  }

  async failure(conversation: Conversation, kind: string, cause: unknown): Promise<void> {
    const chat = await this.needs.gateway.identities.nameOf(conversation.record);
    await this.alert(kind, texts[conversation.config.LOCALE].alert(chat, causeIn(conversation, cause)));
  }

  /** Tells the admin who set the group's own key, or where it has none, the operators. */
  async keyFailure(conversation: Conversation, keyName: string, kind: string, cause: unknown): Promise<void> {
    const { record, chatId, locale, secrets } = conversation;
    const ownKey = secrets.get(keyName);
    if (!ownKey) return this.failure(conversation, kind, cause);
    if (!ownKey.setBy || !(await this.needs.store.limits.once(`alert:${chatId}:${kind}`, ALERT_EVERY))) return;
    const chat = await this.needs.gateway.identities.nameOf(record);
    await this.#tellUser(ownKey.setBy, texts[locale].ownKeyFailed(chat, causeIn(conversation, cause)));
  }

  /** Tells the person in whose name the bot answers, and not whoever wrote to them. */
  async notAnswered({ ownerId, say }: Conversation, { name }: Sender, cause: string): Promise<void> {
    if (ownerId && (await this.needs.store.limits.once(`alert:${ownerId}:not answered`, ALERT_EVERY)))
      await this.#tellUser(ownerId, { text: say.notAnswered(clip(oneLine(name), 60), cause), inert: true });
  }

  /** The one message that goes round the outbox, which cannot store it. */
  async diskFull(): Promise<void> {
    const { gateway, config } = this.needs;
    if (performance.now() < this.#diskAlertDue) return;
    this.#diskAlertDue = performance.now() + ALERT_EVERY;
    const content = plainText(texts[config.current.LOCALE].diskFull);
    const tell = async (address: number): Promise<void> => {
      const channel = await gateway.channelOf(address);
      if (gateway.has(channel))
        await gateway
          .port(channel)
          .deliver({ channel, address, kind: "private", threadId: 0 }, { type: "text", content });
    };
    await Promise.all(config.current.ADMIN_IDS.map(tell));
  }
}

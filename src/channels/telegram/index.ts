import type {
  Accept,
  BotIdentity,
  Capabilities,
  Channel,
  ChannelEvent,
  ChannelLimits,
  Destination,
  OutgoingFile,
  SendOptions,
} from "../../api/channel.ts";
import type { Attachment } from "../../api/events.ts";
import type { PollNews } from "../../api/group.ts";
import { SetupError } from "../../lib/errors.ts";
import type { Logger } from "../../lib/log.ts";
import type { RichText } from "../../lib/text/rich-text.ts";
import { MESSAGE_LENGTH } from "../../lib/text/rich-text.ts";
import { backoff, MINUTE, pause, SECOND } from "../../lib/time.ts";
import { telegramCapabilities } from "./capabilities.ts";
import { BAD_TOKEN, isBadToken, type TelegramAccess, TelegramClient } from "./client.ts";
import { delivering, sendFile, sendText } from "./delivery.ts";
import { download } from "./files.ts";
import { isAdmin } from "./members.ts";
import type { Me } from "./mentions.ts";
import { poll, type StoreUpdates } from "./polling.ts";
import { BUSINESS_UPDATES } from "./update-schema.ts";
import { readUpdate } from "./updates.ts";
import { TelegramWebhook } from "./webhook.ts";

export const TELEGRAM = "telegram";

export const PRIVACY_MODE_ADVICE =
  "Privacy mode is on, so Telegram hides mentions and ordinary talk from the bot. Make it an admin of each group, " +
  "or send /setprivacy to @BotFather, choose Disable, and add the bot to the group again.";

export interface TelegramOptions extends TelegramAccess {
  log: Logger;
  webhookUrl?: string;
  /** Asked at each send, since the config can change. */
  rates(): { perChatMinute: number; perSecond: number };
}

function isBusiness(update: unknown): boolean {
  return BUSINESS_UPDATES.some((kind) => kind in Object(update));
}

export class TelegramChannel implements Channel {
  readonly name: string = TELEGRAM;
  readonly can: Partial<Capabilities>;
  /** Stores the updates of connected accounts. Without it they are dropped. */
  onBusiness: StoreUpdates | undefined;
  readonly #webhook: TelegramWebhook | undefined;
  readonly #client: TelegramClient;
  #me: Me = { id: 0, usernames: [] };
  #identity: Promise<BotIdentity<string>> | undefined;
  #lastPollSucceeded = false;

  constructor(private readonly options: TelegramOptions) {
    this.#client = new TelegramClient(options);
    this.#webhook = options.webhookUrl ? new TelegramWebhook(this.#client, options.webhookUrl, options.log) : undefined;
    this.can = { ...telegramCapabilities(this.#client, () => this.#me), routes: this.#webhook };
  }

  get limits(): ChannelLimits {
    const { perChatMinute, perSecond } = this.options.rates();
    return {
      textChars: MESSAGE_LENGTH,
      // Telegram ignores formatting past about this many.
      textEntities: 100,
      fileBytes: 50 * 2 ** 20,
      chatRate: { count: perChatMinute, ms: MINUTE },
      overallRate: { count: perSecond, ms: SECOND },
    };
  }

  connect(signal: AbortSignal): Promise<BotIdentity<string>> {
    this.#identity = this.#reach(signal);
    return this.#identity;
  }

  /** Who the bot is, for a channel that shares its connection. */
  identify(signal: AbortSignal): Promise<BotIdentity<string>> {
    return this.#identity ?? this.connect(signal);
  }

  /** Waits for Telegram to be reachable, since a server often starts before its network. */
  async #reach(signal: AbortSignal): Promise<BotIdentity<string>> {
    for (let attempt = 0; ; attempt++) {
      try {
        const me = await this.#client.call((api, bounded) => api.getMe(bounded), { signal });
        if (!this.#webhook) await this.#client.call((api, bounded) => api.deleteWebhook({}, bounded), { signal });
        if (!me.can_read_all_group_messages) this.options.log.warn(PRIVACY_MODE_ADVICE);
        // Newer than grammY's types.
        const { active_usernames = [] } = me as { active_usernames?: string[] };
        this.#me = { id: me.id, usernames: [me.username, ...active_usernames] };
        return { id: String(me.id), name: me.first_name, username: me.username };
      } catch (error) {
        signal.throwIfAborted();
        if (isBadToken(error)) throw new SetupError(BAD_TOKEN);
        this.options.log.error(
          { err: this.#client.explain(error) },
          "cannot reach Telegram; trying again. Does this host need HTTPS_PROXY?",
        );
        await pause(backoff(attempt, 500, 30 * SECOND), signal);
      }
    }
  }

  listen(accept: Accept, signal: AbortSignal): Promise<void> {
    const store: StoreUpdates = async (updates) => {
      await accept(updates.flatMap((update) => this.#read(update)));
      const business = this.onBusiness ? updates.filter(isBusiness) : [];
      if (business.length) await this.onBusiness?.(business);
    };
    if (this.#webhook) return this.#webhook.receive(store, signal);
    const onPoll = (succeeded: boolean): void => {
      this.#lastPollSucceeded = succeeded;
    };
    // Telegram has just answered `connect`, and the first poll may take its full time.
    onPoll(true);
    // A client of its own, so that a poll never waits for a socket.
    return poll(new TelegramClient(this.options), store, { log: this.options.log, signal, onPoll }).finally(() =>
      onPoll(false),
    );
  }

  isReceiving(): boolean {
    return this.#webhook?.isReceiving ?? this.#lastPollSucceeded;
  }

  #read(update: unknown): ChannelEvent | PollNews<string> | [] {
    try {
      return readUpdate(update, this.#me) ?? [];
    } catch (err) {
      this.options.log.warn({ err }, "skipped a malformed update");
      return [];
    }
  }

  async send(to: Destination, content: RichText | OutgoingFile, options: SendOptions): Promise<string> {
    const client = this.#client;
    const sending =
      "bytes" in content ? sendFile(client, to, content, options) : sendText(client, to, content, options);
    return String(await delivering(client, sending));
  }

  download(attachment: Attachment, signal: AbortSignal): Promise<Uint8Array> {
    return download(this.#client, attachment, signal);
  }

  isAdmin(chat: string, user: string): Promise<boolean> {
    return isAdmin(this.#client, Number(chat), Number(user));
  }
}

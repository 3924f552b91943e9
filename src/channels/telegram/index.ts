import type { Accept, BotIdentity, Channel, Delivery, Destination, MenuEntry } from "../../api/channel.ts";
import type { Attachment, Inbound } from "../../api/events.ts";
import { TERMINAL_CHAT_ID } from "../../api/events.ts";
import { SetupError } from "../../lib/errors.ts";
import type { Logger } from "../../lib/log.ts";
import { readBody, TooLargeError } from "../../lib/net/body.ts";
import { LOCALES, type Locale } from "../../lib/text/locale.ts";
import type { RichText } from "../../lib/text/rich-text.ts";
import { backoff, MINUTE, pause, SECOND, withDeadline } from "../../lib/time.ts";
import { BAD_TOKEN, isBadToken, isRefusal, type TelegramAccess, TelegramClient } from "./client.ts";
import { addressed, answerGuest, deliver, deliveryError } from "./delivery.ts";
import type { Me } from "./messages.ts";
import { poll } from "./polling.ts";
import { readUpdate } from "./updates.ts";
import { TelegramWebhook } from "./webhook.ts";

const MAX_DOWNLOAD_BYTES = 20 * 2 ** 20;
const MAX_TYPING_CALLS = 16;

export const PRIVACY_MODE_ADVICE =
  "Privacy mode is on, so Telegram hides mentions and ordinary talk from the bot. Make it an admin of each group, " +
  "or send /setprivacy to @BotFather, choose Disable, and add the bot to the group again.";

export interface TelegramOptions extends TelegramAccess {
  log: Logger;
  locale: Locale;
  operatorIds: number[];
  webhookUrl?: string;
}

export class TelegramChannel implements Channel {
  readonly instant = false;
  readonly webhook: TelegramWebhook | undefined;
  readonly #client: TelegramClient;
  #me: Me = { id: 0, username: "" };
  #lastPollSucceeded = false;
  #typingCalls = 0;

  constructor(private readonly options: TelegramOptions) {
    this.#client = new TelegramClient(options);
    this.webhook = options.webhookUrl ? new TelegramWebhook(this.#client, options.webhookUrl, options.log) : undefined;
  }

  serves(chatId: number): boolean {
    return chatId !== TERMINAL_CHAT_ID;
  }

  /** Waits for Telegram to be reachable, since a server often starts before its network. */
  async connect(signal: AbortSignal): Promise<BotIdentity> {
    for (let attempt = 0; ; attempt++) {
      try {
        const me = await this.#client.call((api, bounded) => api.getMe(bounded), { signal });
        if (!this.webhook) await this.#client.call((api, bounded) => api.deleteWebhook({}, bounded), { signal });
        if (!me.can_read_all_group_messages) this.options.log.warn(PRIVACY_MODE_ADVICE);
        this.#me = me;
        return { id: me.id, name: me.first_name, username: me.username };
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
    const store = (updates: unknown[]): Promise<void> => accept(updates.flatMap((update) => this.#read(update)));
    if (this.webhook) return this.webhook.receive(store, signal);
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
    return this.webhook?.isReceiving ?? this.#lastPollSucceeded;
  }

  #read(update: unknown): Inbound | [] {
    try {
      return readUpdate(update, this.#me) ?? [];
    } catch (err) {
      this.options.log.warn({ err }, "skipped a malformed update");
      return [];
    }
  }

  deliver(to: Destination, delivery: Delivery): Promise<number | undefined> {
    return deliver(this.#client, to, delivery);
  }

  async draft(to: Destination, draft_id: number, content: RichText): Promise<void> {
    const draft = { ...addressed(to), ...content, draft_id, can_stop: true };
    await this.#client
      .call((api, signal) => api.sendMessageDraft(draft, signal))
      .catch((error: unknown) => {
        throw deliveryError(this.#client, error);
      });
  }

  answerGuest(queryId: string, content: RichText): Promise<string> {
    return answerGuest(this.#client, { queryId, content });
  }

  async showTyping(to: Destination): Promise<void> {
    // In a rush, answers need the sockets more.
    if (this.#typingCalls >= MAX_TYPING_CALLS) return;
    this.#typingCalls++;
    await this.#client
      .call((api, signal) => api.sendChatAction({ ...addressed(to), action: "typing" }, signal))
      .finally(() => this.#typingCalls--);
  }

  async answerPress(callback_query_id: string, text: string | undefined): Promise<void> {
    await this.#client.call((api, signal) => api.answerCallbackQuery({ callback_query_id, text }, signal));
  }

  async download({ fileId, size = 0 }: Attachment, signal: AbortSignal): Promise<Uint8Array> {
    const { apiRoot, token, fetch } = this.options;
    try {
      if (size > MAX_DOWNLOAD_BYTES) throw new TooLargeError(MAX_DOWNLOAD_BYTES);
      const file = await this.#client.call((api, bounded) => api.getFile({ file_id: fileId }, bounded), { signal });
      return await withDeadline(2 * MINUTE, signal, async (bounded) => {
        const response = await fetch(`${apiRoot}/file/bot${token}/${file.file_path}`, { signal: bounded });
        if (!response.ok) throw new Error(`Telegram answered ${response.status}`);
        return readBody(response, MAX_DOWNLOAD_BYTES);
      });
    } catch (error) {
      const cause = isRefusal(error, /too big/i) ? new TooLargeError(MAX_DOWNLOAD_BYTES) : error;
      throw new Error(`The file could not be downloaded: ${this.#client.explain(cause)}`);
    }
  }

  async isAdmin(chat_id: number, user_id: number): Promise<boolean> {
    const options = { deadline: 10 * SECOND };
    try {
      const { status } = await this.#client.call(
        (api, signal) => api.getChatMember({ chat_id, user_id }, signal),
        options,
      );
      return status === "creator" || status === "administrator";
    } catch {
      // getChatMember is only promised to bots that are admins themselves.
      const admins = await this.#client
        .call((api, signal) => api.getChatAdministrators({ chat_id }, signal), options)
        .catch(() => []);
      return admins.some((admin) => admin.user.id === user_id);
    }
  }

  async publishMenu(entries: MenuEntry[]): Promise<void> {
    const audiences = [
      { scope: { type: "default" }, sees: ["anyone"] } as const,
      { scope: { type: "all_chat_administrators" }, sees: ["anyone", "admin"] } as const,
      ...this.options.operatorIds.map(
        (chat_id) => ({ scope: { type: "chat", chat_id }, sees: ["anyone", "admin", "operator"] }) as const,
      ),
    ];
    for (const { scope, sees } of audiences) {
      const visible = entries.filter((entry) => sees.some((access) => access === entry.access));
      for (const locale of LOCALES.filter((locale) => locale === this.options.locale || locale === "zh-CN")) {
        const commands = visible.map(({ name, description }) => ({ command: name, description: description[locale] }));
        const language_code = locale === this.options.locale ? undefined : "zh";
        await this.#client
          .call((api, signal) => api.setMyCommands({ commands, scope, language_code }, signal))
          .catch((error: unknown) => {
            // An operator who has not written to the bot yet has no chat to put a menu in.
            if (scope.type !== "chat") throw new Error(this.#client.explain(error));
          });
      }
    }
  }
}

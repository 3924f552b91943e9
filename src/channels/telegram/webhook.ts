import { createHmac, timingSafeEqual } from "node:crypto";
import { once } from "node:events";
import type { Routes } from "../../api/channel.ts";
import { SetupError } from "../../lib/errors.ts";
import type { Logger } from "../../lib/log.ts";
import { readBody, TooLargeError } from "../../lib/net/body.ts";
import { backoff, pause, SECOND } from "../../lib/time.ts";
import { isRefusal, type TelegramClient } from "./client.ts";
import type { StoreUpdates } from "./polling.ts";
import { ALLOWED_UPDATES } from "./update-schema.ts";

const MAX_UPDATE_BYTES = 2 ** 20;

const status = (code: number): Response => new Response(null, { status: code });

export class TelegramWebhook implements Routes {
  readonly path: string;
  /** Whether the webhook is set, and the last update was stored. */
  isReceiving = false;
  readonly #secret: string;
  #store: StoreUpdates | undefined;

  constructor(
    private readonly client: TelegramClient,
    private readonly url: string,
    private readonly log: Logger,
  ) {
    this.path = new URL(url).pathname;
    // Made from the token, so that every process has the same one with nothing to configure.
    this.#secret = createHmac("sha256", client.access.token).update("webhook").digest("base64url");
  }

  /** The webhook stays set afterwards, so Telegram holds updates back until some process answers again. */
  async receive(store: StoreUpdates, signal: AbortSignal): Promise<void> {
    const request = { url: this.url, secret_token: this.#secret, allowed_updates: ALLOWED_UPDATES };
    this.#store = store;
    for (let attempt = 0; !this.isReceiving && !signal.aborted; attempt++) {
      try {
        this.isReceiving = await this.client.call((api, bounded) => api.setWebhook(request, bounded), { signal });
      } catch (error) {
        if (isRefusal(error, /./)) throw new SetupError(`Telegram refused WEBHOOK_URL: ${this.client.explain(error)}`);
        this.log.error({ err: this.client.explain(error) }, "could not set the webhook; trying again");
        await pause(backoff(attempt, 500, 30 * SECOND), signal);
      }
    }
    if (!signal.aborted) await once(signal, "abort");
    [this.#store, this.isReceiving] = [undefined, false];
  }

  #isFromTelegram({ headers }: Request): boolean {
    const [given, secret] = [
      Buffer.from(headers.get("x-telegram-bot-api-secret-token") ?? ""),
      Buffer.from(this.#secret),
    ];
    return given.length === secret.length && timingSafeEqual(given, secret);
  }

  /** 200 only once the update is stored. After any other status Telegram sends it again. */
  async handle(request: Request): Promise<Response> {
    if (!this.#isFromTelegram(request)) return status(401);
    let update: unknown;
    try {
      update = JSON.parse((await readBody(request, MAX_UPDATE_BYTES)).toString());
    } catch (error) {
      return status(error instanceof TooLargeError ? 413 : 400);
    }
    if (!this.#store) return status(503);
    try {
      await this.#store([update]);
      this.isReceiving = true;
    } catch (err) {
      this.log.error({ err }, "could not store an update; Telegram will send it again");
      this.isReceiving = false;
    }
    return status(this.isReceiving ? 200 : 503);
  }
}

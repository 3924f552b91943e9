import { GUEST_CHAT_ID } from "../api/events.ts";
import type { Config } from "../config/schema.ts";
import { MINUTE, pause, SECOND } from "../lib/time.ts";
import type { LimitStore, Rate } from "../store/limits.ts";

/** The share of each bucket that previews leave for real messages. */
const RESERVED = 0.3;

/** Telegram's rate limits and flood waits. */
export class Pacing {
  readonly #perChat: Rate;
  readonly #overall: Rate;

  constructor(
    private readonly limits: LimitStore,
    config: Pick<Config, "TELEGRAM_CHAT_RATE" | "TELEGRAM_GLOBAL_RATE">,
  ) {
    this.#perChat = { count: config.TELEGRAM_CHAT_RATE, ms: MINUTE };
    this.#overall = { count: config.TELEGRAM_GLOBAL_RATE, ms: SECOND };
  }

  /** Waits for the chat's token first, so that a slow chat holds nothing that others need. */
  async waitToSend(chatId: number, signal: AbortSignal): Promise<void> {
    if (chatId !== GUEST_CHAT_ID) await pause(await this.limits.reserve(`send:${chatId}`, this.#perChat), signal);
    await pause(await this.limits.reserve("send", this.#overall), signal);
  }

  /** Takes tokens for something that can be skipped, if there are some to spare. */
  async takeSpare(chatId: number): Promise<boolean> {
    const take = (key: string, rate: Rate): Promise<boolean> =>
      this.limits.tryTake(key, rate, Math.ceil(rate.count * RESERVED));
    return (
      !(await this.pausedFor(chatId)) && (await take("send", this.#overall)) && take(`send:${chatId}`, this.#perChat)
    );
  }

  pause(chatId: number, ms: number): Promise<void> {
    return this.limits.pause(`pause:${chatId}`, ms);
  }

  pausedFor(chatId: number): Promise<number> {
    return this.limits.pausedFor(`pause:${chatId}`);
  }
}

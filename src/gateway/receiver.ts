import type { Accept, Channel } from "../api/channel.ts";
import type { Background } from "../lib/background.ts";
import { SetupError } from "../lib/errors.ts";
import type { Logger } from "../lib/log.ts";
import { anyOf, MINUTE, pause, SECOND, withDeadline } from "../lib/time.ts";
import type { Store } from "../store/index.ts";

const RECEIVING_UNTIL = "receiving_until";
const VOUCH_EVERY = 5 * SECOND;
const VOUCH_FOR = MINUTE / 2;

/** Takes in updates. Of several processes one polls, and the others wait to take over. */
export class Receiver {
  #standingBy = false;

  constructor(private readonly runtime: { store: Store; channel: Channel; log: Logger; background: Background }) {}

  async run(accept: Accept, signal: AbortSignal): Promise<void> {
    const { store, channel, log } = this.runtime;
    if (!store.cluster || channel.instant || channel.webhook) return channel.listen(accept, signal);
    while (!signal.aborted) {
      this.#standingBy = true;
      try {
        await store.locks.hold("poller", signal, (lost) => anyOf([signal, lost], (stop) => this.#lead(accept, stop)));
      } catch (error) {
        if (error instanceof SetupError) throw error;
        if (!signal.aborted) log.debug({ err: error }, "cannot ask whose turn it is to poll");
        await pause(SECOND, signal);
      }
    }
  }

  async #lead(accept: Accept, signal: AbortSignal): Promise<void> {
    const { store, channel, log, background } = this.runtime;
    this.#standingBy = false;
    log.info("this process is polling now");
    const vouch = (): void =>
      background.run("recording the last poll", () =>
        store.meta.set(RECEIVING_UNTIL, String(channel.isReceiving() ? Date.now() + VOUCH_FOR : 0)),
      );
    const vouching = setInterval(vouch, VOUCH_EVERY);
    try {
      const listening = channel.listen(accept, signal);
      vouch();
      await listening;
    } finally {
      clearInterval(vouching);
    }
  }

  /** A process that stands by reports on the one that polls. */
  async health(): Promise<{ database: boolean; updates: boolean }> {
    const { store, channel } = this.runtime;
    const vouched = await withDeadline(3 * SECOND, undefined, () => store.meta.get(RECEIVING_UNTIL)).then(
      (until) => Number(until ?? 0),
      () => undefined,
    );
    return {
      database: vouched !== undefined,
      updates: this.#standingBy ? (vouched ?? 0) > Date.now() : channel.isReceiving(),
    };
  }
}

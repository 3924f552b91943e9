import { SetupError } from "../lib/errors.ts";
import type { Logger } from "../lib/log.ts";
import { anyOf, backoff, MINUTE, pause, SECOND } from "../lib/time.ts";
import type { Store } from "../store/index.ts";
import type { Port, Received } from "./port.ts";

const VOUCH_EVERY = 5 * SECOND;
const VOUCH_FOR = MINUTE / 2;

/** What the gateway hands upwards. */
export interface GatewayListener {
  accept(received: Received): Promise<void>;
  /** This process can now work for the channel: together with the others, if `shared`. */
  serve(channel: string, shared: boolean): Promise<void>;
  /** Another process may now be the one that does. */
  leave(channel: string): Promise<void>;
}

/** Keeps one channel connected and listening. Of several processes one listens, and the others wait to take over. */
export class Receiver {
  #state: "down" | "standing by" | "listening" = "down";
  #serving = false;

  constructor(
    private readonly port: Port,
    private readonly store: Store,
    private readonly log: Logger,
  ) {}

  get #name(): string {
    return this.port.channel.name;
  }

  get #vouchKey(): string {
    return `receiving_until:${this.#name}`;
  }

  /** Runs until the signal aborts or the input ends. Throws only `SetupError`. */
  async run(listener: GatewayListener, signal: AbortSignal): Promise<void> {
    for (let failures = 0; !signal.aborted; failures++) {
      const began = performance.now();
      try {
        if ((await this.#attempt(listener, signal)) === "ended") return;
      } catch (err) {
        if (signal.aborted) return;
        if (err instanceof SetupError) throw err;
        // One that stands by loses its connection whenever the database restarts, which is logged elsewhere.
        this.log[this.#state === "standing by" ? "debug" : "error"]({ err }, "the channel failed; trying again");
      } finally {
        this.#state = "down";
      }
      if (performance.now() - began > MINUTE) failures = 0;
      await pause(backoff(failures, 500, 10 * SECOND), signal);
    }
  }

  async #attempt(listener: GatewayListener, signal: AbortSignal): Promise<"ended" | "lost"> {
    const { channel, solo } = this.port;
    const { cluster, locks } = this.store;
    if (!cluster || solo || channel.everyProcess || channel.can.routes) {
      await this.#connect(listener, cluster !== undefined && !solo, signal);
      await this.#listen(listener, signal);
      return "ended";
    }
    if (!channel.ownSocket) await this.#connect(listener, true, signal);
    this.#state = "standing by";
    return locks.hold(`listener ${this.#name}`, signal, async (lost) => {
      await anyOf([signal, lost], (stop) => this.#lead(listener, stop)).finally(async () => {
        // At shutdown the work goes on until it is done.
        if (!channel.ownSocket || signal.aborted || !this.#serving) return;
        this.#serving = false;
        await listener.leave(this.#name);
      });
      return lost.aborted ? "lost" : "ended";
    });
  }

  async #connect(listener: GatewayListener, shared: boolean, signal: AbortSignal): Promise<void> {
    await this.port.connect(signal);
    if (!this.#serving) await listener.serve(this.#name, shared);
    this.#serving = true;
  }

  #listen(listener: GatewayListener, signal: AbortSignal): Promise<void> {
    this.#state = "listening";
    return this.port.listen(listener.accept, signal);
  }

  async #lead(listener: GatewayListener, signal: AbortSignal): Promise<void> {
    this.#state = "down";
    if (this.port.channel.ownSocket) await this.#connect(listener, false, signal);
    this.log.info("this process is listening now");
    const vouch = (): Promise<void> =>
      this.store.meta
        .set(this.#vouchKey, String(this.#isReceiving ? Date.now() + VOUCH_FOR : 0))
        .catch((err: unknown) => this.log.debug({ err }, "could not record that events arrive"));
    const vouching = setInterval(vouch, VOUCH_EVERY);
    await Promise.all([this.#listen(listener, signal), vouch()]).finally(() => clearInterval(vouching));
  }

  get #isReceiving(): boolean {
    return this.#state === "listening" && (this.port.channel.isReceiving?.() ?? true);
  }

  /** A process that stands by reports on the one that listens. */
  async isHealthy(): Promise<boolean> {
    if (this.#state !== "standing by") return this.#isReceiving;
    return Number((await this.store.meta.get(this.#vouchKey)) ?? 0) > Date.now();
  }
}
